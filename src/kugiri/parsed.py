"""The tree that a chunker or a summariser works on: the input's own, or else a model's."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from kugiri.document import Document
from kugiri.validation import validate

if TYPE_CHECKING:
    from kugiri.runtime.model import Model


def parsed(source: str | Document, model: str | Path | Model) -> Document:
    """A document with a tree as it is. Any other input parsed, within the units that it has."""
    if isinstance(source, Document) and source.tree:
        validate(source)
        return source
    if isinstance(model, str | Path):
        model = loaded(model)
    if not isinstance(source, Document):
        return model(source)
    return model(source, keep_segments=bool(source.segments), keep_sentences=bool(source.sentences))


@lru_cache(maxsize=2)
def loaded(name: str | Path) -> Model:
    """A model that is loaded once, however many calls name it."""
    from kugiri.runtime.model import load

    return load(name)
