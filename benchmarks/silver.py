"""Score the silver data experiment, and draw its two plots.

    python benchmarks/silver.py GUM runs/experiment --plots docs/images

recipes/experiment.py writes the trees that this reads.
"""

import argparse
import json
from functools import cache
from pathlib import Path

from matplotlib import pyplot
from tables import Table, markdown

import kugiri
from kugiri.gum import read_gum

SYSTEMS = {
    "two-stage-0": "Two-stage parser, the first teacher",
    "shift-reduce": "Neural shift-reduce, no silver",
    "none": "Student, no silver",
    "dt": "Student + DT",
    "adt": "Student + ADT",
    "ast": "Student + AST",
    "large": "Student + en-large's trees",
}
MEASURES = ("span", "nuc", "rel", "full")
AMOUNTS = ("-16", "-4", "")
PLOTTED = {"dt": "C0", "ast": "C1", "large": "C2"}


class Experiment:
    def __init__(self, gum: Path, runs: Path) -> None:
        self.runs = runs
        self.gold = {part: read_gum(gum, part) for part in ("dev", "test")}
        self.score = cache(self._score)

    def _score(self, name: str, part: str = "test", against: str = "none") -> kugiri.Scores:
        ours, other = (kugiri.read(self.runs / n / f"{part}.jsonl") for n in (name, against))
        return kugiri.score(self.gold[part], ours, baseline=other, resamples=10_000)

    def run(self, name: str) -> dict[str, int]:
        return json.loads((self.runs / name / "run.json").read_text(encoding="utf-8"))


def gain(scores: kugiri.Scores) -> str:
    gap = scores.differences["full"]
    return f"{gap.difference:+.1f} [{gap.interval[0]:+.1f}, {gap.interval[1]:+.1f}]"


def systems(experiment: Experiment) -> Table:
    header = ["System", "Silver documents", "Silver nodes", "Seconds to train"]
    table = [[*header, "Span", "Nuc", "Rel", "Full", "Dev Full"]]
    for name, title in SYSTEMS.items():
        run, figures = experiment.run(name), experiment.score(name).figures
        sizes = (f"{run[fact]:,}" for fact in ("documents", "nodes", "seconds"))
        scores = *(figures[measure] for measure in MEASURES), experiment.score(name, "dev").full
        table.append([title, *sizes, *(f"{score:.1f}" for score in scores)])
    return table


def differences(experiment: Experiment) -> Table:
    pairs = [(name, "none") for name in ("dt", "adt", "ast", "large")]
    table = [["System", "Against", "Test Full", "Dev Full"]]
    for name, other in [*pairs, ("ast", "dt"), ("large", "ast")]:
        gains = (gain(experiment.score(name, part, other)) for part in ("test", "dev"))
        table.append([SYSTEMS[name], SYSTEMS[other], *gains])
    return table


def plot_amounts(experiment: Experiment, path: Path) -> None:
    figure, axes = pyplot.subplots(1, len(MEASURES), figsize=(11, 3.2), layout="constrained")
    for axis, measure in zip(axes, MEASURES, strict=True):
        for kind, colour in PLOTTED.items():
            names = [kind + suffix for suffix in AMOUNTS]
            scores = [experiment.score(name).figures[measure] for name in names]
            nodes = [experiment.run(name)["nodes"] for name in names]
            axis.plot(nodes, scores, "o-", color=colour, label=SYSTEMS[kind])
        alone = experiment.score("none").figures[measure]
        axis.axhline(alone, color="grey", linestyle="--", label=SYSTEMS["none"])
        axis.set(title=measure.capitalize(), xscale="log", xlabel="Silver nodes")
    axes[0].set_ylabel("Test F1, gold EDUs")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.savefig(path, dpi=110)


def plot_relations(experiment: Experiment, path: Path) -> None:
    names = ("none", *PLOTTED)
    tables = [experiment.score(name).labels["relation"] for name in names]
    gold = {relation: scores.gold for relation, scores in tables[0].items() if scores.gold}
    relations = sorted(gold, key=gold.__getitem__)
    figure, axis = pyplot.subplots(figsize=(8.5, 8), layout="constrained")
    labels = [f"{relation} ({gold[relation]})" for relation in relations]
    for name, table, marker in zip(names, tables, "xo^s", strict=True):
        scores = [table[relation].f1 for relation in relations]
        axis.plot(scores, labels, marker, color=PLOTTED.get(name, "grey"), label=SYSTEMS[name])
    axis.set(xlabel="Test F1, gold EDUs", ylabel="Relation (gold nodes)", ymargin=0.02)
    axis.grid(axis="y", alpha=0.3)
    figure.legend(loc="outside lower center", ncols=4)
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
    print(markdown(systems(experiment)), markdown(differences(experiment)), sep="\n")
    if options.plots:
        plot_amounts(experiment, options.plots / "silver-amount.png")
        plot_relations(experiment, options.plots / "silver-relations.png")


if __name__ == "__main__":
    main()
