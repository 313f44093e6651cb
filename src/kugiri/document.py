"""The document: a text stored once, and ranges of its code points."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

Span = tuple[int, int]
"""A half-open range."""


@dataclass(frozen=True, slots=True)
class Segment:
    """A clause-sized unit: an EDU or a clinical segment."""

    start: int
    end: int
    role: str | None = None
    probable: bool | None = None
    negated: bool | None = None
    certainty: str | None = None
    heading: str | None = None
    probabilities: Mapping[str, float] | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Node:
    """An inner node of an RST tree.

    `bounds` are the segment indices at which its children begin, then its end, and `nuclearity`
    has an N or an S for each child. Where the children differ in relation, `relations` has one for
    each (None for a sole nucleus) and `relation` is None.
    """

    bounds: tuple[int, ...]
    nuclearity: str
    relation: str | None = None
    relations: tuple[str | None, ...] | None = None
    probability: float | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)

    @property
    def span(self) -> Span:
        """The segments that the node covers."""
        return self.bounds[0], self.bounds[-1]

    @property
    def children(self) -> list[Span]:
        """The segments that each child covers. A range of one segment is a leaf."""
        return list(pairwise(self.bounds))

    @property
    def child_relations(self) -> tuple[str | None, ...]:
        """The relation of each child: None for a sole nucleus."""
        if self.relations is not None:
            return self.relations
        multinuclear = self.nuclearity.count("N") > 1
        return tuple(self.relation if multinuclear or n == "S" else None for n in self.nuclearity)

    @property
    def label(self) -> str:
        """The relation of a binary node. Of any other, that of its first child that has one."""
        return next(relation for relation in self.child_relations if relation is not None)


@dataclass(frozen=True, slots=True)
class Chunk:
    """A stretch of text under a length budget, for an index or a prompt."""

    start: int
    end: int
    text: str = ""
    headings: tuple[str, ...] = ()
    """The Markdown headings that all of it stands under, outermost first."""
    method: str | None = None
    """How the text was read: "discourse", or "layout" where the model could not read it."""
    cut: str | None = None
    """Where it starts: at a "segment", at a break in the "layout" or among "words". None first."""
    relation: str | None = None
    """The relation of the node that joins it to the chunk before, if there is one."""
    nuclearity: str | None = None
    """That node's nuclearity: "NS" where this chunk begins a satellite of what came before."""
    extra: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Document:
    """A text and its analysis. Gold and predicted documents are both of this type.

    `tree` lists inner nodes, parents first, and may be a forest. `given` names the layers
    ("segments", "sentences") that a model was handed and did not find itself. `extra` carries the
    fields and columns that Kugiri does not know.
    """

    text: str
    id: str = ""
    sentences: tuple[Span, ...] = ()
    segments: tuple[Segment, ...] = ()
    tree: tuple[Node, ...] = ()
    chunks: tuple[Chunk, ...] = ()
    given: tuple[str, ...] = ()
    extra: Mapping[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """How a message refers to the document."""
        return f"document {self.id!r}" if self.id else "the document"

    def segment_texts(self) -> list[str]:
        """The text of each segment."""
        return [self.text[segment.start : segment.end] for segment in self.segments]

    def segment_offsets(self) -> list[Span]:
        """Where each segment starts and ends in the text."""
        return [(segment.start, segment.end) for segment in self.segments]

    def span_offsets(self, span: Span) -> Span:
        """Where a range of segments starts and ends in the text."""
        return self.segments[span[0]].start, self.segments[span[1] - 1].end

    def span_text(self, span: Span) -> str:
        """The text of a range of segments, such as `node.span` or one of `node.children`."""
        return self.text[slice(*self.span_offsets(span))]

    def _repr_html_(self) -> str:
        """How Jupyter shows a document."""
        from kugiri.views import notebook

        return notebook.render(self)


def cut(text: str, starts: Iterable[int]) -> list[Span]:
    """Cut at rising offsets into units that cover all but white space, and have none at an end."""
    units = []
    for start, end in pairwise([0, *starts, len(text)]):
        piece = text[start:end].lstrip()
        if piece:
            start = end - len(piece)
            units.append((start, start + len(piece.rstrip())))
    return units
