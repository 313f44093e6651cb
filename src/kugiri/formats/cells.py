"""Rows of cells that a spreadsheet opens as they were meant: UTF-8 with a BOM, and no formulas."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from kugiri.document import Document
from kugiri.formats.jsonl import carry

OTHER = "other_fields"
"""The last column: a JSON object of whatever has no column of its own."""

Row = dict[str, Any]

# Japanese Excel takes the full-width signs too. Leading apostrophes count, so that `unguard` can
# tell ours from the user's.
_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
# What a spreadsheet turns into a number, date, time or truth value, and saves in another spelling.
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}"
_VALUE = re.compile(
    rf"'*(true|false|(?=.*\d)([\d\s.,:/%()$¥€£．，：／％（）￥年月日時分秒ehrst+－-]|{_MONTH}|[ap]m"
    r"|令和|平成|昭和){1,40})",
    re.IGNORECASE,
)
_PROSE = frozenset({"text", "head_text", "dependent_text"})
_MAX_REPEATED = 1000
"""A longer field of a document is written on its first row only."""


def guard(cell: str, *, prose: bool = False) -> str:
    """The cell, after an apostrophe if a spreadsheet would run it or, for `prose`, respell it."""
    if prose:
        risky = bool(_FORMULA.match(cell) or (len(cell) < 100 and _VALUE.fullmatch(cell)))
    else:
        risky = bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def unguard(cell: str, *, prose: bool = False) -> str:
    """The inverse of `guard`."""
    return cell[1:] if cell[:1] == "'" and guard(cell[1:], prose=prose) == cell else cell


def with_fields(doc: Document, rows: list[Row], reserved: Iterable[str]) -> list[Row]:
    """The rows with the document's unknown fields: on each, or if bulky on the first."""
    taken = {*reserved, OTHER, *(name for row in rows for name in row)}
    for name, value in carry(doc.extra, taken).items():
        bulky = _nested(value) or len(str(value)) > _MAX_REPEATED
        for row in rows[:1] if bulky else rows:
            row[name] = value
    return rows


def plain_names(rows: Iterable[Row]) -> list[str]:
    """The names that can be columns, as they first appear."""
    names = (name for row in rows for name, value in row.items() if not _nested(value))
    return list(dict.fromkeys(names))


def header(columns: Sequence[str], delimiter: str = ",") -> str:
    """The first line. Without the BOM, Excel reads UTF-8 as the system's encoding."""
    return "\ufeff" + _lines([[*map(guard, columns), OTHER]], delimiter)


def lines(rows: Iterable[Row], columns: Sequence[str], delimiter: str = ",") -> str:
    """The rows under a header of these columns."""
    known = set(columns)

    def cells(row: Row) -> list[str]:
        other = {
            name: value
            for name, value in row.items()
            if value is not None and (name not in known or _nested(value))
        }
        own = (_cell(None if name in other else row.get(name), name) for name in columns)
        return [*own, msgspec.json.encode(other).decode() if other else ""]

    return _lines(map(cells, rows), delimiter)


def _nested(value: Any) -> bool:
    return isinstance(value, Mapping | list | tuple)


def _cell(value: Any, column: str) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return guard(value, prose=column in _PROSE)
    return "" if value is None or value != value else str(value)


def _lines(rows: Iterable[list[str]], delimiter: str) -> str:
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()
