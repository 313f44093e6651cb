"""Where documents go. A file gets its final name only once the whole output is complete."""

import filecmp
import gzip
import json
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from operator import attrgetter
from pathlib import Path
from typing import IO, Any

from kugiri.document import Document
from kugiri.errors import InputError, KugiriError
from kugiri.formats._losses import ERST
from kugiri.formats.names import Names
from kugiri.formats.sources import Inputs
from kugiri.formats.table import FORMATS, Format, gzipped, named, of_path

_SAMPLE = 200
"""How many documents a table's header is drawn from."""


def choose_format(name: str | None, path: Path | None) -> Format:
    """The named format, else that of the path's extension, else the terminal view."""
    if name:
        return named(name, reading=False)
    if path is None:
        return FORMATS["terminal"]
    if format := of_path(path):
        return format
    raise KugiriError(
        f"{path}: the name shows no format. Pick one with --to: {', '.join(FORMATS)}."
    )


def make_output(path: Path | None, format: Format, inputs: Inputs) -> Output:
    """The output for a path, or for standard output. Nothing is touched before `open`."""
    if path is None or (path.exists() and not path.is_file() and not path.is_dir()):
        if format.standoff:
            raise KugiriError(f"{format.name} is two files a document. Give a folder, with -o.")
        return Output(path, format, inputs)
    if format.many:
        return FileOutput(path, format, inputs)
    return FolderOutput(path, format, inputs)


@contextmanager
def writing_to(path: Path | None) -> Iterator[None]:
    """Name the output in the error for a failed write. A pipe that its reader closed is none."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise KugiriError(f"cannot write {path or 'standard output'}: {error.strerror}.") from None


def save(path: Path, text: str) -> None:
    """Write a report, such as a chart, with the care that documents get."""
    output = make_output(path, Format("the report", (), attrgetter("text"), many=True), Inputs())
    try:
        with writing_to(path):
            output.open()
            output.write(Document(text))
            output.finish()
    finally:
        output.close()
        output.discard()


class Output:
    """Writes straight to standard output, a pipe or a device.

    The order of calls is `open`, `begin`, `write` for each document, `finish`, and always `close`.
    Before `open`, an output with a `stage` can `replay` the marks of an interrupted run.
    """

    stage: Path | None = None
    """The hidden folder that holds the unfinished output."""

    def __init__(self, path: Path | None, format: Format, inputs: Inputs) -> None:
        self.path, self.format, self.inputs = path, format, inputs
        self.count = 0
        self.lookahead = _SAMPLE if format.columns else 0 if format.many else 2
        """How many documents `begin` needs to see."""
        self._fresh = bool(path and not path.exists())
        self._columns: list[str] = []
        self._file: IO[bytes] | None = None
        if path is None and 1 in inputs:
            raise KugiriError("standard output goes to one of the inputs. Send it elsewhere.")

    def open(self) -> None:
        """Get ready to write."""
        self._file = self.path.open("wb") if self.path else sys.stdout.buffer

    def begin(self, sample: Sequence[Document]) -> None:
        """Write what comes before the documents, given the first few."""
        self._check_room(len(sample))
        if self.format.columns:
            self._columns = self.format.columns(sample)
        if self.format.header:
            self._send(self.format.header(self._columns))

    def write(self, doc: Document) -> Any:
        """Add a document. Returns a mark, fit for JSON, that says how far the output has come."""
        self._check_room(self.count + 1)
        self._send(self._render(doc))
        self.count += 1

    def holds(self, mark: Any) -> bool:
        """Whether what `mark` stands for reached the disk."""
        return False

    def replay(self, mark: Any) -> None:
        """Take up what an earlier `write` left in the stage."""
        self.count += 1

    def finish(self) -> None:
        """Put the output under its final name."""

    def close(self) -> None:
        """Let go of any open file."""
        if self._file and self.path:
            # A failed write has raised already, and closing would only try it again.
            with suppress(OSError):
                self._file.close()

    def discard(self) -> None:
        """Remove the stage, and the folder that was made for it if that is empty."""
        if self.stage:
            shutil.rmtree(self.stage, ignore_errors=True)
            if self._fresh and self.path:
                with suppress(OSError):
                    self.path.rmdir()

    def _render(self, doc: Document) -> str:
        if ERST in doc.extra:
            from kugiri.formats.rs3 import drop_stale

            doc = drop_stale(doc)
        if self.format.columns:
            return str(self.format.dumps(doc, self._columns))
        text = str(self.format.dumps(doc))
        if self.format.name == "terminal":
            return "\n" * bool(self.count) + text.rstrip("\n") + "\n"
        return text

    def _send(self, text: str) -> None:
        assert self._file
        self._file.write(text.encode())
        self._file.flush()

    def _check_room(self, documents: int) -> None:
        if documents > 1 and not self.format.many:
            raise KugiriError(
                f"{self.format.name} holds one document a file, and there are more. "
                "Give a folder for the output, with -o."
            )

    def _refuse_input(self, target: Path) -> None:
        if target in self.inputs:
            raise KugiriError(f"{target} is an input, so it is not overwritten. Write elsewhere.")


class FileOutput(Output):
    """One file of many documents."""

    stage: Path

    def __init__(self, path: Path, format: Format, inputs: Inputs) -> None:
        super().__init__(path, format, inputs)
        if path.is_dir():
            raise KugiriError(f"{path} is a folder, but {format.name} goes in one file. Name one.")
        self._refuse_input(path)
        self._target = path.resolve()
        self.stage = _stage_beside(self._target)
        self._data = self.stage / "data"
        self._size = 0

    def open(self) -> None:
        self.stage.mkdir(parents=True, exist_ok=True)
        self._file = self._data.open("ab")
        self._file.truncate(self._size)
        _keep_mode(self._target, self._data)

    def begin(self, sample: Sequence[Document]) -> None:
        saved = self.stage / "columns"
        if self.count:
            self._columns = json.loads(saved.read_bytes())
        else:
            super().begin(sample)
            saved.write_bytes(json.dumps(self._columns).encode())

    def write(self, doc: Document) -> int:
        super().write(doc)
        assert self._file
        return self._file.tell()

    def holds(self, mark: int) -> bool:
        return self._data.is_file() and mark <= self._data.stat().st_size

    def replay(self, mark: int) -> None:
        super().replay(mark)
        self._size = mark

    def finish(self) -> None:
        assert self._file and self.path
        os.fsync(self._file.fileno())
        self._file.close()
        _publish(self._data, self._target, gzipped(self.path))


class FolderOutput(Output):
    """A file for each document: in a folder, or under one given name."""

    stage: Path

    def __init__(self, path: Path, format: Format, inputs: Inputs) -> None:
        super().__init__(path, format, inputs)
        self._single = not path.is_dir() and (bool(of_path(path)) or path.is_file())
        if self._single:
            self._refuse_input(path)
            path = path.resolve()
        self._folder = path.parent if self._single else path
        self._name = path.name
        self.stage = _stage_beside(path) if self._single else path / ".kugiri.partial"
        self._files = self.stage / "files"
        self.lookahead = 0
        self._names = Names((format.extensions[0], ".txt"), format.reserved)
        self._entries: list[Any] = []

    def open(self) -> None:
        self._files.mkdir(parents=True, exist_ok=True)
        # What an interrupted run had not finished, or what a restarted one does not want.
        for staged in self._staged():
            name = staged.relative_to(self._files).with_suffix("").as_posix()
            if not (self.count and (self._single or name in self._names)):
                staged.unlink()

    def write(self, doc: Document) -> list[Any]:
        self._check_room(self.count + 1)
        text = self._render(doc)
        name = self._name if self._single else self._names.choose(doc) + self.format.extensions[0]
        if self.format.standoff:
            self._put(name.rpartition(".")[0] + ".txt", doc.text)
        mark = [name, self._put(name, text), self.format.entry and self.format.entry(doc, name)]
        self._note(mark)
        return mark

    def holds(self, mark: list[Any]) -> bool:
        staged = self._files / mark[0]
        return bool(staged.is_file() and staged.stat().st_size == mark[1])

    def replay(self, mark: list[Any]) -> None:
        self._names.take(mark[0].rpartition(".")[0])
        self._note(mark)

    def finish(self) -> None:
        if self.format.index and not self._single:
            for name, text in self.format.index(self._entries, self._folder).items():
                self._put(name, text)
        self._fresh = False
        for staged in self._staged():
            target = self._folder / staged.relative_to(self._files)
            if target not in self.inputs:
                target.parent.mkdir(parents=True, exist_ok=True)
                _publish(staged, target, gzipped(target))

    def _note(self, mark: list[Any]) -> None:
        self.count += 1
        if self.format.index:
            self._entries.append(mark[2])

    def _staged(self) -> Iterator[Path]:
        for folder, _, names in os.walk(self._files):
            yield from (Path(folder, name) for name in names)

    def _put(self, name: str, text: str) -> int:
        staged, target = self._files / name, self._folder / name
        if not target.parent.resolve().is_relative_to(self._folder.resolve()) or target.is_dir():
            raise InputError(f"{target} is a folder, or a link leads it elsewhere. Move that away.")
        staged.parent.mkdir(parents=True, exist_ok=True)
        size = staged.write_bytes(text.encode())
        # The text that brat needs beside its annotation may be the very input.
        if target in self.inputs and not filecmp.cmp(staged, target, shallow=False):
            self._refuse_input(target)
        return size

    def _check_room(self, documents: int) -> None:
        if self._single:
            super()._check_room(documents)


def _stage_beside(target: Path) -> Path:
    return target.with_name(f".{target.name}.partial")


def _keep_mode(target: Path, staged: Path) -> None:
    """A file of notes that only its owner may read stays so."""
    if target.is_file():
        staged.chmod(target.stat().st_mode | 0o600)


def _publish(staged: Path, target: Path, compress: bool) -> None:
    if compress:
        packed = staged.with_name(f".{staged.name}")
        with packed.open("wb") as file, staged.open("rb") as plain:
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as archive:
                shutil.copyfileobj(plain, archive)
            file.flush()
            os.fsync(file.fileno())
        staged = packed
    _keep_mode(target, staged)
    staged.replace(target)
