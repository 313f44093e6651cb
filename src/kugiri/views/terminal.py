"""The view for a terminal: one row for each segment or chunk, in the order of the text."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TextIO

from rich.cells import cell_len
from rich.console import Console

from kugiri.document import Document
from kugiri.views.outline import Fork, outline
from kugiri.views.text import chunk_facts, clinical_labels, one_line, printable, wrap

_MAX_LEVELS = 32
_MIN_TEXT = 28
"""With fewer columns left than this, the text goes under its label."""

# ANSI styles, from the basic colours so that they follow the terminal's theme.
_PLAIN, _BOLD, _DIM, _GREEN, _YELLOW, _MAGENTA, _CYAN = "", "1", "2", "32", "33", "35", "36"
_CERTAINTY_STYLES = {"high": _GREEN, "middle": _YELLOW, "low": _MAGENTA}

# By the weight of the upright, then of the row's line: the top, a middle and the bottom joint.
_CORNERS = (("┌├└", "┍┝┕"), ("┎┠┖", "┏┣┗"))
_JOINTS = (("┬┼┴", "┯┿┷"), ("┰╂┸", "┳╋┻"))


@dataclass(frozen=True, slots=True)
class _Row:
    text: str
    label: str = ""
    style: str = _PLAIN
    lines: str = ""
    lines_below: str = ""
    """What goes on of `lines` beside a text that wraps."""


def render(doc: Document, *, width: int | None = None, colour: bool = False) -> str:
    """The document as lines of text, wrapped to `width` columns if that is given."""
    if doc.chunks:
        lines = _chunks(doc, width, colour)
    elif doc.tree:
        lines = _table(_tree_rows(doc, width), width, colour)
    elif doc.segments:
        lines = _table(_segment_rows(doc), width, colour)
    elif doc.text.strip():
        lines = _paragraphs(doc.text.strip(), width)
    else:
        lines = [_paint("(no text)", _DIM, colour)]
    title = [_paint(f"# {one_line(doc.id)}", _BOLD, colour)] if doc.id else []
    return "".join(f"{line}\n" for line in [*title, *lines])


def render_for(doc: Document, stream: TextIO) -> str:
    """The view wrapped and coloured to suit `stream` if that is a terminal, and else plain."""
    console = Console(file=stream)
    if not console.is_terminal:
        return render(doc)
    colour = bool(console.color_system) and not (console.no_color or console.legacy_windows)
    return render(doc, width=console.width, colour=colour)


def _tree_rows(doc: Document, width: int | None) -> list[_Row]:
    forks, branches = outline(doc)
    # Levels past the limit are not drawn, or a chain's indentation would grow without bound.
    limit = min(_MAX_LEVELS, width // 4) if width else _MAX_LEVELS
    levels = min(limit, 1 + max(fork.level for fork in forks))
    step = 2 if 3 * levels <= limit else 1
    size = 1 + step * levels + (step == 1)
    heavy = [not (branch and branch.satellite) for branch in branches]
    lines = []
    for branch, bold in zip(branches, heavy, strict=True):
        start = 1 + step * branch.fork.level if branch else 0
        if branch and branch.fork.level >= levels:
            lines.append([*" " * (size - 1), "┄┅"[bold]])
        else:
            lines.append([*" " * start, *"─━"[bold] * (size - start)])
    below = [[" "] * size for _ in branches]
    for fork in forks:
        if fork.level < levels:
            _draw(fork, 1 + step * fork.level, heavy, lines, below)

    rows = []
    for text, branch, line, rest in zip(doc.segment_texts(), branches, lines, below, strict=True):
        label, style = "nucleus (root)", _BOLD
        if branch:
            arrow, style = ("→", _CYAN) if branch.satellite else ("+", _GREEN)
            label = f"{branch.relation} {arrow} {branch.target + 1}"
        rows.append(_Row(text, label, style, "".join(line) + " ", "".join(rest) + " "))
    return rows


def _draw(
    fork: Fork, column: int, heavy: list[bool], lines: list[list[str]], below: list[list[str]]
) -> None:
    top, bottom, thick = fork.rows[0], fork.rows[-1], fork.multinuclear
    for row in range(top, bottom):
        lines[row][column] = below[row][column] = "│┃"[thick]
    for row in fork.rows:
        shapes = (_JOINTS if row == fork.head else _CORNERS)[thick][heavy[row]]
        lines[row][column] = shapes[(row > top) + (row == bottom)]


def _segment_rows(doc: Document) -> list[_Row]:
    if any(segment.role for segment in doc.segments):
        return [
            _Row(
                text,
                clinical_labels(segment),
                _CERTAINTY_STYLES.get(segment.certainty or "", _PLAIN),
            )
            for segment, text in zip(doc.segments, doc.segment_texts(), strict=True)
        ]
    starts = {start: f"s{number}" for number, (start, _) in enumerate(doc.sentences, 1)}
    return [
        _Row(text, starts.get(segment.start, ""), _CYAN)
        for segment, text in zip(doc.segments, doc.segment_texts(), strict=True)
    ]


def _table(rows: Sequence[_Row], width: int | None, colour: bool) -> list[str]:
    labels = [one_line(row.label) for row in rows]
    digits = len(str(len(rows)))
    margin = digits + 2 + len(rows[0].lines)
    label_width = max(cell_len(label) + 2 if label else 0 for label in labels)
    stacked = bool(width and label_width and width - margin - label_width < _MIN_TEXT)
    indent = 2 if stacked else label_width
    out = []
    for number, (row, label) in enumerate(zip(rows, labels, strict=True), 1):
        text = _fit(one_line(row.text), width and width - margin - indent)
        first = "" if stacked else " " * (indent - cell_len(label)) + text.pop(0)
        start = _paint(f"{number:>{digits}}", _DIM, colour)
        out.append(f"{start}  {row.lines}{_paint(label, row.style, colour)}{first}")
        out += [" " * (digits + 2) + row.lines_below + " " * indent + line for line in text]
    return out


def _chunks(doc: Document, width: int | None, colour: bool) -> list[str]:
    out = []
    for number, chunk in enumerate(doc.chunks, 1):
        out.append(_paint(f"── {chunk_facts(number, chunk)}", _CYAN, colour))
        out += [*_paragraphs(doc.text[chunk.start : chunk.end], width), ""]
    return out[:-1]


def _paragraphs(text: str, width: int | None) -> list[str]:
    lines = printable(text).expandtabs().split("\n")
    return [part for line in lines for part in _fit(line, width)]


def _fit(line: str, width: int | None) -> list[str]:
    return [line] if width is None else wrap(line, max(width, 12), cell_len)


def _paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour and style and text else text
