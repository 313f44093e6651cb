"""The settings of a training run."""

from typing import get_args

import msgspec

from kugiri.errors import KugiriError
from kugiri.runtime.config import Decoder

_POSITIVE = (
    *("layers", "lora", "epochs", "batch", "encoder_rate", "head_rate", "width"),
    *("pretrain_epochs", "pretrain_batch", "pretrain_rate"),
)


class Settings(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """How to train. Give `encoder` to start afresh, or `base` to fine-tune a Kugiri model."""

    encoder: str | None = None
    """A Hugging Face encoder, by name or folder."""
    base: str | None = None
    """A shipped model's name, or a model folder."""
    layers: int | None = None
    """Keep only this many of the encoder's lowest layers, for speed."""
    lora: int | None = None
    """Train adapters of this rank in place of the encoder's own weights."""
    adapter: bool = False
    """Store only the adapters and the heads. The first use fetches the encoder again."""
    decoder: Decoder | None = None
    """By default top-down. A `base` model keeps its own."""
    epochs: int = 10
    batch: int | None = None
    """The documents of a step. By default one, or as many short ones as make a page."""
    encoder_rate: float | None = None
    """By default 1e-4 for a small encoder, 4e-5 for a larger one, and 3e-4 with LoRA."""
    head_rate: float | None = None
    """By default 1e-3. From a `base` model or after pre-training, both default rates are halved."""
    pretrain_epochs: int = 5
    pretrain_batch: int | None = None
    """As `batch`. A GPU is much faster with 16 or more."""
    pretrain_rate: float | None = None
    """The encoder's rate in pre-training, with the same defaults."""
    pretrain_share: float = 0.0
    """The result is a mean of the pre-trained weights, with this share, and the fine-tuned ones."""
    dropped_subwords: float = 0.0
    """The share of subwords hidden at each step, which helps where there is little data."""
    width: int = 384
    """The size of a segment's vector, a multiple of 8. A `base` model keeps its own."""
    seed: int = 0
    device: str | None = None
    """A torch device. By default the GPU, if there is one."""

    def __post_init__(self) -> None:
        if (self.encoder is None) == (self.base is None):
            raise KugiriError("name one thing to start from: an encoder, or a model to fine-tune.")
        if self.base and self.layers:
            raise KugiriError("a fine-tuned model keeps its layers. Leave their number out.")
        if self.base and self.decoder:
            raise KugiriError("a fine-tuned model keeps its decoder. Leave that out.")
        if self.decoder not in (None, *get_args(Decoder)):
            raise KugiriError(f"the decoder must be {' or '.join(get_args(Decoder))}.")
        if self.adapter and not (self.lora and self.encoder):
            raise KugiriError("an adapter needs an encoder to start from, and a LoRA rank.")
        for name in _POSITIVE:
            if getattr(self, name) is not None and not getattr(self, name) > 0:
                raise KugiriError(f"{name} must be above 0.")
        if not 0 <= self.pretrain_share <= 1:
            raise KugiriError("pretrain_share must be from 0 to 1.")
        if self.width % 8 or not 0 <= self.dropped_subwords < 1:
            raise KugiriError("width must be a multiple of 8, and dropped_subwords from 0 to 1.")
