"""Markdown tables, and the pages that hold them."""

import re
from collections.abc import Iterable
from pathlib import Path

Table = list[list[str]]
"""A header, then the rows."""


def markdown(table: Table) -> str:
    header, *rows = table
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def show(tables: Iterable[Table], page: Path | None) -> None:
    """Print each table as it comes, and put it in the page if there is one."""
    for table in map(markdown, tables):
        print(table, flush=True)
        if page:
            fill(page, table)


def fill(page: Path, table: str) -> None:
    """Put a table in place of the page's table with the same header."""
    header = table.splitlines(keepends=True)[0]
    pattern = rf"^{re.escape(header)}(\|.*\n)+"
    text, count = re.subn(pattern, lambda _: table, page.read_text("utf-8"), flags=re.MULTILINE)
    if count != 1:
        raise SystemExit(f"{page} needs exactly one table with the header {header}")
    page.write_text(text, "utf-8")
