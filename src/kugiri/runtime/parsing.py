"""From the segment vectors of one or more networks to a tree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kugiri.document import Node, Span
from kugiri.runtime import shiftreduce, topdown
from kugiri.runtime.arrays import Floats, Ints, softmax
from kugiri.runtime.config import ModelConfig
from kugiri.runtime.features import Outline
from kugiri.runtime.risk import safest_tree
from kugiri.runtime.stages import Stages
from kugiri.tree import parents_first

OTHER_SPLITS, OTHER_LABELS = "split_alternatives", "label_alternatives"
"""The extra fields of a node that hold its alternatives."""

_LEAST_ALTERNATIVE = 0.01
_LEAST_SHARE = 0.05
"""Of the trees that a split must be in, to be explored."""
_CANDIDATE_BLOCK = 4096
"""Bounds the memory of one call to a stage."""


@dataclass(frozen=True)
class Decoding:
    """The choices in turning scores into a tree."""

    hard_boundaries: bool = False
    """Make every sentence and every paragraph a subtree."""
    alternatives: bool = False
    """Give each node its likely splits and labels, which training reads as soft targets."""
    greedy: bool = False
    """Take the likeliest split of each span in turn, and weigh no other trees."""


@dataclass(frozen=True)
class Reading:
    """One network's vectors for the segments of a document."""

    stages: Stages
    segments: Floats
    outline: Outline

    def scorer(self, stage: str, tables_stage: str) -> Callable[[Ints], Floats]:
        """The stage, as a function of rows of (start, split, end)."""
        tables = self.stages.run(tables_stage, self.segments)

        def score(splits: Ints) -> Floats:
            blocks = np.split(splits, range(_CANDIDATE_BLOCK, len(splits), _CANDIDATE_BLOCK))
            features = self.outline.split_features
            return np.concatenate(
                [self.stages.run(stage, *tables, rows, features(rows))[0] for rows in blocks]
            )

        return score


def parse(readings: Sequence[Reading], config: ModelConfig, decoding: Decoding) -> tuple[Node, ...]:
    """The binary tree. At each decision, the networks' probabilities are averaged."""
    if len(readings[0].segments) < 2:
        return ()
    forest, other_splits = _forest(readings, config, decoding)
    labels = sum(softmax(one.scorer("labels", "label_tables")(forest.splits)) for one in readings)
    labels = np.asarray(labels) / len(readings)
    splits, probabilities = forest.splits, forest.probabilities
    if len(splits) >= len(readings[0].segments):  # more nodes than one tree has
        rows = safest_tree(forest, labels)
        splits, probabilities, labels = splits[rows], probabilities[rows], labels[rows]
    spans = ((start, end) for start, _, end in splits.tolist())
    extras = [{OTHER_SPLITS: other_splits[s]} if s in other_splits else {} for s in spans]
    if decoding.alternatives:
        for node, label in np.argwhere(labels >= _LEAST_ALTERNATIVE).tolist():
            row = [*config.relations[label], round(float(labels[node, label]), 3)]
            extras[node].setdefault(OTHER_LABELS, []).append(row)
    pairs = [config.relations[label] for label in labels.argmax(axis=1)]
    return parents_first(
        Node(tuple(bounds), nuclearity, relation, probability=round(probability, 4), extra=extra)
        for bounds, (nuclearity, relation), probability, extra in zip(
            splits.tolist(),
            pairs,
            (probabilities * labels.max(axis=1)).tolist(),
            extras,
            strict=True,
        )
    )


def _forest(
    readings: Sequence[Reading], config: ModelConfig, decoding: Decoding
) -> tuple[topdown.Forest, dict[Span, list[list[Any]]]]:
    """The trees to choose from, and if they are wanted, the likely splits of each span."""
    scorers = [reading.scorer("splits", "split_tables") for reading in readings]
    whole = np.array([[0, len(readings[0].segments)]])
    levels = readings[0].outline.levels if decoding.hard_boundaries else None
    likely: dict[Span, list[list[Any]]] = {}

    def split_scores(rows: Ints) -> Floats:
        if len(scorers) == 1 and not decoding.alternatives:
            return scorers[0](rows)[:, 0]
        each = [topdown.log_probabilities(rows, score(rows)[:, 0]) for score in scorers]
        mean: Floats = np.asarray(np.logaddexp.reduce(each) - np.float32(np.log(len(each))))
        if decoding.alternatives:
            kept = np.exp(mean) >= _LEAST_ALTERNATIVE
            for (start, split, end), log in zip(rows[kept].tolist(), mean[kept], strict=True):
                row = [split - start, round(float(np.exp(log)), 3)]
                likely.setdefault((start, end), []).append(row)
        return mean

    def reduce_odds(rows: Ints) -> Floats:
        odds = np.array([score(rows)[:, 0] for score in scorers])
        reduce, shift = (np.logaddexp.reduce(-np.logaddexp(0, x)) for x in (-odds, odds))
        return np.asarray(reduce - shift)

    if config.decoder == "shift-reduce":
        splits, probabilities = shiftreduce.decode(whole, reduce_odds, levels)
        return topdown.Forest(splits, probabilities, np.ones_like(probabilities)), {}
    least_share = np.inf if decoding.greedy else _LEAST_SHARE
    return topdown.explore(whole, split_scores, levels, least_share), likely
