"""How large an input may be. docs/limits.md states these for users."""

import os
from pathlib import Path
from typing import IO

from kugiri.errors import InputError

MAX_CHARACTERS = 10_000_000
"""In the text of one document: three long novels."""
MAX_SEGMENTS = 1_000_000
"""In one document."""
MAX_TEXT_BYTES = 4 * MAX_CHARACTERS + 4
"""In a file of plain text. No encoding needs more for the longest text and a byte order mark."""
MAX_RECORD = 200_000_000
"""For one document with its annotation: the bytes of its own file, or its characters in another."""
MAX_NESTING = 100
"""Of arrays and objects in JSON. Writers and workers recurse over unknown fields."""
MAX_SETTINGS_BYTES = 100_000_000
"""In a file that an option names, such as a tokenizer."""

_BLOCK = 1 << 16


def read_whole(file: IO[bytes] | Path, most: int) -> bytes:
    """The bytes of one document's file, unless there are over `most`."""
    if isinstance(file, Path):
        with file.open("rb") as opened:
            return read_whole(opened, most)
    size, blocks = _size(file), []
    if size <= most:
        # A pipe or a gzipped file shows its size only as it is read.
        size = 0
        while size <= most and (block := file.read(_BLOCK)):
            size += len(block)
            blocks.append(block)
            if len(block) < _BLOCK and file.isatty():
                break  # A terminal would wait for a second Ctrl-D.
    if size > most:
        raise InputError(
            f"over {most:,} bytes, the limit for one document. Split it, or if it holds many "
            "documents, name its format with --from."
        )
    return b"".join(blocks)


def too_long(what: str) -> InputError:
    """The error for a document, in a file of many, whose end is too far off to look for."""
    return InputError(
        f"{what} is over {MAX_RECORD:,} characters, so the rest of the file was not read. Split "
        "that document."
    )


def _size(file: IO[bytes]) -> int:
    try:
        return os.fstat(file.fileno()).st_size
    except OSError:
        return 0
