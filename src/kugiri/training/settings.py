"""The settings of a training run."""

import msgspec

from kugiri.errors import KugiriError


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
    epochs: int = 10
    encoder_rate: float | None = None
    """By default 1e-4 for a small encoder, 4e-5 for a larger one, and 3e-4 with LoRA."""
    head_rate: float | None = None
    """By default 1e-3. From a `base` model, both default rates are halved."""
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
        for name in "layers", "lora", "epochs", "encoder_rate", "head_rate", "width":
            if getattr(self, name) is not None and not getattr(self, name) > 0:
                raise KugiriError(f"{name} must be above 0.")
        if self.width % 8 or not 0 <= self.dropped_subwords < 1:
            raise KugiriError("width must be a multiple of 8, and dropped_subwords from 0 to 1.")
