"""What every splitter shares: it is given one sentence at a time, as in the paper."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import replace

import regex

from kugiri.document import Document, Segment, Span, cut

Split = Callable[[str], list[int]]
"""From a sentence to the offsets in it at which a segment starts."""

_END = re.compile(
    r"(?:[。｡！？]|(?<!\d)．|．(?!\d)|(?<!\d)[.!?](?=\s))[。．！？」』）)】\]]*"
    r"|[\n\r\v\f\x85\u2028\u2029]"
)


def sentences(text: str) -> list[Span]:
    """Cut at every line break and full stop."""
    return _cut_whole(text, [match.end() for match in _END.finditer(text)])


def segmented(doc: Document, split: Split) -> Document:
    """Fill in the sentences and segments, unless `doc.given` names them."""
    spans: Sequence[Span] = doc.sentences if "sentences" in doc.given else sentences(doc.text)
    if "segments" in doc.given:
        if "sentences" not in doc.given:
            opening = {start for start, _ in spans}
            spans = cut(doc.text, [s.start for s in doc.segments if s.start in opening])
        return replace(doc, sentences=tuple(spans))
    segments = []
    for offset, end in spans:
        sentence = doc.text[offset:end]
        units = _cut_whole(sentence, split(sentence))
        segments += [Segment(offset + start, offset + end) for start, end in units]
    return replace(doc, sentences=tuple(spans), segments=tuple(segments))


def _cut_whole(text: str, starts: list[int]) -> list[Span]:
    """`cut`, with an offset inside a grapheme moved to its end."""
    edges = [0, *(match.end() for match in regex.finditer(r"\X", text))]
    return cut(text, [edges[bisect_left(edges, start)] for start in starts])
