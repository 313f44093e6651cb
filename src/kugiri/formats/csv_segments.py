"""From a table with a row for each segment back to documents, after a person has corrected it.

The cuts are taken from the text cells alone, so that nobody need work out an offset. The white
space that lay between them comes from the `spacing` cell of a document's first row.
"""

import base64
import json
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

from kugiri import limits
from kugiri.clinical.headings import with_headings
from kugiri.clinical.labels import FLAGS, ROLES, certainty
from kugiri.document import Document, Node, Segment, cut
from kugiri.errors import InputError
from kugiri.formats import cells, jsonl, rsd
from kugiri.formats._notices import notice
from kugiri.formats.cells import Row
from kugiri.formats.options import fold
from kugiri.spacing import respace, squeeze

PLACE = ("id", "segment", "start", "end", "sentence", "text")
TREE = ("head", "relation", "nuclearity", "depth", "probability", "node_size")
LABELS = (
    *("role", "probable", "negated", "certainty", "heading"),
    *("role_probability", "probable_probability", "negated_probability"),
)
SPACING = "spacing"
OWN = frozenset({*PLACE, *TREE, *LABELS, SPACING})

_FIRST, _MORE = "k", "m"
"""What the first piece of the spacing begins with, and what each later one does."""
_PIECE = 30_000
"""Excel holds 32,767 characters in a cell."""
_MAX_UNPACKED = 100_000_000
_WHOLE = ("segment", "start", "end", "sentence", "head", "node_size", *FLAGS)
_GROUPED = re.compile(r"\d[.,]\d{3}$")
"""1,000 and 1.000 are a thousand or one, by the country."""
_TRUE = {"true", "1", "yes", "y", "○", "〇"}
_FALSE = {"false", "0", "no", "n", "×", ""}

Numbered = tuple[int, Row]


def is_segment_table(names: Iterable[str]) -> bool:
    """Whether a header is that of a table which Kugiri wrote."""
    found = set(map(fold, names))
    return {"segment", "text"} <= found and bool(found & {SPACING, "role", "nuclearity"})


def pack(doc: Document, rows: int) -> list[str]:
    """The `spacing` cells: where the white space is, and a checksum in place of the other text.

    There are none for a selection of segments, from which the text cannot be put together again.
    """
    solid = squeeze(doc.text)
    if doc.segments and squeeze("".join(doc.segment_texts())) != solid:
        return []
    record = [doc.id, doc.given, zlib.crc32(solid.encode()), re.sub(r"\S", "x", doc.text)]
    data = base64.urlsafe_b64encode(zlib.compress(json.dumps(record).encode())).decode()
    size = max(_PIECE, -(-len(data) // rows))
    return [(_MORE if at else _FIRST) + data[at : at + size] for at in range(0, len(data), size)]


def documents(
    rows: Iterable[tuple[int, Row | InputError]], stem: str
) -> Iterator[tuple[str, Document | InputError]]:
    """Each document's rows and the document, or what is wrong with it."""
    for group in _groups(rows):
        first, last = group[0][0], group[-1][0]
        place = f"row {first}" if first == last else f"rows {first} to {last}"
        try:
            yield place, _document([(n, _checked(n, row)) for n, row in group], stem)
        except InputError as error:
            yield place, error


def _groups(
    rows: Iterable[tuple[int, Row | InputError]],
) -> Iterator[list[tuple[int, Row | InputError]]]:
    """A document begins at a new id or new spacing. An inserted row may have neither."""
    group: list[tuple[int, Row | InputError]] = []
    id = spacing = ""
    for number, row in rows:
        if not isinstance(row, InputError):
            row = {fold(name) if fold(name) in OWN else name: cell for name, cell in row.items()}
            new_id, new_spacing = row.get("id", "").strip(), row.get(SPACING, "").strip()
            new_spacing = new_spacing if new_spacing.startswith(_FIRST) else ""
            if new_id not in ("", id) or new_spacing not in ("", spacing):
                if group:
                    yield group
                group, id, spacing = [], new_id, new_spacing
        group.append((number, row))
        if len(group) > limits.MAX_SEGMENTS:
            raise InputError(
                f"the document at row {group[0][0]} has over {limits.MAX_SEGMENTS:,} rows, so the "
                "rest of the file was not read. Give each document an id of its own."
            )
    if group:
        yield group


def _checked(number: int, row: Row | InputError) -> Row:
    """The row as it was before `cells.lines`, with every cell of Kugiri's own a string."""
    if isinstance(row, InputError):
        raise InputError(f"row {number}: {row}")
    try:
        other = jsonl.parse(row.pop(cells.OTHER, "").strip() or "{}")
    except InputError:
        other = None
    if not isinstance(other, dict):
        raise InputError(f"row {number}: {cells.OTHER} is no JSON object. Restore it.")
    row = {cells.unguard(k): cells.unguard(cell, prose=k == "text") for k, cell in row.items()}
    row |= other
    row |= {name: str(row.get(name, "")).strip() for name in OWN}
    return row | {name: _whole(row[name]) for name in _WHOLE}


def _whole(cell: str) -> str:
    """A whole number in plain digits. pandas writes 2.0 in a column that has an empty cell."""
    with suppress(ValueError):
        if (number := float(fold(cell).replace(",", "."))).is_integer() and not _GROUPED.search(
            cell
        ):
            return str(int(number))
    return cell


def _document(rows: list[Numbered], stem: str) -> Document:
    doc = Document("", rows[0][1]["id"] or stem, extra=_shared_fields(rows))
    filled = [(number, row) for number, row in rows if row["text"]]
    text: list[str] = []
    segments, before = [], None
    end = 0
    for number, row in filled:
        gap = _gap(before, row) if before else ""
        start, end, before = end + len(gap), end + len(gap) + len(row["text"]), row
        text += gap, row["text"]
        segments.append(_segment(start, end, number, row, doc))
    doc = replace(doc, text="".join(text), segments=tuple(segments))
    doc = replace(doc, sentences=_sentences(doc, filled), tree=_tree(doc, filled))
    doc = _restore(doc, rows)
    if len(rows) == 1 and not rows[0][1]["segment"] and not rows[0][1]["role"]:
        return replace(doc, segments=(), sentences=())
    unlabelled = [number for number, row in filled if not row["role"]]
    if len(unlabelled) == len(filled):
        return doc
    if unlabelled:
        notice(f"{doc.name}: row {unlabelled[0]} has no role.")
    return with_headings(doc)


def _shared_fields(rows: list[Numbered]) -> dict[str, Any]:
    """An unknown column belongs to the document if no row says otherwise than the first."""
    return {
        name: value
        for name, value in rows[0][1].items()
        if name not in OWN and value != "" and all(r.get(name, "") in ("", value) for _, r in rows)
    }


def _gap(before: Row, row: Row) -> str:
    """The white space between two rows, as far as their offsets tell it."""
    if not (before["end"].isdecimal() and row["start"].isdecimal()):
        return " "
    return {0: "", 1: " "}.get(int(row["start"][:12]) - int(before["end"][:12]), "\n")


def _segment(start: int, end: int, number: int, row: Row, doc: Document) -> Segment:
    extra = {k: v for k, v in row.items() if k not in OWN and k not in doc.extra and v != ""}
    for flag in FLAGS:
        if fold(row[flag]) not in _TRUE | _FALSE:
            raise InputError(f"row {number}: {flag} must be true, false or empty.")
    role = fold(row["role"]) if fold(row["role"]) in ROLES else row["role"] or None
    probable, negated = (fold(row[f]) in _TRUE if role or row[f] else None for f in FLAGS)
    if role and role not in ROLES:
        notice(f"{doc.name}: row {number} has a role that is not in the guideline.")
    level = certainty(role, bool(probable)) if role else None
    if level and fold(row["certainty"]) not in ("", level):
        notice("certainty follows from the role and the probable flag, and was worked out again.")
    return Segment(start, end, role, probable, negated, level, extra=extra)


def _sentences(doc: Document, rows: list[Numbered]) -> tuple[tuple[int, int], ...]:
    pairs = zip(doc.segments, rows, strict=True)
    marks = [(segment.start, row["sentence"]) for segment, (_, row) in pairs if row["sentence"]]
    starts = [start for (_, old), (start, new) in pairwise(marks) if new != old]
    return tuple(cut(doc.text, starts)) if marks else ()


def _tree(doc: Document, rows: list[Numbered]) -> tuple[Node, ...]:
    """The tree that the heads describe. A node's size orders the dependents of one head."""
    if all(row["head"] in ("", "0") for _, row in rows):
        return ()
    if any(row["segment"] != str(n) or not row["head"] for n, (_, row) in enumerate(rows, 1)):
        notice(f"{doc.name}: its tree was left out, as segments were added, removed or renumbered.")
        return ()
    lines = []
    for number, row in rows:
        if row["head"] != "0" and not (
            row["head"].isdecimal()
            and squeeze(row["relation"])
            and fold(row["nuclearity"]) in ("n", "s")
        ):
            raise InputError(f"row {number} needs a head's number, a relation, and N or S.")
        relation = " ".join(row["relation"].split()) + ("_r", "_m")[fold(row["nuclearity"]) == "n"]
        size = squeeze(row["node_size"])
        lines.append("\t".join([row["segment"], "x", size, *"___", row["head"], relation]))
    try:
        return rsd.loads("\n".join(lines)).tree
    except InputError as error:
        problem = re.sub(
            r"^line \d+: | Correct column \d+\.| Name one in column \d+\.", "", str(error)
        )
        raise InputError(f"{doc.name}: the heads form no tree: {problem}") from None


def _restore(doc: Document, rows: list[Numbered]) -> Document:
    """Give the document back its own white space, and its id if a spreadsheet respelt that."""
    # A row that was copied, to be split in two, repeats its cell.
    pieces = dict.fromkeys(row[SPACING] for _, row in rows if row[SPACING])
    if not pieces:
        if rows[0][1]["segment"] not in ("", "1"):
            raise InputError(
                f"{doc.name} does not begin at its first row. Sort the table by id and segment, "
                f"or restore that row's {SPACING} cell. If each row is a whole text, rename the "
                "column segment."
            )
        notice(f"rows without a {SPACING} cell were joined as they are, so offsets may differ.")
        return doc
    try:
        data = base64.urlsafe_b64decode("".join(piece[1:] for piece in pieces))
        record = zlib.decompressobj().decompress(data, _MAX_UNPACKED).decode()
        id, given, checksum, shape = jsonl.parse(record)
        given, gaps = tuple(map(str, given)), shape.split("x")
    except ValueError, TypeError, AttributeError, zlib.error, InputError:
        raise InputError(
            f"{doc.name}: its {SPACING} cell is damaged. Restore it or clear it."
        ) from None
    solid = squeeze(doc.text)
    if zlib.crc32(solid.encode()) != checksum or len(gaps) != len(solid) + 1:
        raise InputError(
            f"{doc.name}: its rows no longer spell out its text{_suspect(rows)}. Move text between "
            "rows, but keep all of it, in order; save as CSV UTF-8. To accept the rows as they "
            f"are, clear its {SPACING} cell."
        )
    text = "".join(gap + character for gap, character in zip(gaps, [*solid, ""], strict=True))
    respelt = cells.guard(str(id), prose=True) != cells.guard(str(id)) or str(id).strip() == doc.id
    return replace(respace(doc, text), id=str(id) if respelt and id else doc.id, given=given)


def _suspect(rows: list[Numbered]) -> str:
    for number, row in rows:
        numeric = row["start"].isdecimal() and row["end"].isdecimal()
        if not numeric or int(row["end"][:12]) - int(row["start"][:12]) != len(row["text"]):
            return f", and row {number} is the first that changed length"
    return ""
