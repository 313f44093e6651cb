"""Only some segments of a labelled note."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from kugiri.clinical.headings import heading_name, with_headings
from kugiri.clinical.labels import CERTAINTIES, FLAGS, ROLES, certainty
from kugiri.document import Document, Segment, cut
from kugiri.errors import InputError, KugiriError

Names = str | Collection[str]


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Conditions that a segment must all meet. One with several names is met by any of them.

    A heading matches those that contain it, so `経過` finds `入院後経過`, and `P` finds `A/P`.
    `known_roles` is what `role` is checked against: give a model's roles if it has its own.
    """

    role: Names = ()
    certainty: Names = ()
    probable: bool | None = None
    negated: bool | None = None
    heading: Names = ()
    not_heading: Names = ()
    known_roles: Collection[str] = ROLES

    def __post_init__(self) -> None:
        for label, known in ("role", self.known_roles), ("certainty", CERTAINTIES):
            for name in _names(getattr(self, label)):
                if name not in known:
                    raise KugiriError(f"there is no {label} {name!r}. Give {', '.join(known)}.")
        if not all(map(heading_name, (*_names(self.heading), *_names(self.not_heading)))):
            raise KugiriError("a heading to filter by is empty. Give its name, such as 家族歴.")

    def __call__(self, doc: Document) -> Document:
        """The note with only the matching segments, and spaces in place of the others' text.

        So offsets still index the original, and every format can hold the result and read it back.
        """
        kept = self.segments(doc)
        pieces: list[str] = []
        done = 0
        for segment in kept:
            pieces += _blank(doc.text[done : segment.start]), doc.text[segment.start : segment.end]
            done = segment.end
        text = "".join(pieces) + _blank(doc.text[done:])
        sentences = cut(text, [start for start, _ in doc.sentences]) if doc.sentences else []
        return Document(
            text, doc.id, tuple(sentences), tuple(kept), given=doc.given, extra=doc.extra
        )

    def segments(self, doc: Document) -> list[Segment]:
        """The matching segments."""
        return [segment for segment in labelled(doc).segments if self._matches(segment)]

    def _matches(self, segment: Segment) -> bool:
        return (
            (not self.role or segment.role in _names(self.role))
            and (not self.certainty or segment.certainty in _names(self.certainty))
            and all(getattr(self, flag) in (None, bool(getattr(segment, flag))) for flag in FLAGS)
            and (not self.heading or _under(segment, self.heading))
            and not _under(segment, self.not_heading)
        )


def labelled(doc: Document) -> Document:
    """The note with any certainty and headings that it lacks. InputError if it has no roles."""
    if doc.text.strip() and not (doc.segments and all(s.role for s in doc.segments)):
        raise InputError(
            f"{doc.name} has text with no role. Label it with `kugiri clinical` first."
        )
    segments = (
        s if s.certainty else replace(s, certainty=certainty(s.role or "", bool(s.probable)))
        for s in doc.segments
    )
    doc = replace(doc, segments=tuple(segments))
    return doc if any(segment.heading for segment in doc.segments) else with_headings(doc)


def _names(names: Names) -> Collection[str]:
    return (names,) if isinstance(names, str) else names


def _under(segment: Segment, headings: Names) -> bool:
    # A Latin name must be a whole word, or S would find Labs.
    names = map(heading_name, _names(headings))
    patterns = (
        f"(?<![a-z]){re.escape(n)}(?![a-z])" if n.isascii() else re.escape(n) for n in names
    )
    return any(re.search(pattern, segment.heading or "", re.IGNORECASE) for pattern in patterns)


def _blank(text: str) -> str:
    return re.sub(r"\S", " ", text)
