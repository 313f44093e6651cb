"""The tree of a forest that is expected to have the most right nodes (minimum Bayes risk)."""

import numpy as np

from kugiri.document import Span
from kugiri.runtime.arrays import Floats, Ints
from kugiri.runtime.topdown import Forest, runs


def safest_tree(forest: Forest, labels: Floats) -> Ints:
    """The rows of `forest` that make that tree, given each row's label probabilities.

    A node is right if its span and its label are, so it gains from every tree that has both,
    however that tree splits the span. It still takes the likeliest label for its own split. The
    likeliest for the span may be that of another split, and would relate the wrong two halves.
    """
    firsts, owners = runs(forest.splits)
    by_span = np.add.reduceat(labels * forest.shares[:, None], firsts)
    gains = by_span[owners, labels.argmax(axis=1)].tolist()
    splits, shares = forest.splits.tolist(), forest.shares.tolist()

    totals: dict[Span, float] = {}
    best: dict[Span, tuple[float, float, int]] = {}
    for row in reversed(range(len(splits))):
        start, split, end = splits[row]
        total = gains[row] + totals.get((start, split), 0) + totals.get((split, end), 0)
        choice = total, shares[row], row
        if choice >= best.get((start, end), choice):
            totals[start, end], best[start, end] = total, choice

    rows = [best[splits[0][0], splits[0][2]][-1]]
    for row in rows:
        start, split, end = splits[row]
        rows += [best[half][-1] for half in ((start, split), (split, end)) if half in best]
    return np.array(rows)
