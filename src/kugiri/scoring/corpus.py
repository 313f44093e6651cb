"""Choose the measures that fit a corpus, and turn their counts into scores."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from os import PathLike
from typing import get_args

import numpy as np

from kugiri import relations
from kugiri.document import Document
from kugiri.errors import InputError, KugiriError, KugiriWarning
from kugiri.relations import RelationMap
from kugiri.scoring.boundaries import count_cuts, count_starts
from kugiri.scoring.labels import confusion, count_end_to_end, count_labels, label_figures, tasks_in
from kugiri.scoring.pairing import pair
from kugiri.scoring.parseval import MEASURES, Variant, count_items, items
from kugiri.scoring.result import Difference, LabelScore, Scores
from kugiri.scoring.tally import Samples, Tally, Totals, interval, p_value

Corpus = Document | Iterable[Document]
MAX_RESAMPLES = 100_000


@dataclass(frozen=True, slots=True)
class _Settings:
    variant: Variant
    mapping: RelationMap | None
    resamples: int
    seed: int


def score(
    gold: Corpus,
    predicted: Corpus,
    *,
    parseval: Variant = "original",
    relation_map: str | PathLike[str] | RelationMap | None = None,
    baseline: Corpus | None = None,
    resamples: int = 1000,
    seed: int = 0,
) -> Scores:
    """Score segments, RST trees and clinical labels: whichever both sides hold.

    `parseval` is "original" or "rst". `relation_map` is "gum", "rst-dt" or a file, and applies to
    both sides. `baseline` is a second system's predictions, to compare by a paired bootstrap.
    Intervals come from `resamples` draws of the documents; 0 turns them off.
    """
    if parseval not in get_args(Variant):
        raise KugiriError(f"parseval is 'original' or 'rst', not {parseval!r}.")
    if not 0 <= resamples <= MAX_RESAMPLES or seed < 0:
        raise KugiriError(f"resamples must be from 0 to {MAX_RESAMPLES}, and seed 0 or more.")
    if relation_map is not None and not isinstance(relation_map, RelationMap):
        relation_map = relations.relation_map(relation_map)
    if not (gold := _documents(gold, "gold")):
        raise InputError("there are no gold documents. Give at least one.")
    # Every resample of one document is that document, which would pass for certainty.
    settings = _Settings(parseval, relation_map, resamples if len(gold) > 1 else 0, seed)
    scores, ours = _system(gold, list(pair(gold, _documents(predicted, "predicted"))), settings)
    if baseline is None:
        return scores
    baseline = list(pair(gold, _documents(baseline, "baseline"), ("gold", "baseline")))
    other, theirs = _system(gold, baseline, settings)
    gaps = {name: ours[name] - theirs[name] for name in ours if name in theirs}
    differences = {
        name: Difference(other.figures[name], float(gap[0]), interval(gap), p_value(gap))
        for name, gap in gaps.items()
    }
    return replace(scores, differences=differences, baseline_signature=other.signature)


def _documents(corpus: Corpus, side: str) -> list[Document]:
    if isinstance(corpus, str | PathLike):
        raise KugiriError(f"{side} must be documents. Get them with kugiri.read(path).")
    return [corpus] if isinstance(corpus, Document) else list(corpus)


def _system(
    gold: Sequence[Document], predicted: Sequence[Document], settings: _Settings
) -> tuple[Scores, dict[str, Samples]]:
    """One system's scores, and each of its figures in every resample."""
    trees = _parsed(gold) and _parsed(predicted) and any(d.tree for d in (*gold, *predicted))
    cuts = not any(doc.tree for doc in gold)
    tasks = [task for task in tasks_in(gold) if task in tasks_in(predicted)]
    counts = []
    for sides in zip(gold, predicted, strict=True):
        counts.append(row := count_starts(*sides))
        if cuts:
            row.update(count_cuts(*sides))
        if trees:
            row.update(count_items(*(items(d, settings.variant, settings.mapping) for d in sides)))
        if tasks:
            row.update(count_labels(*sides, tasks))
            row.update(count_end_to_end(*sides, tasks))
    totals = Totals(counts, settings.resamples, settings.seed)
    samples = _figures(totals, tasks)
    tables = ({"relation": "rel"} if trees else {}) | {task: task for task in tasks}
    scores = Scores(
        signature=_signature(gold, predicted, settings, trees, "cut" in samples),
        documents=len(gold),
        figures={name: float(values[0]) for name, values in samples.items()},
        intervals={name: ends for name, values in samples.items() if (ends := interval(values))},
        labels={
            name: {label: _row(totals.tally(measure, label)) for label in totals.labels(measure)}
            for name, measure in tables.items()
        },
        confusion={task: confusion(totals, task) for task in tasks},
    )
    _check_label_sets(scores)
    return scores, samples


def _figures(totals: Totals, tasks: Sequence[str]) -> dict[str, Samples]:
    """The figures that had something to count."""
    figures = {}
    for measure in ("seg", "cut"):
        tally = totals.tally(measure)
        figures[measure] = tally.f1
        figures |= {f"{measure}_precision": tally.precision, f"{measure}_recall": tally.recall}
    for task in tasks:
        figures |= label_figures(totals, task)
    for measure in (*MEASURES, *(f"e2e_{name}" for name in ("span", *tasks, "full"))):
        figures[measure] = totals.tally(measure).f1
    return {name: values for name, values in figures.items() if not np.isnan(values[0])}


def _parsed(docs: Sequence[Document]) -> bool:
    """False for documents that were only segmented. A lone EDU is a whole tree."""
    return any(doc.tree for doc in docs) or all(len(doc.segments) < 2 for doc in docs)


def _row(tally: Tally) -> LabelScore:
    return LabelScore(
        precision=float(tally.precision[0]) if tally.predicted[0] else None,
        recall=float(tally.recall[0]) if tally.gold[0] else None,
        f1=float(tally.f1[0]),
        interval=interval(tally.f1),
        gold=int(tally.gold[0]),
        predicted=int(tally.predicted[0]),
        matched=int(tally.matched[0]),
    )


def _check_label_sets(scores: Scores) -> None:
    """Fine labels against coarse ones give a score near zero that says nothing of the parser."""
    rows = [row for name, row in scores.labels.get("relation", {}).items() if name != "span"]
    gold, predicted = sum(row.gold for row in rows), sum(row.predicted for row in rows)
    unknown = sum(row.predicted for row in rows if not row.gold)
    if gold >= 30 and unknown > 0.75 * predicted:
        message = (
            "most predicted relations never occur in gold. If the two sides use different labels, "
            "give a relation map"
        )
        warnings.warn(message, KugiriWarning, stacklevel=4)


def _signature(
    gold: Sequence[Document],
    predicted: Sequence[Document],
    settings: _Settings,
    trees: bool,
    cuts: bool,
) -> str:
    """The settings that could change a score, after sacreBLEU."""
    docs = [doc for doc in predicted if doc.segments]
    given = []
    for layer in ("segments", "sentences"):
        if count := sum(layer in doc.given for doc in docs):
            given.append(layer if count == len(docs) else f"{layer}({count}/{len(docs)})")
    # Most formats cannot record `given`, so say too whether the segments are all gold's.
    same = all(
        [s.start for s in truth.segments] == [s.start for s in doc.segments]
        for truth, doc in zip(gold, predicted, strict=True)
    )
    parts = [f"docs:{len(gold)}"]
    if trees:
        parts.append(f"parseval:{settings.variant}")
        parts.append(f"relations:{settings.mapping.name if settings.mapping else 'fine'}")
    if cuts:
        sources = {"gold" if doc.sentences else "punctuation" for doc in gold if doc.segments}
        parts.append(f"sentences:{'+'.join(sorted(sources))}")
    parts += [f"given:{'+'.join(given) or 'none'}", f"segments:{'same' if same else 'differ'}"]
    if settings.resamples:
        parts += [f"resamples:{settings.resamples}", f"seed:{settings.seed}"]
    return "|".join([*parts, f"version:{version('kugiri')}"])
