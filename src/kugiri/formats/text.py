"""Plain text: one document a file, untouched."""

import warnings
from pathlib import Path

from kugiri.document import Document
from kugiri.errors import KugiriWarning
from kugiri.formats.options import ReadOptions


def loads(data: bytes, path: Path | None, options: ReadOptions) -> Document:
    """The file's text, with its own line ends and without a byte order mark."""
    return Document(options.decode(data))


def dumps(doc: Document) -> str:
    """The text alone."""
    if doc.sentences or doc.segments or doc.chunks or doc.extra:
        warnings.warn("plain text holds no annotation or fields.", KugiriWarning, stacklevel=2)
    return doc.text
