"""The forest of likely trees, and the choice of one tree from it."""

import json
from collections import Counter
from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kugiri
from kugiri.runtime import topdown
from kugiri.runtime.arrays import softmax
from kugiri.runtime.config import ModelConfig
from kugiri.runtime.features import Outline
from kugiri.runtime.parsing import Decoding, Reading, parse
from kugiri.runtime.risk import safest_tree

quick = settings(max_examples=40, derandomize=True, deadline=None)


def trees(nodes, start, end):
    """Every binary tree of a span that is made of `nodes`."""
    if end - start == 1:
        return [[]]
    return [
        [(start, split, end), *left, *right]
        for split in range(start + 1, end)
        if (start, split, end) in nodes
        for left in trees(nodes, start, split)
        for right in trees(nodes, split, end)
    ]


def random_forest(length, least_share, random):
    def score(rows):
        return random.normal(size=len(rows)).astype("f")

    forest = topdown.explore(np.array([[0, length]]), score, least_share=least_share)
    return forest, list(map(tuple, forest.splits.tolist()))


def chances(forest, nodes, length):
    """Each tree of a forest, with its probability among them."""
    totals = Counter()
    for (start, _, end), probability in zip(nodes, forest.probabilities, strict=True):
        totals[start, end] += probability
    local = {n: p / totals[n[::2]] for n, p in zip(nodes, forest.probabilities, strict=True)}
    return [(tree, prod(map(local.get, tree))) for tree in trees(local, 0, length)]


@quick
@given(st.integers(2, 7), st.sampled_from([0, 0.05, 0.2, np.inf]), st.integers(0, 999))
def test_a_node_s_share_is_that_of_the_trees_that_have_it(length, least_share, seed):
    forest, nodes = random_forest(length, least_share, np.random.default_rng(seed))
    drawn = chances(forest, nodes, length)
    assert len(set(nodes)) == len(nodes)
    assert sum(chance for _, chance in drawn) == pytest.approx(1, rel=1e-4)
    shares = [sum(chance for tree, chance in drawn if node in tree) for node in nodes]
    assert forest.shares == pytest.approx(shares, rel=1e-4)


@quick
@given(st.integers(2, 6), st.sampled_from([0, 0.05, 0.2]), st.integers(0, 999))
def test_no_tree_is_expected_to_have_more_right_nodes(length, least_share, seed):
    random = np.random.default_rng(seed)
    forest, nodes = random_forest(length, least_share, random)
    labels = softmax(random.normal(size=(len(nodes), 3)).astype("f"))
    of_node, drawn = dict(zip(nodes, labels, strict=True)), chances(forest, nodes, length)

    def expected(tree):
        return sum(
            chance * of_node[right][of_node[ours].argmax()]
            for other, chance in drawn
            for right in other
            for ours in tree
            if right[::2] == ours[::2]
        )

    chosen = [nodes[row] for row in safest_tree(forest, labels)]
    assert sorted(chosen) in [sorted(tree) for tree, _ in drawn]
    assert expected(chosen) == pytest.approx(max(expected(tree) for tree, _ in drawn), rel=1e-4)


def test_a_doubtful_parser_keeps_the_forest_of_a_book_small():
    def doubtful(rows):  # Eight splits in the middle of each span are as likely.
        return -9 * (abs(rows[:, 1] - rows[:, ::2].mean(axis=1)) > 4).astype("f")

    forest = topdown.explore(np.array([[0, 6000]]), doubtful, least_share=0.05)
    assert 6000 < len(forest.splits) < 20 * 6000


class Unsure:
    """Three segments. The likelier split leads to a node whose label is a toss-up."""

    def run(self, stage, *inputs):
        if stage.endswith("tables"):
            return []
        if stage == "splits":
            return [np.log(np.where(inputs[0][:, 1:2] == 1, 0.55, 0.45)).astype("f")]
        first = np.where(inputs[0][:, 0] == 1, 0.5, 0.9)
        return [np.log(np.stack([first, 1 - first], axis=1)).astype("f")]


@pytest.mark.parametrize(("greedy", "split", "chance"), [(True, 1, 0.55), (False, 2, 0.45)])
def test_a_sure_label_outweighs_a_slightly_likelier_split(greedy, split, chance):
    config = ModelConfig(name="", encoder="", scripts=(), relations=(("NS", "a"), ("NN", "b")))
    reading = Reading(Unsure(), np.zeros((3, 1)), Outline.of_breaks([np.array([3, 0, 0])]))
    root, _ = parse([reading], config, Decoding(greedy=greedy, alternatives=True))
    assert root.bounds == (0, split, 3)
    assert root.probability == pytest.approx(0.9 * chance)
    assert root.extra["split_alternatives"] == [[1, 0.55], [2, 0.45]]


def test_the_command_decodes_greedily_when_asked(cli):
    text = " ".join(f"Crate {n} came late, so we paid less. Nobody asked why." for n in range(20))

    def takes_likeliest(*options):
        result = cli("parse", "--alternatives", "--to", "jsonl", *options, input=text)
        for node in json.loads(result.stdout)["tree"]:
            start, split, _ = node["bounds"]
            likely = dict(node["split_alternatives"])
            yield likely[split - start] == max(likely.values())

    assert all(takes_likeliest("--greedy"))
    assert not all(takes_likeliest())
    assert kugiri.load("en", greedy=True)(text) != kugiri.load("en")(text)
