"""What rs3 and rs4 files hold beside the tree: inventories, signals and secondary edges.

It is kept in `doc.extra["rst"]` as plain JSON values. A unit is a range of segments, and a
signal's tokens are offsets. A digest ties both to the text and tree that they were read with.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import msgspec
from lxml import etree

from kugiri.document import Document, Span
from kugiri.errors import InputError
from kugiri.formats._losses import ERST, warn
from kugiri.formats._notices import notice
from kugiri.formats._units import Unit

_TOKEN = re.compile(r"[^ \t\r\n]+")


class Edge(msgspec.Struct):
    """A relation outside the tree."""

    source: Span
    target: Span
    relation: str


class Signal(msgspec.Struct, omit_defaults=True):
    """What marks the relation of `source` to its parent, or the secondary edge to `target`."""

    source: Span
    type: str
    subtype: str
    tokens: list[Span]
    target: Span | None = None
    status: str | None = None


class Layers(msgspec.Struct, omit_defaults=True):
    """The content of `doc.extra["rst"]`."""

    relations: list[tuple[str, str | None]] = []
    """Names with their types. RSTTool's schema elements have no type."""
    signal_types: list[tuple[str, str]] = []
    secondary_edges: list[Edge] = []
    signals: list[Signal] = []
    digest: str = ""


def store(doc: Document, layers: Layers) -> Document:
    """The document with these layers in place of any that it has."""
    layers.digest = _digest(doc) if layers.signals or layers.secondary_edges else ""
    return _with(doc, msgspec.json.decode(msgspec.json.encode(layers)))


def fetch(doc: Document) -> Layers:
    """The document's layers, less those that belong to another text or tree."""
    if not isinstance(stored := drop_stale(doc).extra.get(ERST), dict):
        return Layers()
    try:
        return msgspec.convert(stored, Layers)
    except msgspec.ValidationError as error:
        raise InputError(
            f"{doc.name}: in the field {ERST!r}: {error}. Mend or remove it."
        ) from None


def drop_stale(doc: Document) -> Document:
    """Remove signals and secondary edges, with a warning, if the text or tree has changed."""
    stored = doc.extra.get(ERST)
    if not isinstance(stored, dict):
        return doc
    anchored = stored.get("signals") or stored.get("secondary_edges")
    if not anchored or stored.get("digest") == _digest(doc):
        return doc
    warn("Signals and secondary edges were left out, as the text or tree has changed.")
    stale = ("signals", "secondary_edges", "digest")
    kept = {key: value for key, value in stored.items() if key not in stale}
    return _with(doc, kept)


def _with(doc: Document, plain: Mapping[str, object]) -> Document:
    extra = {key: value for key, value in doc.extra.items() if key != ERST}
    return replace(doc, extra={**extra, ERST: plain} if plain else extra)


def _digest(doc: Document) -> str:
    segments = doc.segment_offsets()
    nodes = sorted((node.bounds, node.nuclearity, node.child_relations) for node in doc.tree)
    return hashlib.sha256(json.dumps([doc.text, segments, nodes]).encode()).hexdigest()[:16]


def _tokens(doc: Document) -> list[Span]:
    """What rstWeb numbers: the runs between plain spaces, in each segment."""
    return [
        token.span()
        for segment in doc.segments
        for token in _TOKEN.finditer(doc.text, segment.start, segment.end)
    ]


def read_edges(elements: Iterable[etree._Element], units: Mapping[str, Unit]) -> dict[str, Edge]:
    """Secondary edges by id."""
    edges = {}
    for element in elements:
        ends = [element.get("source", ""), element.get("target", "")]
        source, target = (units[end].core if end in units else None for end in ends)
        key = element.get("id") or "-".join(ends)
        if source and target and key not in edges:
            edges[key] = Edge(source, target, element.get("relname", ""))
        else:
            notice(
                f"line {element.sourceline}: a repeated or dangling secondary edge was left out."
            )
    return edges


def read_signals(
    elements: Iterable[etree._Element],
    doc: Document,
    units: Mapping[str, Unit],
    edges: Mapping[str, Edge],
) -> list[Signal]:
    """Signals, with the offsets of their tokens."""
    signals = []
    tokens: dict[str, Span] = {}
    for element in elements:
        tokens = tokens or {str(number): span for number, span in enumerate(_tokens(doc), 1)}
        key, source, target = element.get("source", ""), None, None
        if key in edges:
            source, target = edges[key].source, edges[key].target
        elif key in units:
            # A unit's relation is that of the span which its satellites imply.
            source = units[key].core if units[key].relation in (None, "span") else units[key].span
        numbers = element.get("tokens", "").replace(",", " ").split()
        if source is None or not all(number in tokens for number in numbers):
            notice(f"line {element.sourceline}: a signal on a missing unit or token was left out.")
            continue
        kind, subtype = element.get("type", ""), element.get("subtype", "")
        spans = [tokens[number] for number in numbers]
        signals.append(Signal(source, kind, subtype, spans, target, element.get("status")))
    return signals


def write(
    doc: Document, layers: Layers, ids: Mapping[Span, str]
) -> dict[str, list[dict[str, str | None]]]:
    """The attributes of each `secedge` and `signal` element."""
    numbers = {span: str(number) for number, span in enumerate(_tokens(doc), 1)}
    found: dict[str, list[dict[str, str | None]]] = {"secedge": [], "signal": []}
    try:
        for edge in layers.secondary_edges:
            source, target = ids[edge.source], ids[edge.target]
            key = f"{source}-{target}"
            found["secedge"].append(
                {"id": key, "source": source, "target": target, "relname": edge.relation}
            )
        for signal in layers.signals:
            found["signal"].append(
                {
                    "source": "-".join(ids[end] for end in (signal.source, signal.target) if end),
                    "type": signal.type,
                    "subtype": signal.subtype,
                    "tokens": ",".join(numbers[token] for token in signal.tokens),
                    "status": signal.status,
                }
            )
    except KeyError as error:
        raise InputError(
            f"{doc.name}: a signal or secondary edge refers to {list(error.args[0])}, which is no "
            f"unit or token. Mend it in the field {ERST!r}."
        ) from None
    return found
