"""Overlapping windows over a long text's subwords."""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil

import numpy as np

from kugiri.runtime.arrays import Ints
from kugiri.runtime.subwords import Splitter, Subwords


@dataclass(frozen=True)
class Windows:
    """The encoder's inputs. All windows of a text are equally long, so none is padded."""

    ids: Ints
    """[windows, length]"""
    layout: Ints
    """[windows, length, 3]"""
    cores: list[slice]
    """The part of each window whose output counts. Joined, they are the text's subwords."""


def make_windows(subwords: Subwords, splitter: Splitter, size: int, context: int) -> Windows:
    """The fewest windows of at most `size` that give each subword `context` on both sides."""
    total, before, after = len(subwords.ids), len(splitter.prefix), len(splitter.suffix)
    overlap = 2 * context
    count = max(1, ceil((total - overlap) / (size - before - after - overlap)))
    length = ceil((total + (count - 1) * overlap) / count)
    starts = [(total - length) * i // max(1, count - 1) for i in range(count)]
    handovers = [0, *((a + b + length) // 2 for a, b in pairwise(starts))]
    cores = [
        slice(before + first - start, before + end - start)
        for start, first, end in zip(starts, handovers, [*handovers[1:], total], strict=True)
    ]
    rows = np.array(starts)[:, None] + np.arange(length)
    ids = np.empty((count, before + length + after), dtype=np.int64)
    ids[:, :before], ids[:, before + length :] = splitter.prefix, splitter.suffix
    ids[:, before : before + length] = subwords.ids[rows]
    layout = np.zeros((*ids.shape, 3), dtype=np.int64)
    layout[:, before : before + length] = subwords.layout[rows]
    return Windows(ids, layout, cores)
