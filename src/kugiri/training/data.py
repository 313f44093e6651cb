"""Training and dev documents, checked before any time is spent on them."""

import hashlib
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from os import PathLike
from random import Random

import msgspec

from kugiri import relations
from kugiri.document import Document, Node
from kugiri.errors import InputError, KugiriWarning
from kugiri.runtime.parsing import OTHER_LABELS, OTHER_SPLITS
from kugiri.training.examples import label_choices
from kugiri.training.spool import Spool
from kugiri.tree import binarise
from kugiri.validation import validate


@dataclass
class Census:
    """What some documents hold, gathered in one pass over them."""

    documents: int = 0
    segments: int = 0
    nodes: int = 0
    relations: set[tuple[str, str]] = field(default_factory=set)
    roles: set[str] = field(default_factory=set)
    digest: bytes = b""

    def add(self, doc: Document) -> Document:
        self.documents += 1
        self.segments += len(doc.segments)
        self.nodes += len(doc.tree)
        self.relations.update((n, r) for node in doc.tree for n, r, _ in label_choices(node))
        self.roles.update(segment.role for segment in doc.segments if segment.role)
        self.digest = hashlib.sha256(self.digest + msgspec.json.encode(doc, enc_hook=repr)).digest()
        return doc


@dataclass(frozen=True)
class Data:
    """Documents with segments, and with binary trees if any."""

    train: list[Document]
    dev: list[Document]
    silver: Spool | None = None
    """The documents to pre-train on."""
    silver_census: Census = field(default_factory=Census)


def census(docs: Iterable[Document]) -> Census:
    """What `docs` hold."""
    found = Census()
    for doc in docs:
        found.add(doc)
    return found


def prepare(
    docs: Iterable[Document],
    dev: Iterable[Document] | None,
    relation_map: str | PathLike[str] | None,
    seed: int,
    pretrain: Iterable[Document] | None = None,
) -> Data:
    """Check, binarise and relabel. Without `dev`, hold out a tenth of the documents."""
    mapping = relations.relation_map(relation_map) if relation_map else None
    train = list(checked(docs, "training", mapping))
    _check_word_tags(train)
    if dev is not None:
        held = list(checked(dev, "dev", mapping))
    elif len(train) < 2:
        raise InputError("one document is too few to hold any out. Give more, or dev documents.")
    else:
        chosen = set(Random(seed).sample(range(len(train)), max(1, len(train) // 10)))
        held = [doc for index, doc in enumerate(train) if index in chosen]
        train = [doc for index, doc in enumerate(train) if index not in chosen]
    unseen = {doc.text for doc in held} - {doc.text for doc in train}
    found = Census()

    def noted(doc: Document) -> Document:
        unseen.discard(doc.text)
        return found.add(doc)

    silver = None
    if pretrain is not None:
        silver = Spool(map(noted, checked(pretrain, "pre-training", mapping)))
    if shared := sum(doc.text not in unseen for doc in held):
        message = f"{shared} dev documents are also training documents, so dev scores are too high."
        warnings.warn(message, KugiriWarning, stacklevel=3)
    return Data(train, held, silver, found)


def checked(
    docs: Iterable[Document], part: str, mapping: relations.RelationMap | None
) -> Iterator[Document]:
    """The documents, validated, relabelled and binarised. `part` is what errors call them."""
    if isinstance(docs, str | PathLike):
        raise InputError(f"give the {part} data as documents. Get them with kugiri.read(path).")
    doc = None
    for doc in docs:
        validate(doc)
        if not doc.segments:
            raise InputError(
                f"{doc.name} in the {part} data has no segments. Annotate it, or leave it out."
            )
        binary = binarise(relations.relabel(doc, mapping) if mapping else doc)
        try:
            tree = tuple(_with_alternatives(node, mapping) for node in binary.tree)
        except ValueError as error:
            raise InputError(
                f"{doc.name} in the {part} data has a node whose {OTHER_SPLITS} or {OTHER_LABELS} "
                "do not fit it. Parse the text again, or remove those fields."
            ) from error
        yield replace(binary, tree=tree)
    if doc is None:
        raise InputError(f"there are no {part} documents. Give at least one.")


def _check_word_tags(docs: Iterable[Document]) -> None:
    shapes = set()
    for doc in docs:
        match doc.extra.get("word_tags", []):
            case [*rows]:
                shapes |= {_tag_count(row, len(doc.text)) for row in rows}
            case _:
                shapes.add(0)
        if 0 in shapes or len(shapes) > 1:
            raise InputError(
                f"the word_tags of {doc.name} are malformed. Give each word as [offset, tag, ...], "
                "with the same number of tags throughout, or remove the field."
            )


def _tag_count(row: object, length: int) -> int:
    """How many tags a word has, or 0 if its row is malformed."""
    match row:
        case [int(offset), *tags] if 0 <= offset < length and all(type(t) is str for t in tags):
            return len(tags)
    return 0


def _with_alternatives(node: Node, mapping: relations.RelationMap | None) -> Node:
    """The node with its soft targets checked, and relabelled like itself."""
    if not node.extra:
        return node
    splits = msgspec.convert(node.extra.get(OTHER_SPLITS, []), list[tuple[int, float]])
    labels = msgspec.convert(node.extra.get(OTHER_LABELS, []), list[tuple[str, str, float]])
    size = node.bounds[-1] - node.bounds[0]
    if not all(0 < length < size and 0 < p <= 1 for length, p in splits):
        raise ValueError(OTHER_SPLITS)
    if not all(nuclearity in ("NN", "NS", "SN") and 0 < p <= 1 for nuclearity, _, p in labels):
        raise ValueError(OTHER_LABELS)
    if mapping:
        labels = [(nuclearity, mapping(name), p) for nuclearity, name, p in labels]
    return replace(node, extra={OTHER_SPLITS: splits, OTHER_LABELS: labels})
