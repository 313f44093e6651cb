"""What the network is trained to do with one batch."""

import copy
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional
from torch.utils.checkpoint import checkpoint

from kugiri.runtime import shiftreduce, topdown
from kugiri.runtime.arrays import Floats, Ints
from kugiri.runtime.windows import Windows
from kugiri.training.examples import Batch, Examples, Targets
from kugiri.training.network import Network

_WINDOWS_IN_MEMORY = 16
"""Of each text. Past that, activations are computed again in the backward pass."""
_BOUNDARY_WEIGHT = 1.5
_TAG_WEIGHT = 0.6
_CLASS_WEIGHT = 0.3
_EXPLORATION_WEIGHT = 0.5


class Objective(nn.Module):
    """The network with its losses, and the heads that only training needs."""

    same_class: Tensor

    def __init__(self, network: Network, examples: Examples, dropped_subwords: float = 0.0) -> None:
        super().__init__()
        self.network, self.examples, self.dropped_subwords = network, examples, dropped_subwords
        ids = map(examples.splitter.tokenizer.token_to_id, ("<unk>", "[UNK]"))
        self.hidden_id = next((id_ for id_ in ids if id_ is not None), 0)
        hidden = network.encoder.transformer.config.hidden_size
        self.taggers = nn.ModuleList(nn.Linear(hidden, len(tags)) for tags in examples.tags)
        classes = np.array([name.partition("-")[0] for _, name in examples.config.relations])
        self.same_class = nn.Buffer(torch.tensor(classes[:, None] == classes), persistent=False)

    def forward(self, batch: Batch, noise: np.random.Generator | None) -> Tensor:
        """The loss. With `noise`, a top-down parser also learns from a parse that it samples."""
        targets = batch.targets
        vectors, logits = self._encode(batch.windows)
        right = logits.masked_fill(~self._tensor(targets.boundaries), -torch.inf)
        losses = logits.logsumexp(1) - right.logsumexp(1)
        loss = _BOUNDARY_WEIGHT * self._sum(losses, targets.boundary_weights)
        if len(targets.tagged):
            loss = loss + _TAG_WEIGHT * self._tag_loss(targets, vectors)
        pooled = self.network["pool"](
            vectors, self._tensor(targets.ranges), self._tensor(targets.segment_features)
        )
        lengths = np.diff(np.flatnonzero(batch.outline.edges)).tolist()
        segments = self.network.context.of_texts(pooled, lengths)
        if len(targets.nodes):
            loss = loss + self._tree_loss(batch, segments, noise)
        if len(targets.roles):
            loss = loss + self._role_loss(targets, segments)
        return loss

    def _tensor(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.same_class.device, non_blocking=True)

    def _sum(self, losses: Tensor, weights: Floats) -> Tensor:
        return (losses * self._tensor(weights)).sum()

    def _encode(self, texts: Sequence[Windows]) -> tuple[Tensor, Tensor]:
        # A GPU is fastest on one padded block, and a CPU with no padding.
        groups = [texts] if self.same_class.is_cuda else [[text] for text in texts]
        vectors, logits = zip(*(x for g in groups for x in self._encode_group(g)), strict=True)
        return torch.cat(vectors), torch.cat(logits).float()

    def _encode_group(self, texts: Sequence[Windows]) -> Iterator[tuple[Tensor, Tensor]]:
        rows = [
            row for text in texts for row in zip(text.ids, text.layout, text.cores, strict=True)
        ]
        shape = len(rows), max(text.ids.shape[1] for text in texts)
        ids, layout = np.zeros(shape, dtype=np.int64), np.zeros((*shape, 3), dtype=np.int64)
        filled, inner, counted = np.zeros((3, *shape), dtype=bool)
        splitter = self.examples.splitter
        for row, (own_ids, own_layout, core) in enumerate(rows):
            used = row, slice(len(own_ids))
            ids[used], layout[used], filled[used] = own_ids, own_layout, True
            inner[row, len(splitter.prefix) : len(own_ids) - len(splitter.suffix)] = True
            counted[row, core] = True
        if self.dropped_subwords:
            ids[inner & (torch.rand(shape).numpy() < self.dropped_subwords)] = self.hidden_id
        room = _WINDOWS_IN_MEMORY * len(texts)
        for first in range(0, len(rows), room):
            block = slice(first, first + room)
            mask = None if filled.all() else self._tensor(filled[block])
            inputs = self._tensor(ids[block]), self._tensor(layout[block]), mask
            if len(rows) <= room:
                vectors, logits = self.network.encoder(*inputs)
            else:
                vectors, logits = checkpoint(self.network.encoder, *inputs, use_reentrant=False)
            kept = self._tensor(np.flatnonzero(counted[block]))
            yield (
                vectors.flatten(0, 1).index_select(0, kept),
                logits.flatten(0, 1).index_select(0, kept),
            )

    def _tag_loss(self, targets: Targets, vectors: Tensor) -> Tensor:
        tagged = vectors.index_select(0, self._tensor(targets.tagged))
        losses = [
            functional.cross_entropy(tagger(tagged).float(), tags, reduction="none")
            for tagger, tags in zip(self.taggers, self._tensor(targets.tags).T, strict=True)
        ]
        return self._sum(torch.stack(losses), targets.tag_weights)

    def _role_loss(self, targets: Targets, segments: Tensor) -> Tensor:
        logits = self.network["roles"](segments)[self._tensor(targets.with_role)].float()
        roles = functional.cross_entropy(
            logits[:, :-2], self._tensor(targets.roles), reduction="none", label_smoothing=0.05
        )
        flags = functional.binary_cross_entropy_with_logits(
            logits[:, -2:], self._tensor(targets.flags), reduction="none"
        )
        return self._sum(roles + 2 * flags.sum(1), targets.role_weights)

    def _tree_loss(
        self, batch: Batch, segments: Tensor, noise: np.random.Generator | None
    ) -> Tensor:
        targets = batch.targets
        tables = self.network["split_tables"](segments)
        nodes, sources = targets.nodes, np.arange(len(targets.nodes))
        weights = targets.node_weights
        if self.examples.config.decoder == "shift-reduce":
            loss = self._action_loss(batch, tables)
        else:
            if noise:
                wrong, oracles = self._wrong_spans(batch, tables, noise)
                nodes, sources = np.concatenate([nodes, wrong]), np.append(sources, oracles)
                weights = np.append(weights, _EXPLORATION_WEIGHT * weights[oracles])
            loss = self._sum(self._split_losses(batch, tables, nodes), weights)
        logits = self._score("labels", self.network["label_tables"](segments), batch, nodes)
        labels = self._tensor(targets.labels[sources])
        losses = functional.cross_entropy(logits, labels, reduction="none", label_smoothing=0.05)
        classes = logits.log_softmax(1).unsqueeze(1).masked_fill(~self.same_class, -torch.inf)
        losses = losses - _CLASS_WEIGHT * (labels * classes.logsumexp(2)).sum(1)
        return loss + self._sum(losses, weights)

    def _score(self, stage: str, tables: Sequence[Tensor], batch: Batch, splits: Ints) -> Tensor:
        layout = self._tensor(batch.outline.split_features(splits))
        scores: Tensor = self.network[stage](*tables, self._tensor(splits), layout).float()
        return scores

    def _action_loss(self, batch: Batch, tables: Sequence[Tensor]) -> Tensor:
        targets = batch.targets
        states, reduces = shiftreduce.oracle(targets.roots, targets.nodes)
        losses = functional.binary_cross_entropy_with_logits(
            self._score("splits", tables, batch, states)[:, 0],
            self._tensor(reduces).float(),
            reduction="none",
        )
        return self._sum(losses, targets.node_weights[_splitters(batch)[states[:, 1]]])

    def _wrong_spans(
        self, batch: Batch, tables: Sequence[Tensor], noise: np.random.Generator
    ) -> tuple[Ints, Ints]:
        """The wrong spans of a sampled parse with their right splits, and whose splits those are.

        The right split of a wrong span is the one highest in the gold tree (a dynamic oracle).
        """
        # A GPU would be waited for at every level of the tree.
        scorer = copy.deepcopy(self.network["splits"]).cpu()
        tables = [table.detach().cpu() for table in tables]

        def sample(splits: Ints) -> Floats:
            rows = map(torch.from_numpy, (splits, batch.outline.split_features(splits)))
            with torch.no_grad():
                scores = scorer(*tables, *rows)[:, 0].float().numpy()
            noisy: Floats = scores + 1.5 * noise.gumbel(size=len(scores)).astype(np.float32)
            return noisy

        gold = batch.targets.nodes
        sampled = topdown.explore(batch.targets.roots, sample).splits
        # Nodes are listed parents first, so the first to split inside a span is the highest.
        insides = sampled[:, ::2] + (1, 0)
        oracles = np.minimum.reduceat(_splitters(batch), insides.ravel())[::2]
        wrong = (sampled[:, ::2] != gold[oracles, ::2]).any(axis=1)
        sampled[:, 1] = gold[oracles, 1]
        return sampled[wrong], oracles[wrong]

    def _split_losses(self, batch: Batch, tables: Sequence[Tensor], nodes: Ints) -> Tensor:
        """For each of `nodes`, which begin with the batch's own, the loss over its splits."""
        targets = batch.targets
        splits, owners = topdown.candidates(nodes[:, ::2], bounded=False)
        scores = self._score("splits", tables, batch, splits)[:, 0]
        lengths = splits[:, 1] - splits[:, 0]
        table = scores.new_full((len(nodes), int(lengths.max()) + 1), -torch.inf)
        table[self._tensor(owners), self._tensor(lengths)] = scores
        wrong = np.arange(len(targets.nodes), len(nodes))
        rows = self._tensor(np.append(targets.choosers, wrong))
        columns = np.append(targets.left_lengths, nodes[wrong, 1] - nodes[wrong, 0])
        shares = np.append(targets.split_probabilities, np.ones(len(wrong), dtype=np.float32))
        losses = -table.log_softmax(1)[rows, self._tensor(columns)] * self._tensor(shares)
        return scores.new_zeros(len(nodes)).index_add(0, rows, losses)


def _splitters(batch: Batch) -> Ints:
    """For each place between segments, the node that splits there."""
    splitters = np.zeros(len(batch.outline.breaks), dtype=np.int64)
    splitters[batch.targets.nodes[:, 1]] = np.arange(len(batch.targets.nodes))
    return splitters
