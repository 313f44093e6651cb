"""A model folder: where it is, what it holds, and whether it is whole."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from tokenizers import Tokenizer

from kugiri.errors import ModelError
from kugiri.runtime.config import FORMAT_VERSION, ModelConfig

CONFIG = "model.json"
TOKENIZER = "tokenizer.json"
TRANSFORMER = "transformer.json"
"""The encoder's Hugging Face configuration, which only fine-tuning reads."""
CARD = "README.md"
ADAPTER = "adapter.safetensors"
"""LoRA adapters and heads. An adapter folder has this in place of the graphs."""

EXPORT_VERSION = 1
"""Raise this when the same adapter would be built into other graphs, so that caches are renewed."""

_SHIPPED = Path(__file__).parent.parent / "models"


def shipped() -> dict[str, Path]:
    """The folder of each model inside the package, by name."""
    return {path.parent.name: path.parent for path in sorted(_SHIPPED.glob(f"*/{CONFIG}"))}


def locate(name: str | Path) -> Path:
    """A folder that can be run, for a shipped model's name or a path.

    For an adapter folder that is its complete copy in the cache, which the first call builds.
    """
    folder = stored(name)
    if (folder / "encoder.onnx").exists() or not read_config(folder).adapter:
        return folder
    from kugiri.runtime.cache import built

    return built(folder)


def stored(name: str | Path) -> Path:
    """The folder as it is stored, for a shipped model's name or a path. Nothing is built."""
    models = shipped()
    if isinstance(name, str) and name in models:
        return models[name]
    if not (Path(name) / CONFIG).is_file():
        raise ModelError(
            f"{name} is not a model. Give one of {', '.join(models)}, or a folder with a {CONFIG} "
            "that `kugiri train` wrote."
        )
    return Path(name).resolve()


def damaged(path: Path, cause: object) -> ModelError:
    """The error for a file of a model folder that cannot be read."""
    remedy = "copy or install the model again"
    if (path.parent / ADAPTER).exists() and (path.parent / TRANSFORMER).exists():
        remedy = "delete its folder, and load the adapter to build it again"
    return ModelError(f"{path} is missing or damaged; {remedy}. ({cause})")


def read_config(folder: Path) -> ModelConfig:
    """The folder's configuration."""
    config: ModelConfig = read_versioned(folder / CONFIG, ModelConfig, FORMAT_VERSION)
    return config


def read_versioned(path: Path, kind: Any, latest: int) -> Any:
    """A JSON file as a `kind`. The version is read first, as a later one has unknown fields."""
    try:
        data = path.read_bytes()
        if msgspec.json.decode(data, type=_Header).format_version > latest:
            raise ModelError(f"{path.parent} was written by a newer Kugiri. Upgrade to read it.")
        return msgspec.json.decode(data, type=kind)
    except (OSError, msgspec.DecodeError) as error:
        raise damaged(path, error) from error


def read_tokenizer(folder: Path) -> Tokenizer:
    """The folder's tokenizer."""
    try:
        return Tokenizer.from_file(str(folder / TOKENIZER))
    except Exception as error:  # tokenizers raises nothing narrower
        raise damaged(folder / TOKENIZER, error) from error


def fingerprint(folder: Path) -> str:
    """A hash of the files that decide a model's output.

    An adapter folder shares it with every build of it, whose last bits may differ between CPUs.
    """
    if not (folder / ADAPTER).exists():
        return digest([folder / CONFIG, folder / TOKENIZER, *sorted(folder.glob("*.onnx"))])
    # It also names the build, which a change to the card should not make stale.
    config = msgspec.structs.replace(read_config(folder), about={}, scores={})
    settings = msgspec.json.encode([EXPORT_VERSION, config])
    return digest([folder / TOKENIZER, folder / ADAPTER], settings)


def digest(paths: Iterable[Path], start: bytes = b"") -> str:
    """A short hash of `start`, then of the files' content."""
    running = hashlib.sha256(start)
    for path in paths:
        try:
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: running)
        except OSError as error:
            raise damaged(path, error) from error
    return running.hexdigest()[:16]


class _Header(msgspec.Struct):
    format_version: int
