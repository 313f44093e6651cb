"""The shift-reduce decoder, hard boundaries, alternatives and ensembles."""

import json
import pickle
import shutil
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kugiri
from kugiri import ModelError
from kugiri.runtime import shiftreduce, topdown
from kugiri.runtime.config import ModelConfig
from kugiri.runtime.features import Outline
from kugiri.runtime.parsing import Decoding, Reading, parse
from kugiri.runtime.risk import safest_tree

quick = settings(max_examples=60, derandomize=True, deadline=None)
TEXT = (
    "The ferry was late because the wind had risen. Most of us waited inside.\n\n"
    "When it came, the crew apologised. They served tea, although nobody had asked for it."
)


def random_tree(span, random):
    nodes, spans = [], [span]
    while spans:
        start, end = spans.pop()
        if end - start > 1:
            split = random.randrange(start + 1, end)
            nodes.append((start, split, end))
            spans += [(start, split), (split, end)]
    return nodes


@quick
@given(st.lists(st.integers(1, 25), min_size=1, max_size=4), st.randoms(use_true_random=False))
def test_the_oracle_s_actions_rebuild_a_forest(sizes, random):
    spans = list(pairwise(np.cumsum([0, *sizes]).tolist()))
    forest = [node for span in spans for node in random_tree(span, random)]
    states, reduces = shiftreduce.oracle(np.array(spans), np.array(forest).reshape(-1, 3))
    odds = dict(zip(map(tuple, states.tolist()), np.where(reduces, 2.0, -2.0), strict=True))
    nodes, probabilities = shiftreduce.decode(np.array(spans), lambda rows: [odds[(*rows[0],)]])
    assert sorted(map(tuple, nodes.tolist())) == sorted(forest)
    assert ((probabilities > 0.88) & (probabilities <= 1)).all()


def safest(spans, score, levels):
    forest = topdown.explore(spans, score, levels, 0.2)
    return (forest.splits[safest_tree(forest, np.ones((len(forest.splits), 1)))],)


@pytest.mark.parametrize("decode", [topdown.explore, safest, shiftreduce.decode])
@quick
@given(st.integers(2, 900), st.sampled_from([0.01, 0.3, 0.9]), st.integers(0, 999))
def test_hard_boundaries_hold_whatever_the_scores(decode, length, density, seed):
    random = np.random.default_rng(seed)
    levels = random.binomial(2, density, length + 1)
    levels[[0, -1]] = 2
    nodes, *_ = decode(
        np.array([[0, length]]), lambda rows: random.normal(size=len(rows)).astype("f"), levels
    )
    spans = set(map(tuple, nodes[:, ::2].tolist()))
    assert len(spans) == length - 1
    for level in 1, 2:
        units = pairwise(np.flatnonzero(levels >= level).tolist())
        assert {(start, end) for start, end in units if end - start > 1} <= spans


class Opinion:
    """Stages for three segments, with fixed probabilities for the root's split and every label."""

    def __init__(self, first_split, label, decoder):
        self.first_split, self.label, self.decoder = first_split, label, decoder

    def run(self, stage, *inputs):
        if stage.endswith("tables"):
            return []
        rows = inputs[0]
        if stage == "labels":
            return [np.log([[self.label, 1 - self.label]] * len(rows)).astype("f")]
        if self.decoder == "shift-reduce":
            return [np.log([[(1 - self.first_split) / self.first_split]]).astype("f")]
        # A constant added to one network's scores must not add to its weight.
        chances = np.where(rows[:, 1:2] == 1, self.first_split, 1 - self.first_split)
        return [(np.log(chances) + 50 * self.label).astype("f")]


@pytest.mark.parametrize("decoder", ["top-down", "shift-reduce"])
def test_an_ensemble_averages_probabilities_and_not_scores(decoder):
    relations = (("NS", "cause"), ("NN", "joint"))
    config = ModelConfig(name="", encoder="", scripts=(), relations=relations, decoder=decoder)
    outline = Outline.of_breaks([np.array([3, 0, 0])])
    readings = [
        Reading(Opinion(split, label, decoder), np.zeros((3, 1)), outline)
        for split, label in [(0.001, 0.001), (0.8, 0.9), (0.8, 0.9)]
    ]
    root, _ = parse(readings, config, Decoding(alternatives=True))
    assert (root.bounds, root.relation) == ((0, 1, 3), "cause")
    assert root.extra["label_alternatives"] == [["NS", "cause", 0.6], ["NN", "joint", 0.4]]
    if decoder == "top-down":
        assert root.extra["split_alternatives"] == [[1, 0.534], [2, 0.466]]


def test_a_model_twice_is_that_model(en, cli):
    result = cli("parse", "-m", "en", "-m", "en", "--to", "jsonl", input=TEXT)
    tree = json.loads(result.stdout)["tree"]
    assert [(tuple(node["bounds"]), node["relation"]) for node in tree] == [
        (node.bounds, node.relation) for node in en(TEXT).tree
    ]


def test_the_options_survive_pickling():
    model = kugiri.load(["en", "en"], hard_boundaries=True, alternatives=True)
    doc = pickle.loads(pickle.dumps(model))(TEXT)
    assert doc == model(TEXT)
    assert doc.span_text(doc.tree[0].children[0]) == TEXT.split("\n\n")[0]
    assert doc.tree[0].extra["split_alternatives"] == [[doc.tree[0].bounds[1], 1.0]]


def test_unlike_models_are_no_ensemble(tmp_path):
    with pytest.raises(ModelError, match="different labels"):
        kugiri.load(["en", "ja-clinical"])
    with pytest.raises(ModelError, match="baseline"):
        kugiri.load(["ja-clinical", "punct"])
    stored = Path(__file__).parent / "stored" / "1" / "model"
    other = shutil.copytree(stored, tmp_path / "other") / "model.json"
    other.write_text(json.dumps(json.loads(other.read_text()) | {"decoder": "shift-reduce"}))
    with pytest.raises(ModelError, match="different decoders"):
        kugiri.load([stored, other.parent])
