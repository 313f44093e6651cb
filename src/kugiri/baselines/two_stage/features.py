"""Sparse features of two adjacent spans and the EDU after them, from words and layout alone.

A feature is a 64-bit key: the hash of a place, such as "the left span's head", above the hash of
what is found there. Stored weights are filed under these keys, so a change to any string in this
module needs a new format version.
"""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

from kugiri.document import Document, Span
from kugiri.runtime.layout import Gap, gaps
from kugiri.runtime.shiftreduce import State

Keys = NDArray[np.uint64]

LEVELS = ("sentence", "paragraph", "document")
"""The smallest unit that holds a node."""

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = regex.compile(rf"[^\W{_UNSPACED}]+|\S")
_BUCKETS = (1, 2, 3, 4, 6, 9, 14, 22, 40)
_BAG = 40
"""Words of an EDU that count towards its bag, so that a huge head does not slow every step."""


class _Edu(NamedTuple):
    opening: Keys
    closing: Keys
    bag: Keys
    first: str
    last: str
    form: str
    stems: frozenset[str]
    length: int


class _Built(NamedTuple):
    nuclearity: str
    head: int


class Features:
    """One document's EDUs, and the nodes built over them so far."""

    def __init__(self, doc: Document) -> None:
        self._edus = [_describe(text) for text in doc.segment_texts()]
        kinds = gaps(doc.text)
        openings = {start for start, _ in doc.sentences}
        # Before each EDU and after the last: 0 nothing, 1 a sentence break, 2 a paragraph break.
        self._breaks = [
            (s.start in openings) * (1 + int(kinds[s.start] >= Gap.LINE)) for s in doc.segments
        ] + [2]
        self._breaks[0] = 2
        self._sentences = list(accumulate(int(kind >= 1) for kind in self._breaks))
        self._paragraphs = list(accumulate(int(kind == 2) for kind in self._breaks))
        self._words = [0, *accumulate(edu.length for edu in self._edus)]
        self._built = {(i, i + 1): _Built("EDU", i) for i in range(len(self._edus))}

    def add(self, node: State, nuclearity: str) -> None:
        """Record a node, after its children."""
        start, split, end = node
        nucleus = (split, end) if nuclearity == "SN" else (start, split)
        self._built[start, end] = _Built(nuclearity, self._built[nucleus].head)

    def level(self, span: Span) -> int:
        """Which of the `LEVELS` a span is at."""
        first, last = span[0], span[1] - 1
        crosses_sentences = self._sentences[first] != self._sentences[last]
        return crosses_sentences + (self._paragraphs[first] != self._paragraphs[last])

    def action(self, state: State) -> Keys:
        """What stage 1 sees. The right span's nuclearity tells the last action too."""
        start, split, end = state
        around = f"{self._breaks[split]}{self._breaks[end]}"
        parts = [*self._pair(state, ""), *self._pair(state, str(min(self._breaks[split], 1)))]
        if end < len(self._edus):
            queue, right = self._edus[end], self._edus[split]
            left_head = self._edus[self._built[start, split].head]
            right_head = self._edus[self._built[split, end].head]
            facts = [
                f"first {right.first} {queue.first}",
                f"across {self._edus[end - 1].last} {queue.first}",
                f"length {_bucket(queue.length)} {self._breaks[end + 1]}",
                f"form {queue.form} {self._breaks[end + 1]}",
                f"forms {right_head.form} {queue.form}",
                f"shared {_shared(left_head, queue)} {_shared(right_head, queue)}",
            ]
            parts += [
                _at(f"queue opening {min(self._breaks[end], 1)}", queue.opening),
                _at(f"queue closing {min(self._breaks[end], 1)}", queue.closing),
                _at(f"queue {around}", _hashed(facts)),
            ]
        return np.concatenate(parts)

    def relation(self, node: State) -> Keys:
        """What stage 2 sees of a node that has been added."""
        start, split, end = node
        nuclearity = self._built[start, end].nuclearity
        satellite = (start, split) if nuclearity == "SN" else (split, end)
        head = self._edus[self._built[satellite].head]
        return np.concatenate(
            [
                *self._pair(node, ""),
                *self._pair(node, nuclearity),
                _at("satellite bag", head.bag),
                _at("satellite opening", head.opening),
            ]
        )

    def _pair(self, state: State, context: str) -> list[Keys]:
        start, split, end = state
        parts = [_at(f"pair {context}", _hashed(self._facts(state)))]
        for side, span in ("left", (start, split)), ("right", (split, end)):
            head = self._edus[self._built[span].head]
            parts += [
                _at(f"{side} opening {context}", self._edus[span[0]].opening),
                _at(f"{side} closing {context}", self._edus[span[1] - 1].closing),
                _at(f"{side} head {context}", head.opening),
            ]
            if not context:
                parts.append(_at(f"{side} bag", head.bag))
        return parts

    def _facts(self, state: State) -> list[str]:
        start, split, end = state
        edus, breaks, count = self._edus, self._breaks, len(self._edus)
        left, right = self._built[start, split], self._built[split, end]
        one, other = edus[left.head], edus[right.head]
        layout = f"{breaks[start]}{breaks[split]}{breaks[end]}"
        levels = f"{self.level((start, split))}{self.level((split, end))}"
        shapes = f"{left.nuclearity} {right.nuclearity}"
        facts = [
            "bias",
            f"layout {layout}",
            f"levels {levels} {layout}",
            f"edges {start == 0} {end == count} {layout}",
            f"shapes {shapes}",
            f"shapes {shapes} {layout}",
            f"left shape {left.nuclearity} {layout}",
            f"right shape {right.nuclearity} {layout}",
            f"place {4 * start // count} {4 * end // count}",
            f"heads apart {_bucket(right.head - left.head)}",
            f"heads first {left.head == start} {right.head == split} {layout}",
            f"shared {_shared(one, other)}",
            f"shared at split {_shared(edus[split - 1], edus[split])}",
            f"alike {one.first == other.first} {one.form == other.form} {layout}",
            f"first {edus[start].first} {edus[split].first}",
            f"head first {one.first} {other.first}",
            f"forms {one.form} {other.form}",
            f"last {edus[split - 1].last} {edus[end - 1].last}",
            f"across {edus[split - 1].last} {edus[split].first}",
            f"left form {one.form} {layout}",
            f"right form {other.form} {layout}",
        ]
        sizes = {
            "edus": (split - start, end - split),
            "words": tuple((self._words[b] - self._words[a] + 3) // 4 for a, b in pairwise(state)),
            "sentences": tuple(_count(self._sentences, span) for span in pairwise(state)),
            "paragraphs": tuple(_count(self._paragraphs, span) for span in pairwise(state)),
        }
        for unit, lengths in sizes.items():
            before, after = map(_bucket, lengths)
            facts += [
                f"left {unit} {before} {layout}",
                f"right {unit} {after} {layout}",
                f"{unit} {before} {after}",
                f"{unit} balance {before - after} {breaks[split]}{breaks[end]}",
            ]
        return facts


def _describe(text: str) -> _Edu:
    cased = _WORD.findall(text) or [text]
    words = [word.lower() for word in cased]
    shapes = [_shape(word) for word in cased]
    form = f"{shapes[0][:1] if len(words[0]) > 3 else words[0]} {_mark(words[-1])}"
    opening = [
        f"word {words[0]}",
        f"second {' '.join(words[1:2])}",
        f"words {' '.join(words[:2])}",
        f"shape {shapes[0]}",
        f"shapes {' '.join(shapes[:2])}",
        f"second shape {' '.join(shapes[1:2])}",
        f"third shape {' '.join(shapes[2:3])}",
    ]
    closing = [
        f"word {words[-1]}",
        f"words {' '.join(words[-2:])}",
        f"shape {shapes[-1]}",
        f"second shape {' '.join(shapes[-2:-1])}",
    ]
    bag = _hashed(sorted({*words[:_BAG], *shapes[:_BAG]}))
    stems = frozenset(word[:5] for word in words[:_BAG] if len(word) > 3)
    return _Edu(
        _hashed(opening), _hashed(closing), bag, words[0], _mark(words[-1]), form, stems, len(words)
    )


def _shape(word: str) -> str:
    """A stand-in for the part of speech: a short word itself, a longer one's case and ending."""
    if word[0].isdigit():
        return "0"
    if len(word) <= 3:
        return word.lower()
    return ("X" if word[0].isupper() else "x") + "-" + word[-2:].lower()


def _mark(word: str) -> str:
    return "word" if word[0].isalnum() else word


def _shared(one: _Edu, other: _Edu) -> int:
    return min(len(one.stems & other.stems), 3)


def _count(numbers: list[int], span: Span) -> int:
    return numbers[span[1] - 1] - numbers[span[0]] + 1


def _bucket(length: int) -> int:
    return bisect_right(_BUCKETS, length)


def _hashed(names: Iterable[str]) -> Keys:
    return np.array([crc32(name.encode()) for name in names], dtype=np.uint64)


def _at(place: str, keys: Keys) -> Keys:
    return keys | _high_half(place)


@cache
def _high_half(place: str) -> np.uint64:
    return np.uint64(crc32(place.encode()) << 32)
