"""`kugiri shares`."""

import csv
import io
import json
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from kugiri.cli import annotated as shared
from kugiri.errors import KugiriError

if TYPE_CHECKING:
    from kugiri.clinical import Shares

_TOTAL = "(all)"


def command(
    inputs: Annotated[
        list[str] | None,
        Argument(
            metavar="INPUT",
            help="Labelled notes, as `kugiri clinical` writes them. With none, or -, standard "
            "input.",
        ),
    ] = None,
    group_by: Annotated[
        list[str] | None,
        Option(
            metavar="COLUMN",
            help="A row for each value of this column, or of id (each note), folder or heading. "
            "Repeat it to cross columns.",
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .csv, .jsonl or .txt file.")
    ] = None,
    to: Annotated[
        str | None,
        Option(metavar="FORMAT", help="csv, jsonl or txt. By default the extension of -o, or txt."),
    ] = None,
    from_: shared.From = None,
    encoding: shared.Encoding = "utf-8",
) -> None:
    """Give the share of each role and certainty level in labelled notes, in percent of segments."""
    from kugiri.clinical import shares
    from kugiri.formats.writing import save

    if not inputs and sys.stdin.isatty():
        raise KugiriError("no input. Name the output of `kugiri clinical`.")
    inputs, columns = inputs or ["-"], group_by or []
    output = None if output == Path("-") else output
    writers = {"csv": _csv, "jsonl": _jsonl, "txt": _text}
    format = (to or (output.suffix[1:] if output else "txt")).lower()
    if format not in writers:
        raise KugiriError("shares are written as csv, jsonl or txt. Pick one with --to.")
    if output:
        shared.protect(inputs, output)
    docs = (doc for path in inputs for doc in shared.annotated(path, from_, encoding))
    text = writers[format](shares(docs, columns), columns)
    if output is None:
        sys.stdout.buffer.write(text.encode())
    else:
        save(output, text)


def _cells(rows: Sequence[Shares], columns: Sequence[str], *tables: str) -> list[list[str]]:
    """A header, then a line for each row, with these of its tables."""
    labels = [label for table in tables for label in getattr(rows[0], table)]
    lines = [[*columns, "notes", "segments", *labels]]
    for row in rows:
        shares = [share for table in tables for share in getattr(row, table).values()]
        figures = [f"{share:.1f}" if row.segments else "" for share in shares]
        group = row.group or [_TOTAL] * len(columns)
        lines.append([*group, str(row.notes), str(row.segments), *figures])
    return lines


def _text(rows: Sequence[Shares], columns: Sequence[str]) -> str:
    from kugiri.scoring.report import table
    from kugiri.views.text import one_line

    parts = _cells(rows, columns, "certainty", "flags"), _cells(rows, columns, "roles")
    for line in parts[1]:
        del line[len(columns) : len(columns) + 2]
    return "\n\n".join(table([list(map(one_line, line)) for line in part]) for part in parts) + "\n"


def _csv(rows: Sequence[Shares], columns: Sequence[str]) -> str:
    from kugiri.formats.cells import guard

    text = io.StringIO(newline="")
    lines = _cells(rows, columns, "certainty", "roles", "flags")
    csv.writer(text).writerows(map(guard, line) for line in lines)
    return "\ufeff" + text.getvalue()


def _jsonl(rows: Sequence[Shares], columns: Sequence[str]) -> str:
    records = (asdict(row) | {"group": dict(zip(columns, row.group, strict=False))} for row in rows)
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
