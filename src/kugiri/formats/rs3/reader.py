"""Reading rs3 and rs4. docs/treebanks.md gives the rules for what the formats leave open."""

from codecs import BOM_UTF8
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from lxml import etree

from kugiri.document import Document
from kugiri.errors import InputError
from kugiri.formats._notices import notice
from kugiri.formats._units import Unit, grow, join
from kugiri.formats.rs3 import erst
from kugiri.formats.rs3.writer import inventory

_ATTRIBUTES = {
    "segment": {"id", "parent", "relname"},
    "group": {"id", "parent", "relname", "type"},
    "secedge": {"id", "source", "target", "relname"},
    "signal": {"source", "type", "subtype", "tokens", "status"},
}
_HEADER = {"header", "encoding", "relations", "rel", "sigtypes", "sig"}


def loads(data: bytes | str) -> Document:
    """Read rs3 or rs4. Bytes are decoded as their XML declaration says, or else as UTF-8."""
    root = _parse(data)
    body = _body(root)
    relations = [
        (rel.get("name", "").strip(), rel.get("type")) for rel in root.iterfind("header//rel")
    ]
    texts = {segment: "".join(map(str, segment.itertext())) for segment in body.iterfind("segment")}
    pieces = [text for text in texts.values() if text.strip()]
    indented = all(text[0] == "\n" and text[-1].isspace() for text in pieces)
    doc = join(map(str.strip, pieces) if indented else texts.values())

    indices = {segment: i for i, segment in enumerate(s for s in texts if texts[s].strip())}
    units = _units(body, indices, relations)
    doc = replace(doc, tree=grow(list(units.values())))

    edges = erst.read_edges(root.iter("secedge"), units)
    layers = erst.Layers(
        relations=relations if relations != inventory(doc, []) else [],
        signal_types=[(sig.get("type", ""), sig.get("subtypes", "")) for sig in root.iter("sig")],
        secondary_edges=list(edges.values()),
        signals=erst.read_signals(root.iter("signal"), doc, units, edges),
    )
    return erst.store(doc, layers)


def _parse(data: bytes | str) -> etree._Element:
    parser = etree.XMLParser(
        encoding="utf-8" if isinstance(data, str) else None,
        resolve_entities=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
    )
    raw = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    # A declaration must come first. A byte order mark stays before it, as it overrides it.
    mark = BOM_UTF8 * raw.startswith(BOM_UTF8)
    raw = raw.removeprefix(mark)
    if not raw.strip():
        raise InputError("the file is empty. Save or copy it again.")
    try:
        root = etree.fromstring(mark + raw.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        # The parser's own message may quote the text; the name of its error does not.
        faults = parser.error_log.filter_from_errors()
        cause = faults[0].type_name if faults else "ERR_DOCUMENT_EMPTY"
        remedy = _remedy(cause, raw)
        cause = cause.removeprefix("ERR_").replace("_", " ").lower()
        line = (error.lineno or 1) + raw.count(b"\n", 0, len(raw) - len(raw.lstrip()))
        raise InputError(f"line {line}: not well-formed XML ({cause}). {remedy}") from None
    dtd: Any = root.getroottree().docinfo.internalDTD
    if (dtd is not None and dtd.entities()) or any(not isinstance(e.tag, str) for e in root.iter()):
        raise InputError(
            "the file declares or uses XML entities, which are never resolved. Remove the DOCTYPE "
            "and write the characters themselves."
        )
    return root


def _remedy(cause: str, raw: bytes) -> str:
    encoding = "Name the file's encoding with --encoding, such as cp1252 or cp932."
    if "ENCODING" in cause:
        return encoding
    if cause == "ERR_INVALID_CHAR":
        return f"Remove any control character there. {encoding}"
    # Only a declaration that is not in UTF-16 can be found in this way.
    if b"utf-16" in raw[:60].lower():
        return "It declares UTF-16 and is not. Correct the encoding in its first line."
    if b"<rst" in raw and b"</rst" not in raw:
        return "There is no </rst>, so it may be cut short. Save or copy it again."
    return "Mend the markup there. In text, & is written &amp; and < is written &lt;."


def _body(root: etree._Element) -> etree._Element:
    bodies = root.findall("body")
    if root.tag != "rst" or len(bodies) != 1:
        raise InputError(
            f"line {root.sourceline}: <{root.tag}> is not an <rst> element with one <body>. "
            "Save the file as rs3 from rstWeb or RSTTool."
        )
    for element in bodies[0]:
        if element.tag not in (*_ATTRIBUTES, "signals", "secedges"):
            raise InputError(
                f"line {element.sourceline}: {_name(element)} is neither a segment nor a group. "
                "Rename or remove it."
            )
        inside = (element.tag == "group" and element.text) or ""
        if f"{bodies[0].text or ''}{inside}{element.tail or ''}".strip():
            raise InputError(
                f"line {element.sourceline}: there is text beside {_name(element)} that lies in "
                "no segment. Move it into one."
            )
    unknown = set()
    for element in root.iter():
        if element.tag in ("segment", "group") and element.getparent() is not bodies[0]:
            raise InputError(
                f"line {element.sourceline}: {_name(element)} is not directly inside <body>. "
                "Move it there, and attach it with parent and relname."
            )
        if element.tag in _ATTRIBUTES:
            unknown |= {f"{key!s}=" for key in set(element.keys()) - _ATTRIBUTES[element.tag]}
        elif element.tag not in (*_HEADER, "rst", "body", "signals", "secedges"):
            unknown.add(f"<{element.tag}>")
    if unknown:
        notice(f"Markup that is not part of rs3 was left out: {', '.join(sorted(unknown))}.")
    return bodies[0]


def _name(element: etree._Element) -> str:
    return f"{element.tag} {element.get('id', 'without an id')}"


def _units(
    body: etree._Element,
    indices: Mapping[etree._Element, int],
    relations: Sequence[tuple[str, str | None]],
) -> dict[str, Unit]:
    """The segments and groups by id, attached to each other."""
    units: dict[str, Unit] = {}
    kinds: dict[str, str] = {}
    children = defaultdict(list)
    for element in body.iterchildren("segment", "group"):
        key = element.get("id", "").strip()
        unit = Unit(f"line {element.sourceline}: {_name(element)}")
        if not key or key in units:
            raise InputError(f"{unit.name} needs an id that no other segment or group has.")
        if element in indices:
            unit.core = indices[element], indices[element] + 1
        if parent := element.get("parent", "").strip():
            relation = element.get("relname", "").strip()
            unit.relation = "span" if relation.lower() == "span" else relation
            children[parent].append(unit)
        units[key] = unit
        kinds[key] = "segment" if element.tag == "segment" else element.get("type", "span").lower()

    types = defaultdict(set)
    for name, kind in relations:
        types[name].add((kind or "").lower())
    # A header and a body may differ in letter case, but RST-DT tells List from list by it.
    folded = {name.lower(): kinds_of for name, kinds_of in types.items()}
    for parent, attached in children.items():
        if parent in units:
            names = [child.relation or "" for child in attached]
            declared = [types.get(name) or folded.get(name.lower(), set()) for name in names]
            _attach(units[parent], kinds[parent], attached, declared)
        elif parent != "0":  # rstWeb's name for no parent
            raise InputError(
                f"{attached[0].name} has the parent {parent}, which is not in the file. Attach it "
                "to a segment or group that is."
            )
    return units


def _attach(unit: Unit, kind: str, children: Sequence[Unit], types: Sequence[set[str]]) -> None:
    """Sort a unit's children into nuclei and satellites, by the types declared for each."""
    for child in children:
        if not child.relation and kind != "span":
            raise InputError(f"{child.name} has a parent but no relname. Name its relation.")
        child.relation = child.relation or "span"
    spans = [child for child in children if child.relation == "span"]
    others = [pair for pair in zip(children, types, strict=True) if pair[0].relation != "span"]
    certain = [child for child, of in others if "multinuc" in of and "rst" not in of]
    possible = [child for child, of in others if "multinuc" in of or "rst" not in of]

    if spans and (kind == "segment" or len(spans) > 1):
        raise InputError(
            f"{spans[-1].name} has the relation span, but only a group's one nucleus may. "
            "Name its relation, or attach it to a span group of its own."
        )
    if spans or kind == "segment":
        if len(certain) > 1 or (certain and kind == "multinuc"):
            raise InputError(
                f"{unit.name} has multinuclear children but is "
                f"{'the parent of a span too' if spans else 'no group'}. "
                "Put the nuclei in a multinuc group of their own."
            )
        for child in certain:
            notice(f"{child.name} has a multinuclear relation, but was read as a satellite.")
        unit.nuclei = spans
    else:
        if not possible and kind != "span":
            possible = list(children)
        counts = Counter(child.relation for child in possible)
        shared = {child.relation for child in certain} | {n for n in counts if counts[n] > 1}
        nuclei = [child for child in possible if child.relation in shared]
        unit.nuclei = nuclei if len(nuclei) > 1 and kind in ("span", "multinuc") else possible
        guessed = any(not of for _, of in others) or not certain
        if guessed and kind != "constit" and len({one.relation for one in unit.nuclei}) > 1:
            notice(f"{unit.name} has nuclei of several relations. Check their types in the header.")
    chosen = set(unit.nuclei)
    unit.satellites = [child for child in children if child not in chosen]
