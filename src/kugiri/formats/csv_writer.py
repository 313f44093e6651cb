"""Tables of results: a row for each segment or chunk, or one for each relation."""

from bisect import bisect_right
from collections.abc import Sequence

from kugiri.dependencies import dependencies, depths
from kugiri.document import Document
from kugiri.formats import cells
from kugiri.formats._losses import warn
from kugiri.formats.cells import Row
from kugiri.formats.csv_segments import LABELS, OWN, PLACE, SPACING, TREE, pack
from kugiri.formats.jsonl import carry

_CHUNK = ("id", "chunk", "start", "end", "text", "headings", "relation", "cut")
_RELATION = (
    *("id", "relation", "nuclearity", "head_text", "dependent_text", "probability"),
    *("head_start", "head_end", "dependent_start", "dependent_end"),
)
_MAX_SIDE = 32_767
"""What a cell of Excel holds. Without a bound, the table of a chain would be quadratic."""
_EDGE = 100


def columns(sample: Sequence[Document]) -> list[str]:
    """The columns that the first documents call for."""
    names = cells.plain_names(row for doc in sample for row in _rows(doc))
    if any(doc.chunks for doc in sample):
        return list(dict.fromkeys([*_CHUNK, *names]))
    # With nothing to go by, later documents may have either kind of label.
    unknown = not any(doc.segments for doc in sample)
    labelled = any(name in names for name in LABELS)
    own = [
        *PLACE,
        *(TREE if unknown or not labelled or "head" in names else ()),
        *(LABELS if unknown or labelled else ()),
    ]
    return [*own, *(name for name in names if name not in OWN), SPACING]


def dumps(doc: Document, columns: Sequence[str], delimiter: str = ",") -> str:
    """A row for each chunk if there are any, else for each segment, else one for the text."""
    return cells.lines(_rows(doc), columns, delimiter)


def relation_columns(sample: Sequence[Document]) -> list[str]:
    """The concordance's columns."""
    rows = (cells.with_fields(doc, [{}], _RELATION)[0] for doc in sample)
    return [*_RELATION, *cells.plain_names(rows)]


def dumps_relations(doc: Document, columns: Sequence[str]) -> str:
    """A row for each satellite with its nucleus, and for each later nucleus with the one before."""
    rows: list[Row] = []
    for node in doc.tree:
        children, relations = node.children, node.child_relations
        first = head = node.nuclearity.index("N")
        for child, role in enumerate(node.nuclearity):
            if child == first:
                continue
            row: Row = {"id": doc.id, "relation": relations[child], "probability": node.probability}
            row["nuclearity"] = f"N{role}" if head < child else "SN"
            for side, span in ("head", children[head]), ("dependent", children[child]):
                start, end = doc.span_offsets(span)
                row |= {f"{side}_start": start, f"{side}_end": end}
                row[f"{side}_text"] = _side(doc.text, start, end)
            rows.append(row)
            head = child if role == "N" else head
    return cells.lines(cells.with_fields(doc, rows, _RELATION), columns)


def _side(text: str, start: int, end: int) -> str:
    if end - start <= _MAX_SIDE:
        return text[start:end]
    warn(
        f"A side of over {_MAX_SIDE:,} characters, more than a spreadsheet's cell holds, is "
        "written as its two ends around […]. Its offsets give the whole."
    )
    return f"{text[start : start + _EDGE]} […] {text[end - _EDGE : end]}"


def _rows(doc: Document) -> list[Row]:
    if doc.chunks:
        return cells.with_fields(doc, _chunk_rows(doc), _CHUNK)
    rows = _segment_rows(doc) or [{"id": doc.id, "text": doc.text.strip()}]
    for row, piece in zip(rows, pack(doc, len(rows)), strict=False):
        row[SPACING] = piece
    return cells.with_fields(doc, rows, OWN)


def _chunk_rows(doc: Document) -> list[Row]:
    rows = []
    for number, chunk in enumerate(doc.chunks, 1):
        text, headings = doc.text[chunk.start : chunk.end], " > ".join(chunk.headings)
        values = doc.id, number, chunk.start, chunk.end, text, headings, chunk.relation, chunk.cut
        extra = carry(chunk.extra, {*_CHUNK, cells.OTHER})
        rows.append(dict(zip(_CHUNK, values, strict=True)) | extra)
    return rows


def _segment_rows(doc: Document) -> list[Row]:
    starts = [start for start, _ in doc.sentences]
    rows = []
    for number, segment in enumerate(doc.segments, 1):
        sentence = bisect_right(starts, segment.start) or None
        text = doc.text[segment.start : segment.end]
        place = doc.id, number, segment.start, segment.end, sentence, text
        sure = segment.probabilities or {}
        labels = (
            *(segment.role, segment.probable, segment.negated, segment.certainty, segment.heading),
            *(sure.get("role"), sure.get("probable"), sure.get("negated")),
        )
        row: Row = dict(zip(PLACE, place, strict=True))
        row |= {name: v for name, v in zip(LABELS, labels, strict=True) if v is not None}
        rows.append(row | carry(segment.extra, {*OWN, cells.OTHER}))
    if doc.tree:
        for row, link, depth in zip(rows, dependencies(doc), depths(doc), strict=True):
            row |= {"head": 0, "nuclearity": link.nuclearity, "depth": depth}
            if link.node and link.head is not None:
                start, end = link.node.span
                row |= {"head": link.head + 1, "relation": link.relation}
                row |= {"probability": link.node.probability, "node_size": end - start}
    return rows
