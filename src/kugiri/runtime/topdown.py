"""Greedy top-down span decoding (Kobayashi et al., NAACL 2021), a level of the tree at a time."""

from collections.abc import Callable

import numpy as np

from kugiri.runtime.arrays import Floats, Ints

LONGEST_FREE_SPAN = 400
"""A span of more segments splits within its middle half.

Greedy decoding is quadratic on chain-like trees. This bounds a book's depth, and leaves alone any
document of the length that treebanks hold.
"""


def candidates(spans: Ints, bounded: bool = True, levels: Ints | None = None) -> tuple[Ints, Ints]:
    """Every (start, split, end) of some (start, end) spans, and the span that each belongs to.

    With the level of each place between segments, a span splits only at the highest inside it.
    """
    starts, ends = spans.T
    firsts, counts, places = starts + 1, ends - starts - 1, None
    if levels is not None:
        places = np.arange(len(levels))
        for level in range(1, levels.max() + 1):
            higher = np.flatnonzero(levels >= level)
            first, stop = np.searchsorted(higher, (starts + 1, ends))
            firsts = np.where(stop > first, first + len(places), firsts)
            counts = np.where(stop > first, stop - first, counts)
            places = np.concatenate([places, higher])
    margins = np.where(bounded & (counts >= LONGEST_FREE_SPAN), (counts + 1) // 4 - 1, 0)
    firsts, counts = firsts + margins, counts - 2 * margins
    owners = np.repeat(np.arange(len(spans)), counts)
    splits = np.arange(len(owners)) + (firsts - (counts.cumsum() - counts))[owners]
    if places is not None:
        splits = places[splits]
    return np.stack([starts[owners], splits, ends[owners]], axis=1), owners


def decode(
    spans: Ints, score: Callable[[Ints], Floats], levels: Ints | None = None
) -> tuple[Ints, Floats]:
    """Binary trees over (start, end) spans, given a function that scores rows of candidates.

    Returns each node's (start, split, end), and the probability of its split within its span.
    """
    nodes = [np.empty((0, 3), dtype=np.int64)]
    probabilities: list[Floats] = [np.empty(0, dtype=np.float32)]
    while len(spans := spans[spans[:, 1] - spans[:, 0] > 1]):
        splits, owners = candidates(spans, levels=levels)
        scores = score(splits)
        firsts = np.searchsorted(owners, np.arange(len(spans)))
        best = np.lexsort((-scores, owners))[firsts]
        nodes.append(splits[best])
        totals = np.add.reduceat(np.exp(scores - scores[best][owners]), firsts)
        probabilities.append(np.reciprocal(totals))
        spans = np.concatenate([nodes[-1][:, :2], nodes[-1][:, 1:]])
    return np.concatenate(nodes), np.concatenate(probabilities)


def log_probabilities(splits: Ints, scores: Floats) -> Floats:
    """A log-softmax within each span, for rows of candidates that lie span by span."""
    opens = np.diff(splits[:, ::2], axis=0, prepend=-1).any(axis=1)
    totals = np.logaddexp.reduceat(scores, np.flatnonzero(opens))
    normalised: Floats = scores - totals[opens.cumsum() - 1]
    return normalised
