"""Which documents each step of a run reads, and how fast it learns."""

import multiprocessing
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from random import Random

import numpy as np
from torch.utils.data import DataLoader, Dataset

from kugiri.document import Document
from kugiri.runtime.arrays import Ints
from kugiri.runtime.cores import cores
from kugiri.training.examples import Batch, Examples
from kugiri.training.spool import Spool

_WARM_UP = 0.06
_SEGMENTS_A_STEP = 40
"""Short documents share a step, up to about this many segments."""
_FEWEST_STEPS_AN_EPOCH = 20
_DOCUMENTS_A_WORKER = 4
"""A process can prepare about this many documents while a GPU takes a step."""


def default_batch(documents: int, segments: int) -> int:
    """The documents that make about a page of text."""
    wanted = round(_SEGMENTS_A_STEP * documents / segments)
    return max(1, min(wanted, documents // _FEWEST_STEPS_AN_EPOCH))


@dataclass
class Schedule(Dataset[Batch]):
    """Pre-training or fine-tuning. A step's batch depends on the seed and its number alone."""

    examples: Examples
    docs: Sequence[Document] | Spool
    epochs: int
    batch: int
    rates: tuple[float, float]
    """The peak learning rates of the encoder and of the rest."""
    seed: int
    pretraining: bool = False

    @property
    def epoch_steps(self) -> int:
        return ceil(len(self.docs) / self.batch)

    @property
    def steps(self) -> int:
        return self.epochs * self.epoch_steps

    def rates_at(self, step: int) -> list[float]:
        """A linear rise, then a linear fall."""
        rising = (step + 1) / (_WARM_UP * self.steps)
        falling = (self.steps - step) / ((1 - _WARM_UP) * self.steps)
        return [rate * min(rising, falling, 1) for rate in self.rates]

    def batches(self, first: int, *, ahead: bool) -> Iterator[Batch]:
        """The batches from step `first` on. With `ahead`, other processes prepare them."""
        if not ahead or "fork" not in multiprocessing.get_all_start_methods():
            return (self[step] for step in range(first, self.steps))
        loader = DataLoader(
            self,
            batch_size=None,
            sampler=range(first, self.steps),
            num_workers=min(ceil(self.batch / _DOCUMENTS_A_WORKER), max(1, cores() // 2)),
            multiprocessing_context="fork",
        )
        return iter(loader)

    def __getitem__(self, step: int) -> Batch:
        epoch, place = divmod(step, self.epoch_steps)
        if epoch not in self._orders:
            self._orders.clear()
            seed = Random(f"{self.seed} epoch {epoch}").getrandbits(64)
            self._orders[epoch] = np.random.default_rng(seed).permutation(len(self.docs))
        chosen = self._orders[epoch][place * self.batch : (place + 1) * self.batch].tolist()
        return self.examples.batch([self.docs[i] for i in chosen], Random(f"{self.seed} {step}"))

    @cached_property
    def _orders(self) -> dict[int, Ints]:
        return {}
