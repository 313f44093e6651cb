"""The DISRPT shared tasks' files: .tok for segmentation and .rels for relations.

A token is a run of characters without white space inside one segment. Nothing is tokenised, so a
.tok file that is read, segmented and written keeps its tokens.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from kugiri import limits
from kugiri.dependencies import dependencies
from kugiri.document import Document, Segment, Span, cut
from kugiri.errors import InputError
from kugiri.formats._losses import report, report_spacing, require_relations, warn
from kugiri.formats._notices import notice
from kugiri.formats._units import one_line

RELS_HEADER = (
    "doc\tunit1_toks\tunit2_toks\tunit1_txt\tunit2_txt\ts1_toks\ts2_toks\tunit1_sent\tunit2_sent"
    "\tdir\torig_label\tlabel\n"
)
"""The first line of a .rels file, which the rows of each document follow."""

_NEWDOC = re.compile(r"#\s*newdoc(?:[ _]id\s*=(.*))?\s*$")
_BEGINS = {"beginseg=yes", "seg=b-seg"}
_WORD = re.compile(r"\S+")


@dataclass(slots=True)
class _Draft:
    id: str
    words: list[str] = field(default_factory=list)
    """Each with the space that follows it."""
    starts: list[int] = field(default_factory=list)
    """The words that begin a segment."""

    def document(self) -> Document:
        text = "".join(self.words).rstrip()
        offsets = [0, *accumulate(map(len, self.words))]
        spans = cut(text, (offsets[word] for word in self.starts)) if self.starts else []
        return Document(text, self.id, segments=tuple(Segment(*span) for span in spans))


def loads(data: str, first_line: int = 1) -> list[Document]:
    """Read the documents of a .tok file. One in which no token is marked has no segments."""
    drafts: list[_Draft] = []
    for number, line in enumerate(re.split(r"\r\n?|\n", data), first_line):
        if newdoc := _NEWDOC.match(line):
            drafts.append(_Draft((newdoc[1] or "").strip()))
        if not line.strip() or line.startswith("#"):
            continue
        fields = [field.strip() for field in line.strip().split("\t")]
        if len(fields) != 10 or not re.fullmatch(r"\d+([-.]\d+)?", fields[0]):
            raise InputError(
                f"line {number}: a .tok row needs ten columns with tabs between them: a number, "
                "the token, and last the segment mark or _."
            )
        if not drafts:
            drafts.append(_Draft(""))
        draft, marks = drafts[-1], set(fields[9].lower().split("|"))
        if marks & _BEGINS:
            draft.starts.append(len(draft.words))
        if any(mark.endswith("conn") for mark in marks):
            notice("Connective marks are not read from .tok files.")
        if fields[0].isdigit():  # A multiword token's own row only repeats its words.
            draft.words.append(fields[1] + ("" if "spaceafter=no" in marks else " "))
    return [draft.document() for draft in drafts]


def dumps(doc: Document) -> str:
    """Write one document of a .tok file. Those of a corpus follow each other."""
    tokens = _tokens(doc)
    starts = {segment.start for segment in doc.segments}
    lines, written = [f"# newdoc id = {one_line(doc.id)}"], []
    for number, ((start, end), (following, _)) in enumerate(pairwise([*tokens, (0, 0)]), 1):
        marks = ["BeginSeg=Yes"] * (start in starts) + ["SpaceAfter=No"] * (end == following)
        word = doc.text[start:end]
        lines.append("\t".join([str(number), word, *"_" * 7, "|".join(marks) or "_"]))
        written.append(word if end == following else f"{word} ")
    report(doc, "tok")
    report_spacing(doc, "tok", "".join(written).rstrip())
    return "\n".join(lines) + "\n\n"


def _tokens(doc: Document) -> list[Span]:
    spans = doc.segment_offsets() or [(0, len(doc.text))]
    return [word.span() for span in spans for word in _WORD.finditer(doc.text, *span)]


def dumps_rels(doc: Document) -> str:
    """Write one document's rows of a .rels file, numbering tokens as `dumps` does.

    As in DISRPT, each nucleus of a list is related to the one before, and the parts of a
    same-unit are one discontinuous unit.
    """
    require_relations(doc, "rels", r"[^\t\r\n]+")
    report(doc, "rels", holds=["trees", "sentences"])
    if not doc.tree and len(doc.text.split()) > 1 and len(doc.segments) != 1:
        warn("A document without a tree has no rows in rels. Use `kugiri parse` to give it one.")
    tokens = _tokens(doc)
    starts = [start for start, _ in tokens]
    sentence_starts = [start for start, _ in doc.sentences]

    def columns(spans: Sequence[Span]) -> tuple[str, str]:
        ranges: list[Span] = []
        for start, end in spans:
            first, stop = bisect_right(starts, start) - 1, bisect_left(starts, end)
            ranges.append((ranges.pop()[0] if ranges and ranges[-1][1] == first else first, stop))
        numbers = (f"{a + 1}-{b}" if b - a > 1 else str(b) for a, b in ranges)
        words = (" ".join(doc.text[slice(*token)] for token in tokens[a:b]) for a, b in ranges)
        return ",".join(numbers), " <*> ".join(words)

    def sentence(spans: Sequence[Span]) -> list[Span]:
        start, end = spans[0][0], spans[-1][1]
        if doc.sentences:
            start = doc.sentences[bisect_right(sentence_starts, start) - 1][0]
            end = doc.sentences[bisect_left(sentence_starts, end) - 1][1]
        return [(start, end)]

    links = dependencies(doc, chain=True)
    owner = list(range(len(links)))
    parts = defaultdict(list)
    for index, (link, segment) in enumerate(zip(links, doc.segments, strict=True)):
        same_unit = re.fullmatch(r"same[-_ ]?unit", link.relation or "", re.IGNORECASE)
        if same_unit and link.nuclearity == "N" and link.head is not None:
            owner[index] = owner[link.head]
        parts[owner[index]].append((segment.start, segment.end))

    pairs = [
        (index, owner[link.head], str(link.relation))
        for index, link in enumerate(links)
        if link.head is not None and owner[index] == index
    ]
    sentences = (span for *ends, _ in pairs for end in ends for span in sentence(parts[end]))
    if sum(end - start for start, end in sentences) > limits.MAX_RECORD:
        raise InputError(
            f"{doc.name}: each row of rels repeats two sentences, which here makes over "
            f"{limits.MAX_RECORD:,} characters. Split the longest sentences or same-units, or "
            "write rsd."
        )
    rows = []
    for index, head, label in pairs:
        units = parts[min(index, head)], parts[max(index, head)]
        row = [one_line(doc.id)]
        for one, two in units, map(sentence, units):
            row += (cell for pair in zip(columns(one), columns(two), strict=True) for cell in pair)
        rows.append("\t".join([*row, "1>2" if index < head else "1<2", label, label]) + "\n")
    return "".join(rows)
