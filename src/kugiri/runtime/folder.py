"""A model folder: where it is, what it holds, and whether it is whole."""

import hashlib
from pathlib import Path

import msgspec
from tokenizers import Tokenizer

from kugiri.errors import ModelError
from kugiri.runtime.config import FORMAT_VERSION, ModelConfig

CONFIG = "model.json"
TOKENIZER = "tokenizer.json"
TRANSFORMER = "transformer.json"
"""The encoder's Hugging Face configuration, which only fine-tuning reads."""
CARD = "README.md"

_SHIPPED = Path(__file__).parent.parent / "models"


def shipped() -> dict[str, Path]:
    """The folder of each model inside the package, by name."""
    return {path.parent.name: path.parent for path in sorted(_SHIPPED.glob(f"*/{CONFIG}"))}


def locate(name: str | Path) -> Path:
    """The folder for a shipped model's name, or for a path."""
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
    return ModelError(f"{path} is missing or damaged; copy or install the model again. ({cause})")


def read_config(folder: Path) -> ModelConfig:
    """The folder's configuration."""
    try:
        data = (folder / CONFIG).read_bytes()
        if msgspec.json.decode(data, type=_Version).format_version > FORMAT_VERSION:
            raise ModelError(f"{folder} was written by a newer Kugiri. Upgrade to read it.")
        return msgspec.json.decode(data, type=ModelConfig)
    except (OSError, msgspec.DecodeError) as error:
        raise damaged(folder / CONFIG, error) from error


def read_tokenizer(folder: Path) -> Tokenizer:
    """The folder's tokenizer."""
    try:
        return Tokenizer.from_file(str(folder / TOKENIZER))
    except Exception as error:  # tokenizers raises nothing narrower
        raise damaged(folder / TOKENIZER, error) from error


def fingerprint(folder: Path) -> str:
    """A hash of the files that decide a model's output."""
    digest = hashlib.sha256()
    for path in [folder / CONFIG, folder / TOKENIZER, *sorted(folder.glob("*.onnx"))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


class _Version(msgspec.Struct):
    format_version: int
