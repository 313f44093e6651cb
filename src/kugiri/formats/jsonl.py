"""JSON Lines: one document a line, with every field kept."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import fields
from functools import cache
from typing import Any

import msgspec

from kugiri.document import Chunk, Document, Node, Segment
from kugiri.errors import InputError
from kugiri.formats.options import LAYERS, UNDECODABLE, ReadOptions

_PARTS = {"segments": Segment, "tree": Node, "chunks": Chunk}
_ALWAYS = ("id", "text", "sentences", "segments", "tree")
# JSON allows these raw, but a reader that splits on every Unicode line end would break on them.
_LINE_ENDS = re.compile("[\x85\u2028\u2029]")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def dumps(doc: Document) -> str:
    """The document as a line of JSON, with its line end."""
    line = msgspec.json.encode(_to_object(doc)).decode()
    return _LINE_ENDS.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n"


def carry(extra: Mapping[str, Any], reserved: Collection[str]) -> dict[str, Any]:
    """Unknown fields, with `input_` before any name that Kugiri itself writes."""
    carried = {}
    for key, value in extra.items():
        name = key
        while name in reserved or (name != key and name in extra):
            name = f"input_{name}"
        carried[name] = value
    return carried


def records(
    lines: Iterable[str], stem: str, options: ReadOptions
) -> Iterator[tuple[str, Document | InputError]]:
    """Each line's place, and its document or what is wrong with it."""
    for number, line in enumerate(lines, 1):
        # Joining files leaves their byte order marks at the start of lines.
        content = line.lstrip("\ufeff").strip()
        if number == 1 and (content == "{" or content.startswith("[")):
            raise InputError("an array or indented JSON. Put one whole object on each line.")
        if content:
            try:
                yield f"line {number}", _document(line, f"{stem}-{number}", options)
            except InputError as error:
                yield f"line {number}", error


@cache
def _names(kind: type) -> tuple[str, ...]:
    return tuple(field.name for field in fields(kind) if field.name != "extra")


def _to_object(item: Document | Segment | Node | Chunk) -> dict[str, Any]:
    kind: type = type(item)
    names = _names(kind)
    found: dict[str, Any] = dict.fromkeys(_ALWAYS) if isinstance(item, Document) else {}
    for name in names:
        value = getattr(item, name)
        if name in found or value not in (None, (), ""):
            found[name] = [_to_object(part) for part in value] if name in _PARTS else value
    return found | carry(item.extra, names) if item.extra else found


def _gather(found: Any, kind: type) -> Any:
    """The object with its unknown fields under `extra`, and its null fields unset."""
    if not isinstance(found, dict):
        return found
    names = _names(kind)
    known = {name: value for name, value in found.items() if name in names and value is not None}
    return known | {"extra": {name: value for name, value in found.items() if name not in names}}


def _parse(line: str, options: ReadOptions) -> Any:
    if UNDECODABLE.search(line):
        raise options.undecodable()
    try:
        # Python's parser takes the NaN that pandas leaves in an empty field; msgspec's does not.
        found = json.loads(line.lstrip("\ufeff"))
        if _ESCAPED_SURROGATE.search(line):
            msgspec.json.encode(found)
    except UnicodeEncodeError:
        raise InputError("a string has a lone surrogate. Remove or replace it.") from None
    except (ValueError, RecursionError) as error:
        column = f" at column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"not valid JSON{column}. Put one whole object on each line.") from None
    return found


def _document(line: str, default_id: str, options: ReadOptions) -> Document:
    found = _parse(line, options)
    if not isinstance(found, dict):
        raise InputError("not a JSON object. Put one object with a `text` field on each line.")
    text_key, id_key = options.columns(list(found), "field")
    text = found.pop(text_key)
    name = found.pop(id_key) if id_key else None
    if isinstance(name, int | float) and not isinstance(name, bool):
        name = str(name) if name == name else None  # NaN is an empty field.
    displaced = {key: found.pop(key) for key in ("id", "text") if key in found}
    for layer in LAYERS - options.layers:
        found.pop(layer, None)
    for layer, kind in _PARTS.items():
        if isinstance(found.get(layer), list):
            found[layer] = [_gather(part, kind) for part in found[layer]]
    found = _gather(found, Document)
    found["extra"] |= displaced
    found |= {"text": text, "id": default_id if name in (None, "") else name}
    try:
        return msgspec.convert(found, Document, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}. Mend that field.") from None
