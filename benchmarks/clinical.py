"""Score the clinical model beside the other systems. Prints Markdown tables.

    python benchmarks/clinical.py DATA --baselines runs/baselines --ginza GINZA/bin/python
    python benchmarks/clinical.py DATA --dev --model runs/one --model runs/another

DATA holds test.jsonl, dev-physicians.jsonl and human-certainty.jsonl; for --dev, only dev.jsonl and
dev-physicians.jsonl. GINZA is an environment with `pip install ginza ja-ginza`, and
`recipes/clinical_baselines.py` writes runs/baselines.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from statistics import fmean

from peers import run_ginza
from tables import Table, show

import kugiri
from kugiri import Document, baselines
from kugiri.clinical.labels import ROLES
from kugiri.scoring import Scores
from kugiri.scoring.tally import Samples, Totals, interval

Sets = Mapping[str, Sequence[Document]]

BOTH = "both"
FIGURES = {
    "Cut F1": "cut",
    "Role F1": "role_weighted",
    "Certainty accuracy": "certainty_accuracy",
    "Probable F1": "probable_f1",
    "Negated F1": "negated_f1",
}
MENTIONS = {
    "suspicious": ("Suspected: probable", lambda s: s.probable),
    "negative": ("Negative: negated", lambda s: s.negated),
    "positive": ("Positive: neither", lambda s: not (s.probable or s.negated)),
    "general": ("General: nonfact", lambda s: s.role == "nonfact"),
}


def report(options: argparse.Namespace) -> Iterator[Table]:
    """Every table of docs/clinical-results.md."""
    sets = read_sets(options.data, "test", "dev-physicians")
    notes, [name] = sets[BOTH], options.model
    model = kugiri.load(name)
    own, given = evaluate(model, sets)
    rows = [[key, *row] for key in sets for row in figure_rows(own[key], given[key])]
    yield [["Notes", "Segments", *FIGURES], *rows]
    yield roles_table(own[BOTH], given[BOTH])
    yield mentions_table(model, kugiri.read(options.data / "human-certainty.jsonl"))

    systems = {
        "Punct": evaluate(baselines.load("punct"), sets),
        "Punct&Verb": evaluate(baselines.load("punct-verb"), sets),
    }
    if options.ginza:
        systems["GiNZA clauses"] = score(sets, run_ginza(options.ginza, notes)[0]), {}
    if options.baselines:
        for title, folder in ("SEGBOT", "segbot"), ("SEGBOT + classifier", "classifier"):
            systems[title] = evaluate(baselines.load(options.baselines / folder), sets)
    yield systems_table(systems | {name: (own, given)})


def choice(options: argparse.Namespace) -> Iterator[Table]:
    """Models side by side on the development notes alone."""
    sets = read_sets(options.data, "dev", "dev-physicians")
    rows, means = [], []
    for name in options.model:
        own, given = evaluate(kugiri.load(name), sets)
        rows += [[name, key, *row] for key in sets for row in figure_rows(own[key], given[key])]
        mean = fmean(own[BOTH].figures.get(figure, 0) for figure in FIGURES.values())
        means.append([name, f"{mean:.2f}", *cells(own[BOTH], "e2e_role", "e2e_full")])
    yield [["Model", "Notes", "Segments", *FIGURES], *rows]
    yield [["Model", "Mean of the five, both sets", "End to end, role", "End to end, all"], *means]


def read_sets(data: Path, *names: str) -> Sets:
    sets = {name: kugiri.read(data / f"{name}.jsonl") for name in names}
    return sets | {BOTH: list(chain(*sets.values()))}


def evaluate(model: kugiri.Model, sets: Sets) -> tuple[dict[str, Scores], dict[str, Scores]]:
    """The scores from raw text and, if the model labels, on gold segments."""
    own = score(sets, list(model.pipe(sets[BOTH])))
    if not model.config.roles:
        return own, {}
    return own, score(sets, list(model.pipe(sets[BOTH], keep_segments=True)))


def score(sets: Sets, predicted: Sequence[Document]) -> dict[str, Scores]:
    by_id = {doc.id: doc for doc in predicted}
    return {key: kugiri.score(docs, [by_id[d.id] for d in docs]) for key, docs in sets.items()}


def figure_rows(own: Scores, given: Scores) -> Table:
    cuts, *labels = FIGURES.values()
    return [["its own", *cells(own, cuts, *labels)], ["gold", "", *cells(given, *labels)]]


def roles_table(own: Scores, given: Scores) -> Table:
    rows = []
    for role in ROLES:
        found = [scores.labels["role"].get(role) for scores in (own, given)]
        figures = [cell(label.f1, label.interval) if label else "" for label in found]
        rows.append([role, str(found[0].gold if found[0] else 0), *figures])
    rows.append(["macro mean", "", *cells(own, "role_macro"), *cells(given, "role_macro")])
    return [["Role", "In gold", "F1, its own segments", "F1, gold segments"], *rows]


def systems_table(systems: Mapping[str, tuple[dict[str, Scores], dict[str, Scores]]]) -> Table:
    rows = []
    for key in "test", "dev-physicians":
        for name, (own, given) in systems.items():
            rates = [cell(own[key].figures.get(f"cut_{n}")) for n in ("precision", "recall")]
            labels = cells(given.get(key), "role_weighted", "probable_f1", "certainty_weighted")
            cuts, end_to_end = cells(own[key], "cut", "e2e_role")
            rows.append([key, name, *rates, cuts, *labels, end_to_end])
    header = ["Notes", "System", "Cut P", "Cut R", "Cut F1"]
    return [[*header, "Role F1", "Probable F1", "Certainty F1", "End to end"], *rows]


def mentions_table(model: kugiri.Model, sentences: Sequence[Document]) -> Table:
    """How often the segment that holds most of a mention has the label that people gave it."""
    # Sentences of one report are not independent, so the bootstrap draws whole reports.
    kinds = {"Radiology reports": defaultdict(Counter), "Case reports": defaultdict(Counter)}
    for doc in model.pipe(sentences):
        reports = kinds["Radiology reports" if doc.id.startswith("rr") else "Case reports"]
        counts = reports[doc.id.rpartition("_")[0]]
        for mention in doc.extra["mentions"]:
            start, end, status = mention["start"], mention["end"], mention["status"]
            segment = max(doc.segments, key=lambda s: min(s.end, end) - max(s.start, start))
            counts[status, "", "gold"] += 1
            counts[status, "", "matched"] += bool(MENTIONS[status][1](segment))
    rows = []
    for kind, reports in kinds.items():
        totals = Totals(list(reports.values()), resamples=1000, seed=0)
        tallies = [totals.tally(status) for status in MENTIONS]
        rates = [f"{sampled(t.recall)} of {t.gold[0]:.0f}" if t.gold[0] else "" for t in tallies]
        rows.append([kind, *rates, sampled(sum(tally.recall for tally in tallies[:3]) / 3)])
    titles = [title for title, _ in MENTIONS.values()]
    return [["Sentences from", *titles, "Mean of the first three"], *rows]


def cell(figure: float | None, ends: tuple[float, float] | None = None) -> str:
    if figure is None:
        return ""
    return f"{figure:.1f}" + (f" ({ends[0]:.1f}–{ends[1]:.1f})" if ends else "")


def cells(scores: Scores | None, *names: str) -> list[str]:
    return [cell(scores.figures.get(n), scores.intervals.get(n)) if scores else "" for n in names]


def sampled(samples: Samples) -> str:
    return cell(samples[0], interval(samples))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", action="append", help="a name or folder (default: ja-clinical)")
    parser.add_argument("--dev", action="store_true", help="only compare models on the dev notes")
    parser.add_argument("--baselines", type=Path, help="a folder with segbot/ and classifier/")
    parser.add_argument("--ginza", help="the Python of an environment with GiNZA")
    parser.add_argument("--fill", type=Path, metavar="PAGE", help="also put the tables in a page")
    options = parser.parse_args()
    options.model = options.model or ["ja-clinical"]
    if options.dev and (options.baselines or options.ginza or options.fill):
        parser.error("--dev takes only --model")
    if not options.dev and len(options.model) > 1:
        parser.error("choose between models with --dev, not on the test notes")
    show((choice if options.dev else report)(options), options.fill)


if __name__ == "__main__":
    main()
