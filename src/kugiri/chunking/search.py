"""The cheapest set of cuts that keeps every chunk within the budget.

A backward pass finds, from estimated lengths, the cost of finishing the text from each candidate.
A forward pass then takes the best step that a real measurement allows. So the result is optimal
where the estimates are exact, and within the budget however wrong they are.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import chain, pairwise

import numpy as np

from kugiri.chunking.layout import Break, Breaks
from kugiri.chunking.ruler import Ruler
from kugiri.errors import InputError

PER_CHUNK = 0.3
"""What one more chunk costs, in the unit of the cuts. A lower price buys cleaner, smaller ones."""
SMALL = 0.25
PER_SMALL_CHUNK = 1.0
_ROUNDING = 1e-6


def choose_cuts(
    costs: dict[int, float], kinds: Breaks, ruler: Ruler, limit: Callable[[int], int]
) -> list[int]:
    """The start of each chunk. One that starts at an offset ends by `limit(offset)`."""
    text, budget = ruler.text, ruler.budget.limit
    offsets = [*sorted(costs), len(text)]
    starts = ruler.position(offsets)
    # A chunk that ends at a candidate stops short of the white space before it.
    pieces = pairwise(offsets)
    ends = ruler.position([offsets[0], *(a + len(text[a:b].rstrip()) for a, b in pieces)])
    reaches = np.searchsorted(ends, starts + budget + _ROUNDING, "right").tolist()
    smalls = np.searchsorted(ends, starts + SMALL * budget).tolist()
    remaining = np.zeros(len(offsets))

    def steps(index: int, stop: int) -> np.ndarray:
        """The cost from here on of ending a chunk at each candidate after `index`, up to `stop`."""
        totals = remaining[index + 1 : stop].copy()
        totals[: max(0, smalls[index] - index - 1)] += PER_SMALL_CHUNK
        return totals

    for index in reversed(range(len(costs))):
        stop = min(reaches[index], bisect_right(offsets, limit(offsets[index])))
        best = steps(index, max(stop, index + 2)).min()
        remaining[index] = costs[offsets[index]] + PER_CHUNK + best

    cuts = [offsets[0]]
    while (start := cuts[-1]) < len(text):
        index = bisect_right(offsets, start) - 1
        stop = bisect_right(offsets, limit(start))
        stop = ruler.reach(start, offsets, index + 1, stop, reaches[index])
        # Among equals, the farthest.
        order = np.argsort(steps(index, stop)[::-1].round(6), kind="stable")
        planned = (offsets[stop - 1 - rank] for rank in order)
        options = chain(planned, _unplanned(start, offsets[index + 1], kinds, ruler))
        end = next((end for end in options if ruler.fits(start, end)), None)
        if end is None:
            raise InputError(
                f"the character at offset {start} is longer by itself than the budget of {budget}. "
                "Raise the budget."
            )
        cuts.append(end)
    return cuts[:-1]


def _unplanned(start: int, end: int, kinds: Breaks, ruler: Ruler) -> Iterator[int]:
    """Cuts within a stretch that was estimated to fit and does not, the best first."""
    offsets = start + 1 + np.flatnonzero(kinds[start + 1 : end] < Break.NOTHING)
    offsets = offsets[: ruler.reach(start, offsets.tolist(), 0, len(offsets), 0)]
    yield from offsets[np.lexsort((-offsets, kinds[offsets]))].tolist()
