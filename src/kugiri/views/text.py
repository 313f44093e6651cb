"""Users' text made fit to show: nothing invisible, and wrapped by the rules of its script."""

from collections.abc import Callable

import regex

from kugiri.clinical.labels import FLAGS
from kugiri.document import Chunk, Segment, Span

# Controls, surrogates and non-characters upset terminals and XML. Direction overrides would
# reorder the labels around a text.
_UNPRINTABLE = regex.compile(
    r"[[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069\ufffe\uffff]--[\t\n]]", regex.V1
)
_CJK = r"\p{Han}\p{Hiragana}\p{Katakana}\u3000-\u303f\u30fb\u30fc\uff00-\uffef"
_NEVER_FIRST = r"\p{Pe}\p{Pf}、。，．・：；？！％℃々ゝゞヽヾー〜～…‥,.:;?!%"
_NEVER_FIRST += "ぁぃぅぇぉっゃゅょゎァィゥェォッャュョヮヵヶ｡､ｰ"
_ALPHANUMERIC = "０-９Ａ-Ｚａ-ｚ"
_BREAK = regex.compile(
    rf"(?<= )|(?<=\p{{L}}[-–—/])(?=\p{{L}})|(?:(?<=[{_CJK}])|(?=[{_CJK}]))"
    rf"(?<![\p{{Ps}}\p{{Pi}}])(?![ {_NEVER_FIRST}\p{{Grapheme_Extend}}])"
    rf"(?!(?<=[{_ALPHANUMERIC}]|[０-９][．，])[{_ALPHANUMERIC}])"
)


def printable(text: str) -> str:
    """The text with plain line ends, and other control characters as spaces or escapes."""
    return _UNPRINTABLE.sub(_stand_in, text.replace("\r\n", "\n"))


def _stand_in(match: regex.Match[str]) -> str:
    if match[0].isspace():
        return "\n" if match[0] in "\r\v\f\x85" else " "
    return ascii(match[0])[1:-1]


def one_line(text: str) -> str:
    """The printable text, with each run of white space as one space."""
    return printable(" ".join(text.split()))


def wrap(line: str, width: float, measure: Callable[[str], float]) -> list[str]:
    """Break a line between words, or between CJK characters but not beside their punctuation.

    A word wider than `width` is broken between graphemes.
    """
    lines: list[list[str]] = [[]]
    used = 0.0
    for word in _BREAK.split(line):
        for piece in [word] if measure(word.rstrip()) <= width else regex.findall(r"\X", word):
            if used and piece.strip() and used + measure(piece.rstrip()) > width:
                lines.append([])
                used = 0
            lines[-1].append(piece)
            used += measure(piece)
    return ["".join(pieces).rstrip() for pieces in lines]


def numbers(span: Span) -> str:
    """A range of segments as RST writes it, counting from 1: "3" or "3–5"."""
    start, end = span
    return str(end) if end - start == 1 else f"{start + 1}–{end}"


def counted(number: int, noun: str) -> str:
    """Such as "1 unit" or "1,200 units"."""
    return f"{number:,} {noun}" + "s" * (number != 1)


def language(text: str) -> str | None:
    """A language tag for CJK text, by which a browser picks the right shapes of Han characters."""
    if regex.search(r"[\p{Hiragana}\p{Katakana}]", text):
        return "ja"
    return "zh" if regex.search(r"\p{Han}", text) else None


def chunk_facts(number: int, chunk: Chunk) -> str:
    """A line about a chunk: its place, its headings and what made the cut before it."""
    facts = [f"chunk {number}", f"{chunk.start}–{chunk.end}", " > ".join(chunk.headings)]
    if chunk.relation or chunk.cut:
        facts.append(f"cut: {chunk.relation or chunk.cut}")
    return one_line(" · ".join(filter(None, facts)))


def flags(segment: Segment) -> list[str]:
    """The names of the clinical flags that are set."""
    return [flag for flag in FLAGS if getattr(segment, flag)]


def clinical_labels(segment: Segment) -> str:
    """A segment's labels in a line, such as "diagnosis, probable (low)"."""
    names = ", ".join(filter(None, [segment.role, *flags(segment)]))
    return f"{names} ({segment.certainty})" if segment.certainty else names
