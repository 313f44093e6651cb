"""JSON Lines: one document a line, with every field kept."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import fields
from functools import cache
from itertools import chain
from typing import Any

import msgspec

from kugiri import limits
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
    begun = False
    for number, line in enumerate(lines, 1):
        # Joining files leaves their byte order marks at the start of lines.
        content = line.lstrip("\ufeff").strip()
        if not begun and (content == "{" or content.startswith("[")):
            raise InputError("an array or indented JSON. Put one whole object on each line.")
        if content:
            begun = True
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
    known = {name: value for name, value in found.items() if name in names and not _null(value)}
    if isinstance(chances := known.get("probabilities"), dict):
        known["probabilities"] = {name: p for name, p in chances.items() if not _null(p)}
    return known | {"extra": {name: value for name, value in found.items() if name not in names}}


def _null(value: Any) -> bool:
    """pandas leaves null or NaN in an empty field."""
    return value is None or (isinstance(value, float) and value != value)


def _distinct(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs) and any(found[name] != value for name, value in pairs):
        raise InputError("an object has two fields of one name. Rename or remove one.")
    return found


def parse(line: str) -> Any:
    """A JSON value, unless it is one that could not be written again."""
    too_deep = InputError(f"fields are nested over {limits.MAX_NESTING} deep. Flatten them.")
    try:
        # Python's parser takes the NaN that pandas leaves in an empty field; msgspec's does not.
        found = json.loads(line, object_pairs_hook=_distinct)
        if _nests_deeper(found, limits.MAX_NESTING):
            raise too_deep
        if _ESCAPED_SURROGATE.search(line):
            msgspec.json.encode(found)
    except UnicodeEncodeError:
        raise InputError("a string has a lone surrogate. Remove or replace it.") from None
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        column = f" at column {error.colno}" if isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"not valid JSON{column}. Put one whole object on each line.") from None
    return found


def _nests_deeper(value: Any, most: int) -> bool:
    level: list[Any] = [[value]]
    for _ in range(most + 1):
        parts = chain.from_iterable(p.values() if type(p) is dict else p for p in level)
        if not (level := [part for part in parts if type(part) in (dict, list)]):
            return False
    return True


def _document(line: str, default_id: str, options: ReadOptions) -> Document:
    # UTF-16 has a NUL beside each ASCII character, and JSON has none.
    if UNDECODABLE.search(line) or line.count("\0") * 4 > len(line):
        raise options.undecodable()
    found = parse(line.lstrip("\ufeff"))
    if not isinstance(found, dict):
        raise InputError("not a JSON object. Put one object with a `text` field on each line.")
    text_key, id_key = options.columns(list(found), "field")
    text = found.pop(text_key)
    name = found.pop(id_key) if id_key else None
    if _null(name) or name == "":
        name = default_id
    elif isinstance(name, int | float) and not isinstance(name, bool):
        # pandas writes 7.0 in a column that has an empty cell.
        name = str(name).removesuffix(".0")
    displaced = {key: found.pop(key) for key in ("id", "text") if key in found}
    for layer in LAYERS - options.layers:
        found.pop(layer, None)
    for layer, kind in _PARTS.items():
        if isinstance(found.get(layer), list):
            found[layer] = [_gather(part, kind) for part in found[layer]]
    found = _gather(found, Document)
    found["extra"] |= displaced
    found |= {"text": "" if _null(text) else text, "id": name}
    try:
        return msgspec.convert(found, Document, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{error}. Mend that field.") from None
