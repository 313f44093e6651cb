"""A reader's warnings, which name the file that the reader itself never sees."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from kugiri.errors import KugiriWarning

# Catching warnings to raise them again would catch those of the threads that analyse, too.
_prefix = ContextVar("prefix", default="")


def notice(message: str) -> None:
    """Warn of something in the file that is being read."""
    warnings.warn(_prefix.get() + message, KugiriWarning, stacklevel=2)


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Put a file's name before each notice. A generator must not yield inside this."""
    token = _prefix.set(f"{file}: ")
    try:
        yield
    finally:
        _prefix.reset(token)


def each_naming[Item](file: str, items: Iterator[Item]) -> Iterator[Item]:
    """The items, with `naming` in force only while each is made."""
    while True:
        with naming(file):
            try:
                item = next(items)
            except StopIteration:
                return
        yield item
