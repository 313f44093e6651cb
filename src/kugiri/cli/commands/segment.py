"""`kugiri segment`."""

from functools import partial

from kugiri.cli.batch import Batch, batch_command, kept
from kugiri.cli.options import KeepSegments, KeepSentences


@batch_command(model="en")
def command(
    batch: Batch, keep_segments: KeepSegments = False, keep_sentences: KeepSentences = False
) -> None:
    """Cut text into sentences and segments.

    For Japanese clinical notes, add --model ja-clinical.
    """
    work = partial(batch.load().segment, keep_segments=keep_segments, keep_sentences=keep_sentences)
    batch.run(work, annotation=kept(keep_segments, keep_sentences))
