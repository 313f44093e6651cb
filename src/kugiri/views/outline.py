"""A tree laid out with one row for each EDU, which the terminal and the pages both draw.

A line runs straight from each subtree to its most nuclear EDU, its head. Every other child of a
node branches off that line, so each EDU ends exactly one branch and needs exactly one label.
"""

from dataclasses import dataclass

from kugiri.dependencies import dependencies, heads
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
    target: int
    """The EDU that it depends on."""


def outline(doc: Document) -> tuple[list[Fork], list[Branch | None]]:
    """The forks, parents first, and the branch that leads to each EDU: None at a root."""
    head_of, links = heads(doc), dependencies(doc)
    levels: dict[Span, int] = {}
    forks = []
    branches: list[Branch | None] = [None] * len(doc.segments)
    for node in parents_first(doc.tree):
        rows = tuple(head_of[child] for child in node.children)
        fork = Fork(node, levels.get(node.span, 0), head_of[node.span], rows)
        forks.append(fork)
        for child, row in zip(node.children, rows, strict=True):
            levels[child] = fork.level + 1
            link = links[row]
            if row != fork.head and link.head is not None:
                satellite = link.nuclearity == "S"
                branches[row] = Branch(fork, child, satellite, link.relation or "", link.head)
    return forks, branches
