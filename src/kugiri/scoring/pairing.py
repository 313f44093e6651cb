"""Which predicted document belongs to which gold one."""

from collections import Counter
from collections.abc import Sequence

from kugiri.document import Document
from kugiri.errors import InputError
from kugiri.spacing import respace


def pair(
    gold: Sequence[Document], predicted: Sequence[Document], side: str = "predicted"
) -> list[Document]:
    """The predicted documents in gold's order, each moved onto its gold text.

    Offsets on the two sides can then be compared, however each was spaced. Documents pair by id,
    or by order where each side has one document or either has no ids.
    """
    if not gold:
        raise InputError("there are no gold documents to score against.")
    ours, theirs = [doc.id for doc in gold], [doc.id for doc in predicted]
    if ours != theirs and any(ours) and any(theirs) and not len(ours) == len(theirs) == 1:
        _check_ids(ours, theirs, side)
        by_id = dict(zip(theirs, predicted, strict=True))
        predicted = [by_id[name] for name in ours]
    if len(gold) != len(predicted):
        raise InputError(
            f"the documents do not pair up: {len(gold)} gold and {len(predicted)} {side}. "
            "Give both sides the same documents."
        )
    return [
        doc if doc.text == truth.text else respace(doc, truth.text)
        for truth, doc in zip(gold, predicted, strict=True)
    ]


def _check_ids(gold: list[str], predicted: list[str], side: str) -> None:
    problems = []
    for name, ids, others in (("gold", gold, set(predicted)), (side, predicted, set(gold))):
        if repeated := [id for id, count in Counter(ids).items() if count > 1]:
            problems.append(f"{name} repeats {_some(repeated)}")
        if alone := [id for id in ids if id not in others]:
            problems.append(f"only {name} has {_some(alone)}")
    if problems:
        raise InputError(
            f"the documents do not pair up: {'; '.join(problems)}. "
            "Give both sides the same documents, each with an id of its own."
        )


def _some(ids: list[str]) -> str:
    shown = ", ".join(map(repr, ids[:3]))
    return f"{shown} and {len(ids) - 3} more" if len(ids) > 3 else shown
