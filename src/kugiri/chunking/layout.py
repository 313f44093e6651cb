"""Where a text can be cut with no analysis: its paragraphs, lines, punctuation and words."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
import regex
from numpy.typing import NDArray

from kugiri.runtime.layout import Gap, gaps
from kugiri.spacing import solid_offsets

Breaks = NDArray[np.int8]


class Break(IntEnum):
    """What starts at an offset, from the best place for a cut to the worst."""

    PARAGRAPH = 0
    LINE = 1
    SENTENCE = 2
    CLAUSE = 3
    WORD = 4
    GRAPHEME = 5
    NOTHING = 6
    """White space, or the inside of a grapheme."""


_CLOSERS = r"[\p{Pe}\p{Pf}\"']{0,8}+"
_SENTENCE_END = regex.compile(
    rf"[\p{{Sentence_Terminal}}…]{_CLOSERS}\s++(?!\p{{Ll}})"
    rf"|(?:[。！？]|．(?!\d)){_CLOSERS}(?![。！？])\s*"
)
_CLAUSE_END = regex.compile(r"[,;:،]\s+|[、，；—]\s*")
_GRAPHEME = regex.compile(r"\X")


def breaks(text: str, lines: Sequence[int] = ()) -> Breaks:
    """The `Break` at each offset up to `len(text)`, given starts of `lines` that are no wraps."""
    spaces = gaps(text)
    kinds = np.where(spaces == Gap.NONE, Break.GRAPHEME, Break.WORD).astype(np.int8)
    kinds[spaces == Gap.WRAP] = Break.CLAUSE
    for kind, pattern in ((Break.CLAUSE, _CLAUSE_END), (Break.SENTENCE, _SENTENCE_END)):
        kinds[[match.end() for match in pattern.finditer(text)]] = kind
    kinds[spaces == Gap.LINE] = kinds[list(lines)] = Break.LINE
    kinds[spaces == Gap.BLANK] = Break.PARAGRAPH
    allowed = np.zeros(len(kinds), dtype=bool)
    allowed[solid_offsets(text)] = True
    if not text.isascii():
        for grapheme in _GRAPHEME.finditer(text):
            start, end = grapheme.span()
            if end - start > 1:
                allowed[start + 1 : end] = False
                # No chunk starts with a space, so a mark on one may be parted from it if it must.
                if text[start].isspace() and not text[start + 1].isspace():
                    allowed[start + 1], kinds[start + 1] = True, Break.GRAPHEME
    kinds[~allowed] = Break.NOTHING
    return kinds
