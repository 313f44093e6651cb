"""Lengths of stretches of one text: exact ones that cost a call, and estimates that are free."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kugiri.chunking.budget import Budget


class Ruler:
    """Measures a text against a budget, which need not be additive.

    One pass measures the text in windows of about a budget each. That is the size at which the
    estimates must be good, and there a length function's overheads count as they do in a chunk.
    """

    def __init__(self, text: str, budget: Budget) -> None:
        self.text = text
        self.budget = budget
        self._fits: dict[tuple[int, int], bool] = {}
        edges, lengths = [0], [0.0]
        width = budget.limit
        while (start := edges[-1]) < len(text):
            window = text[start : start + width]
            length = max(budget.length(window), 1e-3)
            edges.append(start + len(window))
            lengths.append(length)
            width = max(1, round(width * min(max(budget.limit / length, 0.5), 2)))
        self._edges, self._totals = np.array(edges, dtype=float), np.cumsum(lengths)

    def position(self, offsets: ArrayLike) -> NDArray[np.float64]:
        """The estimated length of the text before each offset. It is exact for characters."""
        return np.asarray(np.interp(np.asarray(offsets), self._edges, self._totals))

    def fits(self, start: int, end: int) -> bool:
        """Whether a stretch, less the white space at its end, is within the budget."""
        if (start, end) not in self._fits:
            length = self.budget.length(self.text[start:end].rstrip())
            self._fits[start, end] = length <= self.budget.limit
        return self._fits[start, end]

    def reach(self, start: int, ends: Sequence[int], first: int, stop: int, guess: int) -> int:
        """The first index from `first` to `stop` at which rising `ends` are over the budget.

        The search gallops outwards from a guess, so it measures nothing far longer than a chunk.
        """
        low = high = min(max(guess, first), stop)
        step = 1
        while high < stop and self.fits(start, ends[high]):
            low, high, step = high + 1, min(high + step, stop), 2 * step
        while low > first and not self.fits(start, ends[low - 1]):
            low, high, step = max(low - step, first), low - 1, 2 * step
        return bisect_left(ends, True, low, high, key=lambda end: not self.fits(start, end))
