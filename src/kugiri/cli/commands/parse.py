"""`kugiri parse`."""

from functools import partial
from typing import Annotated

from typer import Option

from kugiri.cli.batch import Batch, batch_command, kept
from kugiri.cli.options import KeepSegments, KeepSentences


@batch_command(model="en")
def command(
    batch: Batch,
    keep_segments: KeepSegments = False,
    keep_sentences: KeepSentences = False,
    hard_boundaries: Annotated[
        bool, Option("--hard-boundaries", help="Make every sentence and paragraph a subtree.")
    ] = False,
    alternatives: Annotated[
        bool,
        Option("--alternatives", help="List each node's likely splits and labels, in JSON Lines."),
    ] = False,
    greedy: Annotated[
        bool,
        Option("--greedy", help="Take the likeliest split of each span, and weigh no other trees."),
    ] = False,
) -> None:
    """Parse text into RST trees.

    Annotation in the input is ignored, unless --keep-segments or --keep-sentences makes it binding.
    """
    model = batch.load(
        "trees", hard_boundaries=hard_boundaries, alternatives=alternatives, greedy=greedy
    )
    work = partial(model, keep_segments=keep_segments, keep_sentences=keep_sentences)
    batch.run(work, annotation=kept(keep_segments, keep_sentences))
