"""SEGBOT (Li, Sun and Joty, IJCAI 2018): a pointer network over one sentence's words."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast
from unicodedata import normalize

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

from kugiri.baselines.config import SegbotConfig
from kugiri.baselines.mecab import Mecab, Word
from kugiri.runtime.folder import damaged

WEIGHTS = "segbot.safetensors"

_HORIZON = 512
"""The most words in a predicted segment, which keeps time linear in an endless sentence."""


def describe(word: Word) -> tuple[str, str]:
    """A word's form and tag. The tag stands in for the paper's pretrained word vectors."""
    form = normalize("NFKC", word.surface).lower()
    return "0" if form.isdigit() else form, ",".join(word.features[:6])


class Segbot(nn.Module):
    """The decoder takes a segment's first word and points at its last."""

    def __init__(self, config: SegbotConfig) -> None:
        super().__init__()
        width = config.width
        self._mecab = Mecab(config.mecab)
        self._words = {word: index for index, word in enumerate(config.words, 1)}
        self._tags = {tag: index for index, tag in enumerate(config.tags, 1)}
        self.words = nn.Embedding(len(config.words) + 1, width)
        self.tags = nn.Embedding(len(config.tags) + 1, width)
        nn.init.normal_(self.words.weight, std=0.3)
        nn.init.normal_(self.tags.weight, std=0.3)
        self.dropout = nn.Dropout(0.3)
        self.encoder = nn.GRU(width, width, batch_first=True, bidirectional=True)
        self.decoder = nn.GRU(2 * width, width, batch_first=True)
        self.key = nn.Linear(2 * width, width)
        self.query = nn.Linear(width, width, bias=False)
        self.score = nn.Linear(width, 1, bias=False)

    @classmethod
    def load(cls, config: SegbotConfig, folder: Path, device: str) -> Segbot:
        network = cls(config)
        try:
            network.load_state_dict(load_file(folder / WEIGHTS))
        except (OSError, RuntimeError, SafetensorError) as error:
            raise damaged(folder / WEIGHTS, error) from error
        return network.to(device).eval()

    def indices(self, words: Sequence[Word]) -> Tensor:
        """[words, 2]: each word's form and tag, with 0 for an unknown one."""
        pairs = map(describe, words)
        return torch.tensor([(self._words.get(w, 0), self._tags.get(t, 0)) for w, t in pairs])

    def loss(self, batch: Sequence[tuple[Tensor, Tensor]]) -> Tensor:
        """Teacher-forced, for sentences' `indices` and the last word of each of their segments."""
        states = self._encode([indices for indices, _ in batch])  # [batch, words, 2 * width]
        device = states.device
        lasts = pad_sequence([ends for _, ends in batch], True, -1).to(device)  # [batch, steps]
        firsts = nn.functional.pad(lasts[:, :-1] + 1, (1, 0)) * (lasts >= 0)
        rows, steps = (lasts >= 0).nonzero(as_tuple=True)
        queries, _ = self.decoder(states[torch.arange(len(batch))[:, None], firsts])
        scores = self._point(self.key(states)[rows], queries[rows, steps])  # [segments, words]
        words = torch.arange(states.shape[1], device=device)
        final = lasts.amax(dim=1, keepdim=True)[rows]
        outside = (words < firsts[rows, steps, None]) | (words > final)
        return nn.functional.cross_entropy(
            scores.masked_fill(outside, -torch.inf), lasts[rows, steps]
        )

    @torch.inference_mode()
    def split(self, sentence: str) -> list[int]:
        """The offsets in a sentence at which a segment starts."""
        if not (words := self._mecab(sentence)):
            return []
        states = self._encode([self.indices(words)])
        keys = self.key(states)
        starts, first, hidden = [], 0, None
        while first < len(words):
            starts.append(words[first].start)
            query, hidden = self.decoder(states[:, first : first + 1], hidden)
            first += 1 + int(self._point(keys[:, first : first + _HORIZON], query[:, 0]).argmax())
        return starts[1:]

    def _encode(self, sentences: list[Tensor]) -> Tensor:
        words, tags = pad_sequence(sentences, True).to(self.words.weight.device).unbind(-1)
        if self.training:
            words = words * (torch.rand(words.shape, device=words.device) > 0.1)
        vectors = self.dropout(self.words(words) + self.tags(tags))
        lengths = [len(sentence) for sentence in sentences]
        packed, _ = self.encoder(pack_padded_sequence(vectors, lengths, True, False))
        return cast(Tensor, self.dropout(pad_packed_sequence(packed, True)[0]))

    def _point(self, keys: Tensor, queries: Tensor) -> Tensor:
        return cast(Tensor, self.score(torch.tanh(keys + self.query(queries)[:, None]))[..., 0])
