"""Annotated documents as the arrays of one training step. Nothing here needs torch."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from math import sqrt
from operator import contains
from random import Random

import numpy as np

from kugiri.document import Document, Node
from kugiri.runtime.analysis import INSIDE, SEGMENT, SENTENCE
from kugiri.runtime.arrays import Bools, Floats, Ints
from kugiri.runtime.config import ModelConfig
from kugiri.runtime.features import Outline, punctuated_sentences
from kugiri.runtime.parsing import OTHER_LABELS, OTHER_SPLITS
from kugiri.runtime.subwords import Splitter, Subwords
from kugiri.runtime.windows import Windows, make_windows
from kugiri.training.augment import variants
from kugiri.tree import roots


@dataclass(frozen=True)
class Targets:
    """The rows of one text, or of several in a row. Each loss is a sum, weighted by row."""

    boundaries: Bools
    """[subwords, 3]: the classes that are right."""
    boundary_weights: Floats
    tagged: Ints
    """[words]: the first subword of each word with tags."""
    tags: Ints
    tag_weights: Floats
    ranges: Ints
    """[segments, 2]: their subwords."""
    segment_features: Ints
    with_role: Ints
    """The segments that have a role."""
    roles: Ints
    flags: Floats
    role_weights: Floats
    roots: Ints
    nodes: Ints
    """[nodes, 3]: (start, split, end), parents first."""
    node_weights: Floats
    labels: Floats
    """[nodes, labels]: probabilities."""
    choosers: Ints
    """[choices]: the node that each of the next two rows belongs to."""
    left_lengths: Ints
    split_probabilities: Floats


@dataclass(frozen=True)
class Batch:
    """The texts of one step."""

    windows: list[Windows]
    outline: Outline
    targets: Targets


class Examples:
    """Makes batches for a model. The tags that it learns are those in `docs`."""

    def __init__(self, config: ModelConfig, splitter: Splitter, docs: Sequence[Document]) -> None:
        self.config, self.splitter = config, splitter
        rows = (row[1:] for doc in docs for row in doc.extra.get("word_tags", ()))
        self.tags = [
            {tag: index for index, tag in enumerate(sorted(set(column)))}
            for column in zip(*rows, strict=True)
        ]
        self.labels = {pair: index for index, pair in enumerate(config.relations)}

    def batch(self, docs: Sequence[Document], random: Random) -> Batch:
        """Documents with binary trees, each in a random style."""
        texts = [variant for doc in docs for variant in variants(doc, random)]
        # Another window size each time moves every subword to another position.
        size = random.randint(self.config.window * 5 // 8, self.config.window)
        return self.as_written(texts, size)

    def as_written(self, texts: Sequence[Document], size: int) -> Batch:
        """Documents with binary trees, in windows of at most `size` subwords."""
        # By its share of the segments, an excerpt would count for next to nothing.
        shares = [sqrt(len(text.segments)) for text in texts]
        windows, breaks, parts = [], [], []
        before = _Before()
        for text, share in zip(texts, shares, strict=True):
            subwords = self.splitter(text.text)
            spans = text.segment_offsets()
            sentences = text.sentences or punctuated_sentences(text.text, spans, subwords.gaps)
            outline = Outline.of(spans, sentences, subwords.gaps)
            windows.append(make_windows(subwords, self.splitter, size, self.config.context))
            breaks.append(outline.breaks[:-1])
            parts.append(self._targets(text, subwords, outline, share / sum(shares), before))
            before.subwords += len(subwords.ids)
            before.segments += len(spans)
            before.nodes += len(text.tree)
        joined = (np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(Targets))
        return Batch(windows, Outline.of_breaks(breaks), Targets(*joined))

    def _targets(
        self, doc: Document, subwords: Subwords, outline: Outline, share: float, before: _Before
    ) -> Targets:
        def even(count: int) -> Floats:
            return np.full(count, share / max(1, count), dtype=np.float32)

        def ints(rows: Sequence[object], *shape: int) -> Ints:
            return np.array(rows, dtype=np.int64).reshape(len(rows), *shape)

        ranges = subwords.covering(doc.segment_offsets())
        rows = doc.extra.get("word_tags", ()) if self.tags else ()
        words = [row for row in rows if self._knows(row[1:])]
        tags = [[known[t] for known, t in zip(self.tags, w[1:], strict=True)] for w in words]
        labelled = {i: segment for i, segment in enumerate(doc.segments) if segment.role}
        flags = [(bool(s.probable), bool(s.negated)) for s in labelled.values()]
        choices = [(i, *choice) for i, node in enumerate(doc.tree) for choice in _splits(node)]
        return Targets(
            boundaries=_boundaries(doc, subwords),
            boundary_weights=subwords.cuttable * np.float32(share / len(doc.segments)),
            tagged=subwords.covering([(w[0], w[0] + 1) for w in words])[:, 0] + before.subwords,
            tags=ints(tags, len(self.tags)),
            tag_weights=even(len(words)),
            ranges=ranges + before.subwords,
            segment_features=outline.segment_features(ranges),
            with_role=ints(list(labelled)) + before.segments,
            roles=ints([self.config.roles.index(s.role) for s in labelled.values()]),
            flags=np.array(flags, dtype=np.float32).reshape(-1, 2),
            role_weights=even(len(labelled)),
            roots=ints(roots(doc), 2) + before.segments,
            nodes=ints([node.bounds for node in doc.tree], 3) + before.segments,
            node_weights=even(len(doc.tree)),
            labels=self._labels(doc.tree),
            choosers=ints([row[0] for row in choices]) + before.nodes,
            left_lengths=ints([row[1] for row in choices]),
            split_probabilities=np.array([row[2] for row in choices], dtype=np.float32),
        )

    def _knows(self, tags: Sequence[object]) -> bool:
        """Whether there is an output for each of a word's tags. Pre-training may bring others."""
        return len(tags) == len(self.tags) and all(map(contains, self.tags, tags, strict=True))

    def _labels(self, nodes: Sequence[Node]) -> Floats:
        table = np.zeros((len(nodes), len(self.labels)), dtype=np.float32)
        for row, node in zip(table, nodes, strict=True):
            for nuclearity, relation, probability in label_choices(node):
                row[self.labels[nuclearity, relation]] += probability
        normalised: Floats = table / table.sum(axis=1, keepdims=True)
        return normalised


@dataclass
class _Before:
    """How many rows the batch's earlier texts have."""

    subwords: int = 0
    segments: int = 0
    nodes: int = 0


def label_choices(node: Node) -> Sequence[tuple[str, str, float]]:
    """A binary node's (nuclearity, relation, probability): its alternatives, or its own label."""
    return node.extra.get(OTHER_LABELS) or [(node.nuclearity, node.label, 1.0)]


def _splits(node: Node) -> list[tuple[int, float]]:
    choices = node.extra.get(OTHER_SPLITS) or [(node.bounds[1] - node.bounds[0], 1.0)]
    total = sum(probability for _, probability in choices)
    return [(length, probability / total) for length, probability in choices]


def _boundaries(doc: Document, subwords: Subwords) -> Bools:
    opens = np.isin(subwords.starts, [segment.start for segment in doc.segments])
    sentence = np.isin(subwords.starts, [start for start, _ in doc.sentences])
    # Where a treebank marks no sentences, either kind of start is right.
    right = np.zeros((len(opens), 3), dtype=bool)
    right[:, INSIDE] = ~opens
    right[:, SEGMENT] = opens & ~sentence
    right[:, SENTENCE] = opens & (sentence | (not doc.sentences))
    return right
