"""Small parsed documents for the tests of scores and agreement."""

from dataclasses import replace
from itertools import accumulate

from kugiri import Document, Node, Segment
from kugiri.document import cut
from kugiri.tree import parents_first

RELATIONS = ["causal-cause", "causal-result", "joint-list"]


def parsed(marked, *nodes, id="doc"):
    """A document cut at each `|`, with a node for each (bounds, nuclearity, relation)."""
    pieces = marked.split("|")
    text = "".join(pieces)
    segments = tuple(Segment(*span) for span in cut(text, accumulate(map(len, pieces))))
    return Document(text, id, segments=segments, tree=parents_first(Node(*n) for n in nodes))


def random_parse(random, size, id="doc"):
    doc = parsed(" |".join(f"w{n}" for n in range(size)), id=id)
    return replace(doc, tree=parents_first(_grow(random, (0, size), {}, 0)))


def disturb(random, doc, keep=0.85):
    """A second opinion, which shares each of the first one's nodes with a chance of `keep`."""
    known = {node.span: node for node in doc.tree}
    return replace(doc, tree=parents_first(_grow(random, (0, len(doc.segments)), known, keep)))


def _grow(random, span, known, keep):
    pending = [span]
    while pending:
        start, end = pending.pop()
        if end - start > 1:
            bounds = start, random.randrange(start + 1, end), end
            node = Node(bounds, random.choice(["NS", "SN", "NN"]), random.choice(RELATIONS))
            if (old := known.get((start, end))) and random.random() < keep:
                node = old
            elif old and random.random() < 0.5:
                node = replace(old, relation=node.relation)
            yield node
            pending += node.children


def chain(size):
    nodes = (((n, n + 1, size), "NS", "causal-cause") for n in range(size - 1))
    return parsed(" |".join(["word"] * size), *nodes)
