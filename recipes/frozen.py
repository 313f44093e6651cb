"""A span-based parser over word vectors that are not trained, as the paper's student is.

Each window goes through the encoder once, so a step costs a small part of one of `kugiri train`.
The price is that it sees each text in one style only, and does not learn to segment.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

import torch
from msgspec import structs
from steps import reporter
from torch import Tensor, nn

import kugiri
from kugiri.runtime.analysis import Analyser
from kugiri.runtime.config import Decoder, ModelConfig
from kugiri.runtime.parsing import Decoding
from kugiri.runtime.subwords import Splitter
from kugiri.runtime.windows import make_windows
from kugiri.training.data import Data, census
from kugiri.training.encoders import pretrained
from kugiri.training.examples import Batch, Examples
from kugiri.training.loop import fit
from kugiri.training.losses import Objective
from kugiri.training.network import Network
from kugiri.training.schedule import Schedule
from kugiri.training.stages import TorchStages

_AS_IN_PAPER = Decoding(greedy=True)


@dataclass(frozen=True)
class Plan:
    encoder: str = "intfloat/e5-small-v2"
    layers: int = 6
    window: int = 256
    width: int = 192
    pretrain_epochs: int = 3
    epochs: int = 6
    batch: int = 2
    rate: float = 3e-3


class Vectors(nn.Module):
    """Stands in for a network's encoder, and remembers each window that it has read."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        transformer, tokenizer = pretrained(plan.encoder, plan.layers)
        self.transformer, self.splitter = transformer.requires_grad_(False), Splitter(tokenizer)
        self.config = ModelConfig(
            name="student", encoder=plan.encoder, scripts=(), window=plan.window, width=plan.width
        )
        self._seen: dict[bytes, Tensor] = {}

    def forward(self, ids: Tensor, *_: object) -> tuple[Tensor, Tensor]:
        keys = [row.tobytes() for row in ids.numpy()]
        if not all(key in self._seen for key in keys):
            with torch.no_grad():
                vectors = self.transformer.eval()(ids).last_hidden_state.half()
            self._seen.update(zip(keys, vectors, strict=True))
        return torch.stack([self._seen[key] for key in keys]).float(), torch.zeros(*ids.shape, 3)

    def read(self, text: str) -> None:
        size, context = self.config.window, self.config.context
        self(torch.from_numpy(make_windows(self.splitter(text), self.splitter, size, context).ids))


class Unvaried(Examples):
    def batch(self, docs: Sequence[kugiri.Document], random: Random) -> Batch:
        return self.as_written(docs, self.config.window)


def on_gold_edus(docs: Sequence[kugiri.Document]) -> list[kugiri.Document]:
    """The documents without trees, and with their EDUs and sentences binding."""
    given = ("segments", "sentences")
    return [replace(doc, tree=(), given=given[: 1 + bool(doc.sentences)]) for doc in docs]


def train(data: Data, vectors: Vectors, plan: Plan, decoder: Decoder, target: Path) -> Analyser:
    """Pre-train on any silver data, then fine-tune on the gold. `target` gets the checkpoints."""
    torch.manual_seed(0)
    relations = tuple(sorted(census(data.train).relations | data.silver_census.relations))
    config = structs.replace(vectors.config, relations=relations, decoder=decoder)
    network = Network(vectors.transformer, config)
    network["encoder"] = vectors
    analyse = Analyser(config, vectors.splitter, TorchStages(network), decoding=_AS_IN_PAPER)

    def evaluate() -> dict[str, float]:
        predicted = list(map(analyse, on_gold_edus(data.dev)))
        return {"full": kugiri.score(data.dev, predicted, resamples=0).full}

    examples = Unvaried(config, vectors.splitter, [])
    objective, rates = Objective(network, examples), (0, plan.rate)
    schedules = {"gold": Schedule(examples, data.train, plan.epochs, plan.batch, rates, 0)}
    if data.silver:
        silver = Schedule(examples, data.silver, plan.pretrain_epochs, plan.batch, rates, 0, True)
        schedules = {"silver": silver} | schedules
    target.mkdir(parents=True, exist_ok=True)
    for name, schedule in schedules.items():
        fit(objective, schedule, evaluate, target / f"{name}.pt", repr(plan), reporter(target))
    return analyse
