"""Greedy top-down span decoding (Kobayashi et al., NAACL 2021), a level of the tree at a time."""

from collections.abc import Callable

import numpy as np

from kugiri.runtime.arrays import Floats, Ints

LONGEST_FREE_SPAN = 400
"""A span of more segments splits within its middle half.

Greedy decoding is quadratic on chain-like trees. This bounds a book's depth, and leaves alone any
document of the length that treebanks hold.
"""


def candidates(spans: Ints, bounded: bool = True) -> tuple[Ints, Ints]:
    """Every (start, split, end) of some (start, end) spans, and the span that each belongs to."""
    starts, ends = spans.T
    lengths = ends - starts
    margins = np.where(bounded & (lengths > LONGEST_FREE_SPAN), lengths // 4, 1)
    counts = lengths - 2 * margins + 1
    owners = np.repeat(np.arange(len(spans)), counts)
    splits = np.arange(len(owners)) + (starts + margins - (counts.cumsum() - counts))[owners]
    return np.stack([starts[owners], splits, ends[owners]], axis=1), owners


def decode(spans: Ints, score: Callable[[Ints], Floats]) -> tuple[Ints, Floats]:
    """Binary trees over (start, end) spans, given a function that scores rows of candidates.

    Returns each node's (start, split, end), and the probability of its split within its span.
    """
    nodes = [np.empty((0, 3), dtype=np.int64)]
    probabilities: list[Floats] = [np.empty(0, dtype=np.float32)]
    while len(spans := spans[spans[:, 1] - spans[:, 0] > 1]):
        splits, owners = candidates(spans)
        scores = score(splits)
        firsts = np.searchsorted(owners, np.arange(len(spans)))
        best = np.lexsort((-scores, owners))[firsts]
        nodes.append(splits[best])
        totals = np.add.reduceat(np.exp(scores - scores[best][owners]), firsts)
        probabilities.append(np.reciprocal(totals))
        spans = np.concatenate([nodes[-1][:, :2], nodes[-1][:, 1:]])
    return np.concatenate(nodes), np.concatenate(probabilities)
