"""CSV and TSV as people save them, with a document in each row."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise

from kugiri import limits
from kugiri.document import Document
from kugiri.errors import InputError
from kugiri.formats import csv_segments
from kugiri.formats._notices import notice
from kugiri.formats.cells import Row
from kugiri.formats.options import UNDECODABLE, ReadOptions, fold

_SEPARATORS = ",;\t|"
_HEADER_LINES = 30
"""How far down the header may be."""

_Numbered = tuple[int, list[str] | InputError]


def records(
    lines: Iterable[str], stem: str, options: ReadOptions, delimiter: str = ","
) -> Iterator[tuple[str, Document | InputError]]:
    """Each row's place, and its document or what is wrong with it."""
    csv.field_size_limit(2**31 - 1)
    lines = iter(lines)
    top = list(islice(lines, _HEADER_LINES))
    if top:
        top[0] = top[0].lstrip("\ufeff")
    if not "".join(top).strip():
        return
    delimiter, above, skipped, header = _find_header(top, options, delimiter)
    titles = "".join(top[:above]).strip(f'{_SEPARATORS}" \r\n')
    if titles and not titles.lower().startswith("sep="):
        notice(f"the header is row {above + 1}, and what is above it was left out.")
    names = _names(header)
    text_key, id_key = options.columns(names, "column")
    if [cell.strip() for cell in header].count(text_key) > 1:
        raise InputError(f"more than one column is named {text_key!r}. Rename all but one.")
    needed = max(names.index(key) for key in (text_key, id_key) if key) + 1
    spaced = top[skipped - 1].count(f"{delimiter} ") == len(names) - 1 > 0
    body = _cells(chain(top[skipped:], lines), delimiter, spaced, len(names))
    rows = _rows(_aligned(enumerate(body, above + 2), header), header, names, needed, options)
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
            for above, (before, row) in enumerate(pairwise(chain([[]], reader))):
                if wanted in map(fold, row) and not _is_data(row, before):
                    rank = (len(row) == 1, above, -len(row))
                    found.append((rank, (delimiter, above, reader.line_num, row)))
    if found:
        return min(found, key=lambda candidate: candidate[0])[1]
    if UNDECODABLE.search("".join(top)) or "\0" in top[0]:
        raise options.undecodable()
    # The cells are not listed: in a table with no header they are a note's text.
    raise InputError(
        f"no column is named {options.text_column or 'text'!r}. The table needs a header row; "
        "name the column that holds the text with --text-column."
    )


def _is_data(row: list[str], before: list[str]) -> bool:
    """Whether a cell only happens to spell a column's name, as in `17,text,Call back`."""
    filled, above = (sum(bool(cell.strip()) for cell in cells) for cells in (row, before))
    return above >= filled > 1 and any(map(str.isdigit, "".join(row)))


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
        size = 0
        for line in lines:
            if not taken:
                # Joining files leaves their byte order marks at the start of rows.
                line, size = line.removeprefix("\ufeff"), 0
            if (size := size + len(line)) > limits.MAX_RECORD:
                raise limits.too_long("a row with an unclosed quotation mark, or a very long cell,")
            taken.append(line)
            yield line

    def as_unquoted() -> list[list[str]] | None:
        """Databases write TSV with no quoting, so that a quotation mark is just text."""
        if delimiter != "\t" or any(line.count("\t") != width - 1 for line in taken):
            return None
        return [line.rstrip("\r\n").split("\t") for line in taken]

    reader = csv.reader(remembered(), delimiter=delimiter, skipinitialspace=spaced, strict=True)
    while True:
        taken.clear()
        try:
            row = next(reader, None)
        except csv.Error:
            if literal := as_unquoted():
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
        literal = as_unquoted() if width > 1 and len(taken) > 1 else None
        if literal and all(cells[0].strip() for cells in literal):
            yield InputError(
                f"{len(taken):,} lines may each be a row, or be joined by a quoted cell. Save the "
                "table as CSV, where quotation marks have one meaning."
            )
        else:
            yield row


def _aligned(body: Iterable[_Numbered], header: list[str]) -> Iterator[_Numbered]:
    """The rows in the header's order, less the header again where two files were joined."""
    names = list(map(fold, header))
    ranked = sorted(range(len(names)), key=names.__getitem__)
    # Spares folding every note, to learn that it is no column's name.
    longest = 4 * max(map(len, header))
    order = None
    for number, cells in body:
        if isinstance(cells, InputError):
            yield number, cells
        elif cells == header:
            order = None
        elif (
            len(cells) > 1
            and all(len(cell) <= longest for cell in cells)
            and sorted(again := list(map(fold, cells))) == sorted(names)
        ):
            places = sorted(range(len(again)), key=again.__getitem__)
            order = None if again == names else dict(zip(ranked, places, strict=True))
        elif order:
            cells += [""] * (len(names) - len(cells))
            yield number, [*(cells[order[i]] for i in range(len(names))), *cells[len(names) :]]
        else:
            yield number, cells


def _rows(
    body: Iterable[_Numbered],
    header: list[str],
    names: list[str],
    needed: int,
    options: ReadOptions,
) -> Iterator[tuple[int, Row | InputError]]:
    if UNDECODABLE.search("".join(header)):
        raise options.undecodable()
    unnamed = {name for name, cell in zip(names, header, strict=True) if not cell.strip()}
    named = max(index for index, name in enumerate(names, 1) if name not in unnamed)
    warned = False
    for number, cells in body:
        if isinstance(cells, InputError):
            yield number, cells
        elif not any(map(str.strip, cells)):
            continue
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
            if len(cells) < named and not warned:
                warned = True
                notice(
                    f"row {number} is the first with fewer cells than the header, and the rest "
                    "were read as empty. If a line break split it, put that cell in quotation "
                    "marks."
                )
            pairs = zip(names, chain(cells, [""] * len(names)), strict=False)
            yield number, {name: cell for name, cell in pairs if cell or name not in unnamed}
