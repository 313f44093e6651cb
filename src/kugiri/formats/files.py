"""Joins the pure codecs and views to files: decoding, companion files and indexes."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from kugiri import limits
from kugiri.document import Document
from kugiri.errors import InputError
from kugiri.formats.options import UNDECODABLE, ReadOptions


def load_rs3(data: bytes, path: Path | None, options: ReadOptions) -> Document:
    """XML names its own encoding, unless the user names another."""
    from kugiri.formats import rs3

    default = codecs.lookup(options.encoding).name == "utf-8"
    return rs3.loads(data if default else options.decode(data))


def load_brat(data: bytes, path: Path | None, options: ReadOptions) -> Document:
    """An `.ann` file holds offsets into the `.txt` beside it."""
    from kugiri.formats import brat

    text = path.with_suffix(".txt") if path else None
    if text is None or not text.is_file():
        raise InputError("brat annotation needs its text. Put the .txt of the same name beside it.")
    try:
        raw = options.read_text(text)
    except InputError as error:
        raise InputError(f"with {text.name}: {error}") from None
    return brat.loads(options.decode(data), raw, text.stem)


def brat_entry(doc: Document, name: str) -> list[str | None]:
    """The roles that a folder's configuration must allow."""
    return list(dict.fromkeys(segment.role for segment in doc.segments))


def brat_index(entries: Iterable[list[str | None]], folder: Path) -> dict[str, str]:
    """The configuration files, but for any that the folder has."""
    from kugiri.formats import brat

    files = brat.configuration(role for roles in entries for role in roles)
    return {name: text for name, text in files.items() if not (folder / name).exists()}


def html_entry(doc: Document, name: str) -> dict[str, Any]:
    """A page's line in the index."""
    from kugiri.views import html

    return asdict(html.entry(doc, name))


def html_index(entries: Iterable[dict[str, Any]], folder: Path) -> dict[str, str]:
    """The page that links to the others."""
    from kugiri.views import html

    return {"index.html": html.index(html.Entry(**entry) for entry in entries)}


def rels_header(columns: Sequence[str]) -> str:
    """The first line of a `.rels` file."""
    from kugiri.formats.disrpt import RELS_HEADER

    return RELS_HEADER


def tok_records(
    lines: Iterable[str], stem: str, options: ReadOptions
) -> Iterator[tuple[str, Document | InputError]]:
    """The documents of a `.tok` file, one at a time."""
    block: list[str] = []
    first, size = 1, 0
    for number, line in enumerate(lines, 1):
        line = line.removeprefix("\ufeff")
        if line.startswith("#") and line[1:].lstrip().startswith("newdoc"):
            yield from _tok_block(block, first, stem, options)
            block, first, size = [], number, 0
        if (size := size + len(line)) > limits.MAX_RECORD:
            raise limits.too_long(f"the document at line {first}")
        block.append(line)
    yield from _tok_block(block, first, stem, options)


def _tok_block(
    block: list[str], first: int, stem: str, options: ReadOptions
) -> Iterator[tuple[str, Document | InputError]]:
    from kugiri.formats import disrpt

    place, data = f"the document at line {first}", "".join(block)
    try:
        if UNDECODABLE.search(data):
            raise options.undecodable()
        docs = disrpt.loads(data, first)
    except InputError as error:
        yield place, error
        return
    for doc in docs:
        yield place, replace(doc, id=doc.id or (stem if first == 1 else f"{stem}-{first}"))
