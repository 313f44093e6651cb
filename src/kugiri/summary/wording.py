"""From chosen segments to text. Only spacing, punctuation and a first capital are ever changed."""

from collections.abc import Collection, Sequence
from itertools import groupby

from kugiri.document import Document

_PAUSES = ",—–"
_STOPS = ".!?;:"


def write_out(doc: Document, sentences: Sequence[int], chosen: Collection[int]) -> str:
    """The chosen segments in text order, given the sentence of every segment."""
    parts: list[str] = []
    done = 0
    for _, group in groupby(range(len(sentences)), sentences.__getitem__):
        segments = list(group)
        if text := _sentence(doc, segments, chosen):
            between = doc.text[done : doc.segments[segments[0]].start]
            # A new line keeps a heading or a list item from running into what follows.
            parts += ["\n" if "\n" in between else between and " ", text]
            done = doc.segments[segments[-1]].end
    return "".join(parts[1:])


def _sentence(doc: Document, segments: list[int], chosen: Collection[int]) -> str:
    text = ""
    for kept, group in groupby(segments, chosen.__contains__):
        run = list(group)
        words = " ".join(doc.span_text((run[0], run[-1] + 1)).split())
        if not kept:
            text = text and _close(text, words)
        elif text:
            text += f" {words}"
        else:
            text = words if run[0] == segments[0] else words[0].upper() + words[1:]
    return text


def _close(text: str, dropped: str) -> str:
    """The text so far, ending as the words that are dropped after it did."""
    ending = dropped[len(dropped.rstrip(_PAUSES + _STOPS + " ")) :].strip()
    if text[-1] in _PAUSES:
        # Commas or dashes on both sides of an aside go with it.
        return text.rstrip(_PAUSES + " ") + ending.strip(_PAUSES) if ending else text
    return text if text[-1] in _STOPS else text + ending
