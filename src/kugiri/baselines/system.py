"""A baseline behind the same call as a model."""

from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from threading import Lock

from kugiri.baselines import NAMES, config, rules
from kugiri.baselines.config import ClassifierConfig, Dictionaries, SegbotConfig
from kugiri.baselines.mecab import Mecab
from kugiri.baselines.sentences import Split, segmented
from kugiri.document import Document
from kugiri.errors import ModelError
from kugiri.extras import require
from kugiri.runtime.config import ModelConfig
from kugiri.runtime.folder import digest
from kugiri.runtime.model import Model
from kugiri.runtime.parsing import Decoding


class Baseline(Model):
    """A splitter, or the classifier behind one. A splitter's segments have no labels."""

    def __init__(self, name: str | Path, device: str, threads: int | None) -> None:
        self._name = name if name in NAMES else Path(name).resolve()
        self._set_up((self._name,), device, threads, Decoding())
        # MeCab's tagger and a Hugging Face tokenizer each hold the state of one call.
        self._lock = Lock()
        self._threads = 1
        self._label: Callable[[Document], Document] | None = None
        self.config = ModelConfig(name=Path(self._name).name, encoder="", scripts=("CJK",))
        if isinstance(self._name, Path):
            self.folder = self._name
            self._load(device, threads)
        elif name == "punct":
            self._split: Split = rules.punct
        else:
            self._split = partial(rules.punct_verb, Mecab(Dictionaries()))

    def __call__(
        self, text: str | Document, *, keep_segments: bool = False, keep_sentences: bool = False
    ) -> Document:
        doc = self.segment(text, keep_segments=keep_segments, keep_sentences=keep_sentences)
        with self._lock:
            return self._label(doc) if self._label else doc

    def segment(
        self, text: str | Document, *, keep_segments: bool = False, keep_sentences: bool = False
    ) -> Document:
        doc = self._admit(text, keep_segments, keep_sentences)
        with self._lock:
            return segmented(doc, self._split)

    @cached_property
    def fingerprint(self) -> str:
        if isinstance(self._name, str):
            return self._name
        return digest(path for path in sorted(self.folder.rglob("*")) if path.is_file())

    def _load(self, device: str, threads: int | None) -> None:
        stored = config.read(self.folder)
        require("train", "This baseline", "torch", "transformers")
        import torch

        if device != "cpu" and not (device == "cuda" and torch.cuda.is_available()):
            raise ModelError(f"There is no device {device!r} here. Use cpu.")
        if threads:
            torch.set_num_threads(threads)
        if isinstance(stored, SegbotConfig):
            from kugiri.baselines.segbot import Segbot

            self._split = Segbot.load(stored, self.folder, device).split
            return
        from kugiri.baselines.classifier import Classifier

        assert isinstance(stored, ClassifierConfig)
        splitter = stored.splitter if stored.splitter in NAMES else self.folder / stored.splitter
        self._split = Baseline(splitter, device, threads)._split
        self._label = Classifier(stored, self.folder).to(device).eval().label
        self.config = ModelConfig(
            name=self.config.name, encoder=stored.encoder, scripts=("CJK",), roles=stored.roles
        )
