"""`model.json`: what a model folder says about itself."""

from typing import Any, Literal

import msgspec

FORMAT_VERSION = 2
"""Version 1 lacks `decoder`, `adapter` and `checksums`, and is read with their defaults."""

Decoder = Literal["top-down", "shift-reduce"]


class ModelConfig(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A model's labels, shape and provenance."""

    format_version: int = FORMAT_VERSION
    name: str
    encoder: str
    """The pretrained encoder that training began from."""
    scripts: tuple[str, ...]
    """The writing systems of the training text."""
    relations: tuple[tuple[str, str], ...] = ()
    """The (nuclearity, relation) pairs that it gives nodes. Empty for a model without trees."""
    roles: tuple[str, ...] = ()
    """The roles that it gives segments, beside the two flags. Empty for a model without them."""
    finds_sentences: bool = True
    """False if no training document marked sentences. Punctuation then stands in."""
    window: int = 256
    context: int = 16
    width: int = 384
    """The size of a segment's vector."""
    decoder: Decoder = "top-down"
    adapter: int | None = None
    """The rank of the LoRA adapters, if the folder holds only those and the heads."""
    training: dict[str, Any] = {}
    """The settings, and the amount of data."""
    about: dict[str, str] = {}
    """Sections of the card, by title: data, licences, limits."""
    scores: dict[str, dict[str, float]] = {}
    """Scores of the exported model, by the name of the data."""
    checksums: dict[str, str] = {}
    """The CRC-32 of each other file that decides the output. Older folders have none."""

    @property
    def stages(self) -> list[str]:
        """The names of the network's stages, and of their graphs."""
        tree = ["split_tables", "splits", "label_tables", "labels"] if self.relations else []
        return ["encoder", "pool", "context", *tree, *(["roles"] if self.roles else [])]
