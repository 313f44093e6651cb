"""How input is to be read."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

from kugiri import limits
from kugiri.errors import InputError, KugiriError

LAYERS = frozenset({"sentences", "segments", "tree", "chunks", "given"})
"""The fields of a document that are annotation."""

UNDECODABLE = re.compile("[\udc80-\udcff]")
"""What `surrogateescape` leaves for a bad byte, so that it spoils only its own line or row."""


def layers(annotation: bool | Collection[str]) -> frozenset[str]:
    """The layers that an `annotation` argument asks for."""
    if isinstance(annotation, bool):
        return LAYERS if annotation else frozenset()
    return frozenset(annotation)


def fold(name: str) -> str:
    """A column's name without the differences of case, width and spacing that people type."""
    return "_".join(normalize("NFKC", name).casefold().split())


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """The settings of `kugiri.stream`."""

    format: str | None = None
    encoding: str = "utf-8"
    text_column: str | None = None
    id_column: str | None = None
    layers: frozenset[str] = LAYERS
    raw_text: bool = False

    def __post_init__(self) -> None:
        try:
            "a".encode(self.encoding)
        except LookupError, ValueError:
            raise KugiriError(
                f"there is no encoding {self.encoding!r}. Name one such as utf-8, cp932 or utf-16."
            ) from None
        if self.layers - LAYERS:
            raise KugiriError(f"`annotation` takes True, False or some of {sorted(LAYERS)}.")

    def decode(self, data: bytes) -> str:
        """A file's text, untouched but for its byte order mark."""
        try:
            text = data.decode(self.encoding).removeprefix("\ufeff")
        except UnicodeError:
            raise self.undecodable() from None
        # A stray NUL is common in text from a PDF. UTF-16 read as UTF-8 has one for every letter.
        if text.count("\0") * 4 > len(text):
            raise InputError("mostly NUL characters. If it is UTF-16, add --encoding utf-16.")
        return text

    def read_text(self, path: Path) -> str:
        """The plain text that lies beside a file of annotation."""
        try:
            return self.decode(limits.read_whole(path, limits.MAX_TEXT_BYTES))
        except OSError as error:
            raise InputError(f"cannot read it: {error.strerror}.") from None

    def undecodable(self) -> InputError:
        """The error for bytes that are not in the encoding."""
        return InputError(
            f"not {self.encoding} text. Name its encoding with --encoding: Japanese Windows files "
            'are cp932, Western ones cp1252, and "Unicode" ones utf-16.'
        )

    def columns(self, names: Sequence[str], kind: str) -> tuple[str, str | None]:
        """Which of a record's names hold its text and its id."""

        def find(wanted: str | None, default: str) -> str | None:
            name = wanted or default
            if name in names:
                return name
            matches = [other for other in names if fold(other) == fold(name)]
            if len(matches) == 1 or not (matches or wanted or default == "text"):
                return next(iter(matches), None)
            # The names are not listed: in a table with no header they are a note's text.
            raise InputError(
                f"{'more than one' if matches else 'no'} {kind} is named {name!r}. "
                f"Name the one that holds the {default} with --{default}-column."
            )

        return find(self.text_column, "text") or "", find(self.id_column, "id")
