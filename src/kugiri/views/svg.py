"""The classic RST diagram (Mann and Thompson 1988), with the EDUs side by side.

Only presentation attributes and plain shapes are used, so that Inkscape and the converters behind
LaTeX draw it as a browser does.
"""

import unicodedata
from dataclasses import dataclass

from rich.cells import cell_len

from kugiri.document import Document, Node, Segment, Span
from kugiri.tree import parents_first, roots
from kugiri.views.markup import Markup, tag
from kugiri.views.text import clinical_labels, language, numbers, one_line, wrap

_FONTS = "Helvetica, Arial, 'Liberation Sans', 'Hiragino Sans', 'Yu Gothic', sans-serif"
INK, _ACCENT, MUTED = "#1c2430", "#a3271f", "#5b6675"
_MARGIN, _GAP, _LEVEL, _RISE = 14, 14, 66, 24
_TEXT_SIZE, _LABEL_SIZE, _LEADING = 12.5, 11.5, 16
_NUMBER = 19
"""The room under a span's line that its number takes."""


@dataclass(frozen=True, slots=True)
class _Place:
    """Where a span's line lies: the point that arcs meet, and its height."""

    x: float
    y: float


def measure(text: str) -> float:
    """The width of a text in ems. No font is at hand, so this is a generous guess for Helvetica."""
    width = 0.0
    for character in text:
        wide = unicodedata.east_asian_width(character) == "A" and character > "\u1fff"
        if wide or cell_len(character) == 2:
            width += 1.25 if "\U0001f000" <= character < "\U00020000" else 1
        elif character in " .,:;'!|fijltI/()[]-r":
            width += 0.34 if character in "()-r" else 0.28
        elif character in "mwMW@%":
            width += 0.95
        else:
            width += cell_len(character) * (0.74 if character.isupper() else 0.56)
    return width


def picture(width: float, height: float, title: str, *shapes: str, lang: str | None = None) -> str:
    """An SVG file on a white ground."""
    width, height = round(width), round(height)
    attributes = {"xml:lang": lang, "viewBox": f"0 0 {width} {height}"}
    root = tag(
        "svg",
        tag("title", title),
        tag("rect", width=width, height=height, fill="#fff"),
        *shapes,
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        font_family=_FONTS,
        role="img",
        **attributes,
    )
    return f"{root}\n"


def render(doc: Document) -> str:
    """The diagram. A forest's trees, or segments with no tree, stand side by side."""
    nodes = parents_first(doc.tree)
    names = {one_line(name) for node in nodes for name in node.child_relations if name}
    widest = max((measure(name) * _LABEL_SIZE for name in names), default=0)
    nested = any(max(_ranks(node)) > 1 for node in nodes)
    column = min(max(132, widest + (48 if nested else 18)), 240)
    places = _places(doc, nodes, column)
    bottom = float(_MARGIN)
    rules, lines, heads, labels, texts = [], [], [], [], []

    for (start, end), place in places.items():
        left, right = _MARGIN + start * column + _GAP / 2, _MARGIN + end * column - _GAP / 2
        rules.append(f"M{left:.1f} {place.y:.1f}H{right:.1f}")
        number = numbers((start, end))
        texts.append(tag("text", number, x=place.x, y=place.y + 14, fill=MUTED, font_size=11))
    for index, segment in enumerate(doc.segments):
        place = places[index, index + 1]
        text, height = _leaf(doc, segment, place, column - _GAP)
        texts.append(text)
        bottom = max(bottom, place.y + height)
    for node in nodes:
        strokes, arrows, words = _schema(node, places)
        lines += strokes
        heads += arrows
        labels += words

    return picture(
        2 * _MARGIN + len(doc.segments) * column,
        bottom + _MARGIN,
        doc.id or "RST diagram",
        _paths(rules, stroke=INK, stroke_width=1.4),
        _paths(lines, stroke=INK, fill="none"),
        _paths(heads, fill=INK),
        tag("g", *labels, fill=_ACCENT, font_size=_LABEL_SIZE, text_anchor="middle"),
        tag("g", *texts, fill=INK, font_size=_TEXT_SIZE, text_anchor="middle"),
        lang=language(doc.text),
    )


def _places(doc: Document, nodes: tuple[Node, ...], column: float) -> dict[Span, _Place]:
    xs = {(i, i + 1): _MARGIN + (i + 0.5) * column for i in range(len(doc.segments))}
    for node in reversed(nodes):
        nuclei = _nuclei(node)
        xs[node.span] = (xs[nuclei[0]] + xs[nuclei[-1]]) / 2
    ys = dict.fromkeys(roots(doc), _MARGIN)
    for node in nodes:
        # Several satellites on one side need room for their arcs to pass over each other.
        rise = _LEVEL + _RISE * (max(1, *_ranks(node)) - 1)
        ys.update(dict.fromkeys(node.children, ys[node.span] + rise))
    return {span: _Place(x, ys[span]) for span, x in xs.items()}


def _nuclei(node: Node) -> list[Span]:
    return [span for span, role in zip(node.children, node.nuclearity, strict=True) if role == "N"]


def _ranks(node: Node) -> list[int]:
    """How many children away each child is from the nucleus before it, or else the first."""
    nucleus = node.nuclearity.index("N")
    ranks = []
    for child, role in enumerate(node.nuclearity):
        nucleus = child if role == "N" else nucleus
        ranks.append(abs(child - nucleus))
    return ranks


def _schema(node: Node, places: dict[Span, _Place]) -> tuple[list[str], list[str], list[Markup]]:
    """A node's lines, arrowheads and labels."""
    top, nuclei = places[node.span], _nuclei(node)
    nucleus = places[nuclei[0]]
    lines, heads, labels = [], [], []
    children = zip(node.children, node.nuclearity, node.child_relations, _ranks(node), strict=True)
    named = []
    for child, role, relation, rank in children:
        here = places[child]
        if role == "N":
            nucleus = here
            lines.append(f"M{top.x:.1f} {top.y + _NUMBER:.1f}L{here.x:.1f} {here.y:.1f}")
            named += [relation] if relation else []
            continue
        side = 1 if here.x > nucleus.x else -1
        tip, rise = nucleus.x + 5 * side, _RISE * rank
        lines.append(_arc(here, tip + 3 * side, rise))
        heads.append(f"M{tip:.1f} {here.y - 1:.1f}l{8.2 * side} -5.2l{-5.6 * side} -4z")
        labels.append(_label(relation or "", (here.x + tip) / 2, here.y - rise - 6))
    if named:
        labels.append(_label(" / ".join(dict.fromkeys(named)), top.x, nucleus.y - 7, ground=True))
    return lines, heads, labels


def _arc(start: _Place, end: float, rise: float) -> str:
    """The curve from a satellite to the back of its arrowhead."""
    x, y, side = start.x, start.y, 1 if start.x > end else -1
    if rise > _RISE:
        # An outer arc climbs steeply and then runs level, to clear the labels under it.
        top, bend = y - rise, 34 * side
        return (
            f"M{x:.1f} {y}Q{x:.1f} {top} {x - bend:.1f} {top}"
            f"H{end + bend:.1f}Q{end:.1f} {top} {end:.1f} {y - 5}"
        )
    # With both control points 4/3 of the rise up, the curve's top is at the rise.
    high, lean = y - rise * 4 / 3, side * rise * 0.7
    return f"M{x:.1f} {y}C{x - lean:.1f} {high} {end + lean:.1f} {high} {end:.1f} {y - 5}"


def _label(text: str, x: float, y: float, ground: bool = False) -> Markup:
    text = one_line(text)
    label = tag("text", text, x=x, y=y)
    if not ground:
        return label
    width = measure(text) * _LABEL_SIZE
    return tag(
        "g", tag("rect", x=x - width / 2, y=y - 10, width=width, height=14, fill="#fff"), label
    )


def _leaf(doc: Document, segment: Segment, place: _Place, width: float) -> tuple[Markup, float]:
    """An EDU's text under its line, and the height that it takes."""
    parts = [(doc.text[segment.start : segment.end], None), (clinical_labels(segment), _ACCENT)]
    rows = [
        (line, colour)
        for text, colour in parts
        if text
        for line in wrap(one_line(text), width / _TEXT_SIZE, measure)
    ]
    x = place.x - width / 2
    texts = [
        tag("text", line, x=x, y=place.y + _NUMBER - 2 + _LEADING * number, fill=colour)
        for number, (line, colour) in enumerate(rows, 1)
    ]
    return tag("g", *texts, text_anchor="start", class_="edu"), _NUMBER + _LEADING * len(rows)


def _paths(outlines: list[str], **attributes: str | float) -> Markup:
    return tag("g", *(tag("path", d=Markup(outline)) for outline in outlines), **attributes)
