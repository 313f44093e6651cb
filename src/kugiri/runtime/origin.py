"""The pretrained encoder that an adapter belongs to, and the only network use of the runtime.

This module needs the `large` extra, but not torch.
"""

import logging
import os
from pathlib import Path

import huggingface_hub
import msgspec
from safetensors import SafetensorError, safe_open

from kugiri.errors import ModelError
from kugiri.runtime.config import ModelConfig
from kugiri.runtime.folder import ADAPTER, damaged

ENCODER_VARIABLE = "KUGIRI_ENCODER"

_KEY = "encoder"
_log = logging.getLogger(__name__)


class Origin(msgspec.Struct, frozen=True):
    """What an adapter's file records of its encoder."""

    digest: str
    """A hash of the weights."""
    revision: str | None = None
    """The commit on the hub. None for an encoder that came from a folder."""
    files: dict[str, int] = {}
    """The files to fetch, and their sizes in bytes."""


def describe(name: str, digest: str) -> dict[str, str]:
    """The metadata for an adapter on the encoder `name`, from the copy that training loaded."""
    origin = Origin(digest)
    if name and not Path(name).is_dir() and (config := _cached(name, "config.json")):
        snapshot = config.parent
        weights = [*snapshot.glob("model*.safetensors")] or [*snapshot.glob("pytorch_model*.bin")]
        small = [path for path in snapshot.iterdir() if path.suffix in (".json", ".model", ".txt")]
        files = {path.name: path.stat().st_size for path in sorted(weights + small)}
        origin = Origin(digest, snapshot.name, files)
    return {_KEY: msgspec.json.encode(origin).decode()}


def read(source: Path) -> Origin:
    """The record in an adapter folder."""
    try:
        with safe_open(source / ADAPTER, "numpy") as file:
            return msgspec.json.decode((file.metadata() or {})[_KEY], type=Origin)
    except KeyError as error:
        raise damaged(source / ADAPTER, "it does not record its encoder") from error
    except (OSError, SafetensorError, msgspec.DecodeError) as error:
        raise damaged(source / ADAPTER, error) from error


def fetch(source: Path, config: ModelConfig) -> Path:
    """A folder with an adapter's encoder: the user's own, or the hub's at the recorded commit."""
    origin, name = read(source), config.encoder
    if local := os.environ.get(ENCODER_VARIABLE):
        if not (Path(local).expanduser() / "config.json").is_file():
            raise ModelError(
                f"{ENCODER_VARIABLE} is {local}, which has no config.json. Set it to a folder that "
                f"holds {name}, or unset it."
            )
        return Path(local).expanduser().resolve()
    if origin.revision is None:
        raise ModelError(
            f"The model {config.name} needs the encoder {name}, which came from a folder. Set "
            f"{ENCODER_VARIABLE} to that folder."
        )
    paths = {file: _cached(name, file, origin.revision) for file in origin.files}
    if size := sum(origin.files[file] for file, path in paths.items() if path is None):
        _log.warning(
            f"kugiri: the model {config.name} needs the encoder {name}. Fetching "
            f"{size / 1e6:,.1f} MB from {huggingface_hub.constants.ENDPOINT}, once."
        )
    try:
        for file, path in paths.items():
            paths[file] = path or Path(
                huggingface_hub.hf_hub_download(name, file, revision=origin.revision)
            )
    except Exception as error:  # the client passes on its HTTP library's errors too
        raise ModelError(
            f"Cannot fetch {name} for the model {config.name}. Check the network and the disk's "
            f"free space, or set {ENCODER_VARIABLE} to a folder that holds it. ({error})"
        ) from error
    assert paths["config.json"]
    return paths["config.json"].parent


def _cached(name: str, file: str, revision: str | None = None) -> Path | None:
    path = huggingface_hub.try_to_load_from_cache(name, file, revision=revision)
    return Path(path) if isinstance(path, str) else None
