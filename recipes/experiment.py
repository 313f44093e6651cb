"""Repeat the silver data experiment of Kobayashi et al. (NAACL 2021).

    python recipes/experiment.py GUM runs --texts TEXTS

It shares its teachers and silver trees with recipes/en.py, and leaves every system's trees in
runs/experiment, for benchmarks/silver.py to score. After an interruption, the same command goes on.
"""

import json
import time
from dataclasses import replace
from pathlib import Path

import silver
from arms import ARMS, run_arm, write_trees
from treebank import Treebank, arguments, read_treebank

from kugiri.baselines.two_stage.training import train_two_stage


def run_two_stage(gold: Treebank, target: Path) -> None:
    if (target / "run.json").exists():
        return
    start = time.monotonic()
    parser = train_two_stage(gold.train, target / "model")
    run = {"documents": 0, "nodes": 0, "seconds": round(time.monotonic() - start)}
    write_trees(lambda doc: parser(doc, keep_segments=bool(doc.given)), gold, target)
    (target / "run.json").write_text(json.dumps(run), encoding="utf-8")


def main() -> None:
    options = arguments(__doc__, needs_texts=True).parse_args()
    gold, runs = read_treebank(options.treebank, options.relation_map), options.runs
    teachers = silver.make(gold, options.texts, runs, options.workers)
    ensemble = silver.ensemble_of(teachers)
    members = replace(ensemble, others=()), *ensemble.others
    for name, analyser in [
        *zip((path.name for path in teachers), members, strict=True),
        ("teachers", ensemble),
    ]:
        write_trees(analyser, gold, runs / "experiment" / name)
    run_two_stage(gold, runs / "experiment" / "two-stage")
    for name in ARMS:
        run_arm(name, gold, runs)


if __name__ == "__main__":
    main()
