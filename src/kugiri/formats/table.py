"""The table of formats. A codec is imported when it is first used."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from typing import Any

from kugiri.errors import KugiriError

Codec = Callable[..., Any]


def _lazy(name: str, **fixed: Any) -> Codec:
    module, _, function = f"kugiri.{name}".rpartition(".")

    def call(*arguments: Any) -> Any:
        return getattr(import_module(module), function)(*arguments, **fixed)

    return call


def _decoded(name: str) -> Codec:
    """The `loads` for a codec that takes a string."""
    return lambda data, path, options: _lazy(name)(options.decode(data))


@dataclass(frozen=True, slots=True)
class Format:
    """How one format is read and written."""

    name: str
    extensions: tuple[str, ...]
    """The first is the one that is written."""
    dumps: Codec
    """From a document to text. Where there are `columns`, it takes those too."""
    loads: Codec | None = None
    """From a whole file's bytes, its path and the read options to its document."""
    records: Codec | None = None
    """For many documents a file: from lines, a stem and the options to (place, document) pairs."""
    many: bool = False
    """Whether one file holds many documents."""
    columns: Codec | None = None
    """For a table: from the first documents to its columns."""
    header: Codec | None = None
    """From the columns to what comes before the first document."""
    standoff: bool = False
    """Whether the text lies beside the file, in a `.txt`."""
    entry: Codec | None = None
    """From a document and its file's name to what `index` needs of it, fit for JSON."""
    index: Codec | None = None
    """From the entries and the folder to the files that serve the whole folder, by name."""
    reserved: tuple[str, ...] = ()
    """The names of those files."""

    @property
    def readable(self) -> bool:
        """Whether it can be input."""
        return bool(self.loads or self.records)


def _table(name: str, delimiter: str) -> Format:
    return Format(
        name,
        (f".{name}",),
        _lazy("formats.csv_writer.dumps", delimiter=delimiter),
        records=_lazy("formats.csv_reader.records", delimiter=delimiter),
        many=True,
        columns=_lazy("formats.csv_writer.columns"),
        header=_lazy("formats.cells.header", delimiter=delimiter),
    )


# Where files of one document share a name, the one whose format comes first is read.
FORMATS = {
    format.name: format
    for format in (
        Format(
            "jsonl",
            (".jsonl", ".ndjson"),
            _lazy("formats.jsonl.dumps"),
            records=_lazy("formats.jsonl.records"),
            many=True,
        ),
        _table("csv", ","),
        _table("tsv", "\t"),
        Format(
            "relations",
            (),
            _lazy("formats.csv_writer.dumps_relations"),
            many=True,
            columns=_lazy("formats.csv_writer.relation_columns"),
            header=_lazy("formats.cells.header"),
        ),
        Format("rs4", (".rs4",), _lazy("formats.rs3.dumps_rs4"), _lazy("formats.files.load_rs3")),
        Format("rs3", (".rs3",), _lazy("formats.rs3.dumps"), _lazy("formats.files.load_rs3")),
        Format("dis", (".dis",), _lazy("formats.dis.dumps"), _decoded("formats.dis.loads")),
        Format("rsd", (".rsd",), _lazy("formats.rsd.dumps"), _decoded("formats.rsd.loads")),
        Format(
            "tok",
            (".tok",),
            _lazy("formats.disrpt.dumps"),
            records=_lazy("formats.files.tok_records"),
            many=True,
        ),
        Format(
            "rels",
            (".rels",),
            _lazy("formats.disrpt.dumps_rels"),
            many=True,
            header=_lazy("formats.files.rels_header"),
        ),
        Format(
            "brat",
            (".ann",),
            _lazy("formats.brat.dumps"),
            _lazy("formats.files.load_brat"),
            standoff=True,
            entry=_lazy("formats.files.brat_entry"),
            index=_lazy("formats.files.brat_index"),
            reserved=("annotation.conf", "visual.conf", "tools.conf"),
        ),
        Format("edus", (".edus",), _lazy("formats.edus.dumps"), _decoded("formats.edus.loads")),
        Format(
            "text",
            (".txt", ".md", ".markdown"),
            _lazy("formats.text.dumps"),
            _decoded("formats.text.loads"),
        ),
        Format(
            "html",
            (".html", ".htm"),
            _lazy("views.html.render"),
            entry=_lazy("formats.files.html_entry"),
            index=_lazy("formats.files.html_index"),
            reserved=("index.html",),
        ),
        Format("svg", (".svg",), _lazy("views.svg.render")),
        Format("terminal", (), _lazy("views.terminal.render"), many=True),
    )
}


def named(name: str, *, reading: bool) -> Format:
    """The format of a name or an extension."""
    usable = [f for f in FORMATS.values() if f.readable or not reading]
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
