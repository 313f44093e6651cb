"""From text to an analysed document, over any backend that runs the network's stages."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from kugiri.clinical.headings import with_headings
from kugiri.clinical.labels import with_labels
from kugiri.document import Document, Segment, Span, cut
from kugiri.runtime.arrays import Floats, Ints, softmax
from kugiri.runtime.config import ModelConfig
from kugiri.runtime.features import Outline, punctuated_sentences
from kugiri.runtime.parsing import Decoding, Reading, parse
from kugiri.runtime.stages import Stages
from kugiri.runtime.subwords import Splitter, Subwords
from kugiri.runtime.windows import make_windows

INSIDE, SEGMENT, SENTENCE = range(3)
"""What a subword starts."""

# Blocks bound the memory of a stage. They are counted within one document, so that they cannot
# make its result depend on another.
_SEGMENT_BLOCK = 512


@dataclass(frozen=True)
class Analyser:
    """Runs the stages and decodes their scores."""

    config: ModelConfig
    splitter: Splitter
    stages: Stages
    others: tuple[Analyser, ...] = ()
    """The rest of an ensemble. They have a say in the labels, on this one's segments."""
    decoding: Decoding = field(default_factory=Decoding)

    def __call__(self, doc: Document, *, labels: bool = True) -> Document:
        """Fill in what `doc.given` does not name. Without `labels`, only sentences and segments."""
        if not doc.text.strip():
            return doc
        if not labels:
            subwords = self.splitter(doc.text)
            return self._segment(doc, subwords, self._encode(subwords)[1])
        doc, readings = self.read(doc)
        if self.config.relations:
            doc = replace(doc, tree=parse(readings, self.config, self.decoding))
        if self.config.roles:
            doc = with_headings(replace(doc, segments=self._roles(doc, readings)))
        return doc

    def read(self, doc: Document) -> tuple[Document, list[Reading]]:
        """The document in segments, and each network's vectors for them."""
        readings = []
        for member in self, *self.others:
            subwords = member.splitter(doc.text)
            vectors, boundaries = member._encode(subwords)
            if member is self:
                doc = self._segment(doc, subwords, boundaries)
                spans = doc.segment_offsets()
                outline = Outline.of(spans, doc.sentences, subwords.gaps)
            pooled = member._pool(vectors, subwords.covering(spans), outline)
            del vectors
            [segments] = member.stages.run("context", pooled)
            readings.append(Reading(member.stages, segments, outline))
        return doc, readings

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
            spans = doc.segment_offsets()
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

    def _roles(self, doc: Document, readings: list[Reading]) -> tuple[Segment, ...]:
        logits = np.stack([one.stages.run("roles", one.segments)[0] for one in readings])
        roles = softmax(logits[..., :-2]).mean(axis=0)
        # A sigmoid that cannot overflow.
        flags = (0.5 + 0.5 * np.tanh(logits[..., -2:] / 2)).mean(axis=0).tolist()
        return tuple(
            with_labels(segment, self.config.roles[row.argmax()], float(row.max()), *chances)
            for segment, row, chances in zip(doc.segments, roles, flags, strict=True)
        )
