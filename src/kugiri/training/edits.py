"""Changes to the text of an annotated document that keep its annotation in place."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate

from kugiri.document import Document, Span, cut

Edit = tuple[int, int, str]
"""A range of the text, and what takes its place."""


def edit(doc: Document, edits: Iterable[Edit]) -> Document:
    """Apply rising, disjoint edits. What is inserted at the start of a unit becomes part of it."""
    pieces, ends, growth = [], [0], [0]
    for start, end, new in edits:
        pieces += [doc.text[ends[-1] : start], new]
        ends.append(end)
        growth.append(len(new) - (end - start))
    text = "".join([*pieces, doc.text[ends[-1] :]])
    shifts = list(accumulate(growth))

    def move(offset: int) -> int:
        first, last = bisect_left(ends, offset, 1), bisect_right(ends, offset, 1) - 1
        inserted = first <= last and len(pieces[2 * last - 1]) == growth[last]
        return offset + shifts[last - inserted]

    spans = cut(text, [move(segment.start) for segment in doc.segments])
    extra = dict(doc.extra)
    if "word_tags" in extra:
        extra["word_tags"] = [[move(start), *tags] for start, *tags in extra["word_tags"]]
    return replace(
        doc,
        text=text,
        sentences=tuple(cut(text, [move(s) for s, _ in doc.sentences])) if doc.sentences else (),
        segments=tuple(
            replace(segment, start=start, end=end)
            for segment, (start, end) in zip(doc.segments, spans, strict=True)
        ),
        extra=extra,
    )


def excerpt(doc: Document, span: Span) -> Document:
    """A range of segments as a document of its own, with the nodes that lie inside it."""
    first, end = span
    offset, text = doc.segments[first].start, doc.span_text(span)
    starts = [start - offset for start, _ in doc.sentences if 0 < start - offset < len(text)]
    return Document(
        text,
        doc.id,
        sentences=tuple(cut(text, starts)) if doc.sentences else (),
        segments=tuple(
            replace(s, start=s.start - offset, end=s.end - offset) for s in doc.segments[first:end]
        ),
        tree=tuple(
            replace(node, bounds=tuple(bound - first for bound in node.bounds))
            for node in doc.tree
            if first <= node.bounds[0] and node.bounds[-1] <= end
        ),
    )
