"""The English recipes, from a treebank and raw text to models and trees, on a tiny encoder."""

import json
import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest
from tiny import treebank, write_encoder

import kugiri

pytest.importorskip("torch")

FAST = {"encoder_rate": 1e-2, "head_rate": 5e-3, "epochs": 8}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("recipes")
    for seed, (part, count) in enumerate({"train": 40, "dev": 5, "test": 5}.items()):
        (root / "gold" / part).mkdir(parents=True)
        kugiri.write(treebank(count, seed), root / "gold" / part / "trees.jsonl")
    kugiri.write((kugiri.Document(d.text, d.id) for d in treebank(30, 9)), root / "texts.jsonl")
    write_encoder(root / "encoder")
    return root


@pytest.fixture
def run(root, monkeypatch):
    """Runs a recipe with tiny models, and by default on 20 of the texts."""
    monkeypatch.syspath_prepend(Path(__file__).resolve().parents[1] / "recipes")
    tiny = {"encoder": str(root / "encoder"), "width": 32}
    monkeypatch.setattr(import_module("silver"), "LARGE", tiny | FAST)
    monkeypatch.setattr(import_module("en"), "GOLD", tiny | FAST)
    monkeypatch.setattr(import_module("en"), "SILVER", {"pretrain_epochs": 1, "epochs": 1})
    experiment = import_module("experiment")
    plan = import_module("frozen").Plan(**tiny, layers=1, window=62, epochs=6, rate=1e-2)
    monkeypatch.setattr(experiment, "PLAN", plan)
    monkeypatch.setattr(experiment, "TEACHERS", 2)
    monkeypatch.setattr(experiment, "ARMS", {n: experiment.ARMS[n] for n in ("adt", "large-4")})

    def run(recipe, *options, runs=root / "runs", texts=True):
        sample = ["--texts", root / "texts.jsonl", "--documents", 20] * texts
        arguments = recipe, root / "gold", runs, *sample, *options
        monkeypatch.setattr(sys, "argv", list(map(str, arguments)))
        import_module(recipe).main()

    return run


def test_a_student_learns_the_teacher_s_trees_and_a_second_run_repeats_nothing(root, run):
    run("en", "--test")
    config = kugiri.load(root / "runs/en").config
    assert (config.training["base"], config.training["pretrain_documents"]) == ("en-gold", 20)
    assert config.scores["test"]["full"] > 70
    times = {path: path.stat().st_mtime_ns for path in (root / "runs").rglob("*")}
    run("en")
    assert times == {path: path.stat().st_mtime_ns for path in (root / "runs").rglob("*")}


@pytest.mark.parametrize("other", [("--documents", 21), ("--silver", "dt")])
def test_finished_steps_are_not_taken_for_those_of_other_options(run, other):
    run("en")
    with pytest.raises(SystemExit, match=f"results of other .*{other[0]}"):
        run("en", *other)


def test_nor_for_those_of_other_labels(run, tmp_path):
    run("en")
    (tmp_path / "map.csv").write_text("cause,why\nconcession,despite\ncondition,if\njoint,and\n")
    with pytest.raises(SystemExit, match="other gold trees or --relation-map"):
        run("en", "--relation-map", tmp_path / "map.csv")


def test_each_kind_of_silver_comes_from_the_same_edus(root, run, monkeypatch):
    run("en")
    kinds, en = {}, import_module("en")
    gold = import_module("treebank").read_treebank(root / "gold")
    for kind, teachers in ("dt", 1), ("ensemble", 2), ("adt", 2):
        chosen = [f"--silver={kind}", f"--teachers={teachers}"]
        monkeypatch.setattr(sys, "argv", sys.argv + chosen)
        kinds[kind] = {doc.id: doc for doc in en.silver_trees(gold, en.read_options())}
    assert len(kinds["dt"]) == len(kinds["ensemble"]) == 20 >= len(kinds["adt"]) > 0
    for kind, docs in kinds.items():
        for name, doc in docs.items():
            assert doc.segment_offsets() == kinds["dt"][name].segment_offsets()
            assert all(bool(node.extra) == (kind == "ensemble") for node in doc.tree)


def test_without_texts_the_small_model_learns_the_treebank_alone(root, run, tmp_path):
    run("en")
    shutil.copytree(root / "runs/en-large", tmp_path / "en-large")
    run("en", runs=tmp_path, texts=False)
    config = kugiri.load(tmp_path / "en").config
    assert "pretrain_documents" not in config.training and config.scores["dev"]["full"] > 70


@pytest.mark.parametrize(
    ("options", "texts", "message"),
    [
        (["--silver", "ast"], False, "need --texts"),
        (["--silver", "ast", "--teachers", 1], True, "two teachers or more"),
        (["--silver", "dt", "--teachers", 2], True, "of one teacher"),
        (["--documents", 0], True, "1 or more"),
    ],
)
def test_options_that_would_do_nothing_are_refused(run, capsys, options, texts, message):
    with pytest.raises(SystemExit):
        run("en", *options, texts=texts)
    assert message in capsys.readouterr().err


def test_the_experiment_leaves_each_system_s_trees(root, run):
    run("experiment")
    results, gold = root / "runs/experiment", treebank(5, 2)
    for system in "two-stage-1", "adt", "large-4":
        assert kugiri.score(gold, kugiri.read(results / system / "test.jsonl")).span > 70
    adt, large = (json.loads((results / n / "run.json").read_bytes()) for n in ("adt", "large-4"))
    assert adt["nodes"] > 2 * adt["documents"] > 0
    assert large["documents"] == 5
