"""RST dependencies: a row of ten columns for each EDU, as GUM and rst2dep write them."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from kugiri.dependencies import dependencies, heads
from kugiri.document import Document, Span
from kugiri.errors import InputError
from kugiri.formats._losses import (
    report,
    report_spacing,
    require_relations,
    require_segments,
    split_mixed,
    warn,
)
from kugiri.formats._notices import notice
from kugiri.formats._units import Unit, grow, join, one_line

_NUMBER = re.compile(r"\d{1,9}")


@dataclass(slots=True)
class _Row:
    index: int
    name: str
    text: str
    level: int | None
    """Orders the dependents of one head: the lowest attaches first."""
    head: str
    relation: str
    nucleus: bool


def loads(data: str) -> Document:
    """Read the dependencies, and rebuild the tree in the order that the third column gives."""
    rows = _rows(data)
    dependents = defaultdict(list)
    for row in rows.values():
        if row.head == "0":
            continue
        if row.head not in rows:
            raise InputError(f"{row.name} has a head that no row has as its id. Correct column 7.")
        if row.relation.lower() in ("", "_", "span", "root"):
            raise InputError(f"{row.name} has a head but no relation. Name one in column 8.")
        dependents[rows[row.head].index].append(row)

    # A top stands for a segment with all its dependents, and is what its head attaches.
    tops = [Unit(row.name, row.relation) for row in rows.values()]
    units = list(tops)
    for row, top in zip(rows.values(), tops, strict=True):
        units.append(Unit(row.name, core=(row.index, row.index + 1)))
        for layer in _layers(row, dependents[row.index]):
            below, attached = units[-1], [tops[one.index] for one in layer]
            if layer[0].nucleus:
                below.relation = layer[0].relation
                units.append(Unit(row.name, nuclei=[below, *attached]))
            else:
                units.append(Unit(row.name, nuclei=[below], satellites=attached))
        top.nuclei = [units[-1]]
    return replace(join(row.text for row in rows.values()), tree=grow(units))


def _rows(data: str) -> dict[str, _Row]:
    rows: dict[str, _Row] = {}
    enhanced = False
    for number, line in enumerate(re.split(r"\r\n?|\n", data), 1):
        if not line.strip() or line.startswith("#"):
            continue
        fields = [field.strip() for field in line.split("\t")]
        if len(fields) < 8 or not fields[1]:
            raise InputError(
                f"line {number}: an rsd row needs tabs between its columns, with the id in "
                "column 1, the text in 2, the head in 7 and the relation in 8."
            )
        key, text, level, _, _, _, head, relation, *rest = fields
        # Where the columns are out of place, the first may be the text.
        name = f"line {number}: " + (f"EDU {key}" if _NUMBER.fullmatch(key) else "the EDU")
        if key in rows or key == "0":
            raise InputError(f"{name} has an id that is taken. Give each row its own, from 1.")
        enhanced |= any(field not in ("", "_") for field in rest)
        rows[key] = _Row(
            len(rows),
            name,
            text,
            int(level) if _NUMBER.fullmatch(level) else None,
            head,
            re.sub(r"_[rmRM]$", "", relation).strip(),
            relation.endswith(("_m", "_M")),
        )
    numbers = [int(key) for key in rows if _NUMBER.fullmatch(key)]
    if numbers != sorted(numbers):
        notice("the ids do not rise, and the text was read in the order of the rows.")
    if enhanced:
        # True of every file of GUM, so it names none and is shown once.
        warn("Secondary edges and signals are not read from rsd. Read the rs4 file to keep them.")
    return rows


def _layers(head: _Row, dependents: Sequence[_Row]) -> Iterator[list[_Row]]:
    """The dependents that form each node above a segment, from the lowest node up.

    Without levels, those on the right attach first, as in `binarise`.
    """
    left = [row for row in reversed(dependents) if row.index <= head.index]
    right = [row for row in dependents if row.index > head.index]
    keyed = []
    for side, default in (left, math.inf), (right, 0):
        # No dependent attaches before a nearer one. Within a level, even steps are satellites.
        level, step, previous = 0.0, 0, None
        for row in side:
            if (stated := default if row.level is None else row.level) > level:
                level, step = stated, 0
            if step % 2 != row.nucleus:
                step += 1
            elif row.nucleus and row.level is None and row.relation != previous:
                step += 2
            previous = row.relation
            keyed.append(((level, step), row))
    keyed.sort(key=lambda pair: pair[0])
    for _, layer in groupby(keyed, key=lambda pair: pair[0]):
        yield [row for _, row in layer]


def dumps(doc: Document) -> str:
    """Write each segment's head, its relation, and how many nodes its head has below that one."""
    require_segments(doc, "rsd")
    require_relations(doc, "rsd", r"(?!(?i:span|root|_)$)[^\t\r\n]+")
    texts = [one_line(text) for text in doc.segment_texts()]
    report(doc, "rsd", holds=["trees"])
    report_spacing(doc, "rsd", " ".join(texts))
    doc = split_mixed(doc, "rsd", r"^(?=.*S)S*NS*N")
    head_of = heads(doc)
    heights = [0] * len(texts)
    levels: dict[Span, int] = {}
    for node in reversed(doc.tree):
        levels[node.span] = heights[head_of[node.span]]
        heights[head_of[node.span]] += 1
        if "S" not in node.nuclearity and len(set(node.child_relations[:2])) > 1:
            warn("In rsd the first nucleus of a node takes the relation of the second.")
    lines = []
    for number, (text, link) in enumerate(zip(texts, dependencies(doc), strict=True), 1):
        level, head, relation = 0, 0, "ROOT"
        if link.head is not None and link.node is not None:
            level, head = levels[link.node.span], link.head + 1
            relation = f"{link.relation}_{'m' if link.nuclearity == 'N' else 'r'}"
        lines.append(f"{number}\t{text}\t{level}\t_\t_\t_\t{head}\t{relation}\t_\t_\n")
    return "".join(lines)
