"""The classifier of Ando et al. (2020): a BERT reads one segment, with a softmax on `[CLS]`."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any
from unicodedata import normalize

import torch
from safetensors import SafetensorError
from tokenizers.pre_tokenizers import WhitespaceSplit
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer
from transformers.utils import logging

from kugiri.baselines.config import ClassifierConfig
from kugiri.baselines.mecab import Mecab
from kugiri.clinical.headings import with_headings
from kugiri.clinical.labels import FLAGS, with_labels
from kugiri.document import Document, Segment
from kugiri.errors import KugiriWarning, ModelError

_BATCH = 16
_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


class Classifier(nn.Module):
    """One network for all the labels, or one for each."""

    def __init__(self, config: ClassifierConfig, folder: Path | None = None) -> None:
        """Load a trained `folder`, or else start from the pretrained encoder."""
        super().__init__()
        self._config = config
        self._mecab = Mecab(config.mecab) if config.mecab else None
        self._sizes = {"role": len(config.roles)} | dict.fromkeys(FLAGS, 2)
        names = [str(folder / "-".join(t)) if folder else config.encoder for t in config.networks]
        try:
            with _quiet():
                self._tokenizer: Any = AutoTokenizer.from_pretrained(names[0])
                self.networks: Any = nn.ModuleList(
                    AutoModelForSequenceClassification.from_pretrained(
                        name,
                        num_labels=sum(self._sizes[task] for task in tasks),
                        dtype=torch.float32,
                        ignore_mismatched_sizes=folder is None,
                    )
                    for name, tasks in zip(names, config.networks, strict=True)
                )
        except (OSError, ValueError, ImportError, SafetensorError) as error:
            raise ModelError(
                f"Cannot load the BERT {folder or config.encoder}. Give a Hugging Face name, or "
                f"with no network a folder that holds the model. The loader said: {error}"
            ) from error
        backend = getattr(self._tokenizer, "backend_tokenizer", None)
        if self._mecab and backend and type(backend.model).__name__ == "WordPiece":
            # BERT's own pass would strip voicing marks and part the kanji of MeCab's words.
            backend.normalizer, backend.pre_tokenizer = None, WhitespaceSplit()
        self._tokenizer.truncation_side = "left"
        positions = getattr(self.networks[0].config, "max_position_embeddings", 512)
        # RoBERTa and its kin reserve two positions.
        self._limit = min(self._tokenizer.model_max_length, positions - 2)

    def save(self, folder: Path) -> None:
        for network, tasks in zip(self.networks, self._config.networks, strict=True):
            with _quiet():
                network.save_pretrained(folder / "-".join(tasks))
            self._tokenizer.save_pretrained(folder / "-".join(tasks))

    def subwords(self, doc: Document) -> list[list[int]]:
        """The input for each segment."""
        rows = []
        for number, text in enumerate(doc.segment_texts(), 1):
            text = normalize("NFKC", text)
            if self._config.full_width:
                text = text.translate(_FULL_WIDTH)
            if self._mecab:
                text = " ".join(word.surface for word in self._mecab(text))
            ids = self._tokenizer(text, verbose=False)["input_ids"]
            if len(ids) > self._limit:
                warnings.warn(
                    f"{doc.name}: segment {number} is longer than the BERT can read, so it is "
                    f"labelled by its last {self._limit} subwords.",
                    KugiriWarning,
                    stacklevel=2,
                )
                ids = self._tokenizer(text, truncation=True, max_length=self._limit)["input_ids"]
            rows.append(ids)
        return rows

    def forward(self, rows: Sequence[list[int]]) -> dict[str, Tensor]:
        """[segments, classes] for each label."""
        longest = max(map(len, rows))
        padding = self._tokenizer.pad_token_id or 0
        ids = torch.tensor([row + [padding] * (longest - len(row)) for row in rows])
        mask = torch.arange(longest) < torch.tensor([[len(row)] for row in rows])
        logits: dict[str, Tensor] = {}
        for network, tasks in zip(self.networks, self._config.networks, strict=True):
            scores = network(ids.to(network.device), mask.long().to(network.device)).logits
            logits |= zip(tasks, scores.split([self._sizes[t] for t in tasks], 1), strict=True)
        return logits

    def loss(self, batch: Sequence[tuple[list[int], Segment]]) -> Tensor:
        losses = []
        for task, logits in self([row for row, _ in batch]).items():
            values = [getattr(segment, task) for _, segment in batch]
            classes = [
                self._config.roles.index(v) if task == "role" else int(bool(v)) for v in values
            ]
            targets = torch.tensor(classes, device=logits.device)
            losses.append(nn.functional.cross_entropy(logits, targets))
        return torch.stack(losses).sum()

    @torch.inference_mode()
    def label(self, doc: Document) -> Document:
        """Label a document's segments, each by its own text alone."""
        rows = self.subwords(doc)
        order = sorted(range(len(rows)), key=lambda index: len(rows[index]))
        segments = list(doc.segments)
        for start in range(0, len(order), _BATCH):
            batch = order[start : start + _BATCH]
            logits = self([rows[index] for index in batch])
            tables = (logits[task].softmax(1).tolist() for task in ("role", *FLAGS))
            for index, roles, (_, probable), (_, negated) in zip(batch, *tables, strict=True):
                role = self._config.roles[roles.index(max(roles))]
                segments[index] = with_labels(segments[index], role, max(roles), probable, negated)
        return with_headings(replace(doc, segments=tuple(segments)))


@contextmanager
def _quiet() -> Iterator[None]:
    """Keep transformers from drawing progress bars and reporting that the softmax is new."""
    hub: Any = logging
    bars, verbosity = hub.is_progress_bar_enabled(), hub.get_verbosity()
    hub.disable_progress_bar()
    hub.set_verbosity_error()
    try:
        yield
    finally:
        hub.set_verbosity(verbosity)
        if bars:
            hub.enable_progress_bar()
