"""Where the segments begin."""

from kugiri.document import Document
from kugiri.scoring.tally import Counts, count


def count_starts(gold: Document, predicted: Document) -> Counts:
    """Every segment start, as in the DISRPT shared tasks."""
    return count("seg", _starts(gold), _starts(predicted))


def count_cuts(gold: Document, predicted: Document) -> Counts:
    """The segment starts inside gold sentences, as in Ando et al. (2020)."""
    free = {start for start, _ in gold.sentences}
    return count("cut", _starts(gold) - free, _starts(predicted) - free)


def _starts(doc: Document) -> set[int]:
    return {segment.start for segment in doc.segments}
