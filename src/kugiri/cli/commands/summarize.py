"""`kugiri summarize`."""

from functools import partial
from typing import Annotated

from typer import Option

from kugiri.cli.batch import Batch, batch_command
from kugiri.document import Document


@batch_command(model="en")
def command(
    batch: Batch,
    max_words: Annotated[
        int, Option(min=1, metavar="N", help="The most words in a summary.")
    ] = 100,
) -> None:
    """Extract the most nuclear parts of each text.

    An input's own tree is used if it has one. In JSON Lines the extract is the field `summary`.
    """
    from kugiri.summary import with_summary

    work = partial(with_summary, max_words=max_words, model=batch.load("trees"))
    batch.run(work, annotation=["sentences", "segments", "tree"], view=_view)


def _view(doc: Document) -> str:
    from kugiri.views.terminal import render

    return render(Document(doc.extra["summary"], doc.id))
