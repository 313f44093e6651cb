"""Which documents of two collections are analyses of the same text."""

import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from kugiri.document import Document
from kugiri.errors import InputError
from kugiri.spacing import respace, squeeze
from kugiri.validation import validate


def pair(
    first: Iterable[Document],
    second: Iterable[Document],
    names: tuple[str, str] = ("gold", "predicted"),
) -> Iterator[Document]:
    """The partner of each document of `first`, moved onto that document's text.

    Offsets on the two sides can then be compared, however each was spaced. Only the documents that
    come out of order are held in memory. `names` are what messages call the two sides.
    """
    first, second = iter(first), iter(second)
    ours, theirs = list(islice(first, 2)), list(islice(second, 2))
    by_id = not _in_order(ours, theirs)
    others = chain(theirs, second)
    waiting: defaultdict[str, deque[Document]] = defaultdict(deque)

    def unpaired(doc: Document, has: str, lacks: str) -> InputError:
        return InputError(
            f"the documents do not pair up: {doc.name} of {has} has no partner in {lacks}. "
            "Give both the same documents under the same ids."
        )

    for doc in chain(ours, first):
        key = doc.id if by_id else ""
        while not waiting[key]:
            if (other := next(others, None)) is None:
                raise unpaired(doc, *names)
            waiting[other.id if by_id else ""].append(other)
        partner = waiting[key].popleft()
        if not waiting[key]:
            del waiting[key]
        yield _align(doc, partner, names)
    for other in chain(*waiting.values(), others):
        raise unpaired(other, *reversed(names))


def _in_order(ours: list[Document], theirs: list[Document]) -> bool:
    """Whether the ids say nothing, judging by the first two documents of each side."""
    if len(ours) == len(theirs) == 1:
        return True
    if not ours or not theirs or not ours[0].id or not theirs[0].id:
        return True
    one, other = ours[0], theirs[0]
    # A record with no id is named after its file and line, as in "gold-1" and "parsed-1".
    numbered = re.fullmatch(r".*-(\d+)\n.*-\1", f"{one.id}\n{other.id}")
    return bool(numbered) and one.id != other.id and squeeze(one.text) == squeeze(other.text)


def _align(doc: Document, partner: Document, names: tuple[str, str]) -> Document:
    for name, side in zip(names, (doc, partner), strict=True):
        try:
            validate(side)
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        if not side.segments and side.text.strip():
            raise InputError(f"{name}: {side.name} has no segments. Give annotated documents.")
    try:
        return partner if partner.text == doc.text else respace(partner, doc.text)
    except InputError as error:
        raise InputError(f"{names[1]} against {names[0]}: {error}") from None
