"""The network. Each stage is a module that is exported as one ONNX graph and returns scores."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence, pack_sequence

from kugiri.runtime import features
from kugiri.runtime.config import ModelConfig
from kugiri.runtime.layout import CASES, Gap

_DROPOUT = 0.2
_GATES = 4


class Features(nn.Module):
    """The sum of an embedding for each column of small integers. It starts as zero."""

    def __init__(self, columns: int, values: int, width: int) -> None:
        super().__init__()
        self.values = values
        self.table = nn.Parameter(torch.zeros(columns * values, width))

    def forward(self, indices: Tensor) -> Tensor:  # [..., columns] -> [..., width]
        hot = indices.unsqueeze(-1) == torch.arange(self.values, device=indices.device)
        return hot.flatten(-2).to(self.table.dtype) @ self.table


class Encoder(nn.Module):
    """A pretrained transformer that is also told the layout. It scores what a subword starts."""

    def __init__(self, transformer: Any) -> None:
        super().__init__()
        self.transformer = transformer
        hidden = transformer.config.hidden_size
        values = max(len(Gap), CASES)
        self.layout_in = Features(3, values, transformer.get_input_embeddings().embedding_dim)
        self.layout_out = Features(3, values, 256)
        self.pair = nn.Linear(2 * hidden, 256)
        self.dropout = nn.Dropout(0.1)
        self.boundary = nn.Linear(256, 3)

    def forward(
        self, ids: Tensor, layout: Tensor, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        # ids [windows, length] -> vectors [windows, length, hidden], logits [windows, length, 3]
        embedded = self.transformer.get_input_embeddings()(ids) + self.layout_in(layout)
        vectors = self.transformer(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        left = functional.pad(vectors, (0, 0, 1, 0))[:, :-1]
        pairs = self.pair(torch.cat([left, vectors], dim=-1)) + self.layout_out(layout)
        return vectors, self.boundary(self.dropout(functional.gelu(pairs)))


class Pool(nn.Module):
    """A segment's vector, from its first, last and mean subword and its layout."""

    def __init__(self, hidden: int, width: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.1)
        self.project = nn.Linear(3 * hidden, width)
        self.features = Features(features.SEGMENT_FEATURES, features.VALUES, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, vectors: Tensor, ranges: Tensor, layout: Tensor) -> Tensor:
        # vectors [subwords, hidden], ranges [segments, 2] -> [segments, width]
        first, end = ranges[:, 0], ranges[:, 1]
        sums = _prefix_sums(vectors)
        mean = (_rows(sums, end) - _rows(sums, first)) / (end - first).unsqueeze(1)
        parts = torch.cat([_rows(vectors, first), _rows(vectors, end - 1), mean], dim=1)
        pooled: Tensor = self.norm(self.project(self.dropout(parts)) + self.features(layout))
        return pooled


class Context(nn.Module):
    """A residual BiLSTM over a document's segments."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.LSTM(width, width // 2, bidirectional=True) for _ in "12")
        self.dropout = nn.Dropout(_DROPOUT)

    def forward(self, segments: Tensor) -> Tensor:  # [segments, width] -> [segments, width]
        for layer in self.layers:
            segments = segments + layer(self.dropout(segments).unsqueeze(1))[0].squeeze(1)
        return segments

    def of_texts(self, segments: Tensor, lengths: list[int]) -> Tensor:
        """The same for several texts in a row, each on its own."""
        if not segments.is_cuda:
            return torch.cat([self(text) for text in torch.split(segments, lengths)])
        texts = torch.split(torch.arange(len(segments)), lengths)
        packed = pack_sequence(list(texts), enforce_sorted=False)
        order = packed.data.to(segments.device)
        rows = _rows(segments, order).float()
        # Autocast would run cuDNN's LSTM in fp16, whose small gradients vanish.
        with torch.autocast("cuda", enabled=False):
            for layer in self.layers:
                rows = rows + layer(PackedSequence(self.dropout(rows), packed.batch_sizes))[0].data
        return _rows(rows, order.argsort())


class SpanTables(nn.Module):
    """All that a `SpanScorer` needs of each segment, so that a candidate costs a few additions."""

    def __init__(self, width: int, hidden: int, places: int = 4) -> None:
        super().__init__()
        self.hidden = hidden
        self.dropout = nn.Dropout(_DROPOUT)
        self.ends = nn.Linear(width, places * hidden)
        self.values = nn.Linear(width, 2 * hidden)
        self.gates = nn.Linear(width, 2 * _GATES)

    def forward(self, segments: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        segments = self.dropout(segments)
        # The floor keeps a difference of prefix sums well above their rounding error.
        gates = self.gates(segments).float().sigmoid() + 0.02
        values = self.values(segments).unflatten(1, (2 * _GATES, -1)) * gates.unsqueeze(2)
        return (
            self.ends(segments).float().reshape(-1, self.hidden),  # a row for each of the places
            _prefix_sums(values).reshape(-1, _GATES, self.hidden // _GATES),  # 2 rows, by half
            _prefix_sums(gates).reshape(-1, _GATES, 1),
        )


class SpanScorer(nn.Module):
    """An MLP over a split span: the end segments, the gated mean and the layout of each half.

    A fifth place is the segment after the span: the front of a shift-reduce parser's queue.
    """

    def __init__(self, hidden: int, outputs: int, places: int = 4) -> None:
        super().__init__()
        self.places = places
        self.features = Features(features.SPLIT_FEATURES, features.VALUES, hidden)
        self.likeness = nn.Parameter(torch.full((hidden,), 0.5))
        self.dropout = nn.Dropout(_DROPOUT)
        self.output = nn.Linear(hidden, outputs)

    def forward(
        self, ends: Tensor, values: Tensor, gates: Tensor, splits: Tensor, layout: Tensor
    ) -> Tensor:  # splits [candidates, 3] -> [candidates, outputs]
        start, split, end = splits[:, 0], splits[:, 1], splits[:, 2]

        def mean(first: Tensor, stop: Tensor) -> Tensor:
            total = _rows(values, stop) - _rows(values, first)
            return (total / (_rows(gates, stop) - _rows(gates, first))).flatten(1)

        left, right = mean(2 * start, 2 * split), mean(2 * split + 1, 2 * end + 1)
        hidden = left + right + self.likeness * left * right + self.features(layout)
        for place, segment in enumerate((start, split - 1, split, end - 1, end)[: self.places]):
            hidden = hidden + _rows(ends, self.places * segment + place)
        scores: Tensor = self.output(self.dropout(functional.gelu(hidden)))
        return scores


class Network(nn.ModuleDict):
    """The stages of one model, under the names that `runtime.analysis` calls them by."""

    encoder: Encoder
    context: Context

    def __init__(self, transformer: Any, config: ModelConfig) -> None:
        width = config.width
        stages: dict[str, nn.Module] = {
            "encoder": Encoder(transformer),
            "pool": Pool(transformer.config.hidden_size, width),
            "context": Context(width),
        }
        if config.relations:
            narrow = width // 3 * 2 // _GATES * _GATES
            places = 5 if config.decoder == "shift-reduce" else 4
            stages |= {
                "split_tables": SpanTables(width, narrow, places),
                "splits": SpanScorer(narrow, 1, places),
                "label_tables": SpanTables(width, width),
                "labels": SpanScorer(width, len(config.relations)),
            }
        if config.roles:
            # A logit for each role, then one for probable and one for negated.
            stages["roles"] = nn.Sequential(
                nn.Dropout(_DROPOUT), nn.Linear(width, len(config.roles) + 2)
            )
        super().__init__(stages)


def _prefix_sums(rows: Tensor) -> Tensor:
    rows = rows.float()
    # A GPU scans only the last axis in parallel.
    sums = rows.movedim(0, -1).cumsum(-1).movedim(-1, 0) if rows.is_cuda else rows.cumsum(0)
    return functional.pad(sums, (0, 0) * (rows.dim() - 1) + (1, 0))


def _rows(table: Tensor, indices: Tensor) -> Tensor:
    return table.index_select(0, indices)
