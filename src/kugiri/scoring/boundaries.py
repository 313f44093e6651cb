"""Where the segments begin."""

from itertools import pairwise

from kugiri.document import Document
from kugiri.scoring.tally import Counts, count
from kugiri.spacing import LINE_BREAK

_STOPS = tuple("。．｡.！!？?")
_CLOSERS = "」』）)】］]\"'”’"


def count_starts(gold: Document, predicted: Document) -> Counts:
    """Every segment start, as in the DISRPT shared tasks."""
    return count("seg", _starts(gold), _starts(predicted))


def count_cuts(gold: Document, predicted: Document) -> Counts:
    """The segment starts inside gold sentences, as in Ando et al. (2020)."""
    free = {start for start, _ in gold.sentences} or _sentence_starts(gold)
    return count("cut", _starts(gold) - free, _starts(predicted) - free)


def _starts(doc: Document) -> set[int]:
    return {segment.start for segment in doc.segments}


def _sentence_starts(doc: Document) -> set[int]:
    """For gold that marks no sentences: its segments that follow a full stop or open a line."""
    starts = {segment.start for segment in doc.segments[:1]}
    for before, segment in pairwise(doc.segments):
        stopped = doc.text[before.start : before.end].rstrip(_CLOSERS).endswith(_STOPS)
        if stopped or LINE_BREAK.search(doc.text, before.end, segment.start):
            starts.add(segment.start)
    return starts
