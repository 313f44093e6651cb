"""Clinical labels: of each gold segment, and end to end."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from kugiri.clinical.labels import FLAGS
from kugiri.document import Document, Segment
from kugiri.errors import InputError
from kugiri.scoring.tally import Counts, Samples, Totals, count, ratio
from kugiri.spacing import squeeze

TASKS = ("role", *FLAGS, "certainty")
_UNLABELLED = "(none)"


def tasks_in(docs: Sequence[Document]) -> list[str]:
    """The kinds of label that the documents hold."""
    segments = [segment for doc in docs for segment in doc.segments]
    return [task for task in TASKS if any(getattr(s, task) is not None for s in segments)]


def count_labels(gold: Document, predicted: Document, tasks: Sequence[str]) -> Counts:
    """Judge each gold segment by the predicted one that covers most of it.

    Judging only the segments that were cut exactly right would leave out the hard ones.
    """
    counts: Counts = Counter()
    for number, (truth, guess) in enumerate(_counterparts(gold, predicted), 1):
        for task in tasks:
            ours, theirs = _label(truth, task), _label(guess, task)
            if ours == _UNLABELLED:
                raise InputError(
                    f"gold {gold.name}, segment {number}: it has no {task}, though others have. "
                    "Label it, or leave the document out."
                )
            counts[task, ours, "gold"] += 1
            counts[task, theirs, "predicted"] += 1
            counts[task, ours, "matched"] += ours == theirs
            counts[f"{task} confusion", ours, theirs] += 1
    return counts


def count_end_to_end(gold: Document, predicted: Document, tasks: Sequence[str]) -> Counts:
    """Segments with both ends right and the right label. A flag counts where it is set."""

    def found(doc: Document, names: Sequence[str], measure: str) -> set[object]:
        kept = (s for s in doc.segments if measure not in FLAGS or getattr(s, measure))
        return {(s.start, s.end, *(_label(s, name) for name in names)) for s in kept}

    counts: Counts = Counter()
    for measure, names in {"span": [], **{task: [task] for task in tasks}, "full": tasks}.items():
        ours, theirs = found(gold, names, measure), found(predicted, names, measure)
        counts.update(count(f"e2e_{measure}", ours, theirs))
    return counts


def label_figures(totals: Totals, task: str) -> dict[str, Samples]:
    """The means of the labels' F1, accuracy and Cohen's kappa."""
    tallies = [totals.tally(task, label) for label in totals.labels(task)]
    matched, gold, predicted = np.array(tallies).transpose(1, 0, 2)  # each [labels, samples]
    f1 = np.nan_to_num([tally.f1 for tally in tallies]) / 100
    size, agreed, chance = gold.sum(axis=0), matched.sum(axis=0), (gold * predicted).sum(axis=0)
    figures = {f"{task}_f1": totals.tally(task, "true").f1} if task in FLAGS else {}
    return figures | {
        f"{task}_weighted": ratio((f1 * gold).sum(axis=0), size),
        f"{task}_macro": ratio(f1.sum(axis=0), (gold + predicted > 0).sum(axis=0)),
        f"{task}_accuracy": ratio(agreed, size),
        f"{task}_kappa": ratio(size * agreed - chance, size * size - chance) / 100,
    }


def confusion(totals: Totals, task: str) -> dict[str, dict[str, int]]:
    """How many segments have each gold label and, within it, each predicted label."""
    labels = totals.labels(task)
    return {a: {b: int(totals[f"{task} confusion", a, b][0]) for b in labels} for a in labels}


def _label(segment: Segment, task: str) -> str:
    value = getattr(segment, task)
    if task in FLAGS:
        return "true" if value else "false"
    return str(value or _UNLABELLED)


def _counterparts(gold: Document, predicted: Document) -> list[tuple[Segment, Segment]]:
    """Each gold segment with the predicted one that covers most of it, the first on a tie."""
    pairs, guesses, index = [], predicted.segments, 0
    for truth in gold.segments:
        best, most = guesses[index], 0
        while True:
            guess = guesses[index]
            shared = gold.text[max(truth.start, guess.start) : min(truth.end, guess.end)]
            if (size := len(squeeze(shared))) > most:
                best, most = guess, size
            if guess.end >= truth.end:
                break
            index += 1
        pairs.append((truth, best))
    return pairs
