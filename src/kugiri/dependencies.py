"""A tree seen from its segments: heads, dependencies and depths.

The head of a node is the head of its first nucleus (Li et al. 2014), as in GUM's rsd files.
"""

from dataclasses import dataclass

from kugiri.document import Document, Node, Span


@dataclass(frozen=True, slots=True)
class Dependency:
    """How a segment attaches. A root has no head, relation or node, and counts as a nucleus."""

    head: int | None = None
    relation: str | None = None
    nuclearity: str = "N"
    """S if the segment heads a satellite, N if it heads a later nucleus of a multinuclear node."""
    node: Node | None = None
    """The node that makes the attachment."""


def heads(doc: Document) -> dict[Span, int]:
    """The head segment of each node and each leaf, by its range of segments."""
    found = {(index, index + 1): index for index in range(len(doc.segments))}
    for node in reversed(doc.tree):
        found[node.span] = found[node.children[node.nuclearity.index("N")]]
    return found


def dependencies(doc: Document, *, chain: bool = False) -> list[Dependency]:
    """The attachment of each segment.

    Later nuclei depend on the first one, or with `chain` each on the one before. A satellite
    between two nuclei depends on the one before it, as it does once the tree is binarised.
    """
    head_of = heads(doc)
    found = [Dependency()] * len(doc.segments)
    for node in doc.tree:
        first = previous = head_of[node.span]
        last = node.nuclearity.rindex("N")
        children = zip(node.children, node.nuclearity, node.child_relations, strict=True)
        for index, (child, role, relation) in enumerate(children):
            segment = head_of[child]
            if segment != first:
                to_previous = chain if role == "N" else index < last
                found[segment] = Dependency(
                    previous if to_previous else first, relation, role, node
                )
            if role == "N":
                previous = segment
    return found


def depths(doc: Document, *, satellites_only: bool = False) -> list[int]:
    """How many nodes lie above each segment.

    With `satellites_only`, how many satellites it lies in: 0 for the most nuclear segments.
    """
    depth: dict[Span, int] = {}
    for node in doc.tree:
        above = depth.get(node.span, 0)
        for child, role in zip(node.children, node.nuclearity, strict=True):
            depth[child] = above + (role == "S" or not satellites_only)
    return [depth.get((index, index + 1), 0) for index in range(len(doc.segments))]
