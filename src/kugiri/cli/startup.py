"""Settings of the whole process that shorten a command, which a library may not make."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence

_TRAINERS = {"train", "baseline"}
_YOUNG_OBJECTS = 100_000


def tune(arguments: Sequence[str]) -> None:
    """Call this before any large import."""
    atexit.register(_skip_last_collection)
    # Training needs numpy's threads, and a cycle there may hold large tensors.
    if not _TRAINERS.intersection(arguments[:1]):
        # Imports and documents make many objects that last, and hardly any cycles.
        gc.set_threshold(_YOUNG_OBJECTS)
        # On import, numpy starts a thread for each core, and they spin although none has work.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def _skip_last_collection() -> None:
    """Python would search every module for cycles, just before the process ends."""
    # One of torch's libraries prints a page of complaints about whatever is left.
    if "torch" not in sys.modules:
        gc.freeze()
