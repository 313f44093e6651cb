"""The two stages: a tree with nuclearity, then its relations."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kugiri.baselines.two_stage.features import LEVELS, Features
from kugiri.baselines.two_stage.linear import Linear
from kugiri.document import Document, Node
from kugiri.runtime.arrays import Floats
from kugiri.runtime.shiftreduce import State, walk
from kugiri.tree import parents_first

ACTIONS = ("shift", "NN", "NS", "SN")
FILES = tuple(f"{name}.npz" for name in ("actions", *LEVELS))

Pairs = Sequence[tuple[str, str]]
"""The (nuclearity, relation) pairs that a node may have."""


def relation_names(pairs: Pairs) -> list[str]:
    """The classes of stage 2, in the order of its columns."""
    return sorted({relation for _, relation in pairs})


@dataclass(frozen=True)
class Parser:
    """The classifier of `ACTIONS`, and a classifier of relations for each of the `LEVELS`."""

    pairs: Pairs
    actions: Linear
    relations: Sequence[Linear]

    def __call__(self, doc: Document) -> tuple[Node, ...]:
        """The tree over a document that has segments and sentences."""
        if len(doc.segments) < 2:
            return ()
        features = Features(doc)
        names = relation_names(self.pairs)
        allowed: dict[str, list[int]] = {}
        for nuclearity, relation in self.pairs:
            allowed.setdefault(nuclearity, []).append(names.index(relation))
        nodes = []
        for node, nuclearity in self._structure(features, len(doc.segments)):
            scores = self.relations[features.level((node[0], node[2]))](features.relation(node))
            columns = allowed[nuclearity]
            nodes.append(Node(node, nuclearity, names[columns[scores[columns].argmax()]]))
        return parents_first(nodes)

    def save(self, folder: Path) -> None:
        for name, linear in zip(FILES, (self.actions, *self.relations), strict=True):
            linear.save(folder / name)

    @classmethod
    def load(cls, folder: Path, pairs: Pairs) -> Parser:
        actions, *levels = (folder / name for name in FILES)
        relations = [Linear.load(path, len(relation_names(pairs))) for path in levels]
        return cls(pairs, Linear.load(actions, len(ACTIONS)), relations)

    def _structure(self, features: Features, count: int) -> list[tuple[State, str]]:
        pending: dict[State, Floats] = {}

        def reduces(state: State) -> bool:
            scores = self.actions(features.action(state))
            if scores.argmax():
                pending[state] = scores
            return state in pending

        nodes = []
        for node in walk((0, count), reduces):
            # With the queue empty `walk` reduces unasked, but the nuclearity is still open.
            scores = pending.pop(node) if pending else self.actions(features.action(node))
            nuclearity = ACTIONS[1 + scores[1:].argmax()]
            features.add(node, nuclearity)
            nodes.append((node, nuclearity))
        return nodes
