"""Reading and writing documents. `table` lists the formats, and each has a module of its own."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice
from os import PathLike
from pathlib import Path

from kugiri.document import Document
from kugiri.errors import InputError
from kugiri.formats.options import ReadOptions, layers
from kugiri.formats.reading import Reader
from kugiri.formats.sources import Inputs, find
from kugiri.formats.table import FORMATS
from kugiri.formats.writing import choose_format, make_output
from kugiri.validation import validate

__all__ = ["FORMATS", "read", "stream", "write"]

Location = str | PathLike[str]


def stream(
    path: Location | Iterable[Location],
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    text_column: str | None = None,
    id_column: str | None = None,
    annotation: bool | Collection[str] = True,
    raw_text: bool = False,
    on_error: Callable[[InputError], object] | None = None,
) -> Iterator[Document]:
    """The documents of a file, a folder or several of these, lazily and in order.

    `"-"` is standard input. `format` overrides a file's extension, and in a folder picks the files
    of that format. `annotation` is False to read only texts, ids and unknown fields, or names the
    layers to keep, such as `["segments"]`. `raw_text` moves a tree file's annotation onto the
    `.txt` of the same name, where there is one. A bad document raises InputError; with `on_error`
    that is called instead, and the rest go on.
    """
    options = ReadOptions(format, encoding, text_column, id_column, layers(annotation), raw_text)
    inputs = find([path] if isinstance(path, str | PathLike) else path, options)

    def documents() -> Iterator[Document]:
        for item in Reader(inputs, options):
            if isinstance(item, Document):
                yield item
            elif on_error is None:
                raise item
            else:
                on_error(item)

    return documents()


def read(
    path: Location | Iterable[Location],
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    text_column: str | None = None,
    id_column: str | None = None,
    annotation: bool | Collection[str] = True,
    raw_text: bool = False,
    on_error: Callable[[InputError], object] | None = None,
) -> list[Document]:
    """The documents of a file, a folder or several of these. `stream` explains the options."""
    documents = stream(
        path,
        format=format,
        encoding=encoding,
        text_column=text_column,
        id_column=id_column,
        annotation=annotation,
        raw_text=raw_text,
        on_error=on_error,
    )
    return list(documents)


def write(
    docs: Document | Iterable[Document], path: Location, *, format: str | None = None
) -> None:
    """Write documents in `format`, or in that of the path's extension. `"-"` is standard output.

    A format with one document a file takes a folder. If writing fails, `path` is left as it was.
    """
    target = None if path == "-" else Path(path)
    output = make_output(target, choose_format(format, target), Inputs())
    rest = iter([docs] if isinstance(docs, Document) else docs)
    try:
        output.open()
        sample = list(islice(rest, output.lookahead))
        output.begin(sample)
        for doc in chain(sample, rest):
            validate(doc, cover=False)
            output.write(doc)
        output.finish()
    finally:
        output.close()
        output.discard()
