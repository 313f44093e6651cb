"""From trees to examples, and from examples to the four SVMs."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.svm import LinearSVC

from kugiri.baselines.config import SvmSettings
from kugiri.baselines.two_stage.features import LEVELS, Features, Keys
from kugiri.baselines.two_stage.linear import Linear
from kugiri.baselines.two_stage.parser import ACTIONS, Pairs, Parser, relation_names
from kugiri.document import Document
from kugiri.runtime.shiftreduce import oracle
from kugiri.tree import roots

Example = tuple[Keys, int]

_MIN_COUNT = 3
_UNSEEN = -1000.0
"""The bias of a class without examples: it wins only where no other is allowed."""


def fit(docs: Sequence[Document], pairs: Pairs, settings: SvmSettings) -> Parser:
    """A parser from documents with sentences, and each with a binary tree or forest."""
    names = relation_names(pairs)
    actions, relations = _examples(docs, names)
    fitted = {
        level: _svm(examples, len(names), settings)
        for level, examples in enumerate(relations)
        if examples
    }
    # A treebank may mark no paragraphs. A level without examples borrows from the nearest one.
    nearest = [min((abs(level - own), own) for own in fitted)[1] for level in range(len(LEVELS))]
    return Parser(pairs, _svm(actions, len(ACTIONS), settings), [fitted[own] for own in nearest])


def _examples(
    docs: Sequence[Document], names: Sequence[str]
) -> tuple[list[Example], list[list[Example]]]:
    """Those of stage 1, and those of stage 2 at each level."""
    actions: list[Example] = []
    relations: list[list[Example]] = [[] for _ in LEVELS]
    for doc in docs:
        features = Features(doc)
        for node in reversed(doc.tree):
            start, split, end = node.bounds
            state = start, split, end
            actions.append((features.action(state), ACTIONS.index(node.nuclearity)))
            features.add(state, node.nuclearity)
            example = features.relation(state), names.index(node.label)
            relations[features.level(node.span)].append(example)
        # Each tree of a forest is walked alone, as nothing says what to do between two of them.
        states, reduces = oracle(np.array(roots(doc)), np.array([n.bounds for n in doc.tree]))
        actions += [(features.action(tuple(state)), 0) for state in states[~reduces].tolist()]
    return actions, relations


def _svm(examples: Sequence[Example], classes: int, settings: SvmSettings) -> Linear:
    keys, columns, counts = np.unique(
        np.concatenate([keys for keys, _ in examples]), return_inverse=True, return_counts=True
    )
    random = np.random.default_rng(settings.seed)
    # An SVM has one optimum, so only a draw of features makes two seeds into two parsers.
    kept = (counts >= _MIN_COUNT) & (random.random(len(keys)) < settings.feature_share)
    kept[counts.argmax()] = True  # however small the treebank, there is something to fit
    labels = np.array([label for _, label in examples])
    seen = np.unique(labels)
    weights = np.zeros((kept.sum(), classes), dtype=np.float16)
    bias = np.full(classes, _UNSEEN, dtype=np.float32)
    bias[seen] = 0
    if len(seen) > 1:
        ends = np.cumsum([0, *(len(keys) for keys, _ in examples)])
        matrix = csr_matrix((np.ones(len(columns)), columns, ends))[:, kept]
        svm = LinearSVC(C=settings.cost, dual=True, tol=0.1, random_state=random.integers(2**31))
        svm.fit(matrix, labels)
        # Of two classes, scikit-learn scores only the second.
        signs = np.array([-1, 1]) if len(seen) == 2 else 1
        weights[:, seen], bias[seen] = signs * svm.coef_.T, signs * svm.intercept_
    return Linear(keys[kept], weights, bias)
