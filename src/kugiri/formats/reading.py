"""From files to checked documents, one at a time."""

import gzip
import io
import sys
import warnings
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from kugiri import limits
from kugiri.document import Document
from kugiri.errors import InputError, KugiriWarning
from kugiri.formats._notices import each_naming, naming, notice
from kugiri.formats.options import LAYERS, ReadOptions
from kugiri.formats.sources import Inputs, Source, raw_text_beside
from kugiri.formats.table import gzipped
from kugiri.validation import validate


class Reader:
    """Gives each document of the inputs in order, or in its place the error that spoils it."""

    def __init__(self, inputs: Inputs, options: ReadOptions) -> None:
        self.inputs, self.options = inputs, options
        self.place = ""
        """The file, and the line or row, of the latest document."""
        self._done = 0
        self._file: IO[bytes] | None = None

    def __iter__(self) -> Iterator[Document | InputError]:
        for source in self.inputs.sources:
            self.place = source.label
            try:
                with ExitStack() as stack:
                    yield from self._read(source, self._open(source, stack))
            except InputError as error:
                yield InputError(f"{source.label}: {error}")
            except UnicodeError:
                yield InputError(f"{source.label}: {self.options.undecodable()}")
            except EOFError, zlib.error, gzip.BadGzipFile:
                yield InputError(f"{source.label}: cut short, or not gzip data. Copy it again.")
            except OSError as error:
                yield InputError(f"{source.label}: cannot read it: {error.strerror}.")
            self._done += _size(source)
            self._file = None

    def size(self) -> int | None:
        """The bytes to read in all, unless some come from a pipe."""
        files = [source.path and Path(source.path).is_file() for source in self.inputs.sources]
        return sum(map(_size, self.inputs.sources)) if all(files) else None

    def position(self) -> int:
        """The bytes read so far."""
        file = self._file
        return self._done + (file.tell() if file and file.seekable() else 0)

    def _open(self, source: Source, stack: ExitStack) -> IO[bytes]:
        if source.path is None:
            return sys.stdin.buffer
        path = Path(source.path)
        self._file = stack.enter_context(path.open("rb"))
        if gzipped(path):
            return cast(IO[bytes], stack.enter_context(gzip.open(self._file)))
        return self._file

    def _read(self, source: Source, file: IO[bytes]) -> Iterator[Document | InputError]:
        format, options = source.format, self.options
        if format.loads:
            path = Path(source.path) if source.path else None
            most = limits.MAX_TEXT_BYTES if format.name == "text" else limits.MAX_RECORD
            with naming(source.label):
                doc = format.loads(limits.read_whole(file, most), path, options)
                doc = replace(doc, id=source.id)
                if not doc.text.strip():
                    notice("there is no text in it.")
            if options.raw_text and path and not format.standoff:
                doc = self._respace(doc, raw_text_beside(path, format))
            yield self._checked(doc)
            return
        assert format.records
        lines = io.TextIOWrapper(file, options.encoding, "surrogateescape", newline="")
        records = format.records(_lines(lines), source.id, options)
        empty = True
        try:
            for place, item in each_naming(source.label, records):
                empty = False
                self.place = f"{source.label}, {place}"
                try:
                    if isinstance(item, InputError):
                        raise item
                    yield self._checked(item)
                except InputError as error:
                    yield InputError(f"{self.place}: {error}")
        finally:
            # The wrapper would otherwise close standard input.
            lines.detach()
        if empty:
            warnings.warn(f"{source.label} holds no documents.", KugiriWarning, stacklevel=2)

    def _checked(self, doc: Document) -> Document:
        ignored: dict[str, Any] = dict.fromkeys(LAYERS - self.options.layers, ())
        doc = replace(doc, **ignored)
        validate(doc)
        return doc

    def _respace(self, doc: Document, raw: Path | None) -> Document:
        from kugiri.spacing import respace

        if raw is None:
            return doc
        try:
            return respace(doc, self.options.read_text(raw))
        except InputError as error:
            raise InputError(f"with {raw.name}: {error}") from None


def _lines(file: IO[str]) -> Iterator[str]:
    for number, line in enumerate(iter(partial(file.readline, limits.MAX_RECORD + 1), ""), 1):
        if len(line) > limits.MAX_RECORD:
            raise limits.too_long(f"line {number}")
        yield line


def _size(source: Source) -> int:
    return Path(source.path).stat().st_size if source.path and Path(source.path).is_file() else 0
