"""From what treebank files list, texts and attachments, to a document."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from kugiri.document import Document, Node, Segment, Span
from kugiri.errors import InputError
from kugiri.formats._notices import notice
from kugiri.tree import make_node, parents_first


def join(pieces: Iterable[str]) -> Document:
    """A document with a segment for each piece that is not blank.

    White space between two segments is kept if it has a line break, and is one space otherwise.
    """
    parts: list[str] = []
    segments: list[Segment] = []
    gap, end = "", 0
    for piece in pieces:
        words = piece.strip()
        gap += piece[: len(piece) - len(piece.lstrip())]
        if not words:
            continue
        gap = "" if not segments else gap if "\n" in gap else " "
        start = end + len(gap)
        end = start + len(words)
        parts += gap, words
        segments.append(Segment(start, end))
        gap = piece[len(piece.rstrip()) :]
    return Document("".join(parts), segments=tuple(segments))


def one_line(text: str) -> str:
    """The text with one space for each run of white space that has a tab or a line break."""
    return " ".join(filter(None, map(str.strip, text.replace("\t", "\n").splitlines())))


@dataclass(eq=False, slots=True)
class Unit:
    """A segment or a group of nuclei, with the satellites that point at it."""

    name: str
    """What an error calls it."""
    relation: str | None = None
    nuclei: list[Unit] = field(default_factory=list)
    satellites: list[Unit] = field(default_factory=list)
    core: Span | None = None
    """The segments that it covers without its satellites. Given for a segment."""
    span: Span | None = None
    """The segments that it covers with them. None for a unit that has no text."""


def grow(units: Sequence[Unit]) -> tuple[Node, ...]:
    """Fill in the spans of the units, and give their tree."""
    attached = {child for unit in units for child in (*unit.nuclei, *unit.satellites)}
    order = [unit for unit in units if unit not in attached]
    for unit in order:
        order += unit.nuclei + unit.satellites
    if len(order) < len(units):
        raise InputError(f"{_in_cycle(units, order).name} is its own ancestor. Break the cycle.")
    return parents_first(node for unit in reversed(order) for node in _close(unit))


def _in_cycle(units: Sequence[Unit], rooted: Sequence[Unit]) -> Unit:
    parents = {child: unit for unit in units for child in (*unit.nuclei, *unit.satellites)}
    seen = set(rooted)
    unit = next(unit for unit in units if unit not in seen)
    while unit not in seen:
        seen.add(unit)
        unit = parents[unit]
    return unit


_Child = tuple[Span, str, str | None]
"""A span, its nuclearity and its relation."""


def _close(unit: Unit) -> list[Node]:
    """The nodes of a unit whose children are done: one for its nuclei, one for its satellites."""
    nodes = []
    nuclei = [(child.span, "N", child.relation) for child in unit.nuclei if child.span]
    satellites = [(child.span, "S", child.relation) for child in unit.satellites if child.span]
    if len(nuclei) == 1:
        unit.core = nuclei[0][0]
    elif nuclei:
        starts = [span[0] for span, _, _ in nuclei]
        between = range(min(starts), max(starts))
        nodes.append(_node(unit, nuclei + [one for one in satellites if one[0][0] in between]))
        satellites = [one for one in satellites if one[0][0] not in between]
        unit.core = nodes[-1].span
    unit.span = unit.core
    if unit.core and satellites:
        nodes.append(_node(unit, [(unit.core, "N", None), *satellites]))
        unit.span = nodes[-1].span
    elif len(satellites) > 1:
        raise InputError(f"{unit.name} has satellites but no text or nucleus. Give it one.")
    elif satellites:
        notice(f"{unit.name} has no text or nucleus, so its satellite takes its place.")
        unit.span = satellites[0][0]
    elif not unit.core:
        notice(f"{unit.name} has no text and was left out.")
    return nodes


def _node(unit: Unit, children: Sequence[_Child]) -> Node:
    spans, roles, relations = zip(*sorted(children, key=lambda child: child[0]), strict=True)
    for (_, end), (start, _) in pairwise(spans):
        if end != start:
            raise InputError(
                f"{unit.name} joins units that are not neighbours: EDU {end + 1}, counting from "
                "the top, lies in the gap. Attach it there, or undo the crossing relation."
            )
    return make_node([*(start for start, _ in spans), spans[-1][1]], "".join(roles), relations)
