"""Training and dev documents, checked before any time is spent on them."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from random import Random

from kugiri import relations
from kugiri.document import Document
from kugiri.errors import InputError, KugiriWarning
from kugiri.tree import binarise
from kugiri.validation import validate


@dataclass(frozen=True)
class Data:
    """Documents with segments, and with binary trees if any."""

    train: list[Document]
    dev: list[Document]


def prepare(
    docs: Iterable[Document],
    dev: Iterable[Document] | None,
    relation_map: str | PathLike[str] | None,
    seed: int,
) -> Data:
    """Check, binarise and relabel. Without `dev`, hold out a tenth of the documents."""
    mapping = relations.relation_map(relation_map) if relation_map else None
    train = _checked(docs, "training", mapping)
    if dev is not None:
        held = _checked(dev, "dev", mapping)
    elif len(train) < 2:
        raise InputError("one document is too few to hold any out. Give more, or dev documents.")
    else:
        chosen = set(Random(seed).sample(range(len(train)), max(1, len(train) // 10)))
        held = [doc for index, doc in enumerate(train) if index in chosen]
        train = [doc for index, doc in enumerate(train) if index not in chosen]
    texts = {doc.text for doc in train}
    if shared := sum(doc.text in texts for doc in held):
        message = f"{shared} dev documents are also training documents, so dev scores are too high."
        warnings.warn(message, KugiriWarning, stacklevel=3)
    return Data(train, held)


def _checked(
    docs: Iterable[Document], part: str, mapping: relations.RelationMap | None
) -> list[Document]:
    if isinstance(docs, str | PathLike):
        raise InputError(f"give the {part} data as documents. Get them with kugiri.read(path).")
    checked = []
    for doc in docs:
        validate(doc)
        if not doc.segments:
            raise InputError(
                f"{doc.name} in the {part} data has no segments. Annotate it, or leave it out."
            )
        checked.append(binarise(relations.relabel(doc, mapping) if mapping else doc))
    if not checked:
        raise InputError(f"there are no {part} documents. Give at least one.")
    return checked
