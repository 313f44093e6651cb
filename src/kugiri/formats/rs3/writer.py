"""Writing rs3 and rs4 as rstWeb does: a span group over each nucleus that has satellites."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from lxml import etree

from kugiri.document import Document, Node, Span
from kugiri.formats._losses import (
    report,
    report_spacing,
    require_relations,
    require_segments,
    split_mixed,
    warn,
)
from kugiri.formats._units import join
from kugiri.formats.rs3 import erst

_Relation = tuple[str, str | None]
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_STAND_INS = [("elaboration", "rst"), ("joint", "multinuc")]
"""rstWeb needs a relation of each type to edit a file."""


def dumps(doc: Document) -> str:
    """Write rs3."""
    report(doc, "rs3", holds=["trees", "the relation inventory"])
    return _dumps(doc, "rs3", erst.Layers(relations=erst.fetch(doc).relations))


def dumps_rs4(doc: Document) -> str:
    """Write rs4: rs3 with the signals and secondary edges that the document was read with."""
    report(doc, "rs4", holds=["trees", "the relation inventory", "signals and secondary edges"])
    return _dumps(doc, "rs4", erst.fetch(doc))


def inventory(doc: Document, declared: Sequence[_Relation]) -> list[_Relation]:
    """The declared relations, then any others that the tree or rstWeb needs."""
    used = {
        (relation, "rst" if role == "S" else "multinuc")
        for node in doc.tree
        for role, relation in zip(node.nuclearity, node.child_relations, strict=True)
        if relation is not None
    }
    relations = [*declared, *sorted(used - set(declared))]
    types = {kind for _, kind in relations}
    return relations + [relation for relation in _STAND_INS if relation[1] not in types]


def _dumps(doc: Document, name: str, layers: erst.Layers) -> str:
    require_segments(doc, name)
    require_relations(doc, name, r"(?!(?i:span)$).+")
    doc = split_mixed(doc, name, r"^S+NS*N|NS*NS+$")
    relations = inventory(doc, layers.relations)

    root = etree.Element("rst")
    header, body = etree.SubElement(root, "header"), etree.SubElement(root, "body")
    listed = etree.SubElement(header, "relations")
    for relation, kind in relations:
        _add(listed, "rel", {"name": relation, "type": kind})
    _add_list(
        header, "sigtypes", "sig", [{"type": a, "subtypes": b} for a, b in layers.signal_types]
    )

    spans = [(index, index + 1) for index in range(len(doc.segments))]
    spans += [node.span for node in doc.tree]
    ids = {span: str(number) for number, span in enumerate(spans, 1)}
    links, groups = _links(doc, ids, relations)
    pieces = _pieces(doc)
    report_spacing(doc, name, join(pieces).text)
    for number, piece in enumerate(map(_clean, pieces), 1):
        _add(body, "segment", {"id": str(number), **links.get(str(number), {})}).text = piece
    for key, group in groups.items():
        _add(body, "group", {"id": key, "type": group, **links.get(key, {})})
    if layers.signals or layers.secondary_edges:
        for tag, elements in erst.write(doc, layers, ids).items():
            _add_list(body, f"{tag}s", tag, elements)
    etree.indent(root, "\t")
    return etree.tostring(root, encoding="unicode") + "\n"


def _pieces(doc: Document) -> list[str]:
    """Each segment's text, after any line breaks before it, where RSTTool keeps them too."""
    pieces = []
    end = None
    for segment in doc.segments:
        breaks = end is not None and "\n" in doc.text[end : segment.start]
        pieces.append(doc.text[end if breaks else segment.start : segment.end])
        end = segment.end
    return pieces


def _links(
    doc: Document, ids: Mapping[Span, str], relations: Sequence[_Relation]
) -> tuple[dict[str, dict[str, str | None]], dict[str, str]]:
    """The parent and relname of each id, and the type of each group."""
    multinuclear = {name for name, kind in relations if kind == "multinuc"}
    both = multinuclear & {name for name, kind in relations if kind == "rst"}
    groups = {
        ids[node.span]: "multinuc" if node.nuclearity.count("N") > 1 else "span"
        for node in doc.tree
    }
    links: dict[str, dict[str, str | None]] = {}
    for node in doc.tree:
        parent = target = ids[node.span]
        names = node.child_relations
        if groups[parent] == "span":
            nucleus = target = ids[node.children[node.nuclearity.index("N")]]
            if groups.get(nucleus) == "multinuc" and multinuclear.intersection(names):
                # Without a span between, the satellite would be read as one more nucleus.
                target = str(len(doc.segments) + len(groups) + 1)
                groups[target] = "span"
                links[nucleus] = {"parent": target, "relname": "span"}
            links[target] = {"parent": parent, "relname": "span"}
        elif _ambiguous(node, both):
            warn("A relation that is both rst and multinuc may be read back as the other type.")
        for child, role, name in zip(node.children, node.nuclearity, names, strict=True):
            if name is not None:
                links[ids[child]] = {"parent": target if role == "S" else parent, "relname": name}
    return links, groups


def _ambiguous(node: Node, both: Collection[str]) -> bool:
    """Whether the children of a multinuclear node differ in a way that types cannot settle."""
    counts = Counter(node.child_relations)
    return any(
        name in both and (role == "S" or (counts[name] == 1 and len(node.nuclearity) > 2))
        for role, name in zip(node.nuclearity, node.child_relations, strict=True)
    )


def _add(parent: etree._Element, tag: str, attributes: Mapping[str, str | None]) -> etree._Element:
    present = {key: _clean(value) for key, value in attributes.items() if value is not None}
    return etree.SubElement(parent, tag, present)


def _add_list(
    parent: etree._Element, outer: str, tag: str, elements: Sequence[Mapping[str, str | None]]
) -> None:
    if elements:
        holder = etree.SubElement(parent, outer)
        for attributes in elements:
            _add(holder, tag, attributes)


def _clean(text: str) -> str:
    cleaned = _NOT_XML.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)
    if cleaned != text:
        warn("XML cannot hold control characters. They were written as spaces or as U+FFFD.")
    return cleaned
