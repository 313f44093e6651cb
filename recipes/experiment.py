"""Repeat the silver data experiment of Kobayashi et al. (NAACL 2021).

    python recipes/experiment.py GUM runs --texts TEXTS --documents 1200 --workers 2

Four two-stage parsers are the teachers. The texts, their EDUs and the trees of `en-large` are
shared with recipes/en.py. Every system's trees of dev and test go to runs/experiment, for
benchmarks/silver.py to score. After an interruption, the same command goes on.
"""

import json
import multiprocessing
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import frozen
import silver
import torch
from treebank import Treebank, arguments, read_treebank

import kugiri
from kugiri.agreement import agree
from kugiri.baselines.two_stage.training import train_two_stage
from kugiri.runtime.config import Decoder
from kugiri.training.data import prepare


@dataclass(frozen=True)
class Arm:
    silver: str | None = None
    every: int = 1
    """The arm's silver data comes from one in this many documents of the sample."""
    decoder: Decoder = "top-down"


ARMS = {
    **{kind: Arm(kind) for kind in ("large", "dt", "ast", "adt")},
    **{f"{kind}-{every}": Arm(kind, every) for every in (4, 16) for kind in ("large", "dt", "ast")},
    "none": Arm(),
    "shift-reduce": Arm(decoder="shift-reduce"),
}
PLAN = frozen.Plan()
TEACHERS = 4
FACTS = "run.json"
"""A system's silver data and training time. It is written last, so it marks the system as done."""


@dataclass(frozen=True)
class Students:
    """What the arms share."""

    gold: Treebank
    results: Path
    large: Path
    teachers: Sequence[Path]
    vectors: frozen.Vectors

    def silver(self, kind: str | None, every: int) -> Iterator[kugiri.Document]:
        paths = [self.large] if kind == "large" else self.teachers
        trees = [islice(kugiri.stream(path), 0, None, every) for path in paths]
        if kind in ("adt", "ast"):
            return (doc for doc in agree(trees, whole=kind == "adt") if doc.tree)
        return trees[0] if kind else iter(())

    def run(self, name: str) -> None:
        arm, target = ARMS[name], self.results / name
        docs = self.silver(arm.silver, arm.every)
        first = next(docs, None)
        data = prepare(self.gold.train, self.gold.dev, None, 0, first and chain([first], docs))
        # A run that resumed would not be timed whole.
        shutil.rmtree(target, ignore_errors=True)
        start = time.monotonic()
        analyse = frozen.train(data, self.vectors, PLAN, arm.decoder, target)
        size = data.silver_census
        facts = {"documents": size.documents, "nodes": size.nodes}
        finish(analyse, self.gold, target, facts | {"seconds": round(time.monotonic() - start)})


def finish(
    analyse: Callable[[kugiri.Document], kugiri.Document],
    gold: Treebank,
    target: Path,
    facts: dict[str, int],
) -> None:
    """Write a system's trees of dev and test, on gold EDUs, and then its facts."""
    for part, docs in ("dev", gold.dev), ("test", gold.test):
        kugiri.write(map(analyse, frozen.on_gold_edus(docs)), target / f"{part}.jsonl")
    (target / FACTS).write_text(json.dumps(facts), encoding="utf-8")


def two_stage_teacher(gold: Treebank, results: Path, seed: int) -> Path:
    target = results / f"two-stage-{seed}"
    if not (target / FACTS).exists():
        shutil.rmtree(target, ignore_errors=True)
        start = time.monotonic()
        parser = train_two_stage(gold.train, target, seed=seed)

        def analyse(doc: kugiri.Document) -> kugiri.Document:
            return parser(doc, keep_segments=True, keep_sentences=bool(doc.sentences))

        facts = {"documents": 0, "nodes": 0, "seconds": round(time.monotonic() - start)}
        finish(analyse, gold, target, facts)
    return target


def run_arms(students: Students, names: Sequence[str], workers: int) -> None:
    gold = students.gold
    for doc in chain(gold.train, gold.dev, gold.test, kugiri.stream(students.large)):
        students.vectors.read(doc.text)
    if workers == 1:
        for name in names:
            students.run(name)
        return
    # Forked workers share the vectors.
    fork = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(workers, fork, _adopt, (students,)) as pool:
        list(pool.map(_run_arm, names))


def _adopt(students: Students) -> None:
    global _students
    _students = students
    torch.set_num_threads(1)


def _run_arm(name: str) -> None:
    _students.run(name)


def main() -> None:
    options = arguments(__doc__, needs_texts=True).parse_args()
    gold, runs = read_treebank(options.treebank, options.relation_map), options.runs
    large, results = silver.first_trees(gold, options), runs / "experiment"
    teachers = [
        silver.more_trees(large, [two_stage_teacher(gold, results, seed)], options.workers)
        for seed in range(TEACHERS)
    ]
    if names := [name for name in ARMS if not (results / name / FACTS).exists()]:
        students = Students(gold, results, large, teachers, frozen.Vectors(PLAN))
        run_arms(students, names, options.workers)


if __name__ == "__main__":
    main()
