"""Whether the files of a model folder are whole and belong together.

Another model's file often loads and runs, and then gives nonsense. Only a checksum shows that.
"""

import zlib
from collections.abc import Callable
from pathlib import Path

from kugiri.document import Document, Segment
from kugiri.errors import ModelError
from kugiri.runtime import folder
from kugiri.runtime.config import ModelConfig

_PROBE = Document("a b", segments=(Segment(0, 1), Segment(2, 3)), given=("segments",))


def checksums(source: Path, config: ModelConfig) -> dict[str, str]:
    """The value of `config.checksums` for the files as they are now."""
    # Graphs that are built from an adapter differ between CPUs.
    weights = ["*.safetensors"] if config.adapter else ["*.onnx", folder.TRANSFORMER]
    paths = (path for pattern in (folder.TOKENIZER, *weights) for path in source.glob(pattern))
    return {path.name: _crc(path) for path in sorted(paths)}


def verify(source: Path, config: ModelConfig, *, training: bool = False) -> None:
    """Raise ModelError unless the files that running or `training` reads match their checksums."""
    for name, expected in config.checksums.items():
        path = source / Path(name).name
        if (training or name != folder.TRANSFORMER) and _crc(path) != expected:
            raise folder.damaged(path, f"it is not the file that {folder.CONFIG} describes")


def probe(source: Path, config: ModelConfig, analyse: Callable[[Document], object]) -> None:
    """Where the graphs have no checksums, raise ModelError unless they at least fit together."""
    if "encoder.onnx" not in config.checksums:
        try:
            analyse(_PROBE)
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelError(
                f"The files in {source} do not belong together; copy or install the model again."
            ) from error


def _crc(path: Path) -> str:
    """CRC-32 is enough against accidents, and takes 10 ms for a shipped model."""
    value = 0
    try:
        with path.open("rb") as file:
            while block := file.read(1 << 18):
                value = zlib.crc32(block, value)
    except OSError as error:
        raise folder.damaged(path, error.strerror) from error
    return f"{value:08x}"
