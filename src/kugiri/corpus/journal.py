"""The record that lets a killed run go on: its settings, then a line for each finished document.

It lies with the unfinished output, and holds hashes, file names, errors and an index's entries.
"""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from kugiri.errors import KugiriError


class Entry(NamedTuple):
    """What became of one input document."""

    digest: str
    mark: Any
    """From `Output.write`, or None if nothing was written."""
    error: str | None


class Journal:
    """The journal in an output's stage. Only one run at a time can have it open."""

    def __init__(self, stage: Path, settings: Mapping[str, str]) -> None:
        stage.mkdir(parents=True, exist_ok=True)
        self._settings = settings
        self._file = (stage / "journal").open("a+b")
        self._end = 0
        try:
            _lock(self._file)
        except BlockingIOError, PermissionError:
            self._file.close()
            raise KugiriError("another run is writing the same output. Let it end first.") from None
        except OSError:
            pass  # Some network drives have no locks.

    def entries(self, holds: Callable[[Any], bool]) -> Iterator[Entry]:
        """An earlier run's entries, up to the first that is torn or whose output is not there."""
        lines = self._lines()
        settings: dict[str, str] = next(lines, {})
        for line in lines:
            entry = Entry(*line)
            if entry.mark is not None and not holds(entry.mark):
                return
            if settings != self._settings:
                keys = settings.keys() | self._settings.keys()
                changed = sorted(k for k in keys if settings.get(k) != self._settings.get(k))
                raise refusal(" and ".join(changed))
            yield entry
            self._end = self._file.tell()

    def start(self) -> None:
        """Drop all but the entries that were taken up."""
        self._file.truncate(self._end)
        self._file.seek(self._end)
        if not self._end:
            self.add(self._settings)

    def add(self, line: Entry | Mapping[str, str]) -> None:
        """Append a line, so that it outlasts a kill."""
        self._file.write(json.dumps(line).encode() + b"\n")
        self._file.flush()

    def close(self) -> None:
        """Let another run have it."""
        with suppress(OSError):
            self._file.close()

    def _lines(self) -> Iterator[Any]:
        self._file.seek(0)
        with suppress(ValueError):
            for line in self._file:
                if line.endswith(b"\n"):
                    yield json.loads(line)


def refusal(changed: str) -> KugiriError:
    """The error for a run that cannot be joined to the interrupted one."""
    return KugiriError(
        f"cannot resume the interrupted run, as {changed} changed since. Run it as it was, or add "
        "--restart to begin again."
    )


def _lock(file: IO[bytes]) -> None:
    """The system frees the lock when its process dies."""
    if sys.platform == "win32":
        import msvcrt

        file.seek(0)
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
