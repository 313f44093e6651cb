"""Checks that a document from outside keeps the promises of the document format."""

from collections.abc import Sequence
from itertools import pairwise

from kugiri import limits
from kugiri.document import Document, Node, Span
from kugiri.errors import InputError


def validate(doc: Document, *, cover: bool = True) -> None:
    """Raise InputError unless the size, the offsets, the cover and the shape of the tree are sound.

    With `cover` false, units may leave text out, as a selection of segments does.
    """
    problem = (
        _size_problem(doc)
        or _text_problem(doc.text)
        or _unit_problem(doc.text, "sentences", doc.sentences, cover)
        or _unit_problem(doc.text, "segments", doc.segment_offsets(), cover)
        or _unit_problem(doc.text, "chunks", [(c.start, c.end) for c in doc.chunks], cover)
        or _tree_problem(doc.tree, len(doc.segments))
    )
    if problem:
        raise InputError(f"{doc.name}: {problem}")


def _size_problem(doc: Document) -> str | None:
    for noun, count, most in (
        ("characters", len(doc.text), limits.MAX_CHARACTERS),
        ("segments", len(doc.segments), limits.MAX_SEGMENTS),
    ):
        if count > most:
            return (
                f"it has {count:,} {noun}, and the limit is {most:,}. Split it, for example into "
                "chapters."
            )
    return None


def _text_problem(text: str) -> str | None:
    try:
        text.encode()
    except UnicodeEncodeError as error:
        return f"the text has a lone surrogate at offset {error.start}. Remove or replace it."
    return None


def _unit_problem(text: str, layer: str, units: Sequence[Span], cover: bool) -> str | None:
    uncovered = f"{layer} leave out the text from offset {{}} to {{}}. Extend one or add one."
    done = 0
    for index, (start, end) in enumerate(units):
        unit = f"{layer}[{index}], from {start} to {end},"
        if not 0 <= start < end <= len(text):
            return (
                f"{unit} is empty or outside the text of {len(text)} characters. "
                "Give half-open offsets that count code points."
            )
        if start < done:
            return f"{unit} starts before the one before it ends. Put them in order, apart."
        if text[start].isspace() or text[end - 1].isspace():
            return f"{unit} starts or ends in white space. Move its offsets inward."
        if cover and text[done:start].strip():
            return uncovered.format(done, start)
        done = end
    if cover and units and text[done:].strip():
        return uncovered.format(done, len(text))
    return None


def _tree_problem(tree: Sequence[Node], segments: int) -> str | None:
    for index, node in enumerate(tree):
        if problem := _node_problem(node, segments):
            return f"tree[{index}] {problem}"
    children = {child for node in tree for child in node.children}
    seen: set[Span] = set()
    vacant: set[Span] = set()
    roots = []
    for index, node in enumerate(tree):
        if node.span in seen:
            return f"tree[{index}] covers the same segments as an earlier node. Remove one."
        if node.span not in children:
            roots.append((node.span, index))
        elif node.span not in vacant:
            return f"tree[{index}] comes before its parent. List parents first."
        seen.add(node.span)
        vacant.update(node.children)
    for (left, one), (right, other) in pairwise(sorted(roots)):
        if right[0] < left[1]:
            return f"tree[{other}] overlaps tree[{one}] but is not its child. Mend their bounds."
    for index, node in enumerate(tree):
        for start, end in node.children:
            if end - start > 1 and (start, end) not in seen:
                return f"tree[{index}] has no node for its child from {start} to {end}. Add it."
    return None


def _node_problem(node: Node, segments: int) -> str | None:
    bounds, nuclearity = node.bounds, node.nuclearity
    if len(bounds) < 3 or any(start >= end for start, end in pairwise(bounds)):
        return "needs three or more rising bounds: where each child begins, then the end."
    if bounds[0] < 0 or bounds[-1] > segments:
        return f"has bounds outside the {segments} segments. Bounds are segment indices."
    if len(nuclearity) != len(bounds) - 1 or set(nuclearity) - {"N", "S"} or "N" not in nuclearity:
        return "needs a nuclearity with an N or an S for each child, and at least one N."
    if len(node.child_relations) != len(nuclearity):
        return "needs one of `relations` for each child, with null for a sole nucleus."
    multinuclear = nuclearity.count("N") > 1
    for role, relation in zip(nuclearity, node.child_relations, strict=True):
        if not relation and (multinuclear or role == "S"):
            return "has a child with no relation. Give `relation` or `relations`."
        if relation is not None and not multinuclear and role == "N":
            return "has a relation for its sole nucleus. Put null there in `relations`."
    return None
