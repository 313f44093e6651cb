"""The wall time of a call, and the wall time and peak memory of a `kugiri` process."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

ROUNDS = 5
# A child's peak memory starts at its parent's, so a small process stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print([time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss])
"""


def time_call(function: Callable[[], object], patience: float = 0) -> float:
    """The median seconds of `ROUNDS` rounds, or of as many as begin within `patience` seconds."""

    def once() -> float:
        start = time.perf_counter()
        function()
        return time.perf_counter() - start

    return _median(once, patience)


def time_command(
    arguments: Sequence[str], patience: float = 0, folder: Path | None = None
) -> tuple[float, float]:
    """Seconds as for `time_call`, and the peak resident megabytes of the largest process."""
    line = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "kugiri", *arguments]
    peaks = []

    def once() -> float:
        done = subprocess.run(line, cwd=folder, capture_output=True)
        if done.returncode:
            raise SystemExit(done.stderr.decode(errors="replace"))
        seconds, peak = json.loads(done.stdout)
        peaks.append(peak * (1 if sys.platform == "darwin" else 1024) / 1e6)
        return seconds

    return _median(once, patience), max(peaks)


def _median(once: Callable[[], float], patience: float) -> float:
    times = [once()]
    while len(times) < ROUNDS and sum(times) < patience:
        times.append(once())
    return median(times)
