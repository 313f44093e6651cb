"""CSV and TSV as people save them, with a document in each row."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice

from kugiri.document import Document
from kugiri.errors import InputError
from kugiri.formats import csv_segments
from kugiri.formats._notices import notice
from kugiri.formats.cells import Row
from kugiri.formats.options import UNDECODABLE, ReadOptions, fold

_SEPARATORS = ",;\t|"
_HEADER_LINES = 30
"""How far down the header may be."""


def records(
    lines: Iterable[str], stem: str, options: ReadOptions, delimiter: str = ","
) -> Iterator[tuple[str, Document | InputError]]:
    """Each row's place, and its document or what is wrong with it."""
    csv.field_size_limit(2**31 - 1)
    lines = iter(lines)
    top = list(islice(lines, _HEADER_LINES))
    if top:
        top[0] = top[0].removeprefix("\ufeff")
    if not "".join(top).strip():
        return
    delimiter, above, skipped, header = _find_header(top, options, delimiter)
    titles = "".join(top[:above]).strip(f'{_SEPARATORS}" \r\n')
    if titles and not titles.lower().startswith("sep="):
        notice(f"the header is row {above + 1}, and what is above it was left out.")
    names = _names(header)
    text_key, id_key = options.columns(names, "column")
    needed = max(names.index(key) for key in (text_key, id_key) if key) + 1
    spaced = top[skipped - 1].count(f"{delimiter} ") == len(names) - 1 > 0
    body = _cells(chain(top[skipped:], lines), delimiter, spaced, len(names))
    rows = _rows(enumerate(body, above + 2), header, names, needed, options)
    if fold(text_key) == "text" and csv_segments.is_segment_table(names):
        yield from csv_segments.documents(rows, stem)
        return
    for number, row in rows:
        if isinstance(row, InputError):
            yield f"row {number}", row
            continue
        text, id = row.pop(text_key), row.pop(id_key).strip() if id_key else ""
        yield f"row {number}", Document(text, id or f"{stem}-{number - above - 1}", extra=row)


def _find_header(
    top: list[str], options: ReadOptions, usual: str
) -> tuple[str, int, int, list[str]]:
    """The separator, the rows above the header, the lines up to its end, and its cells.

    It is the first row that names the text column. A row of one cell may be a title, so it comes
    after any wider one.
    """
    wanted = fold(options.text_column or "text")
    found = []
    for delimiter in dict.fromkeys(usual + _SEPARATORS):
        reader = csv.reader(top, delimiter=delimiter, skipinitialspace=True)
        with suppress(csv.Error):
            for above, row in enumerate(reader):
                if wanted in map(fold, row):
                    rank = (len(row) == 1, above, -len(row))
                    found.append((rank, (delimiter, above, reader.line_num, row)))
    if found:
        return min(found, key=lambda candidate: candidate[0])[1]
    if UNDECODABLE.search("".join(top)):
        raise options.undecodable()
    # The cells are not listed: in a table with no header they are a note's text.
    raise InputError(
        f"no column is named {options.text_column or 'text'!r}. The table needs a header row; "
        "name the column that holds the text with --text-column."
    )


def _names(header: list[str]) -> list[str]:
    """A distinct name for each column. Spreadsheets leave unnamed empty ones."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell.strip() or f"column_{number}"
        while name in names:
            name = f"{name}_{number}"
        names[name] = None
    return list(names)


def _cells(
    lines: Iterable[str], delimiter: str, spaced: bool, width: int
) -> Iterator[list[str] | InputError]:
    taken: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=delimiter, skipinitialspace=spaced, strict=True)
    while True:
        taken.clear()
        try:
            row = next(reader, None)
        except csv.Error:
            # Databases write TSV with no quoting, so that a quotation mark is just text.
            literal = [line.rstrip("\r\n").split("\t") for line in taken]
            if delimiter == "\t" and all(len(row) == width for row in literal):
                yield from literal
            else:
                lost = f" This cost {len(taken):,} lines." if len(taken) > 1 else ""
                yield InputError(
                    f"a quotation mark is unclosed, or inside a quoted cell and not doubled.{lost} "
                    "Mend it, or export the table again."
                )
            continue
        if row is None:
            return
        yield row


def _rows(
    body: Iterable[tuple[int, list[str] | InputError]],
    header: list[str],
    names: list[str],
    needed: int,
    options: ReadOptions,
) -> Iterator[tuple[int, Row | InputError]]:
    if UNDECODABLE.search("".join(header)):
        raise options.undecodable()
    unnamed = {name for name, cell in zip(names, header, strict=True) if not cell.strip()}
    for number, cells in body:
        if isinstance(cells, InputError):
            yield number, cells
        elif not any(map(str.strip, cells)) or [cells[0].lstrip("\ufeff"), *cells[1:]] == header:
            continue  # An empty row, or the header again where two files were joined.
        elif any(map(UNDECODABLE.search, cells)):
            yield number, options.undecodable()
        elif len(cells) < needed or any(map(str.strip, cells[len(names) :])):
            counted = "1 cell" if len(cells) == 1 else f"{len(cells)} cells"
            problem = (
                f"{counted}, where the header has {len(names)}. Put quotation marks "
                "around a cell that holds a separator or a line break."
            )
            yield number, InputError(problem)
        else:
            pairs = zip(names, chain(cells, [""] * len(names)), strict=False)
            yield number, {name: cell for name, cell in pairs if cell or name not in unnamed}
