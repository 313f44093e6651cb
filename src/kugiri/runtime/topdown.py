"""Top-down span decoding (Kobayashi et al., NAACL 2021), many spans at a time."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kugiri.runtime.arrays import Floats, Ints

LONGEST_FREE_SPAN = 400
"""A span of more segments splits within its middle half, and in one way only.

Decoding is quadratic on chain-like trees. This bounds a book's depth, and leaves alone any
document of the length that treebanks hold.
"""


class Forest(NamedTuple):
    """Overlapping binary trees. A span's nodes lie together, and before those of its parts."""

    splits: Ints
    """[nodes, 3]: (start, split, end)."""
    probabilities: Floats
    """Of each split, given its span."""
    shares: Floats
    """The probability that a tree drawn from this forest has the node."""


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


def explore(
    spans: Ints,
    score: Callable[[Ints], Floats],
    levels: Ints | None = None,
    least_share: float = np.inf,
) -> Forest:
    """The likely trees over (start, end) spans, given a function that scores rows of candidates.

    Each span keeps its best split, and any other that is in `least_share` of all trees. So the
    default is greedy decoding, and no segment is in over 1 / `least_share` spans at a time.
    """
    parts = [Forest(np.empty((0, 3), dtype=np.int64), *np.empty((2, 0), dtype=np.float32))]
    shares = np.ones(len(spans), dtype=np.float32)
    while (wide := spans[:, 1] - spans[:, 0] > 1).any():
        spans, shares = _merged(spans[wide], shares[wide])
        # A span inside another waits, as that one may yet add to its share.
        ready = np.diff(np.maximum.accumulate(spans[:, 1]), prepend=0) > 0
        part = _split(spans[ready], shares[ready], score, levels, least_share)
        parts.append(part)
        spans = np.concatenate([spans[~ready], part.splits[:, :2], part.splits[:, 1:]])
        shares = np.concatenate([shares[~ready], part.shares, part.shares])
    return Forest(*map(np.concatenate, zip(*parts, strict=True)))


def runs(splits: Ints) -> tuple[Ints, Ints]:
    """For rows that lie span by span, each span's first row and each row's span."""
    opens = np.diff(splits[:, ::2], axis=0, prepend=-1).any(axis=1)
    return np.flatnonzero(opens), opens.cumsum() - 1


def log_probabilities(splits: Ints, scores: Floats) -> Floats:
    """A log-softmax within each span, for rows of candidates that lie span by span."""
    firsts, owners = runs(splits)
    normalised: Floats = scores - np.logaddexp.reduceat(scores, firsts)[owners]
    return normalised


def _merged(spans: Ints, shares: Floats) -> tuple[Ints, Floats]:
    """Each span once with its total share, by start and then from the longest."""
    keys = (spans[:, 0] << 32) - spans[:, 1]
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return spans[firsts], np.bincount(groups, shares).astype(np.float32)


def _split(
    spans: Ints,
    shares: Floats,
    score: Callable[[Ints], Floats],
    levels: Ints | None,
    least_share: float,
) -> Forest:
    """The splits that are kept. They divide all of their span's share between them."""
    splits, owners = candidates(spans, levels=levels)
    scores = score(splits)
    firsts = np.searchsorted(owners, np.arange(len(spans)))
    odds = np.exp(scores - np.maximum.reduceat(scores, firsts)[owners])
    probabilities = odds / np.add.reduceat(odds, firsts)[owners]
    free = spans[:, 1] - spans[:, 0] <= LONGEST_FREE_SPAN
    kept = probabilities * (shares * free)[owners] >= least_share
    kept[np.lexsort((-scores, owners))[firsts]] = True
    scales = shares / np.add.reduceat(probabilities * kept, firsts)
    return Forest(splits[kept], probabilities[kept], probabilities[kept] * scales[owners[kept]])
