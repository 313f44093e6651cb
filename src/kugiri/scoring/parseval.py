"""Parseval for RST trees: the original (Morey et al. 2017) and Marcu's (2000) RST-Parseval."""

from collections import Counter
from typing import Literal

from kugiri.document import Document, Span
from kugiri.relations import RelationMap, relabel
from kugiri.scoring.pairing import pair
from kugiri.scoring.tally import Counts
from kugiri.tree import binarise

Variant = Literal["original", "rst"]
MEASURES = ("span", "nuc", "rel", "full")

Labels = tuple[str, str]
"""Nuclearity and relation."""


def items(
    doc: Document, variant: Variant = "original", mapping: RelationMap | None = None
) -> dict[Span, Labels]:
    """What Parseval compares in the binarised tree, by range of the text."""
    found = {}
    for node in binarise(relabel(doc, mapping) if mapping else doc).tree:
        if variant == "original":
            parts = [(node.span, node.nuclearity, node.label)]
        else:
            relations = [relation or "span" for relation in node.child_relations]
            parts = list(zip(node.children, node.nuclearity, relations, strict=True))
        for span, nuclearity, relation in parts:
            found[doc.span_offsets(span)] = nuclearity, relation.casefold()
    return found


def count_items(gold: dict[Span, Labels], predicted: dict[Span, Labels]) -> Counts:
    """One document's counts for each measure, and for each relation."""
    counts: Counts = Counter()
    for side, found in (("gold", gold), ("predicted", predicted)):
        counts.update({(measure, "", side): len(found) for measure in MEASURES})
        counts.update(("rel", relation, side) for _, relation in found.values())
    for span, labels in gold.items():
        passed = _passed(labels, predicted.get(span))
        counts.update((measure, "", "matched") for measure in passed)
        counts["rel", labels[1], "matched"] += "rel" in passed
    return counts


def match_nodes(
    gold: Document, predicted: Document, mapping: RelationMap | None = None
) -> tuple[dict[Span, frozenset[str]], dict[Span, frozenset[str]]]:
    """The measures of original Parseval that each gold node passes, and each predicted node.

    The keys are the `span` of each node of the binarised documents. The values hold any of "span",
    "nuc", "rel" and "full", and are empty for a node whose range the other side lacks.
    """
    (predicted,) = pair([gold], [predicted])
    ours, theirs = items(gold, mapping=mapping), items(predicted, mapping=mapping)
    passed = {span: _passed(labels, theirs.get(span)) for span, labels in ours.items()}

    def by_node(doc: Document) -> dict[Span, frozenset[str]]:
        spans = (node.span for node in binarise(doc).tree)
        return {span: passed.get(doc.span_offsets(span), frozenset()) for span in spans}

    return by_node(gold), by_node(predicted)


def _passed(gold: Labels, predicted: Labels | None) -> frozenset[str]:
    if predicted is None:
        return frozenset()
    results = True, gold[0] == predicted[0], gold[1] == predicted[1], gold == predicted
    return frozenset(name for name, passed in zip(MEASURES, results, strict=True) if passed)
