"""The lengths and layout of segments and spans, as the network's embedding indices."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kugiri.document import Document, Span, cut
from kugiri.runtime import layout
from kugiri.runtime.arrays import Bools, Ints
from kugiri.runtime.layout import Gap

_BUCKET_EDGES = np.array([1, 2, 3, 4, 5, 6, 8, 11, 16, 24, 36, 56, 90])
VALUES = len(_BUCKET_EDGES) + 1
"""Every feature is an integer below this."""
SEGMENT_FEATURES = 3
SPLIT_FEATURES = 10

_SENTENCE_END = re.compile(r"[.!?。．！？][\s\"'”’»)\]」』）]*\Z")


@dataclass(frozen=True)
class Outline:
    """How a text's segments lie in its sentences and paragraphs."""

    breaks: Ints
    """[segments + 1]: 0 inside a sentence, 1 a sentence start, 2 a new line, 3 a blank line."""
    counts: Ints
    """[segments + 1, 3]: the segments, sentences and paragraphs that start before each segment."""
    edges: Bools
    """[segments + 1]: where a text starts or ends."""

    @classmethod
    def of(cls, segments: Sequence[Span], sentences: Sequence[Span], gaps: Ints) -> Outline:
        starts = np.array([start for start, _ in segments])
        opens = np.isin(starts, [start for start, _ in sentences])
        breaks = opens * (1 + (gaps[starts] >= Gap.LINE) + (gaps[starts] == Gap.BLANK))
        return cls.of_breaks([breaks])

    @classmethod
    def of_breaks(cls, texts: Sequence[Ints]) -> Outline:
        """One outline for several texts in a row, from the break before each of their segments."""
        breaks = np.concatenate(texts)
        counts = (breaks[:, None] >= np.arange(3)).cumsum(axis=0)
        edges = np.zeros(len(breaks) + 1, dtype=bool)
        edges[np.cumsum([0, *map(len, texts)])] = True
        return cls(np.append(breaks, 3), np.pad(counts, ((1, 0), (0, 0))), edges)

    @property
    def levels(self) -> Ints:
        """[segments + 1]: 0 inside a sentence, 1 a sentence start, 2 a paragraph start."""
        return np.minimum(self.breaks, 2)

    def segment_features(self, ranges: Ints) -> Ints:
        """[segments, SEGMENT_FEATURES], given each segment's range of subwords."""
        lengths = _bucket(ranges[:, 1] - ranges[:, 0])
        return np.stack([self.breaks[:-1], self.breaks[1:], lengths], axis=1)

    def split_features(self, splits: Ints) -> Ints:
        """[candidates, SPLIT_FEATURES] for rows of (start, split, end)."""
        start, split, end = splits.T
        left = _bucket(self.counts[split] - self.counts[start + 1])
        right = _bucket(self.counts[end] - self.counts[split + 1])
        whole = self.edges[start] + 2 * self.edges[end]
        return np.column_stack([left, right, self.breaks[splits], whole])


def punctuated_sentences(text: str, segments: Sequence[Span], gaps: Ints) -> list[Span]:
    """Sentences by punctuation and line ends, for treebanks that mark none to learn from."""
    starts = [
        start
        for (_, end), (start, _) in pairwise(segments)
        if gaps[start] >= Gap.LINE or _SENTENCE_END.search(text[max(0, end - 8) : end])
    ]
    return cut(text, starts)


def sentences_of(doc: Document) -> Sequence[Span]:
    """A segmented document's own sentences, or else those of its punctuation."""
    return doc.sentences or punctuated_sentences(
        doc.text, doc.segment_offsets(), layout.gaps(doc.text)
    )


def _bucket(lengths: Ints) -> Ints:
    return np.searchsorted(_BUCKET_EDGES, lengths, "right")
