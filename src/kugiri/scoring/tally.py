"""Counts for each document, and their totals over the corpus and over bootstrap resamples."""

from collections import Counter
from collections.abc import Sequence, Set
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Key = tuple[str, str, str]
"""A measure, a label ("" for all) and "matched", "gold" or "predicted".

For a confusion table: its name, the gold label and the predicted label.
"""
Counts = Counter[Key]
Samples = NDArray[np.float64]
"""A figure for the corpus, then for each resample of it. NaN where it is undefined."""


def ratio(part: Samples, whole: Samples) -> Samples:
    """A percentage, undefined where there was nothing to count."""
    return 100 * part / np.where(whole == 0, np.nan, whole)


class Tally(NamedTuple):
    """How many items matched, of how many on each side."""

    matched: Samples
    gold: Samples
    predicted: Samples

    @property
    def precision(self) -> Samples:
        return ratio(self.matched, self.predicted)

    @property
    def recall(self) -> Samples:
        return ratio(self.matched, self.gold)

    @property
    def f1(self) -> Samples:
        return ratio(2 * self.matched, self.gold + self.predicted)


def count(measure: str, gold: Set[object], predicted: Set[object], label: str = "") -> Counts:
    """The counts behind one F1."""
    sizes = len(gold & predicted), len(gold), len(predicted)
    return Counter(
        {(measure, label, n): size for n, size in zip(Tally._fields, sizes, strict=True)}
    )


class Totals:
    """Sums of the documents' counts.

    The resamples depend only on the seed and the number of documents, so two systems are paired.
    """

    def __init__(self, counts: Sequence[Counts], resamples: int, seed: int) -> None:
        keys = sorted(set().union(*counts))
        table = np.array([[row[key] for key in keys] for row in counts], dtype=np.float64)
        size = len(counts)
        sums = [table.sum(axis=0)]  # [1 + resamples, keys]
        random = np.random.default_rng(seed)
        for _ in range(resamples):
            sums.append(np.bincount(random.integers(size, size=size), minlength=size) @ table)
        self._sums: dict[Key, Samples] = dict(zip(keys, np.array(sums).T, strict=True))
        self._zero = np.zeros(1 + resamples)

    def __getitem__(self, key: Key) -> Samples:
        return self._sums.get(key, self._zero)

    def tally(self, measure: str, label: str = "") -> Tally:
        return Tally(*(self[measure, label, name] for name in Tally._fields))

    def labels(self, measure: str) -> list[str]:
        """The labels that either side used, the commonest in gold first."""
        labels = {label for name, label, _ in self._sums if name == measure and label}
        return sorted(labels, key=lambda label: (-self[measure, label, "gold"][0], label))


def interval(samples: Samples) -> tuple[float, float] | None:
    """The middle 95% of the resamples in which the figure is defined."""
    drawn = samples[1:][~np.isnan(samples[1:])]
    if not len(drawn):
        return None
    low, high = np.percentile(drawn, (2.5, 97.5))
    return float(low), float(high)


def p_value(differences: Samples) -> float | None:
    """How often a gap this wide, either way, arises in resamples shifted to have none."""
    seen, drawn = differences[0], differences[1:][~np.isnan(differences[1:])]
    if not len(drawn):
        return None
    return float((1 + np.sum(abs(drawn - seen) >= abs(seen) - 1e-9)) / (1 + len(drawn)))
