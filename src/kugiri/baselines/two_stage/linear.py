"""A linear classifier over hashed features, in numpy."""

from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile
from zlib import error as ZlibError

import numpy as np
from numpy.typing import NDArray

from kugiri.baselines.two_stage.features import Keys
from kugiri.runtime.arrays import Floats
from kugiri.runtime.folder import damaged


@dataclass(frozen=True)
class Linear:
    """A row of weights for each known feature, and a column for each class."""

    keys: Keys
    """[features], sorted."""
    weights: NDArray[np.float16]
    """[features, classes]"""
    bias: Floats
    """[classes]"""

    def __call__(self, keys: Keys) -> Floats:
        """The score of each class."""
        rows = self.keys.searchsorted(keys)
        known = rows[self.keys.take(rows, mode="clip") == keys]
        scores: Floats = self.weights[known].sum(axis=0, dtype=np.float32) + self.bias
        return scores

    def save(self, path: Path) -> None:
        np.savez_compressed(path, keys=self.keys, weights=self.weights, bias=self.bias)

    @classmethod
    def load(cls, path: Path, classes: int) -> Linear:
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                keys, weights, bias = (arrays[name] for name in ("keys", "weights", "bias"))
        except (OSError, EOFError, KeyError, ValueError, BadZipFile, ZlibError) as error:
            raise damaged(path, type(error).__name__) from error
        if weights.shape != (len(keys), classes) or bias.shape != (classes,):
            raise damaged(path, f"expected weights for {classes} classes")
        return cls(keys, weights, bias)
