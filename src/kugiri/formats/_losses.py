"""Telling users what a treebank format cannot hold.

A writer's warning never names the document, so that Python shows it once for a whole corpus.
"""

import re
import warnings
from collections.abc import Collection
from dataclasses import replace

from kugiri.document import Document, Segment
from kugiri.errors import InputError, KugiriWarning
from kugiri.tree import binarise, parents_first

ERST = "rst"
"""The field of `Document.extra` for what an rs3 or rs4 file holds beside its tree."""


def warn(message: str) -> None:
    """Warn from one place, so that the same words are shown once whoever says them."""
    warnings.warn(message, KugiriWarning, stacklevel=1)


def report(doc: Document, name: str, holds: Collection[str] = ()) -> None:
    """Warn of the layers that a document has, other than its segments and those in `holds`."""
    erst = doc.extra.get(ERST)
    erst = erst if isinstance(erst, dict) else {}
    bare = [Segment(unit.start, unit.end, extra=unit.extra) for unit in doc.segments]
    extras = [unit.extra for unit in doc.segments] + [node.extra for node in doc.tree]
    layers = {
        "trees": doc.tree,
        "sentences": doc.sentences,
        "probabilities": any(node.probability is not None for node in doc.tree),
        "segment labels": bare != list(doc.segments),
        "chunks": doc.chunks,
        "the record of given boundaries": doc.given,
        "the relation inventory": erst.get("relations"),
        "signals and secondary edges": erst.get("signals") or erst.get("secondary_edges"),
        "other fields": len(doc.extra) > bool(erst) or any(extras),
    }
    lost = [layer for layer, present in layers.items() if present and layer not in holds]
    if lost:
        warn(f"Not written to {name}: {', '.join(lost)}. JSON Lines keeps everything.")


def report_spacing(doc: Document, name: str, written: str) -> None:
    """Warn if a reader would get back the text as `written`, with other white space."""
    if written != doc.text.strip():
        warn(f"The text's line breaks and spacing are not all kept in {name}.")


def require_segments(doc: Document, name: str) -> None:
    """Refuse a text without segments, of which nothing would be written."""
    if not doc.segments and doc.text.strip():
        raise InputError(
            f"{doc.name} has no segments, and {name} holds only segmented text. Use `kugiri "
            "segment` or `kugiri parse`, or read it as `edus` if each line is a segment."
        )


def require_relations(doc: Document, name: str, allowed: str) -> None:
    """Refuse a relation name that would be read back as something else."""
    for node in doc.tree:
        for relation in set(node.child_relations):
            if relation is not None and (
                relation != relation.strip() or not re.fullmatch(allowed, relation)
            ):
                raise InputError(
                    f"{doc.name}: {name} cannot hold the relation name {relation!r} of the node "
                    f"with bounds {list(node.bounds)}. Rename the relation."
                )


def split_mixed(doc: Document, name: str, pattern: str) -> Document:
    """Binarise the nodes in whose nuclearity `pattern` is found."""
    mixed = tuple(node for node in doc.tree if re.search(pattern, node.nuclearity))
    if not mixed:
        return doc
    warn(f"Nodes with several nuclei and a satellite were binarised, as {name} cannot hold them.")
    others = [node for node in doc.tree if not re.search(pattern, node.nuclearity)]
    return replace(doc, tree=parents_first([*others, *binarise(replace(doc, tree=mixed)).tree]))
