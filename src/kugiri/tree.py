"""Operations on trees. A tree is a flat list of nodes, parents first, and is walked with loops."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from kugiri.document import Document, Node, Span


def parents_first(nodes: Iterable[Node]) -> tuple[Node, ...]:
    """The nodes in pre-order."""
    return tuple(sorted(nodes, key=lambda node: (node.bounds[0], -node.bounds[-1])))


def make_node(bounds: Sequence[int], nuclearity: str, relations: Sequence[str | None]) -> Node:
    """A node from the relation of each child, with a single `relation` where they agree."""
    names = set(relations) - {None}
    if len(names) == 1:
        return Node(tuple(bounds), nuclearity, names.pop())
    return Node(tuple(bounds), nuclearity, relations=tuple(relations))


def roots(doc: Document) -> list[Span]:
    """The segment ranges of the forest's trees in text order, unattached segments included."""
    ends: dict[int, int] = {}
    for node in doc.tree:
        start, end = node.span
        ends[start] = max(end, ends.get(start, 0))
    found = []
    start = 0
    while start < len(doc.segments):
        end = ends.get(start, start + 1)
        found.append((start, end))
        start = end
    return found


def binarise(doc: Document) -> Document:
    """Give every node two children.

    Multinuclear nodes branch right. A nucleus takes its right satellites first, nearest first, and
    then its left ones. A satellite between two nuclei goes to the one before it.
    """
    return replace(doc, tree=parents_first(part for node in doc.tree for part in _binary(node)))


def _binary(node: Node) -> list[Node]:
    if len(node.nuclearity) == 2:
        return [node]
    bounds, relations = node.bounds, node.child_relations
    nuclei = [child for child, role in enumerate(node.nuclearity) if role == "N"]
    first, last = nuclei[0], nuclei[-1]
    parts = []

    def add(start: int, split: int, end: int, nuclearity: str, *names: str | None) -> None:
        parts.append(make_node((bounds[start], bounds[split], bounds[end]), nuclearity, names))

    for nucleus, following in pairwise(nuclei):
        for satellite in range(nucleus + 1, following):
            add(nucleus, satellite, satellite + 1, "NS", None, relations[satellite])
        add(nucleus, following, last + 1, "NN", relations[nucleus], relations[following])
    for satellite in range(last + 1, len(relations)):
        add(first, satellite, satellite + 1, "NS", None, relations[satellite])
    for satellite in range(first):
        add(satellite, satellite + 1, len(relations), "SN", relations[satellite], None)
    top, *rest = parents_first(parts)
    return [replace(top, probability=node.probability, extra=node.extra), *rest]
