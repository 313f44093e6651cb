"""Score the silver data experiment, and draw its two plots.

    python benchmarks/silver.py GUM runs/experiment --plots docs/images

recipes/experiment.py writes the trees that this reads.
"""

import argparse
import json
from functools import cache
from pathlib import Path

from matplotlib import pyplot

import kugiri
from kugiri.gum import read_gum

SYSTEMS = {
    "two-stage": "Two-stage parser",
    "shift-reduce": "Neural shift-reduce",
    "none": "Student, no silver",
    "dt": "Student + DT",
    "adt": "Student + ADT",
    "ast": "Student + AST",
    "ensemble": "Student + ensemble",
    "teacher-0": "First teacher",
    "teachers": "Ensemble of the four",
}
MEASURES = ("span", "nuc", "rel", "full")
AMOUNTS = {"-16": 16, "-4": 4, "": 1}


class Experiment:
    def __init__(self, gum: Path, runs: Path) -> None:
        self.runs = runs
        self.gold = {part: read_gum(gum, part) for part in ("dev", "test")}
        self.score = cache(self._score)

    def _score(self, name: str, part: str, how: str, against: str = "none") -> kugiri.Scores:
        ours, other = (kugiri.read(self.runs / n / f"{part}-{how}.jsonl") for n in (name, against))
        return kugiri.score(self.gold[part], ours, baseline=other, resamples=10_000)

    def run(self, name: str) -> dict[str, int]:
        path = self.runs / name / "run.json"
        return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def gain(scores: kugiri.Scores) -> str:
    gap = scores.differences["full"]
    return f"{gap.difference:+.1f} [{gap.interval[0]:+.1f}, {gap.interval[1]:+.1f}]"


def print_tables(experiment: Experiment) -> None:
    header = ["System", "Silver nodes", "Seconds", "Span", "Nuc", "Rel", "Full"]
    header += ["Full, less no silver's", "Full from text", "Dev Full from text"]
    print(row(*header), row(*["---"] * len(header)), sep="\n")
    for name, title in SYSTEMS.items():
        run, scores = experiment.run(name), experiment.score(name, "test", "edus")
        print(
            row(
                title,
                f"{run['nodes']:,}" if run else "",
                run.get("seconds", ""),
                *(f"{scores.figures[measure]:.1f}" for measure in MEASURES),
                "" if name == "none" else gain(scores),
                *(f"{experiment.score(name, part, 'text').full:.1f}" for part in ("test", "dev")),
            )
        )
    for name in "ast", "ensemble":
        print(f"\n{SYSTEMS[name]} less DT: {gain(experiment.score(name, 'test', 'edus', 'dt'))}")


def plot_amounts(experiment: Experiment, path: Path) -> None:
    figure, axes = pyplot.subplots(1, len(MEASURES), figsize=(11, 2.9), layout="constrained")
    for axis, measure in zip(axes, MEASURES, strict=True):
        for kind in "dt", "ast":
            names = [kind + suffix for suffix in AMOUNTS]
            scores = [experiment.score(name, "test", "edus").figures[measure] for name in names]
            axis.plot([experiment.run(n)["nodes"] for n in names], scores, "o-", label=kind.upper())
        alone = experiment.score("none", "test", "edus").figures[measure]
        axis.axhline(alone, color="grey", linestyle="--", label="No silver")
        axis.set(title=measure.capitalize(), xscale="log", xlabel="Silver nodes")
    axes[0].set_ylabel("Test F1, gold EDUs")
    axes[0].legend()
    figure.savefig(path, dpi=110)


def plot_relations(experiment: Experiment, path: Path) -> None:
    names = ("none", "dt", "ast", "ensemble")
    tables = [experiment.score(name, "test", "edus").labels["relation"] for name in names]
    gold = {relation: scores.gold for relation, scores in tables[0].items() if scores.gold}
    relations = sorted(gold, key=gold.__getitem__)
    figure, axis = pyplot.subplots(figsize=(8, 7.5), layout="constrained")
    labels = [f"{relation} ({gold[relation]})" for relation in relations]
    for name, table, marker in zip(names, tables, "xo^s", strict=True):
        scores = [table[relation].f1 for relation in relations]
        axis.plot(scores, labels, marker, label=SYSTEMS[name], alpha=0.8)
    axis.set(xlabel="Test F1, gold EDUs", ylabel="Relation (gold nodes)", ymargin=0.02)
    axis.grid(axis="y", alpha=0.3)
    axis.legend(loc="lower right")
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("gum", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--plots", type=Path, help="the folder to draw in")
    options = parser.parse_args()
    experiment = Experiment(options.gum, options.runs)
    print_tables(experiment)
    if options.plots:
        plot_amounts(experiment, options.plots / "silver-amount.png")
        plot_relations(experiment, options.plots / "silver-relations.png")


if __name__ == "__main__":
    main()
