"""Running text in HTML, for a document with chunks, with only segments, or with no analysis."""

from kugiri.document import Document
from kugiri.views.markup import Markup, classes, header, join, tag
from kugiri.views.text import chunk_facts, counted, language

ASSETS = ("text.css",)


def render(doc: Document) -> Markup:
    """The view's body."""
    if doc.chunks:
        facts = [counted(len(doc.chunks), "chunk")]
        parts = _chunks(doc)
    else:
        facts = [counted(len(doc.segments), "unit")]
        facts += [counted(len(doc.sentences), "sentence")] * bool(doc.sentences)
        parts = _segments(doc)
    passage = tag("div", *parts, class_="passage", lang=language(doc.text))
    return join([header(doc.id or "Document", *facts), passage])


def _chunks(doc: Document) -> list[str]:
    return [
        tag(
            "div",
            doc.text[chunk.start : chunk.end],
            class_="chunk",
            data_facts=chunk_facts(n, chunk),
        )
        for n, chunk in enumerate(doc.chunks, 1)
    ]


def _segments(doc: Document) -> list[str]:
    starts = {start for start, _ in doc.sentences}
    parts = []
    end = 0
    for number, (segment, text) in enumerate(
        zip(doc.segments, doc.segment_texts(), strict=True), 1
    ):
        kinds = classes("unit", first=segment.start in starts)
        parts += [
            doc.text[end : segment.start],
            tag("span", text, class_=kinds, data_number=number),
        ]
        end = segment.end
    return [*parts, doc.text[end:]]
