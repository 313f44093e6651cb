"""What the white space and capitals of a text say, which most vocabularies drop."""

import re
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from kugiri.runtime.arrays import Ints
from kugiri.spacing import LINE_BREAK


class Gap(IntEnum):
    """The white space between two characters."""

    NONE = 0
    SPACE = 1
    WIDE = 2
    WRAP = 3
    """A line break after a line about as long as its neighbours: perhaps only a wrapped line."""
    LINE = 4
    BLANK = 5
    """A blank line, or an end of the text."""


CASES = 3
"""Lower or no case, capitalised, all capitals."""

_ODD_SPACES = re.compile(r"\s{2,}|[^\S ]")
"""Every run of white space but a single plain space."""
_WRAP_WIDTHS = range(16, 133)
_NEIGHBOURS = 3


def gaps(text: str) -> Ints:
    """For each offset up to `len(text)`, the kind of white space that starts or ends there."""
    kinds = np.zeros(len(text) + 1, dtype=np.int64)
    spaces = np.flatnonzero(code_points(text) == ord(" "))
    kinds[spaces] = kinds[spaces + 1] = Gap.SPACE
    breaks: list[tuple[int, int, int]] = []
    for match in _ODD_SPACES.finditer(text):
        start, end = match.span()
        kinds[start:end] = Gap.NONE
        if count := len(LINE_BREAK.findall(match[0])):
            breaks.append((start, end, count))
        else:
            kinds[start] = kinds[end] = Gap.SPACE if match[0] == "\xa0" else Gap.WIDE
    line_starts = [0, *(end for _, end, _ in breaks)]
    line_ends = [*(start for start, _, _ in breaks), len(text)]
    lengths = [end - start for start, end in zip(line_starts, line_ends, strict=True)]
    for line, (start, end, count) in enumerate(breaks):
        width = max(lengths[max(0, line - _NEIGHBOURS) : line + _NEIGHBOURS + 1])
        full = width in _WRAP_WIDTHS and lengths[line] >= 0.75 * width
        kinds[start] = kinds[end] = Gap.BLANK if count > 1 else Gap.WRAP if full else Gap.LINE
    kinds[len(text) - len(text.lstrip())] = kinds[len(text.rstrip())] = Gap.BLANK
    return kinds


def cases(text: str, starts: Ints, ends: Ints) -> Ints:
    """Which of the `CASES` each subword is in."""
    first = code_points(text)[starts]
    [rows] = np.nonzero(((first >= ord("A")) & (first <= ord("Z"))) | (first > 127))
    found = np.zeros(len(starts), dtype=np.int64)
    spans = zip(starts[rows].tolist(), ends[rows].tolist(), strict=True)
    found[rows] = [_case(text[start:end]) for start, end in spans]
    return found


def code_points(text: str) -> NDArray[np.uint32]:
    """The number of each character."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)


def _case(piece: str) -> int:
    if not piece[:1].isupper():
        return 0
    return 2 if len(piece) > 1 and piece.isupper() else 1
