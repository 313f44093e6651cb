"""A clinical note in HTML: the text as it was written, with each segment's labels on it."""

from collections import Counter
from collections.abc import Iterable, Mapping

from kugiri.clinical.labels import CERTAINTIES, FLAGS, ROLES
from kugiri.document import Document, Segment
from kugiri.views.markup import Markup, header, join, tag
from kugiri.views.text import counted, flags

ASSETS = ("note.css", "note.js")

# Each role's letter in the guideline, and its hue. Grey has none.
_LOOKS = {
    "description": ("D", 245),
    "action": ("A", 155),
    "others": ("O", None),
    "result": ("R", 105),
    "undefinable": ("U", 200),
    "evaluation": ("E", 295),
    "diagnosis": ("G", 20),
    "plan": ("P", 62),
    "nonfact": ("N", 340),
}
_SIGNS = {"probable": "?", "negated": "−"}


def is_note(doc: Document) -> bool:
    """Whether the document has clinical labels."""
    return any(segment.role for segment in doc.segments)


def render(doc: Document) -> Markup:
    """The view's body."""
    parts: list[str] = []
    end = 0
    for segment, text in zip(doc.segments, doc.segment_texts(), strict=True):
        parts += [doc.text[end : segment.start], labelled(segment, text)]
        end = segment.end
    roles = Counter(segment.role for segment in doc.segments if segment.role)
    marks = Counter(flag for segment in doc.segments for flag in flags(segment) or ["neither"])
    levels = certainties(doc)
    legend = tag(
        "div",
        _group("role", dict.fromkeys([*ROLES, *roles]), roles),
        _group("flags", [*FLAGS, "neither"], marks),
        _group("certainty", CERTAINTIES, levels),
        tag("p", "Click labels to show only their segments.", class_="status"),
        class_="controls",
    )
    passage = tag("div", *parts, doc.text[end:], class_="passage", lang="ja")
    return join(
        [
            header(doc.id or "Clinical note", counted(len(doc.segments), "segment")),
            tag("section", bar(levels), legend, passage, class_="note"),
        ]
    )


def certainties(doc: Document) -> Counter[str]:
    """The number of segments at each certainty level."""
    return Counter(segment.certainty for segment in doc.segments if segment.certainty)


def bar(counts: Mapping[str, int]) -> Markup:
    """The certainty levels' shares of the segments, side by side."""
    total = sum(counts.values())
    shares = {level: f"{level} {count / total:.0%}" for level, count in counts.items() if count}
    parts = [
        tag("span", shares[name], class_=name, style=f"flex:{counts[name]}", title=shares[name])
        for name in CERTAINTIES
        if name in shares
    ]
    return tag("div", *parts, class_="bar", role="group", aria_label="Shares of certainty")


def labelled(segment: Segment, text: str) -> Markup:
    """A segment's text with its marks. CSS draws them, so that a copy of the text has none."""
    marks = flags(segment)
    chances = segment.probabilities or {}
    facts = [
        f"{name} ({chances[name]:.2f})" if name in chances else name
        for name in filter(None, [segment.role, *marks])
    ]
    if segment.certainty:
        facts.append(f"{segment.certainty} certainty")
    if segment.heading:
        facts.append(f"under {segment.heading}")
    return tag(
        "span",
        tag("span", text),
        class_="segment",
        title=" · ".join(facts),
        data_role=segment.role,
        data_flags=" ".join(marks) or "neither",
        data_certainty=segment.certainty,
        data_signs="".join(_SIGNS[flag] for flag in marks) or None,
        **_look(segment.role),
    )


def _look(role: str | None) -> dict[str, str | None]:
    code, hue = _LOOKS.get(role or "", (role, None))
    return {"data_code": code, "style": "--chroma:0" if hue is None else f"--hue:{hue}"}


def _group(name: str, values: Iterable[str], counts: Counter[str]) -> Markup:
    chips = []
    for value in values:
        look = _look(value) if name == "role" else {}
        sample = tag("span", tag("span", value), data_signs=_SIGNS.get(value), data_flags=value)
        chips.append(
            tag(
                "button",
                sample if name == "flags" else value,
                tag("small", str(counts[value])),
                class_="chip",
                value=value,
                aria_pressed="false",
                disabled=None if counts[value] else "",
                **look,
            )
        )
    return tag("div", tag("b", name), *chips, class_="group", data_group=name)
