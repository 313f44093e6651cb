"""Plain text: one document a file, untouched."""

from kugiri.document import Document
from kugiri.errors import InputError
from kugiri.formats._losses import report


def loads(data: str) -> Document:
    """The text, with its own line ends."""
    # A stray NUL is common in text from a PDF. UTF-16 read as UTF-8 has one for every letter.
    if data.count("\0") * 4 > len(data):
        raise InputError("mostly NUL characters. If it is UTF-16, add --encoding utf-16.")
    return Document(data)


def dumps(doc: Document) -> str:
    """The text alone."""
    report(doc, "text")
    return doc.text
