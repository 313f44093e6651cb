"""The work on a few documents, as a thread, a process or a cluster's worker does it."""

import pickle
import threading
import traceback
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from kugiri.document import Document
from kugiri.errors import InputError, KugiriError, KugiriWarning

Work = Callable[[Document], Document | None]
"""What a command does to one document. None leaves it out of the output. It must pickle."""

Outcome = Document | InputError | None

_caught = threading.local()


def attempt(work: Work, docs: list[Document]) -> list[Outcome]:
    """The outcome for each document. What spoils one document does not stop the others."""
    outcomes: list[Outcome] = []
    for doc in docs:
        try:
            outcomes.append(work(doc))
        except InputError as error:
            outcomes.append(InputError(str(error)))
        except KugiriError:
            raise
        except Exception as error:
            outcomes.append(unexpected(doc, error))
    return outcomes


def unexpected(doc: Document, error: Exception) -> InputError:
    """A fault by its kind and place. Another library's message might quote the text."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{Path(frame.filename).name}, line {frame.lineno}"
    return InputError(
        f"{doc.name}: unexpected {type(error).__name__} in {where}. Please report it."
    )


@dataclass(frozen=True, slots=True)
class Parcel:
    """Pickled values. Dask logs a failed task's arguments, and these show no text."""

    data: bytes = field(repr=False)

    @classmethod
    def of(cls, value: object) -> Parcel:
        """Pack a value."""
        return cls(pickle.dumps(value))

    def open(self) -> Any:
        """Unpack it."""
        return pickle.loads(self.data)


def attempt_remotely(work: Parcel, docs: Parcel) -> Parcel:
    """`attempt` in another process, with the warnings to pass on to the user."""
    _catch_warnings()
    messages: list[str] = []
    _caught.messages = messages
    try:
        return Parcel.of((attempt(_unpack(work), docs.open()), messages))
    finally:
        del _caught.messages


@lru_cache(maxsize=2)
def _unpack(work: Parcel) -> Any:
    return work.open()


@lru_cache(maxsize=1)
def _catch_warnings() -> None:
    """Give each task its own warnings. `warnings.catch_warnings` is not safe among threads."""
    show = warnings.showwarning

    def keep(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if issubclass(category, KugiriWarning) and hasattr(_caught, "messages"):
            _caught.messages.append(str(message))
        else:
            show(message, category, *place, **more)

    warnings.showwarning = keep
    warnings.simplefilter("always", KugiriWarning)
