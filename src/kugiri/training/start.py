"""The network that a run starts from: a pretrained encoder with new heads, or a Kugiri model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from msgspec import structs
from tokenizers import Tokenizer
from torch import nn

from kugiri.document import Document
from kugiri.runtime import folder, integrity
from kugiri.runtime.config import ModelConfig
from kugiri.runtime.model import load
from kugiri.runtime.scripts import scripts_of
from kugiri.training.data import Data, census
from kugiri.training.encoders import pretrained
from kugiri.training.export import load_network
from kugiri.training.network import Network
from kugiri.training.settings import Settings


@dataclass(frozen=True)
class Start:
    """What to train, and on what."""

    network: Network
    config: ModelConfig
    tokenizer: Tokenizer
    docs: list[Document]


def start(name: str, data: Data, settings: Settings) -> Start:
    """A network with an output for each label of the data."""
    docs, gold, silver = data.train, census(data.train), data.silver_census
    config = ModelConfig(
        name=name,
        encoder="",
        scripts=scripts_of(doc.text for doc in docs),
        relations=tuple(sorted(gold.relations | silver.relations)),
        roles=tuple(sorted(gold.roles | silver.roles)),
        finds_sentences=any(doc.sentences for doc in docs),
        width=settings.width,
        decoder=settings.decoder or "top-down",
        adapter=settings.lora if settings.adapter else None,
    )
    if settings.base:
        return _from_base(settings.base, config, docs)
    assert settings.encoder
    transformer, tokenizer = pretrained(settings.encoder, settings.layers)
    # RoBERTa keeps two of its positions for padding.
    positions = getattr(transformer.config, "max_position_embeddings", 512) - 2
    window = min(config.window, positions)
    config = structs.replace(
        config,
        # A folder's path would tell whoever gets the model about the machine that trained it.
        encoder=Path(settings.encoder).resolve().name
        if Path(settings.encoder).is_dir()
        else settings.encoder,
        window=window,
        context=min(config.context, window // 8),
    )
    return Start(Network(transformer, config), config, tokenizer, docs)


def _from_base(base: str, ours: ModelConfig, docs: list[Document]) -> Start:
    source = folder.locate(base)
    old = folder.read_config(source)
    integrity.verify(source, old, training=True)
    load(source)  # An older folder has no checksums, and this finds what it can there.
    keep_relations = _same_scheme([r for _, r in ours.relations], [r for _, r in old.relations])
    keep_roles = _same_scheme(ours.roles, old.roles)
    config = structs.replace(
        old,
        name=ours.name,
        adapter=None,
        scripts=tuple(sorted({*old.scripts, *ours.scripts})),
        relations=tuple(sorted({*ours.relations, *(old.relations if keep_relations else ())})),
        roles=tuple(sorted({*ours.roles, *(old.roles if keep_roles else ())})),
        finds_sentences=old.finds_sentences or ours.finds_sentences,
        training={"base": old.name},
        about={f"{title} of {old.name}": text for title, text in old.about.items()},
        scores={},
    )
    previous = load_network(source, old)
    network = Network(previous.encoder.transformer, config)
    outputs = {
        "labels.output": (old.relations, config.relations),
        "roles.1": ((*old.roles, "?", "-"), (*config.roles, "?", "-")),
    }
    weights = previous.state_dict()
    for name, (before, after) in outputs.items():
        if f"{name}.weight" in weights:
            _copy_rows(previous.get_submodule(name), before, network.get_submodule(name), after)
            del weights[f"{name}.weight"], weights[f"{name}.bias"]
    network.load_state_dict(weights, strict=False)
    lacks_trees, lacks_roles = old.relations and not ours.relations, old.roles and not ours.roles
    if lacks_trees or lacks_roles:
        # With nothing to hold them, these heads would drift as the encoder under them changes.
        guesses = load(source).pipe(docs, keep_segments=True)
        docs = [
            replace(
                doc,
                tree=guess.tree if lacks_trees else doc.tree,
                segments=guess.segments if lacks_roles else doc.segments,
            )
            for doc, guess in zip(docs, guesses, strict=True)
        ]
    return Start(network, config, folder.read_tokenizer(source), docs)


def _same_scheme(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Whether our labels extend the base model's, so that it should keep all of its own."""
    return 2 * len(set(ours) & set(theirs)) >= len(set(ours))


def _copy_rows(
    source: nn.Module, before: Sequence[object], target: nn.Module, after: Sequence[object]
) -> None:
    shared = [label for label in after if label in before]
    with torch.no_grad():
        for old, new in zip(source.parameters(), target.parameters(), strict=True):
            new[[after.index(label) for label in shared]] = old[[before.index(x) for x in shared]]
