"""A tree laid out with one row for each EDU, which the terminal and the pages both draw.

A line runs straight from each subtree to its most nuclear EDU, its head. Every other child of a
node branches off that line, so each EDU ends exactly one branch and needs exactly one label.
"""

from dataclasses import dataclass

from kugiri.document import Document, Node, Span
from kugiri.tree import parents_first


@dataclass(frozen=True, slots=True)
class Fork:
    """A node, drawn on the row of its head. `level` counts the nodes above it."""

    node: Node
    level: int
    head: int
    rows: tuple[int, ...]
    """The head of each child."""

    @property
    def multinuclear(self) -> bool:
        return self.node.nuclearity.count("N") > 1


@dataclass(frozen=True, slots=True)
class Branch:
    """A child that leaves its node's line: a satellite, or a nucleus after the first."""

    fork: Fork
    span: Span
    satellite: bool
    relation: str


def outline(doc: Document) -> tuple[list[Fork], list[Branch | None]]:
    """The forks, parents first, and the branch that leads to each EDU: None at a root."""
    nodes = parents_first(doc.tree)
    heads = {(index, index + 1): index for index in range(len(doc.segments))}
    for node in reversed(nodes):
        heads[node.span] = heads[node.children[node.nuclearity.index("N")]]
    levels: dict[Span, int] = {}
    forks = []
    branches: list[Branch | None] = [None] * len(doc.segments)
    for node in nodes:
        rows = tuple(heads[child] for child in node.children)
        fork = Fork(node, levels.get(node.span, 0), heads[node.span], rows)
        forks.append(fork)
        children = zip(node.children, rows, node.nuclearity, node.child_relations, strict=True)
        for child, row, role, relation in children:
            levels[child] = fork.level + 1
            if row != fork.head:
                branches[row] = Branch(fork, child, role == "S", relation or "")
    return forks, branches
