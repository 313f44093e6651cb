"""`kugiri agree`"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from kugiri.cli import annotated, options
from kugiri.cli.messages import say
from kugiri.document import Document

if TYPE_CHECKING:
    from kugiri.agreement import Yield


def command(
    files: Annotated[
        list[str], Argument(metavar="FILE", help="Each teacher's trees: a file or a folder.")
    ],
    min_edus: Annotated[
        int | None, Option(metavar="N", help="Drop smaller subtrees.  [default: 9]")
    ] = None,
    max_edus: Annotated[
        int | None, Option(metavar="N", help="Look inside larger subtrees.  [default: 240]")
    ] = None,
    whole: Annotated[
        bool, Option("--whole", help="Keep only whole agreed trees, by default of any size.")
    ] = False,
    votes: Annotated[
        int | None,
        Option(metavar="M", help="How many teachers must hold a node: a majority.  [default: all]"),
    ] = None,
    relation_map: annotated.RelationMap = None,
    skip_empty: Annotated[
        bool, Option("--skip-empty", help="Leave out the documents in which nothing is kept.")
    ] = False,
    output: options.Output = None,
    to: options.To = None,
    from_: annotated.From = None,
    encoding: annotated.Encoding = "utf-8",
) -> None:
    """Keep the subtrees that several parsers agree on.

    Every teacher must have parsed the same EDUs. Each document is written with its whole text, and
    a forest of the agreed subtrees.
    """
    from kugiri import relations
    from kugiri.agreement import Yield, agree
    from kugiri.formats import write
    from kugiri.formats.writing import writing_to

    output = None if output == Path("-") else output
    if len(files) == 1:
        say("warning: one teacher agrees with itself. Name a file or a folder for each teacher.")
    forests = agree(
        [annotated.annotated(path, from_, encoding) for path in files],
        min_edus=min_edus,
        max_edus=max_edus,
        votes=votes,
        whole=whole,
        relation_map=relations.relation_map(relation_map) if relation_map else None,
        names=files,
    )
    if output:
        annotated.protect(files, output)
    kept = Yield()

    def counted() -> Iterator[Document]:
        for doc in forests:
            kept.add(doc)
            if doc.tree or not skip_empty:
                yield doc

    with writing_to(output):
        write(counted(), output or "-", format=to)
    typer.echo(_summary(kept), err=output is None)
    if not kept.trees:
        say("warning: nothing was kept. Try a lower --min-edus, --votes or --relation-map.")


def _summary(kept: Yield) -> str:
    from kugiri.scoring.report import table

    totals = [
        ["", "Kept", "Of"],
        ["Documents", f"{kept.documents_kept:,}", f"{kept.documents:,}"],
        ["EDUs", f"{kept.edus_kept:,}", f"{kept.edus:,}"],
        ["Trees", f"{kept.trees:,}", ""],
        ["Nodes", f"{kept.nodes:,}", ""],
    ]
    relations = [["Relation", "Nodes", "%"]]
    for name, count in kept.relations.most_common():
        relations.append([name, f"{count:,}", f"{100 * count / kept.nodes:.1f}"])
    return f"{table(totals)}\n\n{table(relations)}".rstrip()
