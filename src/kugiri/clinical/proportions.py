"""How much of a corpus is fact and how much is judgement: the analysis of Ando et al. (2020)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kugiri.clinical.labels import CERTAINTIES, FLAGS, ROLES
from kugiri.clinical.selection import labelled
from kugiri.document import Document, Segment
from kugiri.errors import InputError


@dataclass(frozen=True, slots=True)
class Shares:
    """The percentage of a group's segments that have each label. All are 0 if it has none."""

    group: tuple[str, ...]
    """Its value of each `group_by` column. Empty for the whole corpus."""
    notes: int
    segments: int
    certainty: Mapping[str, float]
    roles: Mapping[str, float]
    flags: Mapping[str, float]


def shares(docs: Document | Iterable[Document], group_by: str | Sequence[str] = ()) -> list[Shares]:
    """The shares of each group of labelled notes, in order of appearance, and last of them all.

    `group_by` names columns of the input, or `id` for each note, `folder` for the folder part of
    the id, or `heading`. Notes that lack a column form the group "".
    """
    columns = [group_by] if isinstance(group_by, str) else group_by
    tallies: dict[tuple[str, ...], Counter[tuple[str, str | None]]] = defaultdict(Counter)
    missing = set(columns)
    for doc in map(labelled, [docs] if isinstance(docs, Document) else docs):
        fields = {"folder": doc.id.rpartition("/")[0], **doc.extra, "id": doc.id}
        groups: set[tuple[str, ...]] = set()
        # An empty note is still a note of its group.
        for segment in doc.segments or [Segment(0, 0)]:
            own = {"heading": segment.heading, **fields, **segment.extra}
            values = [_value(own, column) for column in columns]
            missing -= {c for c, value in zip(columns, values, strict=True) if value is not None}
            for group in {tuple(value or "" for value in values), ()}:
                tally = tallies[group]
                tally["notes", None] += group not in groups
                groups.add(group)
                if segment.role:
                    tally.update([("segments", None), ("role", segment.role)])
                    tally["certainty", segment.certainty] += 1
                    tally.update(("flag", flag) for flag in FLAGS if getattr(segment, flag))
    if missing and tallies:
        raise InputError(
            f"no note has a column named {min(missing)!r}. Group by one of the input's columns, "
            "or by id, folder or heading."
        )
    total = tallies.pop((), Counter())
    roles = dict.fromkeys([*ROLES, *(name for kind, name in total if kind == "role" and name)])
    return [_shares(group, tally, roles) for group, tally in [*tallies.items(), ((), total)]]


def _value(fields: Mapping[str, Any], column: str) -> str | None:
    """None if there is no such column."""
    if column not in fields:
        from kugiri.formats.options import fold

        column = next((name for name in fields if fold(name) == fold(column)), column)
    if column not in fields:
        return None
    return "" if fields[column] is None else str(fields[column]).strip()


def _shares(
    group: tuple[str, ...], tally: Counter[tuple[str, str | None]], roles: Iterable[str]
) -> Shares:
    segments = tally["segments", None]

    def percent(kind: str, names: Iterable[str]) -> dict[str, float]:
        return {name: 100 * tally[kind, name] / max(segments, 1) for name in names}

    tables = percent("certainty", CERTAINTIES), percent("role", roles), percent("flag", FLAGS)
    return Shares(group, tally["notes", None], segments, *tables)
