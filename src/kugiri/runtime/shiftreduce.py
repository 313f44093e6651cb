"""Greedy shift-reduce decoding, and the states that lead to a given tree.

A state is (start, split, end): the two spans on top of the stack. The queue begins at `end`. Only
states that offer a choice are scored: with one span on the stack the parser must shift, and with
an empty queue it must reduce.
"""

from collections.abc import Callable, Iterator

import numpy as np

from kugiri.document import Span
from kugiri.runtime.arrays import Bools, Floats, Ints

State = tuple[int, int, int]


def decode(
    spans: Ints, score: Callable[[Ints], Floats], levels: Ints | None = None
) -> tuple[Ints, Floats]:
    """Binary trees over (start, end) spans, given the log-odds that rows of states reduce.

    Returns each node's (start, split, end), children first, and the probability of reducing it.
    With the level of each place between segments, the lower places are joined first.
    """
    odds: dict[State, float] = {}

    def reduces(state: State) -> bool:
        if levels is not None and levels[state[1]] != levels[state[2]]:
            return bool(levels[state[1]] < levels[state[2]])
        odds[state] = float(score(np.array([state]))[0])
        return odds[state] > 0

    nodes = [node for start, end in spans.tolist() for node in walk((start, end), reduces)]
    logits = np.array([odds.get(node, np.inf) for node in nodes], dtype=np.float32)
    return np.array(nodes, dtype=np.int64).reshape(-1, 3), np.reciprocal(1 + np.exp(-logits))


def oracle(spans: Ints, nodes: Ints) -> tuple[Ints, Bools]:
    """The states on the way to the binary trees `nodes` over `spans`, and which of them reduce."""
    gold = {(start, split, end) for start, split, end in nodes.tolist()}
    states: list[State] = []

    def reduces(state: State) -> bool:
        states.append(state)
        return state in gold

    for start, end in spans.tolist():
        list(walk((start, end), reduces))
    rows = np.array(states, dtype=np.int64).reshape(-1, 3)
    return rows, np.array([state in gold for state in states], dtype=bool)


def walk(span: Span, reduces: Callable[[State], bool]) -> Iterator[State]:
    """Run the transition system over a span, and yield each node as it is reduced."""
    edges = [span[0]]  # where each span on the stack starts, then where the queue does
    while len(edges) > 2 or edges[-1] < span[1]:
        if len(edges) > 2:
            state = edges[-3], edges[-2], edges[-1]
            if edges[-1] == span[1] or reduces(state):
                del edges[-2]
                yield state
                continue
        edges.append(edges[-1] + 1)
