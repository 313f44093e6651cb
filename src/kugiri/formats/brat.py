"""brat standoff (https://brat.nlplab.org/standoff.html): a `.txt` file and its `.ann`.

A segment is an entity whose type is its role, and a flag is a binary attribute. Certainty and
headings follow from those, so they are not written, and are worked out again on reading.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

from kugiri.clinical.headings import with_headings
from kugiri.clinical.labels import FLAGS, ROLES, certainty
from kugiri.document import Document, Segment, Span, cut
from kugiri.errors import InputError
from kugiri.formats._notices import notice
from kugiri.spacing import solid_offsets, squeeze

UNLABELLED = "segment"
"""The type of a segment that has no role."""
COMMENT = "comment"
"""The key in `Segment.extra` of what brat calls an annotator's note."""

# Any space but a tab, after which comes the text.
_OFFSETS = r"\d{1,9}[^\S\t]+\d{1,9}"
_ENTITY = re.compile(rf"(T\S+)\s+(\S+)\s+({_OFFSETS}(?: *; *{_OFFSETS})*)(?:\s(.*))?", re.DOTALL)
_ATTRIBUTE = re.compile(r"[AM]\S+\s+(\S+)\s+(\S+)(?:\s+(\S+))?")
_NOTE = re.compile(r"#\S*\s+AnnotatorNotes\s+(\S+)\s*(.*)", re.DOTALL)
_UNUSED = re.compile(r"([REN]\d\S*|\*|#\S*)\s")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_CLOSERS = "、。，．,.；;：:！!？?）)」』】］]〕〉》…"
_OPENERS = "（(「『【［[〔〈《・●○■□◆◇※＊*"
_COLOURS = {"high": "#b9e2c4", "middle": "#ffe6a3", "low": "#f6c1c1", None: "#dddddd"}


def dumps(doc: Document) -> str:
    """The `.ann` file. Its `.txt` is `doc.text` in UTF-8, with no BOM and line ends unchanged."""
    lines, flags = [], 0
    for number, segment in enumerate(doc.segments, 1):
        kind = segment.role or UNLABELLED
        if kind != squeeze(kind):
            raise InputError(
                f"{doc.name}: the role of segment {number} has a space in it, which brat does not "
                "allow. Rename the role."
            )
        # An annotation is one line, so a wrapped segment is written as a fragment for each line.
        fragments = _lines(doc.text, segment.start, segment.end)
        offsets = ";".join(f"{start} {end}" for start, end in fragments)
        quote = " ".join(doc.text[start:end] for start, end in fragments)
        lines.append(f"T{number}\t{kind} {offsets}\t{quote}")
        for flag in FLAGS:
            if getattr(segment, flag):
                flags += 1
                lines.append(f"A{flags}\t{flag} T{number}")
        if comment := " ".join(str(segment.extra.get(COMMENT) or "").splitlines()):
            lines.append(f"#{number}\tAnnotatorNotes T{number}\t{comment}")
    return "".join(f"{line}\n" for line in lines)


def configuration(roles: Iterable[str | None] = ()) -> dict[str, str]:
    """The files, by name, that let brat edit a folder: the guideline's roles and any others."""
    kinds = dict.fromkeys([*ROLES, *(role or UNLABELLED for role in roles)])
    files = {
        "annotation.conf": [
            *["[entities]", *kinds, "", "[relations]", "", "[events]", "", "[attributes]"],
            *(f"{flag}\tArg:<ENTITY>" for flag in FLAGS),
        ],
        "visual.conf": [
            *["[labels]", "", "[drawing]"],
            *(f"{kind}\tbgColor:{_COLOURS[certainty(kind, False)]}" for kind in kinds),
            *["probable\tdashArray:3-3, glyph:?", "negated\tbox:crossed"],
        ],
        # brat's own sentence splitter is for English.
        "tools.conf": ["[options]", "Sentences\tsplitter:newline"],
    }
    return {name: "\n".join(lines) + "\n" for name, lines in files.items()}


def loads(data: str, text: str, id: str = "") -> Document:
    """The document for an `.ann` file and its text.

    Entities may be in any order and take in white space. Punctuation left between two of them
    joins the one that the guideline gives it to, with a warning. Overlaps and gaps are errors.
    """
    doc = Document(text, id)
    notices: list[str] = []
    entities = _distinct(_parse(data, notices))
    if not all(entity.fits(text) for entity in entities):
        _relocate(entities, text)
    placed = []
    for entity in entities:
        if span := entity.span(text):
            placed.append((span, entity))
        else:
            notices.append(f"{entity.name} marks only white space, and was left out")
    placed.sort(key=lambda pair: pair[0])
    spans = _covering(text, placed, notices)
    for message in notices:
        notice(f"{message}.")
    segments = (entity.segment(span) for span, (_, entity) in zip(spans, placed, strict=True))
    doc = replace(doc, segments=tuple(segments))
    return with_headings(doc) if any(segment.role for segment in doc.segments) else doc


@dataclass
class _Entity:
    name: str = field(compare=False)
    kind: str
    fragments: list[Span]
    quote: str = field(compare=False)
    """The text that the line says it marks, without white space. Empty if it does not say."""
    flags: dict[str, bool] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)

    def marked(self, text: str) -> str:
        return squeeze("".join(text[start:end] for start, end in self.fragments))

    def fits(self, text: str) -> bool:
        inside = all(start <= end <= len(text) for start, end in self.fragments)
        return inside and self.quote in ("", self.marked(text))

    def span(self, text: str) -> Span | None:
        start, end = self.fragments[0][0], self.fragments[-1][1]
        if squeeze(text[start:end]) != self.marked(text):
            raise InputError(
                f"{self.name} has fragments that overlap or have other text between them. A "
                "segment is one stretch of text: mark it as one, or as two segments."
            )
        return next(((start + a, start + b) for a, b in cut(text[start:end], [])), None)

    def segment(self, span: Span) -> Segment:
        if self.kind == UNLABELLED:
            flags = self.flags.get
            return Segment(*span, None, flags("probable"), flags("negated"), extra=self.extra)
        probable, negated = (self.flags.get(flag, False) for flag in FLAGS)
        level = certainty(self.kind, probable)
        return Segment(*span, self.kind, probable, negated, level, extra=self.extra)


def _lines(text: str, start: int, end: int) -> list[Span]:
    spans = []
    for line in text[start:end].splitlines(keepends=True):
        spans += [(start + a, start + b) for a, b in cut(line, [])]
        start += len(line)
    return spans


def _parse(data: str, notices: list[str]) -> list[_Entity]:
    entities: dict[str, _Entity] = {}
    remarks = []
    for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", data)), 1):
        if match := _ENTITY.fullmatch(line):
            key, kind, offsets, quote = match.groups("")
            name = f"{key} (line {number})" if key[1:].isdigit() else f"line {number}"
            if key in entities:
                raise InputError(f"{name} has the id of an earlier line. Give it a new one.")
            numbers = [int(offset) for offset in re.findall(r"\d+", offsets)]
            fragments = sorted(zip(numbers[::2], numbers[1::2], strict=True))
            kind = kind.lower() if kind.lower() in (*ROLES, UNLABELLED) else kind
            entities[key] = _Entity(name, kind, fragments, squeeze(quote))
        elif match := _NOTE.fullmatch(line):
            remarks.append((number, match[1], COMMENT, match[2]))
        elif match := _ATTRIBUTE.fullmatch(line):
            remarks.append((number, match[2], match[1], match[3] or "true"))
        elif _UNUSED.match(line):
            notices.append(f"line {number} is not a segment or its label, and was left out")
        elif line:
            raise InputError(
                f"line {number} is not a brat annotation. A segment reads T1, a tab, its role, "
                "start and end, a tab and its text."
            )
    for number, target, key, value in remarks:
        if target not in entities:
            notices.append(f"line {number} refers to no segment, and was left out")
        elif key.lower() not in FLAGS:
            entities[target].extra[key] = value
        elif value.lower() not in _TRUTH:
            raise InputError(f"line {number}: a flag takes no value. Keep the line or delete it.")
        elif _TRUTH[value.lower()]:
            entities[target].flags[key.lower()] = True
    return list(entities.values())


def _distinct(entities: list[_Entity]) -> list[_Entity]:
    """In text order, and only once where the same thing was marked twice."""
    ordered = sorted(entities, key=lambda entity: entity.fragments)
    return ordered[:1] + [entity for before, entity in pairwise(ordered) if entity != before]


def _relocate(entities: list[_Entity], text: str) -> None:
    """Place entities by their quotes, which is exact when together they spell out the text.

    Offsets drift when line ends are converted, or the tool counts a BOM or UTF-16 units.
    """
    quotes = [entity.quote.lstrip("\ufeff") for entity in entities]
    if not all(quotes) or "".join(quotes) != squeeze(text):
        wrong = next(entity for entity in entities if not entity.fits(text))
        raise InputError(
            f"{wrong.name} does not match the text at its offsets. Restore the .txt file that "
            "was annotated, or mend the line."
        )
    offsets, done = solid_offsets(text), 0
    for entity, quote in zip(entities, quotes, strict=True):
        entity.fragments = [(int(offsets[done]), int(offsets[done + len(quote) - 1]) + 1)]
        done += len(quote)


def _covering(text: str, placed: list[tuple[Span, _Entity]], notices: list[str]) -> list[Span]:
    """The spans, widened over stray punctuation so that they cover the text."""
    if not placed:
        return []
    names = [None, *(entity.name for _, entity in placed), None]
    spans = [(0, 0), *(span for span, _ in placed), (len(text), len(text))]
    starts = []
    for ((_, end), (start, _)), (before, after) in zip(
        pairwise(spans), pairwise(names), strict=True
    ):
        if start < end:
            raise InputError(f"{before} and {after} overlap. Delete one, or move its edge.")
        gap = text[end:start]
        closing = len(gap) - len(gap.lstrip(_CLOSERS)) if before else 0
        if squeeze(gap[closing:]).strip(_OPENERS if after else ""):
            place = f"after {before}" if before else f"before {after}"
            raise InputError(
                f"offsets {end} to {start}, {place}, lie in no segment. Mark all the text; the "
                "role for what is not medical is others."
            )
        if gap.strip():
            notices.append(f"punctuation at offsets {end} to {start} joined the segment beside it")
        starts.append(end + closing)
    return cut(text, starts[1:-1])
