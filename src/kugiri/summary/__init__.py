"""Extractive summaries: the most nuclear parts of a text, with what they cannot stand without."""

from __future__ import annotations  # or `inspect.signature` would look for the lazy imports

import warnings
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from kugiri.dependencies import depths
from kugiri.document import Document
from kugiri.errors import KugiriError, KugiriWarning
from kugiri.formats.jsonl import carry
from kugiri.parsed import parsed
from kugiri.summary.needs import add_needs
from kugiri.summary.pieces import Piece, make_pieces
from kugiri.summary.wording import write_out

if TYPE_CHECKING:
    from kugiri.runtime.model import Model

LATENESS = 2.0
"""How many levels of satellites it counts against a piece to come last and not first."""


def summarize(
    source: str | Document, *, max_words: int = 100, model: str | Path | Model = "en"
) -> str:
    """An extract of at most `max_words` words, counted between white space.

    A document's own tree is used if it has one. Otherwise `model` parses the text.
    """
    return extract(parsed(source, model), max_words)[0]


def with_summary(doc: Document, max_words: int, model: Model) -> Document:
    """The document with its analysis, its `summary` and the `summary_segments` that make it up."""
    doc = parsed(doc, model)
    fields = dict(zip(("summary", "summary_segments"), extract(doc, max_words), strict=True))
    return replace(doc, extra=carry(doc.extra, fields) | fields)


def extract(doc: Document, max_words: int) -> tuple[str, list[int]]:
    """The summary of a parsed document, and the indices of the segments that it is made of."""
    if max_words < 1:
        raise KugiriError(f"A summary's budget must be at least 1 word, not {max_words}.")
    if not doc.segments:
        return "", []
    pieces, owners = make_pieces(doc)
    if len(doc.text.split()) <= max_words:
        taken = set(range(len(pieces)))
    else:
        add_needs(doc, pieces, owners)
        taken = _select(doc, pieces, max_words)
    if not taken:
        message = (
            f"{doc.name} has no statement that stands alone in {max_words} words, so its summary "
            "is empty. Allow more words."
        )
        warnings.warn(message, KugiriWarning, stacklevel=3)
    chosen = [segment for segment, owner in enumerate(owners) if owner in taken]
    return write_out(doc, [pieces[owner].sentence for owner in owners], set(chosen)), chosen


def _select(doc: Document, pieces: list[Piece], max_words: int) -> set[int]:
    """Take pieces best first, each with all that it needs, wherever they fit."""
    depth = depths(doc, satellites_only=True)
    counts = [len(text.split()) for text in doc.segment_texts()]
    words = [sum(counts[segment] for segment in piece.segments) for piece in pieces]
    ranks = {
        index: min(depth[s] + LATENESS * s / len(depth) for s in piece.segments)
        for index, piece in enumerate(pieces)
        if piece.segments
    }
    taken: set[int] = set()
    room = max_words
    # Fragments, and satellites without their nuclei, come only if the budget holds nothing else.
    for strict in (True, False):
        # What is taken uses at least the room that it saves a piece, so a misfit stays one.
        misfits: set[int] = set()
        for best in sorted(ranks, key=ranks.__getitem__):
            if strict and pieces[best].fragment:
                continue
            wanted: set[int] = set()
            pending, cost = [best], 0
            while pending and cost <= room:
                if (index := pending.pop()) in misfits:
                    cost = room + 1
                elif index not in taken and index not in wanted:
                    wanted.add(index)
                    cost += words[index]
                    pending += pieces[index].needs
                    pending += pieces[index].follows if strict else ()
            if cost <= room:
                taken |= wanted
                room -= cost
            else:
                misfits.add(best)
        if taken:
            break
    return taken
