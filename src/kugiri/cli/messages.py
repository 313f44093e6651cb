"""What the command line says beside its results: one plain line each, on standard error."""

import io
import os
import re
import sys
import warnings
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from kugiri.errors import KugiriWarning

# An id or a file name may hold a line break or a terminal's escape code.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def say(message: str) -> None:
    """Print a message."""
    print(f"kugiri: {_CONTROL.sub(' ', message)}", file=sys.stderr, flush=True)


def figures(scores: Mapping[str, float]) -> str:
    """Scores in a line, such as "seg 93.1, full 41.0"."""
    return ", ".join(f"{name} {value:.1f}" for name, value in scores.items())


def set_up() -> None:
    """Write UTF-8 on every system, and show warnings without Python's file and line."""
    # A service may start a command with a stream closed, which Python gives as None.
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    warnings.showwarning = _show
    # Python's default would remember every warning of a long run.
    warnings.simplefilter("always", KugiriWarning)


def _show(message: Warning | str, *details: Any, **more: Any) -> None:
    _warn_once(" ".join(str(message).splitlines()))


@lru_cache(maxsize=256)
def _warn_once(message: str) -> None:
    say(f"warning: {message}")
