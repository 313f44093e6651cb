"""Systems to compare with, behind the same call as a model.

Those of Ando et al. (2020) are for clinical notes. `punct` and `punct-verb` are rules, and load by
name. SEGBOT and the one-segment classifier are trained with `kugiri.baselines.training`, and load
from the folder that it writes. So does the RST parser of `kugiri.baselines.two_stage`.
"""

from __future__ import annotations  # or `inspect.signature` would look for the lazy imports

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


def load(name: str | Path, *, device: str = "cpu", threads: int | None = None) -> Model:
    """A baseline, by name or folder. Where torch runs it, `threads` is for the whole process."""
    from kugiri.baselines import config
    from kugiri.baselines.system import Baseline

    if name not in NAMES and isinstance(stored := config.read(Path(name)), config.TwoStageConfig):
        from kugiri.baselines.two_stage.model import TwoStage

        return TwoStage(Path(name), stored, device, threads)
    return Baseline(name, device, threads)
