"""`kugiri convert`."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

from typer import Option

from kugiri.cli.batch import Batch, batch_command
from kugiri.document import Document
from kugiri.errors import KugiriError


@batch_command(model=None)
def command(
    batch: Batch,
    binarise: Annotated[
        bool, Option("--binarise", "--binarize", help="Give every node two children.")
    ] = False,
    flatten: Annotated[
        bool, Option("--flatten", help="Merge right-branching multinuclear nodes into lists.")
    ] = False,
    coarse: Annotated[
        bool, Option("--coarse", help="Use GUM's 15 relation classes: --relation-map gum.")
    ] = False,
    relation_map: Annotated[
        str | None,
        Option(metavar="MAP", help="Replace relations with their classes: gum, rst-dt or a file."),
    ] = None,
    sentence_leaves: Annotated[
        bool, Option("--sentence-leaves", help="Make each sentence one leaf of the tree.")
    ] = False,
) -> None:
    """Convert any format to any other, with no model."""
    from kugiri import relations, reshape, tree

    if binarise and flatten:
        raise KugiriError("give --binarise or --flatten. Each undoes the other.")
    steps: list[Callable[[Document], Document]] = []
    if sentence_leaves:
        steps.append(reshape.sentence_leaves)
    # Before the labels are coarse, while lists of different kinds can still be told apart.
    if binarise or flatten:
        steps.append(tree.binarise if binarise else reshape.flatten)
    if coarse or relation_map:
        mapping = relations.relation_map(relation_map or "gum")
        steps.append(partial(relations.relabel, mapping=mapping))

    def work(doc: Document) -> Document:
        for step in steps:
            doc = step(doc)
        return doc

    batch.run(work, annotation=True)
