"""Other shapes of a document's tree."""

import warnings
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from kugiri.dependencies import depths
from kugiri.document import Document, Node, Segment, Span
from kugiri.errors import InputError, KugiriWarning
from kugiri.tree import make_node, parents_first


def flatten(doc: Document) -> Document:
    """Merge each multinuclear node with a last child of the same relation.

    This undoes the right branching of `binarise`. A merged node has no probability, since none
    was estimated for it.
    """
    nodes = {node.span: node for node in doc.tree}
    flat = []
    for node in doc.tree:
        if nodes.pop(node.span, None) is None:
            continue
        bounds = list(node.bounds)
        while _continues(node, nodes.get((bounds[-2], bounds[-1]))):
            bounds[-2:] = nodes.pop((bounds[-2], bounds[-1])).bounds
        if len(bounds) > len(node.bounds):
            nuclearity = "N" * (len(bounds) - 1)
            node = replace(node, bounds=tuple(bounds), nuclearity=nuclearity, probability=None)
        flat.append(node)
    return replace(doc, tree=tuple(flat))


def _continues(node: Node, child: Node | None) -> bool:
    return (
        child is not None
        and node.relation is not None
        and node.relation == child.relation
        and "S" not in node.nuclearity + child.nuclearity
    )


def sentence_leaves(doc: Document) -> Document:
    """Make each sentence one segment, and keep the tree above the sentences.

    A sentence that is no subtree takes the place of its most nuclear segment, and the relations
    of its other segments are dropped. Sentences that share a segment become one leaf.
    """
    if not doc.segments:
        return doc
    if not doc.sentences:
        raise InputError(
            f"{doc.name} has no sentences to make leaves of. Use a source that marks them, such "
            "as the JSON Lines that `kugiri parse` writes."
        )
    leaves = _sentence_ranges(doc)
    kept = _most_nuclear(doc, leaves)
    tree = []
    for node in doc.tree:
        bounds = [bisect_left(kept, bound) for bound in node.bounds]
        alive = [child for child, (start, end) in enumerate(pairwise(bounds)) if start < end]
        if len(alive) > 1:
            tree.append(_keep_children(node, alive, bounds))
    segments = tuple(
        Segment(*doc.span_offsets((start, end))) if end - start > 1 else doc.segments[start]
        for start, end in leaves
    )
    sentences = tuple((segment.start, segment.end) for segment in segments)
    if sentences != doc.sentences:
        message = "Sentences that share a segment were made one leaf."
        warnings.warn(message, KugiriWarning, stacklevel=2)
    return replace(doc, sentences=sentences, segments=segments, tree=parents_first(tree))


def _sentence_ranges(doc: Document) -> list[Span]:
    openings = {start for start, _ in doc.sentences}
    starts = [i for i, segment in enumerate(doc.segments) if i == 0 or segment.start in openings]
    return list(pairwise([*starts, len(doc.segments)]))


def _most_nuclear(doc: Document, leaves: Sequence[Span]) -> list[int]:
    """In each range, the segment in the fewest satellites. Ties go to the first."""
    depth = depths(doc, satellites_only=True)
    return [min(range(start, end), key=depth.__getitem__) for start, end in leaves]


def _keep_children(node: Node, alive: Sequence[int], bounds: Sequence[int]) -> Node:
    roles = [node.nuclearity[child] for child in alive]
    all_relations = node.child_relations
    relations = [all_relations[child] for child in alive]
    if "N" not in roles:  # The nucleus went with a sentence outside; a satellite stands in.
        roles[0] = "N"
    if roles.count("N") == 1:
        relations[roles.index("N")] = None
    kept = make_node([*(bounds[child] for child in alive), bounds[-1]], "".join(roles), relations)
    return replace(kept, probability=node.probability, extra=node.extra)
