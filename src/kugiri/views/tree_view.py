"""A tree in HTML: the text in reading order, beside its outline."""

import json
from zlib import crc32

from kugiri.dependencies import depths
from kugiri.document import Document, Node
from kugiri.tree import roots
from kugiri.views.markup import Markup, classes, header, join, tag
from kugiri.views.outline import Branch, Fork, outline
from kugiri.views.text import counted, language, numbers, one_line

ASSETS = ("outline.css", "tree.css", "tree.js")
DOUBTFUL = 0.2
"""A node with a probability under this is marked."""
MAX_LEVELS = 40
"""Deeper branches all start at the last level, so that a chain leaves room for its text."""

# GUM's relation classes, round the colour wheel. Any other name gets a hue by its checksum.
_HUES = {
    "adversative": 20,
    "causal": 55,
    "contingency": 80,
    "purpose": 100,
    "mode": 120,
    "explanation": 145,
    "joint": 175,
    "context": 205,
    "elaboration": 245,
    "restatement": 270,
    "attribution": 300,
    "evaluation": 335,
    "topic": 355,
}
_GREY = ("same", "organization")


def render(doc: Document) -> Markup:
    """The view's body."""
    forks, branches = outline(doc)
    depth = depths(doc, satellites_only=True)
    knobs: list[list[str]] = [[] for _ in branches]
    owners: dict[int, int] = {}
    nodes = []
    for index, fork in enumerate(forks):
        node = fork.node
        nodes.append([node.bounds, node.nuclearity, fork.head, describe(node)])
        if fork.level < MAX_LEVELS:
            knobs[fork.head].append(_knob(fork, index))
        owners.update((row, index) for row in fork.rows if row != fork.head)

    rows = []
    following = [segment.start for segment in doc.segments[1:]] + [0]
    for row, (segment, branch) in enumerate(zip(doc.segments, branches, strict=True)):
        cells = [
            tag("span", *knobs[row], _label(branch), class_="lines"),
            tag("span", str(row + 1), class_="number"),
            tag("span", one_line(doc.text[segment.start : segment.end]), class_="text"),
        ]
        last = doc.text.count("\n", segment.end, following[row]) > 1
        rows += [
            tag(
                "div",
                *cells,
                class_=classes("row", last=last, central=not depth[row]),
                style=f"grid-row:{row + 1}",
                data_node=owners.get(row),
                data_depth=depth[row],
            ),
            edge(branch, row, branch.fork.head if branch else row),
        ]

    trees, doubts = len(roots(doc)), sum(doubtful(node) for node in doc.tree)
    facts = [counted(len(branches), "unit"), counted(len(forks), "node")]
    facts += [counted(trees, "tree") * (trees > 1), f"{doubts:,} doubtful" * (doubts > 0)]
    grid = tag(
        "div",
        *rows,
        class_="outline",
        style=sizes(*extent(forks, branches)),
        lang=language(doc.text),
    )
    body = tag(
        "section",
        _controls(max(depth, default=0), doubts > 0),
        grid,
        class_="tree",
        data_nodes=json.dumps(nodes, ensure_ascii=False, separators=(",", ":")),
    )
    return join([header(doc.id or "RST tree", *facts), body])


def doubtful(node: Node) -> bool:
    """Whether the model that made the node was unsure of it."""
    return node.probability is not None and node.probability < DOUBTFUL


def describe(node: Node) -> str:
    """A node in a line, such as "nucleus 1–2, satellite 3 (causal-cause)"."""
    children = zip(node.children, node.nuclearity, node.child_relations, strict=True)
    text = ", ".join(
        f"{'nucleus' if role == 'N' else 'satellite'} {numbers(child)}"
        + (f" ({relation})" if relation else "")
        for child, role, relation in children
    )
    return text if node.probability is None else f"{text} · probability {node.probability:.2f}"


def extent(forks: list[Fork], branches: list[Branch | None]) -> tuple[int, int]:
    """An outline's number of levels, and the length of its longest label."""
    levels = min(MAX_LEVELS, 1 + max((fork.level for fork in forks), default=0))
    return levels, max((len(branch.relation) for branch in branches if branch), default=0)


def sizes(levels: int, letters: int, room: int = 280) -> str:
    """The style that spreads an outline's levels over about `room` pixels."""
    step = max(room // 28, min(room // 12, room // max(1, levels)))
    return f"--step:{step}px;--levels:{levels};--letters:{max(6, min(40, letters))}"


def _label(branch: Branch | None) -> Markup:
    """The relation by which an EDU, with all that hangs from it, joins the tree."""
    if branch is None:
        return tag("span", "root", class_="label root", title="The most nuclear unit of its tree")
    kind = branch.relation.lower().partition("-")[0]
    hue = _HUES.get(kind, crc32(kind.encode(errors="replace")) % 360)
    node = branch.fork.node
    return tag(
        "span",
        branch.relation,
        class_=classes("label", multi=not branch.satellite, doubtful=doubtful(node)),
        style="--chroma:0" if kind in _GREY else f"--hue:{hue}",
        title=f"{branch.relation}: {numbers(branch.span)} {'→' if branch.satellite else '+'} "
        f"{branch.target + 1}",
    )


def edge(branch: Branch | None, row: int, head: int, *names: str) -> Markup:
    """The line from the grid row of a node's head to that of a branch."""
    if branch is None:
        return tag("i", class_=classes("edge root", *names), style=f"grid-row:{row + 1}/{row + 2}")
    kinds = classes(
        "edge",
        *names,
        up=row < head,
        multi=not branch.satellite,
        doubtful=doubtful(branch.fork.node),
    )
    level = min(branch.fork.level, MAX_LEVELS - 1)
    place = f"grid-row:{min(row, head) + 1}/{max(row, head) + 1};--level:{level}"
    return tag("i", class_=kinds, style=place)


def _knob(fork: Fork, index: int) -> Markup:
    return tag(
        "button",
        class_=classes("knob", multi=fork.multinuclear, doubtful=doubtful(fork.node)),
        style=f"--level:{fork.level}",
        data_node=index,
        aria_expanded="true",
        aria_label=f"Units {numbers(fork.node.span)}",
    )


def _controls(depth: int, doubts: bool) -> Markup:
    slider = tag("input", type="range", min=0, max=depth, value=depth, autocomplete="off")
    keys = ["nucleus", "satellite", *["doubtful"] * doubts]
    return tag(
        "div",
        tag("label", "Most nuclear", slider, "All", tag("output")),
        tag("button", "Fold all", data_fold="true"),
        tag("button", "Unfold all", data_fold="false"),
        tag("span", *(tag("span", key, class_=f"key {key}") for key in keys), class_="keys"),
        tag("p", "Point at a unit to see its relation. Click a dot to fold it.", class_="status"),
        class_="controls",
    )
