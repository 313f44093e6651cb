"""Discourse analysis: RST trees for English, roles and certainty for Japanese clinical notes."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from kugiri.document import Chunk, Document, Node, Segment
from kugiri.errors import InputError, KugiriError, KugiriWarning, ModelError, ScriptError

if TYPE_CHECKING:
    from kugiri.chunking import chunk
    from kugiri.formats import read, stream, write
    from kugiri.runtime.model import Model, load
    from kugiri.scoring import score
    from kugiri.summary import summarize
    from kugiri.training import train

__all__ = [
    "Chunk",
    "Document",
    "InputError",
    "KugiriError",
    "KugiriWarning",
    "Model",
    "ModelError",
    "Node",
    "ScriptError",
    "Segment",
    "chunk",
    "load",
    "read",
    "score",
    "stream",
    "summarize",
    "train",
    "write",
]

# Imported on first use, so that a command pays only for the libraries that it needs.
_HOMES = {
    "Model": "runtime.model",
    "chunk": "chunking",
    "load": "runtime.model",
    "read": "formats",
    "score": "scoring",
    "stream": "formats",
    "summarize": "summary",
    "train": "training",
    "write": "formats",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'kugiri' has no attribute {name!r}")
        return getattr(import_module(f"kugiri.{_HOMES[name]}"), name)
