"""The places where a cut is worth considering, and the harm of a cut at each.

The unit of harm is about one discourse subtree that would have fitted in a chunk and is cut.
"""

import re
from itertools import pairwise

import numpy as np

from kugiri.chunking.layout import Break, Breaks
from kugiri.chunking.markdown import Markdown
from kugiri.chunking.ruler import Ruler
from kugiri.document import Document

_BY_LAYOUT = np.array([0.0, 1.0, 1.5, 10.0, 20.0, 100.0])
"""The cost of each `Break` where nothing else is known."""
_AT_HEADING = -0.3
"""No more of a gain than a chunk's price, so that small sections still share one."""
_PER_HEADING_LEVEL = 0.04
_AFTER_HEADING = 15.0
"""More than a cut within a sentence, so that a heading stays with its text."""
_AT_BLOCK = 0.5
_IN_BLOCK = 3.0

_PER_NODE = 0.5
_IN_PARAGRAPH = 1.0
_IN_SENTENCE = 2.0

_LINE_START = re.compile(r"[\r\n]\s*")
_SPACE = re.compile(r"\s*")


def cut_costs(doc: Document, kinds: Breaks, markdown: Markdown, ruler: Ruler) -> dict[int, float]:
    """The cost of starting a chunk at each candidate offset."""
    costs = np.full(len(kinds), np.inf)
    if doc.segments:
        costs[[segment.start for segment in doc.segments]] = _discourse(doc, kinds, ruler)
    else:
        plain = kinds <= Break.SENTENCE
        costs[plain] = _BY_LAYOUT[kinds[plain]]
    text = doc.text
    for start, end in markdown.blocks:
        costs[start:end] = np.inf
        if not ruler.fits(start, end):
            lines = np.array([m.end() for m in _LINE_START.finditer(text, start, end)], dtype=int)
            costs[lines] = _AFTER_HEADING
            # A table's header and a fence's two ends stay with the lines beside them.
            costs[lines[2:-1]] = _IN_BLOCK + (kinds[lines[2:-1]] != Break.PARAGRAPH)
    whole = [span for span in markdown.indented if ruler.fits(*span)]
    for start, end in whole:
        costs[start:end] = np.inf
    for start, end in markdown.blocks + whole:
        # What comes before a block usually introduces it.
        costs[start], costs[_next(text, end)] = 2 * _AT_BLOCK, _AT_BLOCK
    for section in markdown.sections:
        costs[section.start : section.body] = np.inf
        costs[section.start] = _AT_HEADING + _PER_HEADING_LEVEL * section.level
    for section in markdown.sections:
        if (body := _next(text, section.body)) < section.end:
            costs[body] = _AFTER_HEADING
    costs[kinds == Break.NOTHING] = np.inf
    costs[_next(text, 0)] = 0
    offsets = np.flatnonzero(np.isfinite(costs))
    found: dict[int, float] = dict(zip(offsets.tolist(), costs[offsets].tolist(), strict=True))
    for finest in (Break.WORD, Break.GRAPHEME):
        _refine(found, finest, kinds, ruler)
    return found


def _discourse(doc: Document, kinds: Breaks, ruler: Ruler) -> np.ndarray:
    """The cost of a cut before each segment."""
    offsets = np.array([segment.start for segment in doc.segments])
    starts = ruler.position(offsets)
    ends = ruler.position([segment.end for segment in doc.segments])

    def severed(spans: np.ndarray) -> np.ndarray:
        """How many of some ranges of segments would fit, and are cut, before each segment."""
        first, end = spans.reshape(-1, 2).T
        fitting = ends[end - 1] - starts[first] <= ruler.budget.limit
        steps = np.zeros(len(offsets) + 1)
        np.add.at(steps, first + 1, fitting)
        np.subtract.at(steps, end, fitting)
        return steps.cumsum()[:-1]

    nodes = np.array([node.span for node in doc.tree], dtype=int)
    in_paragraph = kinds[offsets] > Break.LINE
    if doc.sentences:
        in_sentence = ~np.isin(offsets, [start for start, _ in doc.sentences])
    else:
        in_sentence = kinds[offsets] > Break.SENTENCE
    layout: np.ndarray = _IN_PARAGRAPH * in_paragraph + _IN_SENTENCE * in_sentence
    return np.asarray(layout + _PER_NODE * severed(nodes))


def _refine(costs: dict[int, float], finest: Break, kinds: Breaks, ruler: Ruler) -> None:
    """Add cuts, down to the `finest` kind, wherever the stretch between two is over the budget."""
    edges = [*sorted(costs), len(ruler.text)]
    suspects = np.diff(ruler.position(edges)) > ruler.budget.limit / 2
    for (start, end), suspect in zip(pairwise(edges), suspects, strict=True):
        if suspect and not ruler.fits(start, end):
            offsets = start + 1 + np.flatnonzero(kinds[start + 1 : end] <= finest)
            costs.update(zip(offsets.tolist(), _BY_LAYOUT[kinds[offsets]].tolist(), strict=True))


def _next(text: str, offset: int) -> int:
    """The first offset from here on that is not white space."""
    space = _SPACE.match(text, offset)
    return space.end() if space else offset
