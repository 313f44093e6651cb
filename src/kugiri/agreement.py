"""The subtrees that several parsers agree on: Algorithm 1 of Kobayashi et al. (NAACL 2021)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import tee
from statistics import fmean

from kugiri.document import Document, Node, Span
from kugiri.errors import InputError, KugiriError
from kugiri.relations import RelationMap
from kugiri.scoring.pairing import pair
from kugiri.tree import binarise, parents_first, roots

MIN_EDUS, MAX_EDUS = 9, 240
"""The paper's limits on a subtree."""


def agree(
    teachers: Sequence[Iterable[Document]],
    *,
    min_edus: int | None = None,
    max_edus: int | None = None,
    votes: int | None = None,
    whole: bool = False,
    relation_map: RelationMap | None = None,
    names: Sequence[str] | None = None,
) -> Iterator[Document]:
    """Each document of the first teacher, with a forest of the agreed subtrees for its tree.

    A node agrees when `votes` teachers (by default all) hold it with the same nuclearity and
    relation, and its children agree. The largest such subtrees of `min_edus` to `max_edus` EDUs are
    kept: by default 9 to 240. With `whole`, a document keeps its whole tree or nothing, and there
    are no default limits. With `relation_map`, relations need only share a class. `names` are what
    messages call the teachers.
    """
    count = len(teachers)
    needed = count if votes is None else votes
    if not count:
        raise KugiriError("there are no teachers. Give the output of each parser.")
    if not count / 2 < needed <= count:
        raise KugiriError(
            f"votes must be a majority of the {count} teachers, from {count // 2 + 1} to {count}. "
            "With fewer, subtrees that contradict each other could both be kept."
        )
    least = min_edus if min_edus is not None else 1 if whole else MIN_EDUS
    most = max_edus if max_edus is not None else float("inf") if whole else MAX_EDUS
    if least < 1:
        raise KugiriError("--min-edus must be 1 or more.")
    if least > most:
        raise KugiriError(f"--min-edus is {least} but --max-edus is {most}. Change one of them.")

    def forest(docs: Sequence[Document]) -> Document:
        agreed = replace(docs[0], tree=_agreed_nodes(docs, needed, relation_map))
        if not whole:
            return replace(agreed, tree=_largest(agreed.tree, least, most))
        tops = roots(agreed)
        complete = sum(roots(doc) == tops for doc in docs) >= needed
        fits = least <= len(agreed.segments) <= most
        return agreed if complete and fits else replace(agreed, tree=())

    return map(forest, _together(teachers, names or [f"teacher {n + 1}" for n in range(count)]))


@dataclass(slots=True)
class Yield:
    """A running count of what agreement kept."""

    documents: int = 0
    documents_kept: int = 0
    edus: int = 0
    edus_kept: int = 0
    trees: int = 0
    nodes: int = 0
    relations: Counter[str] = field(default_factory=Counter)

    def add(self, doc: Document) -> None:
        sizes = [end - start for start, end in roots(doc) if end - start > 1]
        self.documents += 1
        self.documents_kept += bool(sizes)
        self.edus += len(doc.segments)
        self.edus_kept += sum(sizes)
        self.trees += len(sizes)
        self.nodes += len(doc.tree)
        self.relations.update(node.label for node in doc.tree)


def _together(
    teachers: Sequence[Iterable[Document]], names: Sequence[str]
) -> Iterator[tuple[Document, ...]]:
    """Every teacher's parse of each document, on the same text and the same EDUs."""
    first, *copies = tee(teachers[0], len(teachers))
    others = [
        pair(copy, teacher, (names[0], name))
        for copy, teacher, name in zip(copies, teachers[1:], names[1:], strict=True)
    ]
    for docs in zip(first, *others, strict=True):
        ours = [segment.end for segment in docs[0].segments]
        for doc, name in zip(docs[1:], names[1:], strict=True):
            theirs = [segment.end for segment in doc.segments]
            if ours != theirs:
                number = next(
                    n for n, (a, b) in enumerate(zip(ours, theirs, strict=False), 1) if a != b
                )
                raise InputError(
                    f"{docs[0].name}: the EDUs of {names[0]} and {name} differ, first at EDU "
                    f"{number}. Cut the text once with `kugiri segment`, and have every teacher "
                    "parse those EDUs, as `kugiri parse --keep-segments` does."
                )
        yield docs


def _agreed_nodes(
    docs: Sequence[Document], votes: int, mapping: RelationMap | None
) -> tuple[Node, ...]:
    """The nodes with enough votes, all the way down. Majorities overlap, so no two cross."""
    ballots: defaultdict[object, list[Node]] = defaultdict(list)
    for doc in docs:
        for node in binarise(doc).tree:
            relations = [
                r and (mapping(r) if mapping else r).casefold() for r in node.child_relations
            ]
            ballots[node.bounds, node.nuclearity, *relations].append(node)
    # This sort only merges a sorted run for each teacher, so it stays linear in the nodes.
    elected = parents_first(_merge(nodes) for nodes in ballots.values() if len(nodes) >= votes)
    agreed: dict[Span, Node] = {}
    for node in reversed(elected):
        if all(end - start == 1 or (start, end) in agreed for start, end in node.children):
            agreed[node.span] = node
    return tuple(reversed(agreed.values()))


def _merge(nodes: Sequence[Node]) -> Node:
    """One node for its voters: their commonest relation, and their mean probability."""
    labels = [node.label for node in nodes]
    probabilities = [node.probability for node in nodes if node.probability is not None]
    mean = round(fmean(probabilities), 4) if len(probabilities) == len(nodes) else None
    return replace(nodes[labels.index(max(labels, key=labels.count))], probability=mean)


def _largest(agreed: Sequence[Node], least: int, most: float) -> tuple[Node, ...]:
    """The nodes of the largest subtrees within the limits. `agreed` is in pre-order."""
    kept, kept_until = [], 0
    for node in agreed:
        start, end = node.span
        if least <= end - start <= most:
            kept_until = max(kept_until, end)
        if end <= kept_until:
            kept.append(node)
    return tuple(kept)
