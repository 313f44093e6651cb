"""The systems of Ando et al. (2020), behind the same call as a model.

`punct` and `punct-verb` are rules, and load by name. SEGBOT and the one-segment classifier are
trained with `kugiri.baselines.training`, and load from the folder that it writes.
"""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kugiri.runtime.model import Model

__all__ = ["NAMES", "is_baseline", "load"]

NAMES = ("punct", "punct-verb")
CONFIG = "baseline.json"


def is_baseline(name: str | Path) -> bool:
    """Whether `load` takes this name or folder."""
    return name in NAMES or (Path(name) / CONFIG).is_file()


def load(name: str | Path, *, device: str = "cpu", threads: int | None = None) -> "Model":
    """A baseline, by name or folder. `threads` sets torch's threads, for the whole process."""
    from kugiri.baselines.system import Baseline

    return Baseline(name, device, threads)
