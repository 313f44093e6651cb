"""`kugiri score`"""

import json
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from kugiri.cli import annotated
from kugiri.errors import KugiriError


class Parseval(StrEnum):
    original = "original"
    rst = "rst"


def command(
    gold: Annotated[str, Argument(metavar="GOLD", help="A file or a folder.")],
    predicted: Annotated[
        str, Argument(metavar="PREDICTED", help="A file, a folder, or - for standard input.")
    ],
    parseval: Annotated[
        Parseval, Option(help="Original Parseval, or Marcu's RST-Parseval.")
    ] = Parseval.original,
    relation_map: annotated.RelationMap = None,
    baseline: Annotated[
        str | None,
        Option(metavar="PATH", help="A second system's output, to compare by a paired bootstrap."),
    ] = None,
    resamples: Annotated[
        int, Option(metavar="N", help="Bootstrap resamples of the documents. 0 for no intervals.")
    ] = 1000,
    seed: Annotated[int, Option(metavar="N", help="The seed of the resamples.")] = 0,
    brief: Annotated[bool, Option("--brief", help="Leave out the tables by label.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print every figure as JSON.")] = False,
    html: Annotated[
        Path | None, Option(metavar="FILE.html", help="Write a page of gold beside predicted.")
    ] = None,
    chart: Annotated[
        Path | None, Option(metavar="FILE.svg", help="Write a chart of F1 by relation or role.")
    ] = None,
    from_: annotated.From = None,
    encoding: annotated.Encoding = "utf-8",
    text_column: Annotated[
        str | None, Option(metavar="NAME", help="The column or field of GOLD with the text.")
    ] = None,
    id_column: Annotated[
        str | None, Option(metavar="NAME", help="The column or field of GOLD with the id.")
    ] = None,
) -> None:
    """Score segments, RST trees or clinical labels against gold.

    The measures are those that both sides hold. Documents pair by id, and their texts may differ
    only in white space.
    """
    from kugiri import relations
    from kugiri.scoring import score
    from kugiri.scoring.report import render

    if chart and chart.suffix.lower() != ".svg":
        raise KugiriError(f"{chart}: the chart is SVG. Give it a name that ends in .svg.")
    for path in filter(None, (html, chart)):
        annotated.protect(filter(None, (gold, predicted, baseline, relation_map)), path)
    mapping = relations.relation_map(relation_map) if relation_map else None
    truth = list(annotated.annotated(gold, from_, encoding, text_column, id_column))
    guesses = list(annotated.annotated(predicted, from_, encoding))
    scores = score(
        truth,
        guesses,
        parseval=parseval.value,
        relation_map=mapping,
        baseline=annotated.annotated(baseline, from_, encoding) if baseline else None,
        resamples=resamples,
        seed=seed,
    )
    if html or chart:
        from kugiri.formats.writing import save
        from kugiri.views import comparison

        if chart:
            save(chart, comparison.chart(scores))
        if html:
            save(html, comparison.page(truth, guesses, scores, mapping))
    if as_json:
        typer.echo(json.dumps(scores.to_dict(), ensure_ascii=False, indent=2))
    else:
        typer.echo(render(scores, tables=not brief))
