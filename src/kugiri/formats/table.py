"""The table of formats. A codec is imported when it is first used."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from typing import Any

from kugiri.errors import KugiriError

Codec = Callable[..., Any]


def _lazy(module: str, function: str) -> Codec:
    def call(*arguments: Any, **options: Any) -> Any:
        return getattr(import_module(f"kugiri.{module}"), function)(*arguments, **options)

    return call


@dataclass(frozen=True, slots=True)
class Format:
    """How one format is read and written."""

    name: str
    extensions: tuple[str, ...]
    """The first is the one that is written."""
    loads: Codec | None = None
    """From a whole file's bytes, its path and the read options to its document."""
    records: Codec | None = None
    """For many documents a file: from lines, a stem and the options to (place, document) pairs."""
    dumps: Codec | None = None
    """From a document to text. Where there are `columns`, it takes those too."""
    many: bool = False
    """Whether one file holds many documents."""
    columns: Codec | None = None
    """For a table: from the first documents to its header."""

    @property
    def readable(self) -> bool:
        """Whether it can be input."""
        return bool(self.loads or self.records)


# Where files share a name, the one whose format comes first is read.
FORMATS = {
    format.name: format
    for format in (
        Format(
            "jsonl",
            (".jsonl", ".ndjson"),
            records=_lazy("formats.jsonl", "records"),
            dumps=_lazy("formats.jsonl", "dumps"),
            many=True,
        ),
        Format(
            "text",
            (".txt", ".md", ".markdown"),
            _lazy("formats.text", "loads"),
            dumps=_lazy("formats.text", "dumps"),
        ),
        Format("terminal", (), dumps=_lazy("views.terminal", "render"), many=True),
    )
}


def named(name: str, *, reading: bool) -> Format:
    """The format of a name or an extension."""
    usable = [f for f in FORMATS.values() if (f.readable if reading else f.dumps)]
    wanted = name.lower().lstrip(".")
    for format in usable:
        if wanted == format.name or f".{wanted}" in format.extensions:
            return format
    raise KugiriError(
        f"cannot {'read' if reading else 'write'} the format {name!r}. "
        f"Choose from {', '.join(format.name for format in usable)}."
    )


def split_name(path: PurePath) -> tuple[str, str]:
    """A file's stem and its extension in lower case, with any `.gz` set aside."""
    plain = path.with_suffix("") if gzipped(path) else path
    return plain.stem, plain.suffix.lower()


def gzipped(path: PurePath) -> bool:
    """Whether the name says that the file is compressed."""
    return path.suffix.lower() == ".gz"


def of_path(path: PurePath) -> Format | None:
    """The format that a file's extension stands for."""
    extension = split_name(path)[1]
    # In a folder `.json` is mostly something else, so it is not among the listed extensions.
    extension = ".jsonl" if extension == ".json" else extension
    return next((format for format in FORMATS.values() if extension in format.extensions), None)
