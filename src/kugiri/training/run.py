"""One training run, from checked data to a scored model folder."""

import hashlib
from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec
import peft
import torch
from msgspec import structs
from torch import nn

from kugiri.document import Document
from kugiri.errors import KugiriError
from kugiri.runtime import folder
from kugiri.runtime.analysis import Analyser
from kugiri.runtime.model import Model, load
from kugiri.runtime.subwords import Splitter
from kugiri.scoring import score
from kugiri.training import card
from kugiri.training.data import Data
from kugiri.training.export import save_network
from kugiri.training.loop import Progress, fit
from kugiri.training.losses import Objective
from kugiri.training.settings import Settings
from kugiri.training.stages import TorchStages
from kugiri.training.start import start

CHECKPOINT = "checkpoint.pt"


def run(
    data: Data,
    target: Path,
    settings: Settings,
    about: Mapping[str, str],
    report: Callable[[Progress], None],
) -> Model:
    """Train, export, and score what was exported. The checkpoint goes last of all."""
    checkpoint = target / CHECKPOINT
    _claim(target, checkpoint)
    torch.manual_seed(settings.seed)
    begun = start(target.resolve().name, data.train, settings)
    network, config, splitter = begun.network, begun.config, Splitter(begun.tokenizer)
    analyse = Analyser(config, splitter, TorchStages(network))
    score(data.dev, data.dev, resamples=0)  # refuses now what it would refuse after an epoch

    def evaluate() -> Mapping[str, float]:
        predicted = [analyse(Document(doc.text, doc.id)) for doc in data.dev]
        return score(data.dev, predicted, resamples=0).headline()

    transformer = network.encoder.transformer
    transformer.get_input_embeddings().requires_grad_(False)
    adapted = None
    if settings.lora:
        linear = [name for name, part in transformer.named_modules() if isinstance(part, nn.Linear)]
        lora = peft.LoraConfig(r=settings.lora, lora_alpha=2 * settings.lora, target_modules=linear)
        adapted = peft.LoraModel(transformer, lora, "default")
    objective = Objective(network, config, splitter, begun.docs, settings.dropped_subwords)
    target.mkdir(parents=True, exist_ok=True)
    fit(objective, begun.docs, settings, evaluate, checkpoint, _fingerprint(data, settings), report)
    if adapted:
        adapted.merge_and_unload()

    save_network(network, target)
    begun.tokenizer.save(str(target / folder.TOKENIZER), pretty=False)
    recorded = {
        name: value
        for name, value in structs.asdict(settings).items()
        if value is not None and name not in ("encoder", "base", "device", "width")
    } | {"layers": transformer.config.num_hidden_layers}
    amounts = {"documents": len(data.train), "segments": sum(len(d.segments) for d in data.train)}
    config = structs.replace(
        config, training=config.training | amounts | recorded, about={**about, **config.about}
    )
    card.write(config, target)
    card.add_scores(target, {"dev": data.dev})
    checkpoint.unlink()
    return load(target)


def _claim(target: Path, checkpoint: Path) -> None:
    """Refuse to write over anything but an interrupted run."""
    if not target.exists() or checkpoint.exists():
        return
    if target.is_file() or any(path.stem != checkpoint.stem for path in target.iterdir()):
        raise KugiriError(f"{target} is already there and not empty. Name a new folder.")


def _fingerprint(data: Data, settings: Settings) -> str:
    digest = hashlib.sha256(msgspec.json.encode(structs.replace(settings, device=None)))
    for doc in (*data.train, None, *data.dev):
        digest.update(repr(doc).encode())
    return digest.hexdigest()
