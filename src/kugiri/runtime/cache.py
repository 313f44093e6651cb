"""Complete model folders, built once from adapter folders and kept in the user's cache."""

import logging
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import platformdirs

from kugiri import extras
from kugiri.errors import ModelError
from kugiri.runtime import folder, integrity
from kugiri.runtime.config import ModelConfig

CACHE_VARIABLE = "KUGIRI_CACHE"

_MODULES = (*extras.TRAINING, "filelock", "huggingface_hub")
_log = logging.getLogger(__name__)


def built(source: Path, encoder: Path | None = None) -> Path:
    """The complete folder for an adapter folder. Once it is there, no extra is needed.

    `encoder` is a folder to take the encoder from, should it have to be built.
    """
    config = folder.read_config(source)
    if not (source / folder.ADAPTER).exists():
        raise folder.damaged(source / folder.ADAPTER, "no such file")
    root = Path(os.environ.get(CACHE_VARIABLE) or platformdirs.user_cache_dir("kugiri", False))
    label = re.sub(r"[^\w-]", "_", config.name)[:40]
    target = root.expanduser().resolve() / f"{label}-{folder.fingerprint(source)}"
    try:
        if not _whole(target, config):
            _build_once(source, config, encoder, target)
    except OSError as error:
        raise ModelError(
            f"Cannot build the model {config.name} in {target.parent}: {error.strerror or error}. "
            f"Set {CACHE_VARIABLE} to a folder that has room and can be written."
        ) from error
    _renew_card(source, target)
    return target


def _renew_card(source: Path, target: Path) -> None:
    """Pass on new scores and card text. They change no result, so a read-only cache may lag."""
    for name in folder.CONFIG, folder.CARD:
        with suppress(OSError):
            if (text := (source / name).read_bytes()) != (target / name).read_bytes():
                draft = target / f"{uuid4().hex}.partial"
                draft.write_bytes(text)
                draft.replace(target / name)


def _whole(target: Path, config: ModelConfig) -> bool:
    """Programs that clean caches take single files."""
    files = [folder.CONFIG, folder.TOKENIZER, folder.TRANSFORMER, folder.ADAPTER]
    return all((target / name).exists() for name in files + [f"{s}.onnx" for s in config.stages])


def _build_once(source: Path, config: ModelConfig, encoder: Path | None, target: Path) -> None:
    """One process builds while the others wait, and the folder appears whole or not at all."""
    extras.require("large", f"The first use of the model {config.name}", *_MODULES)
    from filelock import FileLock

    from kugiri.runtime import origin

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"):
        if _whole(target, config):
            return
        integrity.verify(source, config)
        encoder = encoder or origin.fetch(source, config)
        _log.warning(f"kugiri: building the model {config.name} in {target}, once.")
        for remains in target, *target.parent.glob(f"{target.name}.*.partial"):
            shutil.rmtree(remains, ignore_errors=True)
        # The name is new each time, because the builder of a killed process may still be writing.
        partial = Path(f"{target}.{uuid4().hex[:8]}.partial")
        try:
            partial.mkdir()
            _run_builder(source, encoder, partial, config.name)
            partial.rename(target)
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def _run_builder(source: Path, encoder: Path, target: Path, name: str) -> None:
    """A process of its own gives torch's memory back, and leaves the caller's torch alone."""
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
        "PYTHONIOENCODING": "utf-8",
        "HF_HUB_OFFLINE": "1",
    }
    result = subprocess.run(
        [sys.executable, "-P", "-m", "kugiri.training.builder", source, encoder, target],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env=environment,
    )
    if result.returncode < 0:
        raise ModelError(
            f"Building the model {name} was stopped by signal {-result.returncode}. The machine "
            "may have too little free memory."
        )
    if result.returncode:
        reason = result.stderr.strip().rpartition("\n")[2]
        raise ModelError(f"Cannot build the model {name}. {reason}")
