"""White space, and positions among the other characters, which two spacings of a text share."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from kugiri.document import Document, Span
from kugiri.errors import InputError

LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")


def squeeze(text: str) -> str:
    """The text without its white space."""
    return "".join(text.split())


def solid_offsets(text: str) -> NDArray[np.int64]:
    """The offset of each character that is not white space."""
    spaces = np.fromiter(map(str.isspace, text), dtype=bool, count=len(text))
    return np.flatnonzero(~spaces)


def respace(doc: Document, text: str) -> Document:
    """Move a document's annotation to a text that differs from its own only in white space."""
    old, new = solid_offsets(doc.text), solid_offsets(text)
    ours, theirs = squeeze(doc.text), squeeze(text)
    if ours != theirs:
        pairs = enumerate(zip(ours, theirs, strict=False))
        same = next((i for i, (a, b) in pairs if a != b), min(len(ours), len(theirs)))
        offset = int(new[same]) if same < len(new) else len(text)
        raise InputError(
            f"{doc.name}: the two texts differ in more than white space, first at offset {offset}. "
            "Make them the same text."
        )

    def move(start: int, end: int) -> Span:
        first, last = np.searchsorted(old, (start, end - 1))
        return int(new[first]), int(new[last]) + 1

    segments = []
    for segment in doc.segments:
        start, end = move(segment.start, segment.end)
        segments.append(replace(segment, start=start, end=end))
    sentences = tuple(move(*sentence) for sentence in doc.sentences)
    return replace(doc, text=text, sentences=sentences, segments=tuple(segments))
