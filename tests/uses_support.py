"""Hand-made and random trees for the tests of chunks and summaries."""

from kugiri import Document, Node, Segment
from kugiri.document import cut
from kugiri.tree import parents_first


def marked(text, *nodes):
    """A document from a text with `|` before each segment and `||` before each sentence."""
    starts, sentences, plain = [], [], ""
    for sentence in text.split("||"):
        sentences.append(len(plain))
        for segment in sentence.split("|"):
            starts.append(len(plain))
            plain += segment
    return Document(
        plain,
        sentences=tuple(cut(plain, sentences)),
        segments=tuple(Segment(*span) for span in cut(plain, starts)),
        tree=parents_first(Node(*node) for node in nodes),
    )


def random_nodes(rng, count, relations=("elaboration-additional",), forest=False):
    """The nodes of a random binary tree over some segments, or of a forest."""
    nodes, pending = [], [(0, count, forest)]
    while pending:
        start, end, unattached = pending.pop()
        if end - start > 1:
            split = rng.randrange(start + 1, end)
            unattached = unattached and rng.random() < 0.6
            if not unattached:
                nuclearity = rng.choice(["NS", "SN", "NN"])
                nodes.append(((start, split, end), nuclearity, rng.choice(relations)))
            pending += [(start, split, unattached), (split, end, unattached)]
    return nodes
