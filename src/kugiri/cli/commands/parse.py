"""`kugiri parse`."""

from functools import partial

from kugiri.cli.batch import Batch, batch_command, kept
from kugiri.cli.options import KeepSegments, KeepSentences


@batch_command(model="en")
def command(
    batch: Batch, keep_segments: KeepSegments = False, keep_sentences: KeepSentences = False
) -> None:
    """Parse text into RST trees.

    Annotation in the input is ignored, unless --keep-segments or --keep-sentences makes it binding.
    """
    work = partial(batch.load("trees"), keep_segments=keep_segments, keep_sentences=keep_sentences)
    batch.run(work, annotation=kept(keep_segments, keep_sentences))
