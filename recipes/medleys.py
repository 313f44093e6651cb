"""Notes of unrelated segments, which teach a model to label each segment by its own words."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from kugiri import Document

SEGMENTS_A_NOTE = 20


def medleys(notes: Sequence[Document], seed: int) -> list[Document]:
    """Every segment of the notes once, with its labels, in a random order."""
    random = Random(seed)
    pieces = [(note.text[s.start : s.end], s) for note in notes for s in note.segments]
    random.shuffle(pieces)
    mixed = []
    for first in range(0, len(pieces), SEGMENTS_A_NOTE):
        text, segments = "", []
        for words, segment in pieces[first : first + SEGMENTS_A_NOTE]:
            segments.append(replace(segment, start=len(text), end=len(text) + len(words)))
            # Without a mark or a break, two strangers could read as one phrase.
            text += words if words[-1] in "、，。．" else words + "\n"
        mixed.append(Document(text, f"medley-{seed}-{first}", segments=tuple(segments)))
    return mixed
