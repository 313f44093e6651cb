"""From checked data to a trained network: pre-training if there is any, then the gold data."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
import torch
from msgspec import structs

from kugiri.document import Document
from kugiri.runtime.analysis import Analyser
from kugiri.runtime.config import ModelConfig
from kugiri.runtime.subwords import Splitter
from kugiri.scoring import score
from kugiri.training.adapter import adapt
from kugiri.training.data import Data, census
from kugiri.training.devices import has_bf16, move
from kugiri.training.examples import Examples
from kugiri.training.loop import Progress, fit
from kugiri.training.losses import Objective
from kugiri.training.network import Network
from kugiri.training.schedule import Schedule, default_batch
from kugiri.training.settings import Settings
from kugiri.training.stages import TorchStages
from kugiri.training.start import start

CHECKPOINT = "checkpoint.pt"
PRETRAINING_CHECKPOINT = "pretraining.pt"


@dataclass(frozen=True)
class Learnt:
    """A trained network, still in torch."""

    network: Network
    config: ModelConfig
    splitter: Splitter

    def analyser(self) -> Analyser:
        """The network, ready to analyse documents."""
        return Analyser(self.config, self.splitter, TorchStages(self.network))


def learn(
    data: Data, target: Path, settings: Settings, report: Callable[[Progress], None]
) -> Learnt:
    """Train, with checkpoints in `target`. From finished checkpoints, this only loads."""
    torch.manual_seed(settings.seed)
    begun = start(target.resolve().name, data, settings)
    network, transformer = begun.network, begun.network.encoder.transformer
    learnt = Learnt(
        network, _recorded(begun.config, network, data, settings), Splitter(begun.tokenizer)
    )
    analyse = learnt.analyser()
    score(data.dev, data.dev, resamples=0)  # refuses now what it would refuse after an epoch

    def evaluate() -> Mapping[str, float]:
        predicted = [analyse(Document(doc.text, doc.id)) for doc in data.dev]
        return score(data.dev, predicted, resamples=0).headline()

    transformer.get_input_embeddings().requires_grad_(False)
    merge = adapt(network, settings.lora) if settings.lora else None
    examples = Examples(learnt.config, learnt.splitter, begun.docs)
    objective = Objective(network, examples, settings.dropped_subwords)
    device = move(objective, settings.device)
    if device.type == "cpu" and has_bf16(device):
        # On a CPU, the fused kernel is at half the speed of plain bf16 products.
        transformer.set_attn_implementation("eager")
    target.mkdir(parents=True, exist_ok=True)
    pretrained = {}
    for schedule in _schedules(examples, begun.docs, data, settings, network):
        name = PRETRAINING_CHECKPOINT if schedule.pretraining else CHECKPOINT
        fingerprint = _fingerprint(data, settings, schedule.pretraining)
        fit(objective, schedule, evaluate, target / name, fingerprint, report)
        if schedule.pretraining and settings.pretrain_share:
            pretrained = {w: w.detach().clone() for w in network.parameters() if w.requires_grad}
    for weight, earlier in pretrained.items():
        weight.detach().lerp_(earlier, settings.pretrain_share)
    if merge and not settings.adapter:
        merge()
    return learnt


def _schedules(
    examples: Examples, docs: list[Document], data: Data, settings: Settings, network: Network
) -> list[Schedule]:
    small = network.encoder.transformer.config.hidden_size <= 512
    encoder_rate, head_rate = 3e-4 if settings.lora else 1e-4 if small else 4e-5, 1e-3
    scale = 0.5 if settings.base else 1
    schedules = []
    if data.silver:
        silver = data.silver_census
        batch = settings.pretrain_batch or default_batch(silver.documents, silver.segments)
        rates = settings.pretrain_rate or scale * encoder_rate, scale * head_rate
        epochs, scale = settings.pretrain_epochs, 0.5
        schedules = [Schedule(examples, data.silver, epochs, batch, rates, settings.seed, True)]
    batch = settings.batch or default_batch(len(docs), sum(len(doc.segments) for doc in docs))
    rates = settings.encoder_rate or scale * encoder_rate, settings.head_rate or scale * head_rate
    return [*schedules, Schedule(examples, docs, settings.epochs, batch, rates, settings.seed)]


def _recorded(config: ModelConfig, network: Network, data: Data, settings: Settings) -> ModelConfig:
    """The configuration, with the settings and the amount of data for the card."""
    facts = {"documents": len(data.train), "segments": sum(len(d.segments) for d in data.train)}
    if data.silver:
        silver = data.silver_census
        facts |= {"pretrain_documents": silver.documents, "pretrain_nodes": silver.nodes}
    facts |= {
        name: value
        for name, value in structs.asdict(settings).items()
        if value is not None
        and name not in ("encoder", "base", "device", "width", "adapter")
        and (data.silver or not name.startswith("pretrain"))
    }
    facts["layers"] = network.encoder.transformer.config.num_hidden_layers
    return structs.replace(config, training=config.training | facts)


def _fingerprint(data: Data, settings: Settings, pretraining: bool) -> str:
    """What a checkpoint came from. One pre-training serves fine-tuning at any rate or length."""
    settings = structs.replace(settings, device=None)
    if pretraining:
        settings = structs.replace(
            settings, epochs=1, batch=None, encoder_rate=None, head_rate=None
        )
    chosen = structs.asdict(settings)
    del chosen["pretrain_share"]  # It applies after the last checkpoint.
    digests = (part.digest for part in (census(data.train), census(data.dev), data.silver_census))
    return hashlib.sha256(b"".join([msgspec.json.encode(chosen), *digests])).hexdigest()
