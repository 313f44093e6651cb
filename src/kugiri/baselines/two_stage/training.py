"""Training the two-stage parser, from annotated documents to a scored folder."""

import math
import shutil
from collections.abc import Iterable, Sequence
from os import PathLike, fspath
from pathlib import Path

from msgspec import structs

from kugiri import baselines, relations
from kugiri.baselines import config
from kugiri.baselines.config import SvmSettings, TwoStageConfig
from kugiri.baselines.two_stage.model import SEGMENTER, with_sentences
from kugiri.document import Document
from kugiri.errors import InputError, KugiriError, ScriptError
from kugiri.extras import require
from kugiri.runtime.folder import shipped
from kugiri.runtime.model import Model, load
from kugiri.runtime.scripts import scripts_of
from kugiri.scoring import score
from kugiri.training.data import checked


def train_two_stage(
    docs: Iterable[Document],
    folder: str | PathLike[str],
    *,
    dev: Iterable[Document] | None = None,
    relation_map: str | PathLike[str] | None = None,
    segmenter: str | PathLike[str] = "en",
    cost: float = 0.005,
    feature_share: float = 0.95,
    seed: int = 0,
    device: str = "cpu",
) -> Model:
    """Train on trees or forests, write a new folder, and return the parser loaded from it.

    `dev` chooses nothing: its scores go in the result's `config.scores`. `segmenter` is the model
    that finds the EDUs and sentences that are not given, on `device`; a folder is copied in.
    `cost` is the SVMs' C. `seed` draws the `feature_share` of the features that they may use.
    """
    if not (0 < cost < math.inf and 0 < feature_share <= 1 and seed >= 0):
        raise KugiriError(
            "the cost must be above 0, the feature share above 0 and at most 1, and the seed 0 "
            "or more."
        )
    require("train", "Training", "sklearn")
    from kugiri.baselines.two_stage.fitting import fit

    target = Path(folder)
    config.check_new(target)
    named = segmenter in (*shipped(), *baselines.NAMES)
    cutter = load(fspath(segmenter) if named else Path(segmenter), device=device)
    if not named and target.resolve().is_relative_to(cutter.folder):
        raise KugiriError(f"{target} is inside the segmenter {segmenter}. Write elsewhere.")
    mapping = relations.relation_map(relation_map) if relation_map else None
    train = [doc for doc in _treebank(docs, "training", mapping) if doc.tree]
    held = [] if dev is None else _treebank(dev, "dev", mapping)
    if held:
        score(held, held, resamples=0)  # refuses now what it would refuse after training
    stored = TwoStageConfig(
        scripts=scripts_of(doc.text for doc in train),
        relations=tuple(sorted({(n.nuclearity, n.label) for doc in train for n in doc.tree})),
        segmenter=fspath(segmenter) if named else SEGMENTER,
        settings=SvmSettings(cost=cost, feature_share=feature_share, seed=seed),
    )
    parser = fit([with_sentences(doc, cutter) for doc in train], stored.relations, stored.settings)
    target.mkdir(parents=True, exist_ok=True)
    parser.save(target)
    if not named:
        shutil.copytree(cutter.folder, target / SEGMENTER)
    config.write(stored, target)
    if held:
        scores = _scores(load(target, device=device), held)
        config.write(structs.replace(stored, scores=scores), target)
    return load(target, device=device)


def _treebank(
    docs: Iterable[Document], part: str, mapping: relations.RelationMap | None
) -> list[Document]:
    found = list(checked(docs, part, mapping))
    if not any(doc.tree for doc in found):
        raise InputError(f"the {part} data has no trees. Give documents from an RST treebank.")
    return found


def _scores(model: Model, dev: Sequence[Document]) -> dict[str, dict[str, float]]:
    scores = {}
    for name, keep in ("dev, gold EDUs", True), ("dev", False):
        try:
            figures = score(dev, list(model.pipe(dev, keep_segments=keep)), resamples=0).figures
        except ScriptError:
            if keep:
                raise
            continue  # The segmenter cannot read this treebank, so there is no score from text.
        measures = [*([] if keep else ["seg"]), "span", "nuc", "rel", "full"]
        scores[name] = {key: round(figures[key], 1) for key in measures if key in figures}
    return scores
