"""What the network is trained to do with one document."""

from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from kugiri.document import Document
from kugiri.runtime import topdown
from kugiri.runtime.analysis import INSIDE, SEGMENT, SENTENCE
from kugiri.runtime.arrays import Floats, Ints
from kugiri.runtime.config import ModelConfig
from kugiri.runtime.features import Outline, punctuated_sentences
from kugiri.runtime.subwords import Splitter, Subwords
from kugiri.runtime.windows import make_windows
from kugiri.training.network import Network
from kugiri.tree import roots

_WINDOWS_IN_MEMORY = 16
_BOUNDARY_WEIGHT = 1.5
_TAG_WEIGHT = 0.6
_EXPLORATION_WEIGHT = 0.5


class Objective(nn.Module):
    """The network with its losses, and the heads that only training needs."""

    def __init__(
        self,
        network: Network,
        config: ModelConfig,
        splitter: Splitter,
        docs: Sequence[Document],
        dropped_subwords: float = 0.0,
    ) -> None:
        super().__init__()
        self.dropped_subwords = dropped_subwords
        ids = map(splitter.tokenizer.token_to_id, ("<unk>", "[UNK]"))
        self.hidden_id = next((id_ for id_ in ids if id_ is not None), 0)
        self.network, self.config, self.splitter = network, config, splitter
        rows = (row[1:] for doc in docs for row in doc.extra.get("word_tags", ()))
        self.tags = [
            {tag: index for index, tag in enumerate(sorted(set(column)))}
            for column in zip(*rows, strict=True)
        ]
        hidden = network.encoder.transformer.config.hidden_size
        self.taggers = nn.ModuleList(nn.Linear(hidden, len(tags)) for tags in self.tags)
        self.labels = {pair: index for index, pair in enumerate(config.relations)}
        classes = np.array([relation.partition("-")[0] for _, relation in config.relations])
        self.same_class = classes[:, None] == classes

    def forward(self, doc: Document, random: Random) -> Tensor:
        """The loss on a document whose tree is binary."""
        subwords = self.splitter(doc.text)
        vectors, logits = self._encode(subwords, random)
        loss = _BOUNDARY_WEIGHT * self._boundary_loss(doc, subwords, logits)
        loss = loss + _TAG_WEIGHT * self._tag_loss(doc, subwords, vectors)
        spans = [(segment.start, segment.end) for segment in doc.segments]
        sentences = doc.sentences or punctuated_sentences(doc.text, spans, subwords.gaps)
        outline = Outline.of(spans, sentences, subwords.gaps)
        ranges = subwords.covering(spans)
        pooled = self.network["pool"](
            vectors, self._tensor(ranges), self._tensor(outline.segment_features(ranges))
        )
        segments = self.network["context"](pooled)
        if doc.tree:
            loss = loss + self._tree_loss(doc, segments, outline, random)
        if any(segment.role for segment in doc.segments):
            loss = loss + self._role_loss(doc, segments)
        return loss

    def _tensor(self, array: NDArray[Any] | list[int]) -> Tensor:
        return torch.as_tensor(array, device=self.network.encoder.pair.weight.device)

    def _encode(self, subwords: Subwords, random: Random) -> tuple[Tensor, Tensor]:
        # Another window size each time moves every subword to another position.
        size = random.randint(self.config.window * 5 // 8, self.config.window)
        windows = make_windows(subwords, self.splitter, size, self.config.context)
        ids, layout = self._tensor(windows.ids), self._tensor(windows.layout)
        if self.dropped_subwords:
            inner = ids[:, len(self.splitter.prefix) : ids.shape[1] - len(self.splitter.suffix)]
            dropped = torch.rand_like(inner, dtype=torch.float32) < self.dropped_subwords
            inner[dropped] = self.hidden_id
        if len(ids) <= _WINDOWS_IN_MEMORY:
            groups = [self.network.encoder(ids, layout)]
        else:
            pairs = zip(*(torch.split(x, _WINDOWS_IN_MEMORY) for x in (ids, layout)), strict=True)
            groups = [checkpoint(self.network.encoder, *p, use_reentrant=False) for p in pairs]
        counted = np.zeros(windows.ids.shape, dtype=bool)
        for row, core in zip(counted, windows.cores, strict=True):
            row[core] = True
        vectors, logits = (torch.cat(x)[self._tensor(counted)] for x in zip(*groups, strict=True))
        return vectors, logits.float()

    def _boundary_loss(self, doc: Document, subwords: Subwords, logits: Tensor) -> Tensor:
        opens = np.isin(subwords.starts, [segment.start for segment in doc.segments])
        sentence = np.isin(subwords.starts, [start for start, _ in doc.sentences])
        # Where a treebank marks no sentences, either kind of start is right.
        right = np.zeros((len(opens), 3), dtype=bool)
        right[:, INSIDE] = ~opens
        right[:, SEGMENT] = opens & ~sentence
        right[:, SENTENCE] = opens & (sentence | (not doc.sentences))
        losses = _set_loss(logits, self._tensor(right))
        return losses[self._tensor(subwords.cuttable)].sum() / len(doc.segments)

    def _tag_loss(self, doc: Document, subwords: Subwords, vectors: Tensor) -> Tensor:
        loss = vectors.new_zeros((), dtype=torch.float32)
        if words := doc.extra.get("word_tags"):
            starts, *columns = zip(*words, strict=True)
            firsts = subwords.covering([(start, start + 1) for start in starts])[:, 0]
            tagged = vectors[self._tensor(firsts)]
            for tagger, tags, column in zip(self.taggers, self.tags, columns, strict=True):
                gold = self._tensor([tags[tag] for tag in column])
                loss = loss + functional.cross_entropy(tagger(tagged).float(), gold)
        return loss

    def _role_loss(self, doc: Document, segments: Tensor) -> Tensor:
        labelled = {i: segment for i, segment in enumerate(doc.segments) if segment.role}
        logits = self.network["roles"](segments)[self._tensor(list(labelled))].float()
        roles = self._tensor([self.config.roles.index(s.role) for s in labelled.values()])
        flags = np.array([(bool(s.probable), bool(s.negated)) for s in labelled.values()], "f")
        return functional.cross_entropy(
            logits[:, :-2], roles, label_smoothing=0.05
        ) + 4 * functional.binary_cross_entropy_with_logits(logits[:, -2:], self._tensor(flags))

    def _tree_loss(
        self, doc: Document, segments: Tensor, outline: Outline, random: Random
    ) -> Tensor:
        """Splits and labels of the gold spans, and of the wrong spans of a sampled parse.

        The right split of a wrong span is the one highest in the gold tree (a dynamic oracle).
        """

        def score(stage: str, tables: Sequence[Tensor], splits: Ints) -> Tensor:
            layout = self._tensor(outline.split_features(splits))
            scores: Tensor = self.network[stage](*tables, self._tensor(splits), layout).float()
            return scores

        tables = self.network["split_tables"](segments)
        noise = np.random.default_rng(random.getrandbits(32))

        def sample(splits: Ints) -> Floats:
            with torch.no_grad():
                scores = score("splits", tables, splits)[:, 0].cpu().numpy()
            noisy: Floats = scores + 1.5 * noise.gumbel(size=len(scores)).astype(np.float32)
            return noisy

        gold = [node.span for node in doc.tree]
        sampled, _ = topdown.decode(np.array(roots(doc)), sample)
        spans = gold + sorted({(start, end) for start, _, end in sampled.tolist()} - set(gold))
        # Nodes are listed parents first, so the first to split inside a span is the highest.
        splitter = np.zeros(len(doc.segments), dtype=np.int64)
        splitter[[node.bounds[1] for node in doc.tree]] = np.arange(len(doc.tree))
        oracle = [doc.tree[splitter[start + 1 : end].min()] for start, end in spans]
        right = np.array(
            [(s, node.bounds[1], e) for (s, e), node in zip(spans, oracle, strict=True)]
        )

        splits, owners = topdown.candidates(np.array(spans), bounded=False)
        scores = score("splits", tables, splits)[:, 0]
        table = scores.new_full((len(spans), int(np.diff(spans).max())), -torch.inf)
        table[self._tensor(owners), self._tensor(splits[:, 1] - splits[:, 0])] = scores
        targets = self._tensor(right[:, 1] - right[:, 0])
        losses = functional.cross_entropy(table, targets, reduction="none")

        logits = score("labels", self.network["label_tables"](segments), right)
        labels = [self.labels[node.nuclearity, node.label] for node in oracle]
        losses = losses + 0.3 * _set_loss(logits, self._tensor(self.same_class[labels]))
        losses = losses + functional.cross_entropy(
            logits, self._tensor(labels), reduction="none", label_smoothing=0.05
        )
        total = losses[: len(gold)].sum() + _EXPLORATION_WEIGHT * losses[len(gold) :].sum()
        return total / len(gold)


def _set_loss(logits: Tensor, right: Tensor) -> Tensor:
    """Cross-entropy of each row, where any of the classes marked `right` will do."""
    return logits.logsumexp(1) - logits.masked_fill(~right, -torch.inf).logsumexp(1)
