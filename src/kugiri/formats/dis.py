"""RST-DT's bracketed trees, n-ary or binary."""

import re
from dataclasses import dataclass, field, replace

from kugiri.document import Document, Span
from kugiri.errors import InputError
from kugiri.formats._losses import (
    report,
    report_spacing,
    require_relations,
    require_segments,
    warn,
)
from kugiri.formats._notices import notice
from kugiri.formats._units import Unit, grow, join, one_line
from kugiri.tree import make_node, roots

_RELATION = r"(?:[^()\n]|\([^()\n]*\))++"
_TOKEN = re.compile(
    rf"""\s*+(?:
        \(\s*(?P<role>Root|Nucleus|Satellite)\b
      | \(\s*(?:leaf\s+(?P<leaf>\d{{1,9}})|span\s+(?P<first>\d{{1,9}})\s+(?P<last>\d{{1,9}}))\s*\)
      | \(\s*rel2par\s(?P<relation>{_RELATION})\)
      | \(\s*text\s*_!(?P<text>.*?)_!\s*\)
      | (?P<close>\))
      | \(\s*prom\b[\d\s]*\)  # promotion sets, which follow from the tree
      | //TT_ERR              # left in two of RST-DT's files
    )""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)
_PARAGRAPH = "<P>"
_FOREST_RELATION = "joint"
_MAX_INDENT = 64
"""Keeps the size of a deep tree's file linear."""


@dataclass(slots=True)
class _Bracket:
    role: str
    line: int
    leaves_before: int
    claimed: Span | None = None
    relation: str = ""
    text: str | None = None
    nuclei: list[Unit] = field(default_factory=list)
    satellites: list[Unit] = field(default_factory=list)

    @property
    def name(self) -> str:
        if self.claimed is None:
            return f"line {self.line}: the {self.role}"
        first, last = self.claimed
        where = f"leaf {first}" if first == last else f"span {first} {last}"
        return f"line {self.line}: the {self.role} ({where})"


def loads(data: str) -> Document:
    """Read a tree, or several whose leaves are numbered through."""
    reader = _Reader()
    position, line, end = 0, 1, len(data.rstrip())
    while position < end:
        token = _TOKEN.match(data, position)
        if token is None or not (reader.stack or token["role"] or token[0].endswith("ERR")):
            line = data.count("\n", 0, len(data) - len(data[position:].lstrip())) + 1
            raise InputError(
                f"line {line}: not a part of a dis tree. Check the brackets, and that each text "
                "stands between _! and _!."
            )
        line += token[0].count("\n")
        reader.take(token, line)
        position = token.end()
    if reader.stack:
        raise InputError(f"{reader.stack[-1].name} is never closed. Is the file cut short?")
    return replace(join(reader.texts), tree=grow(reader.units))


class _Reader:
    def __init__(self) -> None:
        self.stack: list[_Bracket] = []
        self.units: list[Unit] = []
        self.texts: list[str] = []
        self.segments = 0
        self.first_number: int | None = None

    def take(self, token: re.Match[str], line: int) -> None:
        if token["role"]:
            bracket = _Bracket(token["role"].capitalize(), line, len(self.texts))
            if bracket.role == "Root" and self.stack:
                raise InputError(f"{bracket.name} lies inside another node. Check the brackets.")
            self.stack.append(bracket)
        elif token["close"]:
            self.close(self.stack.pop())
        elif token["relation"]:
            self.stack[-1].relation = token["relation"].strip()
        elif token["text"] is not None:
            if self.stack[-1].text is not None:
                raise InputError(f"{self.stack[-1].name} has two texts. Check the brackets.")
            self.stack[-1].text = token["text"]
        elif first := token["leaf"] or token["first"]:
            self.stack[-1].claimed = int(first), int(token["last"] or first)

    def close(self, bracket: _Bracket) -> None:
        unit = Unit(bracket.name, bracket.relation)
        if (bracket.text is None) != bool(bracket.nuclei or bracket.satellites):
            raise InputError(f"{unit.name} needs either a text or children. Check the brackets.")
        if bracket.text is None:
            _check_children(bracket)
            unit.nuclei, unit.satellites = bracket.nuclei, bracket.satellites
        else:
            self.texts.append(re.sub(rf"{_PARAGRAPH}\s*", "\n\n", bracket.text))
            if self.texts[-1].strip():
                unit.core = self.segments, self.segments + 1
                self.segments += 1
        self.check_numbers(bracket)
        self.units.append(unit)
        if self.stack:
            parent = self.stack[-1]
            (parent.nuclei if bracket.role == "Nucleus" else parent.satellites).append(unit)

    def check_numbers(self, bracket: _Bracket) -> None:
        if bracket.claimed is None:
            raise InputError(f"{bracket.name} has no (leaf N) or (span N M). Add it.")
        if self.first_number is None:
            self.first_number = bracket.claimed[0]
        first = self.first_number + bracket.leaves_before
        last = self.first_number + len(self.texts) - 1
        if bracket.claimed != (first, last):
            raise InputError(
                f"{bracket.name} covers leaves {first} to {last} by its place in the file. Look "
                "for a missing or repeated leaf, or renumber it."
            )


def _check_children(bracket: _Bracket) -> None:
    if not bracket.nuclei:
        raise InputError(f"{bracket.name} has no Nucleus. Make one of its children a Nucleus.")
    named = [unit.relation for unit in bracket.nuclei if _is_named(unit)]
    if len(bracket.nuclei) == 1:
        if named and any(unit.relation != named[0] for unit in bracket.satellites):
            notice(f"{bracket.nuclei[0].name} is the only nucleus, so its relation was left out.")
    elif named:
        for unit in bracket.nuclei:
            if not _is_named(unit):
                notice(f"{unit.name} has no relation, and was given that of the other nuclei.")
                unit.relation = named[0]
    for unit in bracket.satellites + (bracket.nuclei if len(bracket.nuclei) > 1 else []):
        if not _is_named(unit):
            raise InputError(f"{unit.name} has no relation. Give it a rel2par other than span.")


def _is_named(unit: Unit) -> bool:
    return (unit.relation or "span").lower() != "span"


def dumps(doc: Document) -> str:
    """Write the tree with the arity that it has. The roots of a forest are joined."""
    require_segments(doc, "dis")
    require_relations(doc, "dis", rf"(?!(?i:span)$){_RELATION}")
    # A space keeps the format's own marks from being read in the text.
    texts = [
        re.sub(r"_(?=!\s*\))", "_ ", one_line(text)).replace(_PARAGRAPH, "<P >")
        for text in doc.segment_texts()
    ]
    report(doc, "dis", holds=["trees"])
    report_spacing(doc, "dis", " ".join(texts))
    nodes = {node.span: node for node in doc.tree}
    starts = [start for start, _ in roots(doc)]
    if len(starts) > 1:
        warn(f"A dis file has one root, so several were joined by the relation {_FOREST_RELATION}.")
        top = make_node([*starts, len(texts)], "N" * len(starts), [_FOREST_RELATION])
        nodes[top.span] = top

    lines = []
    # None closes a bracket.
    stack: list[tuple[int, Span | None, str, str]] = [(0, (0, len(texts)), "Root", "")]
    while stack and texts:
        depth, span, role, relation = stack.pop()
        indent = "  " * min(depth, _MAX_INDENT)
        if span is None:
            lines.append(f"{indent})")
        elif span not in nodes:
            text = texts[span[0]]
            lines.append(f"{indent}( {role} (leaf {span[1]}){relation} (text _!{text}_!) )")
        else:
            lines.append(f"{indent}( {role} (span {span[0] + 1} {span[1]}){relation}")
            stack.append((depth, None, "", ""))
            node = nodes[span]
            children = zip(node.children, node.nuclearity, node.child_relations, strict=True)
            for child, nuclearity, name in reversed(list(children)):
                role = "Nucleus" if nuclearity == "N" else "Satellite"
                stack.append((depth + 1, child, role, f" (rel2par {name or 'span'})"))
    return "".join(f"{line}\n" for line in lines)
