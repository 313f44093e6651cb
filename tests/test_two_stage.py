import pickle
import shutil
import subprocess
import sys
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from tiny import treebank
from typer.testing import CliRunner

import kugiri
from kugiri import Document, InputError, KugiriError, ModelError, Node, ScriptError, Segment
from kugiri.agreement import agree
from kugiri.baselines.two_stage.training import train_two_stage
from kugiri.cli import make_app
from kugiri.document import cut
from kugiri.tree import roots
from kugiri.validation import validate

pytest.importorskip("sklearn")

TRAIN, DEV = treebank(40), treebank(8, seed=1)
GOLD = {"keep_segments": True, "keep_sentences": True}


def document(pieces, tree=(), id=""):
    """A document whose pieces are its EDUs. Those that end in a full stop end a sentence."""
    text = "".join(pieces)
    ends = np.cumsum([len(piece) for piece in pieces]).tolist()
    stops = [end for end, piece in zip(ends, pieces, strict=True) if piece.strip().endswith(".")]
    segments = tuple(Segment(*span) for span in cut(text, ends))
    return Document(text, id, tuple(cut(text, stops)), segments, tuple(tree))


def trees(model, docs=DEV):
    return [doc.tree for doc in model.pipe(docs, **GOLD)]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return train_two_stage(TRAIN, tmp_path_factory.mktemp("two-stage"), dev=DEV, cost=0.1)


def test_it_learns_the_trees_and_records_its_scores(model):
    assert trees(model) == [doc.tree for doc in DEV]
    scores = kugiri.load(model.folder).config.scores
    assert scores["dev, gold EDUs"]["full"] == 100
    assert scores["dev"]["full"] == round(kugiri.score(DEV, model.pipe(DEV)).full, 1)


def test_raw_text_is_cut_by_the_segmenter(model, en):
    text = "The crew left early because the driver waited. Nobody minded."
    doc = model(text)
    assert doc.segments == en.segment(text).segments
    assert roots(doc) == [(0, len(doc.segments))] and doc.tree
    assert doc.given == ()
    assert model.segment(text) == replace(doc, tree=())
    assert model(DEV[0], keep_segments=True).given == ("segments",)


@pytest.mark.parametrize("text", ["", " \n", "Yes."])
def test_a_text_of_under_two_edus_has_no_tree(model, text):
    assert model(text) == replace(model.segment(text), tree=())


def test_a_long_text_with_unseen_paragraphs_gets_one_tree_of_known_labels(model):
    pieces = ["we waited ", "because 雨 🌧 fell.\n\n", "!!! "] * 700
    doc = model(document(pieces), **GOLD)
    validate(doc)
    assert roots(doc) == [(0, 2100)]
    assert {(node.nuclearity, node.relation) for node in doc.tree} <= set(model.config.relations)


def test_each_level_has_its_own_relations(tmp_path):
    tree = (
        Node((0, 3, 4), "NS", "document"),
        Node((0, 1, 3), "SN", "paragraph"),
        Node((1, 2, 3), "NS", "sentence"),
    )
    doc = document(["one. ", "two ", "three.\n\n", "four."], tree)
    parser = train_two_stage([doc] * 5, tmp_path, cost=1)
    assert trees(parser, [doc]) == [tree]
    for column, level in enumerate(["document", "paragraph", "sentence"]):
        with np.load(tmp_path / f"{level}.npz") as arrays:
            assert arrays["bias"].argmax() == column


def test_forests_teach_what_they_hold(tmp_path):
    forests = [replace(doc, tree=doc.tree[1:]) for doc in TRAIN]
    parser = train_two_stage([*forests, replace(TRAIN[0], tree=())], tmp_path, cost=0.1)
    assert "joint" not in {relation for _, relation in parser.config.relations}
    clauses = [document([f"{text} " for text in doc.segment_texts()[:2]]) for doc in DEV]
    assert trees(parser, clauses) == [doc.tree[1:2] for doc in DEV]


def test_a_treebank_without_sentences_and_with_a_relation_map(tmp_path):
    (tmp_path / "map").write_text("cause why\nconcession but\ncondition why\njoint joint\n")
    bare = [replace(doc, sentences=()) for doc in TRAIN]
    parser = train_two_stage(bare, tmp_path / "m", dev=DEV, relation_map=tmp_path / "map", cost=0.1)
    assert parser.config.relations == (("NN", "joint"), ("NS", "but"), ("NS", "why"))
    assert parser.config.scores["dev, gold EDUs"]["full"] == 100


def test_a_script_that_the_segmenter_cannot_read_needs_given_edus(tmp_path):
    tree = Node((0, 1, 3), "NN", "joint"), Node((1, 2, 3), "NS", "cause")
    pieces = ["мы долго ждали " * 9 + "поезда. ", "он не пришёл ", "потому что шёл снег."]
    doc = replace(document(pieces, tree), sentences=())
    parser = train_two_stage([doc] * 4, tmp_path, dev=[doc], cost=1)
    parsed = parser(doc, keep_segments=True)
    assert (parsed.tree, len(parsed.sentences)) == (tree, 2)
    assert list(parser.config.scores) == ["dev, gold EDUs"]
    with pytest.raises(ScriptError):
        parser(doc.text)


def test_seeds_make_teachers_that_agree_in_part(tmp_path):
    random = Random(0)
    noisy = [
        replace(doc, tree=tuple(replace(n, relation=random.choice("abc")) for n in doc.tree))
        for doc in TRAIN
    ]
    one, again, other = (
        train_two_stage(noisy, tmp_path / name, seed=seed, feature_share=0.7)
        for name, seed in {"one": 1, "again": 1, "other": 2}.items()
    )
    docs = treebank(40, seed=2)
    assert trees(one, docs) == trees(again, docs)
    kept = agree([teacher.pipe(docs, **GOLD) for teacher in (one, other)], min_edus=2)
    assert 0 < sum(len(doc.tree) for doc in kept) < 3 * len(docs)


def test_a_segmenter_folder_travels_with_the_parser(en, tmp_path):
    segmenter = shutil.copytree(en.folder, tmp_path / "mine")
    with pytest.raises(KugiriError, match="inside the segmenter"):
        train_two_stage(TRAIN, segmenter / "parser", segmenter=segmenter)
    parser = train_two_stage(TRAIN, tmp_path / "parser", segmenter=segmenter)
    fingerprint = parser.fingerprint
    shutil.rmtree(segmenter)
    moved = kugiri.load(parser.folder.rename(tmp_path / "moved"))
    assert moved.fingerprint == fingerprint
    assert moved(DEV[0].text) == parser(DEV[0].text)


def test_it_pickles_by_reference_and_notices_a_changed_folder(model, tmp_path):
    assert trees(pickle.loads(pickle.dumps(model))) == trees(model)
    copy = kugiri.load(shutil.copytree(model.folder, tmp_path / "copy"))
    sent = pickle.dumps(copy)
    assert len(sent) < 1000
    shutil.copy(copy.folder / "sentence.npz", copy.folder / "document.npz")
    with pytest.raises(ModelError, match="not the one that was sent"):
        pickle.loads(sent)


@pytest.mark.parametrize("damage", ["missing", "empty", "cut short", "swapped"])
def test_damaged_weights_are_named(model, tmp_path, damage):
    path = shutil.copytree(model.folder, tmp_path / "copy") / "actions.npz"
    if damage == "missing":
        path.unlink()
    elif damage == "swapped":
        np.savez(path, keys=np.zeros(2, np.uint64), weights=np.zeros((2, 7)), bias=np.zeros(7))
    else:
        path.write_bytes(path.read_bytes()[: 0 if damage == "empty" else 500])
    with pytest.raises(ModelError, match=r"actions\.npz is missing or damaged"):
        kugiri.load(path.parent)


def test_a_folder_from_a_later_version_is_refused(tmp_path):
    (tmp_path / "baseline.json").write_text('{"type": "two-stage", "format_version": 2, "new": 1}')
    with pytest.raises(ModelError, match="Upgrade"):
        kugiri.load(tmp_path)


def test_bad_data_and_settings_are_refused(model, tmp_path, monkeypatch):
    with pytest.raises(KugiriError, match="not empty"):
        train_two_stage(TRAIN, model.folder)
    with pytest.raises(InputError, match="has no segments"):
        train_two_stage([Document("Some text.")], tmp_path)
    with pytest.raises(InputError, match="dev data has no trees"):
        train_two_stage(TRAIN, tmp_path, dev=[replace(DEV[0], tree=())])
    with pytest.raises(ModelError, match="not a model"):
        train_two_stage(TRAIN, tmp_path, segmenter="nowhere")
    for setting in {"cost": 0}, {"feature_share": 1.5}, {"seed": -1}:
        with pytest.raises(KugiriError, match="must be above 0"):
            train_two_stage(TRAIN, tmp_path, **setting)
    monkeypatch.setitem(sys.modules, "sklearn", None)
    with pytest.raises(ModelError, match=r'pip install "\.\[train\]"'):
        train_two_stage(TRAIN, tmp_path)
    assert not any(tmp_path.iterdir())


def test_one_node_is_enough_to_train_on(tmp_path):
    doc = document(["we left ", "because it rained."], [Node((0, 1, 2), "NS", "cause")])
    parsed = train_two_stage([doc], tmp_path)(DEV[0], **GOLD)
    assert [(node.nuclearity, node.relation) for node in parsed.tree] == [("NS", "cause")] * 3


def test_parsing_needs_no_training_library(model):
    code = (
        "import sys, kugiri; assert kugiri.load(sys.argv[1])('We left because it rained.').tree; "
        "assert not {'sklearn', 'scipy', 'torch'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, model.folder]).returncode == 0


def test_commands_train_and_parse_on_workers(cli, tmp_path):
    train, dev, folder, out = (tmp_path / name for name in ("t.jsonl", "d.jsonl", "m", "o.jsonl"))
    kugiri.write(TRAIN, train)
    kugiri.write(DEV, dev)
    result = cli("baseline", "two-stage", train, "--dev", dev, "-o", folder, "--cost", 0.1)
    assert "dev, gold EDUs: span 100.0, nuc 100.0, rel 100.0, full 100.0" in result.stderr
    cli("parse", dev, "--model", folder, "--keep-segments", "--workers", 2, "-o", out)
    assert [doc.tree for doc in kugiri.read(out)] == [doc.tree for doc in DEV]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("two-stage --epochs 2", "--epochs is only for SEGBOT and the classifier"),
        ("two-stage --separate", "--separate is only for the classifier"),
        ("segbot --feature-share 1", "--feature-share is only for the two-stage parser"),
        ("segbot", "segbot needs --dev"),
    ],
)
def test_each_system_takes_only_its_own_options(arguments, message):
    result = CliRunner().invoke(make_app(), ["baseline", *arguments.split(), "in.jsonl", "-o", "m"])
    assert message in str(result.exception)
