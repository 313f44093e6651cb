"""Training. It needs the `train` extra, but importing this module or `data` loads none of it."""

from __future__ import annotations  # or `inspect.signature` would look for the lazy imports

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kugiri import extras
from kugiri.document import Document
from kugiri.training.data import prepare
from kugiri.training.settings import Settings

if TYPE_CHECKING:
    from kugiri.runtime.model import Model
    from kugiri.training.loop import Progress

__all__ = ["Settings", "train"]


def train(
    docs: Iterable[Document],
    folder: str | os.PathLike[str],
    *,
    dev: Iterable[Document] | None = None,
    pretrain: Iterable[Document] | None = None,
    relation_map: str | os.PathLike[str] | None = None,
    about: Mapping[str, str] | None = None,
    report: Callable[[Progress], None] | None = None,
    **settings: Any,
) -> Model:
    """Train on annotated documents, write a model folder, and return the model loaded from it.

    `dev` chooses the best epoch; by default a tenth of `docs` is held out for that. `pretrain` is
    learnt before `docs`; it is read once, and not held in memory. `about` adds sections to the
    model's card, by title. `report` is called after each step. The other keywords are the fields of
    `Settings`, of which `encoder` or `base` is required. After an interruption, the same call goes
    on from the checkpoint in `folder`.
    """
    for name in "encoder", "base":
        if settings.get(name) is not None:
            settings[name] = os.fspath(settings[name])
    chosen = Settings(**settings)
    extras.require("train", "Training", *extras.TRAINING)
    data = prepare(docs, dev, relation_map, chosen.seed, pretrain)
    from kugiri.training.run import run

    return run(data, Path(folder), chosen, about or {}, report or (lambda progress: None))
