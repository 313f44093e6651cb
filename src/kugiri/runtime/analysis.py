"""From text to an analysed document, over any backend that runs the network's stages."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from kugiri.clinical.headings import with_headings
from kugiri.clinical.labels import certainty
from kugiri.document import Document, Node, Segment, Span, cut
from kugiri.runtime import topdown
from kugiri.runtime.arrays import Floats, Ints, softmax
from kugiri.runtime.config import ModelConfig
from kugiri.runtime.features import Outline, punctuated_sentences
from kugiri.runtime.subwords import Splitter, Subwords
from kugiri.runtime.windows import Windows, make_windows
from kugiri.tree import parents_first

INSIDE, SEGMENT, SENTENCE = range(3)
"""What a subword starts."""

# Blocks bound the memory of a stage. They are counted within one document, so that they cannot
# make its result depend on another.
_SEGMENT_BLOCK = 512
_CANDIDATE_BLOCK = 4096


class Stages(Protocol):
    """The network: ONNX graphs at run time, torch modules in training."""

    def run(self, stage: str, *inputs: NDArray[Any]) -> list[Floats]:
        """The outputs of one stage."""

    def encode(self, windows: Windows) -> Iterator[list[Floats]]:
        """The encoder's outputs for each window in turn, with no batch axis."""


@dataclass(frozen=True)
class Analyser:
    """Runs the stages and decodes their scores."""

    config: ModelConfig
    splitter: Splitter
    stages: Stages

    def __call__(self, doc: Document, *, labels: bool = True) -> Document:
        """Fill in what `doc.given` does not name. Without `labels`, only sentences and segments."""
        if not doc.text.strip():
            return doc
        subwords = self.splitter(doc.text)
        vectors, boundaries = self._encode(subwords)
        doc = self._segment(doc, subwords, boundaries)
        if not labels:
            return doc
        spans = [(segment.start, segment.end) for segment in doc.segments]
        outline = Outline.of(spans, doc.sentences, subwords.gaps)
        pooled = self._pool(vectors, subwords.covering(spans), outline)
        del vectors
        [segments] = self.stages.run("context", pooled)
        if self.config.relations and len(spans) > 1:
            doc = replace(doc, tree=self._parse(segments, outline))
        if self.config.roles:
            doc = with_headings(replace(doc, segments=self._roles(doc, segments)))
        return doc

    def _encode(self, subwords: Subwords) -> tuple[NDArray[np.float16], Floats]:
        windows = make_windows(subwords, self.splitter, self.config.window, self.config.context)
        boundaries = np.empty((len(subwords.ids), 3), dtype=np.float32)
        done = 0
        for core, (encoded, logits) in zip(windows.cores, self.stages.encode(windows), strict=True):
            if not done:
                # Half precision halves what a book needs, and is finer than the int8 behind it.
                vectors = np.empty((len(subwords.ids), encoded.shape[1]), dtype=np.float16)
            rows = slice(done, done := done + core.stop - core.start)
            vectors[rows], boundaries[rows] = encoded[core], softmax(logits[core])
        return vectors, boundaries

    def _segment(self, doc: Document, subwords: Subwords, boundaries: Floats) -> Document:
        sentence_starts = [start for start, _ in doc.sentences]
        if "segments" in doc.given:
            spans = [(segment.start, segment.end) for segment in doc.segments]
        else:
            cuts = subwords.cuttable & (boundaries[:, INSIDE] < 0.5)
            cuts[0] = False
            spans = cut(doc.text, sorted({*subwords.starts[cuts].tolist(), *sentence_starts}))
            doc = replace(doc, segments=tuple(Segment(*span) for span in spans))
        if "sentences" in doc.given:
            return doc
        return replace(doc, sentences=tuple(self._sentences(doc.text, spans, subwords, boundaries)))

    def _sentences(
        self, text: str, segments: list[Span], subwords: Subwords, boundaries: Floats
    ) -> list[Span]:
        if not self.config.finds_sentences:
            return punctuated_sentences(text, segments, subwords.gaps)
        at_starts = boundaries[subwords.covering(segments)[:, 0]]
        opens = np.flatnonzero(at_starts[:, SENTENCE] > at_starts[:, SEGMENT])
        return cut(text, [segments[index][0] for index in opens])

    def _pool(self, vectors: NDArray[np.float16], ranges: Ints, outline: Outline) -> Floats:
        features = outline.segment_features(ranges)
        pooled = []
        for index in range(0, len(ranges), _SEGMENT_BLOCK):
            block = slice(index, index + _SEGMENT_BLOCK)
            first, end = ranges[block][0, 0], ranges[block][-1, 1]
            subwords = vectors[first:end].astype(np.float32)
            pooled += self.stages.run("pool", subwords, ranges[block] - first, features[block])
        return np.concatenate(pooled)

    def _parse(self, segments: Floats, outline: Outline) -> tuple[Node, ...]:
        def scorer(stage: str, tables: list[Floats], splits: Ints) -> Floats:
            blocks = np.split(splits, range(_CANDIDATE_BLOCK, len(splits), _CANDIDATE_BLOCK))
            return np.concatenate(
                [self.stages.run(stage, *tables, b, outline.split_features(b))[0] for b in blocks]
            )

        tables = self.stages.run("split_tables", segments)
        splits, split_probabilities = topdown.decode(
            np.array([[0, len(segments)]]), lambda rows: scorer("splits", tables, rows)[:, 0]
        )
        tables = self.stages.run("label_tables", segments)
        labels = softmax(scorer("labels", tables, splits))
        probabilities = split_probabilities * labels.max(axis=1)
        pairs = [self.config.relations[label] for label in labels.argmax(axis=1)]
        return parents_first(
            Node(tuple(bounds), nuclearity, relation, probability=round(probability, 4))
            for bounds, (nuclearity, relation), probability in zip(
                splits.tolist(), pairs, probabilities.tolist(), strict=True
            )
        )

    def _roles(self, doc: Document, segments: Floats) -> tuple[Segment, ...]:
        [logits] = self.stages.run("roles", segments)
        roles = softmax(logits[:, :-2])
        flags = (0.5 + 0.5 * np.tanh(logits[:, -2:] / 2)).tolist()  # a sigmoid that cannot overflow
        labelled = []
        for segment, row, (probable, negated) in zip(doc.segments, roles, flags, strict=True):
            role = self.config.roles[row.argmax()]
            probabilities = {"role": float(row.max()), "probable": probable, "negated": negated}
            labelled.append(
                replace(
                    segment,
                    role=role,
                    probable=probable > 0.5,
                    negated=negated > 0.5,
                    certainty=certainty(role, probable > 0.5),
                    probabilities={name: round(p, 4) for name, p in probabilities.items()},
                )
            )
        return tuple(labelled)
