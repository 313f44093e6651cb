"""Plain text: one document a file, untouched."""

from kugiri.document import Document
from kugiri.formats._losses import report


def loads(data: str) -> Document:
    """The text, with its own line ends."""
    return Document(data)


def dumps(doc: Document) -> str:
    """The text alone."""
    report(doc, "text")
    return doc.text
