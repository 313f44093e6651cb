"""What the commands that compare annotated inputs have in common."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from typer import Option

from kugiri.document import Document
from kugiri.errors import KugiriError

From = Annotated[
    str | None,
    Option(
        "--from",
        metavar="FORMAT",
        help="The format to read from folders, standard input (by default jsonl) and files whose "
        "extension shows none.",
    ),
]
Encoding = Annotated[
    str, Option(metavar="NAME", help="The encoding of the inputs. A .jsonl file is always UTF-8.")
]
RelationMap = Annotated[
    str | None,
    Option(
        metavar="gum|rst-dt|FILE",
        help="Compare classes of relations: GUM's 15, RST-DT's 18, or those in a file with a "
        "relation and its class on each line.",
    ),
]


def annotated(
    path: str,
    format: str | None,
    encoding: str,
    text_column: str | None = None,
    id_column: str | None = None,
) -> Iterator[Document]:
    """One input's documents. The inputs may differ in format, so a file's extension comes first."""
    from kugiri.formats import stream
    from kugiri.formats.table import of_path

    if path == "-":
        format = format or "jsonl"
    elif Path(path).is_file() and (own := of_path(Path(path))) and own.name != "text":
        format = own.name
    return stream(
        path,
        format=format,
        encoding="utf-8" if format == "jsonl" else encoding,
        text_column=text_column,
        id_column=id_column,
    )


def protect(inputs: Iterable[str], output: Path) -> None:
    """Refuse an output that is one of the inputs, whether file or folder, or lies inside one."""
    for path in map(Path, inputs):
        same = path.exists() and output.exists() and path.samefile(output)
        if same or output.resolve().is_relative_to(path.resolve()):
            raise KugiriError(f"{output} would change the input {path}. Write elsewhere.")
