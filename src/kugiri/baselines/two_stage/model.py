"""The two-stage parser behind the same call as a model."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path

from msgspec import structs

from kugiri.baselines import CONFIG
from kugiri.baselines.config import TwoStageConfig
from kugiri.baselines.two_stage.parser import FILES, Parser
from kugiri.document import Document
from kugiri.errors import ScriptError
from kugiri.runtime.config import ModelConfig
from kugiri.runtime.features import sentences_of
from kugiri.runtime.folder import digest
from kugiri.runtime.model import Model, load
from kugiri.runtime.parsing import Decoding

SEGMENTER = "segmenter"
"""The subfolder for a segmenter that has no name to load it by."""


class TwoStage(Model):
    """The SVMs, behind a model that finds the EDUs and sentences. Nodes have no probability."""

    def __init__(
        self, folder: Path, stored: TwoStageConfig, device: str, threads: int | None
    ) -> None:
        self.folder = folder.resolve()
        self.config = ModelConfig(
            name=self.folder.name,
            encoder="",
            scripts=stored.scripts,
            relations=stored.relations,
            training=structs.asdict(stored.settings),
            scores=stored.scores,
        )
        self._set_up((self.folder,), device, threads, Decoding())
        self._parse = Parser.load(self.folder, stored.relations)
        segmenter = self.folder / SEGMENTER if stored.segmenter == SEGMENTER else stored.segmenter
        self._segmenter = load(segmenter, device=device, threads=threads)

    def __call__(
        self, text: str | Document, *, keep_segments: bool = False, keep_sentences: bool = False
    ) -> Document:
        doc = self.segment(text, keep_segments=keep_segments, keep_sentences=keep_sentences)
        return replace(doc, tree=self._parse(doc))

    def segment(
        self, text: str | Document, *, keep_segments: bool = False, keep_sentences: bool = False
    ) -> Document:
        doc = self._admit(text, keep_segments, keep_sentences)
        if keep_segments:
            return with_sentences(doc, self._segmenter)
        return self._segmenter.segment(doc, keep_sentences=keep_sentences)

    @cached_property
    def fingerprint(self) -> str:
        files = [self.folder / name for name in (CONFIG, *FILES)]
        return digest(files, self._segmenter.fingerprint.encode())


def with_sentences(doc: Document, segmenter: Model) -> Document:
    """A document that has segments, with sentences too. Training and parsing both come by here."""
    if doc.sentences:
        return doc
    try:
        return replace(doc, sentences=segmenter.segment(doc, keep_segments=True).sentences)
    except ScriptError:  # Given EDUs, a treebank in any script is usable without a segmenter.
        return replace(doc, sentences=tuple(sentences_of(doc)))
