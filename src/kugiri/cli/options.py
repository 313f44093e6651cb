"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Inputs = Annotated[
    list[str] | None,
    Argument(metavar="INPUT", help="Files or folders. With none, or -, standard input."),
]
Output = Annotated[
    Path | None,
    Option(
        "--output",
        "-o",
        readable=False,
        help="A file, or a folder for a format with one document a file.",
    ),
]
To = Annotated[
    str | None,
    Option(
        "--to",
        metavar="FORMAT",
        help="jsonl, csv, tsv, relations, terminal, html, svg, rs3, rs4, dis, rsd, tok, rels, "
        "edus, brat or text. By default the extension of -o, and else terminal.",
    ),
]
From = Annotated[
    str | None,
    Option(
        "--from",
        metavar="FORMAT",
        help="The input's format. In a folder, only files of this format are read. By default "
        "the extension, and text for standard input.",
    ),
]
Encoding = Annotated[
    str, Option(metavar="NAME", help="The input's encoding. Japanese Windows files are cp932.")
]
TextColumn = Annotated[
    str | None, Option(metavar="NAME", help="The column or field with the text.  [default: text]")
]
IdColumn = Annotated[
    str | None, Option(metavar="NAME", help="The column or field with the id.  [default: id]")
]
RawText = Annotated[
    bool,
    Option("--raw-text", help="Move a tree file's annotation onto the .txt of the same name."),
]
Resume = Annotated[
    bool,
    Option("--resume/--restart", help="Go on from an interrupted run to the same -o, or drop it."),
]
ModelNames = Annotated[
    list[str],
    Option(
        "--model",
        "-m",
        metavar="NAME",
        help="A shipped model's name, or a model folder. Repeat it for an ensemble.",
    ),
]
Device = Annotated[str, Option(metavar="NAME", help="cpu or cuda.")]
Workers = Annotated[
    int, Option(min=1, metavar="N", help="How many processes share the documents and the cores.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]
KeepSegments = Annotated[
    bool, Option("--keep-segments", help="Take the input's segments as they are.")
]
KeepSentences = Annotated[
    bool, Option("--keep-sentences", help="Take the input's sentences as they are.")
]
