"""Other ways to write a training document, so that a model does not depend on its corpus's."""

import re
from collections.abc import Iterator
from random import Random

from kugiri.document import Document
from kugiri.runtime.features import sentences_of
from kugiri.runtime.scripts import scripts_of
from kugiri.training.edits import Edit, edit, excerpt

_LONGEST_EXCERPT = 8

_BREAK = re.compile(r"\s*\n\s*")
_WORD = re.compile(r"\S+")
_HEADING = re.compile(r"(?:\A|(?<=\n\n))(?=[^\n]{0,60}[^\W\d](?:\n\n))")
_TOKEN_GAP = re.compile(r" (?=[,.;:!?%)\]]+(?:\s|\Z)|['’](?:s|re|ve|ll|d|m) |n['’]t )|(?<=[(\[]) ")

_KANA = "ぁ-んァ-ヶー"
_COMMA = re.compile(r"[、，]|(?<![0-9０-９]),")
_STOP = re.compile(rf"。|(?<=[{_KANA}一-龠])[．.]")
_STOP_IN_LINE = re.compile(r"(?<=。)(?=[^\s」）)])")
_SPACE = re.compile(r"[ \u3000]")
_MID_WORD = re.compile(rf"(?<=[{_KANA}一-龠])(?=[ぁ-ん])")
_LINE = re.compile(r".+")


def variants(doc: Document, random: Random) -> list[Document]:
    """The document in some style and at times an excerpt, since users also give short texts."""
    docs = [doc, *_excerpts(doc, random)] if random.random() < 0.3 else [doc]
    vary = _vary_cjk if "CJK" in scripts_of([doc.text]) else _vary_spaced
    return [vary(one, random) for one in docs]


def _excerpts(doc: Document, random: Random) -> list[Document]:
    """One or a few whole sentences that are a subtree, if there are any."""
    spans = doc.segment_offsets()
    starts = {start for start, _ in sentences_of(doc)}
    edges = [i for i, (start, _) in enumerate(spans) if start in starts] + [len(spans)]
    subtrees = {child for node in doc.tree for child in node.children}
    choices = [
        (first, end)
        for index, first in enumerate(edges)
        for end in edges[index + 1 : index + (4 if doc.tree else 2)]
        if end - first <= _LONGEST_EXCERPT and (not doc.tree or (first, end) in subtrees)
    ]
    return [excerpt(doc, random.choice(choices))] if choices else []


def _replace(doc: Document, pattern: re.Pattern[str], new: str) -> Document:
    return edit(doc, ((*match.span(), new) for match in pattern.finditer(doc.text)))


def _vary_spaced(doc: Document, random: Random) -> Document:
    """As it is, or untokenised, in Markdown, flattened, with single line breaks, or wrapped."""
    if random.random() < 0.7:
        doc = _replace(doc, _TOKEN_GAP, "")
    if random.random() < 0.1:
        doc = _replace(doc, _HEADING, "#" * random.randint(1, 3) + " ")
    if (draw := random.random()) < 0.22:
        doc = _replace(doc, _BREAK, " " if draw < 0.12 else "\n")
    if random.random() < 0.2:
        doc = edit(doc, _wraps(doc.text, random.randint(30, 100), random.random() < 0.4, random))
    return doc


def _vary_cjk(doc: Document, random: Random) -> Document:
    """With other commas, stops and spaces, a sentence a line, or wrapped at any character."""
    if random.random() < 0.15:
        doc = _replace(doc, _STOP_IN_LINE, random.choice(["\n", "\n", " "]))
    if (draw := random.random()) < 0.3:
        comma, stop = random.choice(["、。", "、。", "，．", "，。", (", ", ". "), (", ", "。")])
        doc = _replace(_replace(doc, _COMMA, comma), _STOP, stop)
    elif draw < 0.5:
        # Only a mark that ends a segment goes, and never the whole segment.
        gap, share = random.choice([" ", "\u3000"]), random.random()
        ends = [
            s.end for s in doc.segments if s.end - s.start > 1 and doc.text[s.end - 1] in "、。"
        ]
        doc = edit(doc, ((end - 1, end, gap) for end in ends if random.random() < share))
    if random.random() < 0.2:
        doc = _replace(doc, _SPACE, random.choice([" ", "\u3000", "  "]))
    if (draw := random.random()) < 0.12:
        width = random.randint(16, 45)
        lines = (match.span() for match in _LINE.finditer(doc.text))
        doc = edit(doc, ((i, i, "\n") for a, b in lines for i in range(a + width, b, width)))
    elif draw < 0.22 and (places := [match.start() for match in _MID_WORD.finditer(doc.text)]):
        chosen = random.sample(places, 1 + len(places) // 30)
        doc = edit(doc, ((place, place, "\n") for place in sorted(chosen)))
    return doc


def _wraps(text: str, width: int, hyphenate: bool, random: Random) -> Iterator[Edit]:
    line_start = previous_end = 0
    for word in _WORD.finditer(text):
        start, end = word.span()
        if "\n" in text[previous_end:start]:
            line_start = start
        elif end - line_start > width and start > line_start:
            room = min(width - 1 - (start - line_start), end - start - 3)
            if hyphenate and room >= 2 and word[0].isalpha():
                line_start = start + random.randint(2, room)
                yield line_start, line_start, "-\n"
            else:
                line_start = start
                yield previous_end, start, "\n"
        previous_end = end
