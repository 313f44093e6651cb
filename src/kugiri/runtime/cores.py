"""How many cores there are, and how many to use unasked."""

import os

_MAX_DEFAULT_THREADS = 8
"""Past this, the share of the work that is Python sets the pace, and processes do better."""


def cores() -> int:
    """The cores that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_threads() -> int:
    """The threads of a model for which no number is given."""
    return min(cores(), _MAX_DEFAULT_THREADS)
