"""Subwords, tied to the text by offsets. This is the only place that calls a tokenizer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from tokenizers import Tokenizer

from kugiri.document import Span
from kugiri.runtime import layout
from kugiri.runtime.arrays import Bools, Ints

# A tokenizer needs hundreds of bytes for each character, so it is fed a block at a time.
_BLOCK = re.compile(r".{1,20000}(?= |\Z)|.{1,20000}", re.DOTALL)
_SPACE = re.compile(r"[^\S ]")
_NON_ASCII = re.compile(r"[\x00-\x7f]?(?:[^\x00-\x7f]+[\x00-\x7f]?)+")


@dataclass(frozen=True)
class Subwords:
    """A text as the encoder reads it. Every array but `gaps` has a row for each subword."""

    ids: Ints
    starts: Ints
    layout: Ints
    """[subwords, 3]: the gap before, the gap after and the case."""
    cuttable: Bools
    """Whether a segment may start here: not inside a grapheme, nor inside a Latin word."""
    gaps: Ints
    """`layout.gaps` of the text."""

    def covering(self, units: Sequence[Span]) -> Ints:
        """[units, 2]: each unit's range of subwords. Units cut inside a subword share it."""
        starts, ends = np.array(units, dtype=np.int64).reshape(-1, 2).T
        holder = self.starts[np.maximum(np.searchsorted(self.starts, starts, "right") - 1, 0)]
        first = np.searchsorted(self.starts, holder)
        return np.stack([first, np.maximum(np.searchsorted(self.starts, ends), first + 1)], axis=1)


class Splitter:
    """Turns texts into `Subwords`."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        # "[SEP]" in a user's text is text.
        tokenizer.encode_special_tokens = True
        self.tokenizer = tokenizer
        sample = tokenizer.encode("a")
        inner = [i for i, special in enumerate(sample.special_tokens_mask) if not special]
        self.prefix: list[int] = sample.ids[: inner[0]]
        self.suffix: list[int] = sample.ids[inner[-1] + 1 :]
        self._filler: int = sample.ids[inner[-1]]

    def __call__(self, text: str) -> Subwords:
        """The subwords of a text that is more than white space."""
        ids, starts, ends = np.concatenate([*self._pieces(text)], axis=1)
        # A text of nothing but characters that the tokenizer drops is still a segment.
        if not len(ids):
            whole = [self._filler], [len(text) - len(text.lstrip())], [len(text.rstrip())]
            ids, starts, ends = np.array(whole, dtype=np.int64)
        gaps = layout.gaps(text)
        cuttable = _cut_points(text)[starts]
        cuttable[1:] &= starts[1:] > starts[:-1]
        features = np.stack([gaps[starts], gaps[ends], layout.cases(text, starts, ends)], axis=1)
        return Subwords(ids, starts, features, cuttable, gaps)

    def _pieces(self, text: str) -> Iterator[Ints]:
        """[3, subwords] for each block: the id, start and end, without white space at the ends."""
        # The tokenizer sees only plain spaces, so that wrapping a text changes no subword.
        for block in _BLOCK.finditer(_SPACE.sub(" ", text)):
            encoding = self.tokenizer.encode(block[0], add_special_tokens=False)
            offsets = np.fromiter(chain.from_iterable(encoding.offsets), dtype=np.int64)
            [visible] = np.nonzero(layout.code_points(block[0]) != ord(" "))
            first, stop = np.searchsorted(visible, offsets).reshape(-1, 2).T
            kept = stop > first
            ids, places = np.array(encoding.ids, dtype=np.int64), visible + block.start()
            yield np.stack([ids[kept], places[first[kept]], places[stop[kept] - 1] + 1])


def _cut_points(text: str) -> Bools:
    codes = layout.code_points(text)
    letters = ((codes | 32) >= ord("a")) & ((codes | 32) <= ord("z"))
    allowed = np.ones(len(text), dtype=bool)
    allowed[1:] = ~(letters[1:] & letters[:-1])
    if text.isascii():
        return allowed
    import regex  # here, because it takes as long as parsing a paragraph

    graphemes = regex.compile(r"\X").finditer
    for stretch in _NON_ASCII.finditer(text):
        for grapheme in graphemes(stretch[0]):
            start, end = grapheme.span()
            if end - start > 1:
                allowed[stretch.start() + start + 1 : stretch.start() + end] = False
    return allowed
