"""The Markdown structure of a text: sections, code blocks and tables."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import pairwise

from markdown_it import MarkdownIt

from kugiri.document import Span

_LINE_END = re.compile(r"\r\n?|\n")
_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n[\w-]+:.*?\n(?:---|\.\.\.)[ \t]*(?=\r?\n|\Z)", re.DOTALL)
_PARSER = MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])


@dataclass(slots=True)
class Section:
    """A heading and all that stands under it, subsections included."""

    start: int
    body: int
    """Where the heading ends."""
    end: int
    level: int
    path: tuple[str, ...]
    parent: Section | None


class Markdown:
    """A text read as CommonMark with tables. Plain text is one section with no heading."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.blocks: list[Span] = []
        """Fenced code, tables and front matter."""
        self.indented: list[Span] = []
        """Indented code, which in plain text may as well be prose."""
        self.items: list[int] = []
        """Where list items start."""
        self._sections = [Section(-1, 0, len(text), 0, (), None)]
        skipped = int(text.startswith("\ufeff"))
        if front := _FRONT_MATTER.match(text, skipped):
            skipped = front.end()
            self.blocks.append((0, skipped))
        lines = [skipped if front else 0, *(m.end() for m in _LINE_END.finditer(text, skipped))]
        lines.append(len(text))
        for token, following in pairwise([*_PARSER.parse(text[skipped:]), None]):
            if token is None or token.map is None:
                continue
            start, end = lines[token.map[0]], lines[token.map[1]]
            if token.type in ("fence", "table_open"):
                self.blocks.append(self._trim(start, end))
            elif token.type == "code_block":
                self.indented.append(self._trim(start, end))
            elif token.type == "list_item_open":
                self.items.append(self._trim(start, end)[0])
            elif token.type == "heading_open" and token.level == 0 and following:
                self._open(self._trim(start, end), int(token.tag[1]), following.content)
        self._starts = [section.start for section in self._sections]

    @property
    def sections(self) -> list[Section]:
        """The sections that have a heading, in text order."""
        return self._sections[1:]

    def limit(self, start: int) -> int:
        """How far a chunk may run: to the end of the section that it starts within.

        So each heading over any of a chunk's text is either in its path or in the text itself.
        """
        section = self._sections[bisect_right(self._starts, start) - 1]
        return (section.parent if section.parent and section.start == start else section).end

    def path(self, start: int, end: int) -> tuple[str, ...]:
        """The headings that all of a stretch stands under, or is the opening of."""
        index = bisect_right(self._starts, start) - 1
        section = self._sections[index]
        for child in self._sections[index + 1 : index + 7]:
            bare = child.start < end and not self.text[section.body : child.start].strip()
            if child.parent is not section or not bare:
                break
            section = child
        while section.parent and section.end < end:
            section = section.parent
        return section.path

    def _open(self, heading: Span, level: int, title: str) -> None:
        parent = self._sections[-1]
        while parent.parent and parent.level >= level:
            parent.end = heading[0]
            parent = parent.parent
        path = (*parent.path, " ".join(title.split()))
        self._sections.append(Section(*heading, len(self.text), level, path, parent))

    def _trim(self, start: int, end: int) -> Span:
        piece = self.text[start:end]
        return end - len(piece.lstrip()), start + len(piece.rstrip())
