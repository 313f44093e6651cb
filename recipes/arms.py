"""The arms of the silver data experiment: one student, pre-trained in different ways."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from silver import read_silver
from steps import reporter
from treebank import Treebank

import kugiri
from kugiri.training import Settings
from kugiri.training.data import prepare
from kugiri.training.learning import learn

STUDENT = {"encoder": "intfloat/e5-small-v2", "layers": 8}
_SCHEDULE = {"epochs": 6, "batch": 3, "encoder_rate": 2e-4, "head_rate": 1e-3}
_PRETRAINING = {"pretrain_epochs": 1, "pretrain_batch": 8, "pretrain_rate": 3e-4}
# Without pre-training, the student needs more steps on the gold trees.
_GOLD_ALONE = {"epochs": 10, "batch": 2}


@dataclass(frozen=True)
class Arm:
    silver: str | None = None
    every: int = 1
    """The arm's silver data comes from one in this many documents of the raw text."""
    decoder: str = "top-down"


ARMS = {
    "none": Arm(),
    "shift-reduce": Arm(decoder="shift-reduce"),
    **{kind: Arm(kind) for kind in ("dt", "adt", "ast", "ensemble")},
    **{f"{kind}-{every}": Arm(kind, every) for kind in ("dt", "ast") for every in (4, 16)},
}


def run_arm(name: str, gold: Treebank, runs: Path) -> None:
    """Train, and write the student's trees of dev and test, and the size and time of the run."""
    arm, target = ARMS[name], runs / "experiment" / name
    if (target / "run.json").exists():
        return
    silver = read_silver(runs / "silver", arm.silver, arm.every) if arm.silver else iter(())
    first = next(silver, None)
    data = prepare(gold.train, gold.dev, None, 0, chain([first], silver) if first else None)
    # The whole trees that teachers agree on may be too few to count as pre-training.
    alone = _GOLD_ALONE if arm.silver in (None, "adt") else {}
    settings = Settings(**STUDENT, **_SCHEDULE | alone, **_PRETRAINING, decoder=arm.decoder)
    start = time.monotonic()
    analyse = learn(data, target, settings, reporter(target)).analyser()
    seconds = round(time.monotonic() - start)
    write_trees(analyse, gold, target)
    size = data.silver_census
    run = {"documents": size.documents, "nodes": size.nodes, "seconds": seconds}
    (target / "run.json").write_text(json.dumps(run), encoding="utf-8")


def write_trees(
    analyse: Callable[[kugiri.Document], kugiri.Document], gold: Treebank, target: Path
) -> None:
    """A system's trees of dev and test, on gold EDUs and from text."""
    target.mkdir(parents=True, exist_ok=True)
    for part, docs in ("dev", gold.dev), ("test", gold.test):
        edus = (replace(doc, tree=(), sentences=(), given=("segments",)) for doc in docs)
        kugiri.write(map(analyse, edus), target / f"{part}-edus.jsonl")
        texts = (kugiri.Document(doc.text, doc.id) for doc in docs)
        kugiri.write(map(analyse, texts), target / f"{part}-text.jsonl")
