"""The English recipes, from a treebank and raw text to models and trees, on a tiny encoder."""

import json
import sys
from importlib import import_module
from pathlib import Path

import pytest
from tiny import treebank, write_encoder

import kugiri
from kugiri.training import Settings

pytest.importorskip("torch")

FAST = {"width": 32, "encoder_rate": 1e-2, "head_rate": 5e-3, "epochs": 8}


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
    """Runs a recipe with two teachers and one student, all tiny."""
    monkeypatch.syspath_prepend(Path(__file__).resolve().parents[1] / "recipes")
    monkeypatch.setenv("KUGIRI_ENCODER", str(root / "encoder"))
    tiny = {"encoder": str(root / "encoder"), **FAST}
    teachers = [Settings(**tiny, lora=4, adapter=True, seed=seed) for seed in range(2)]
    monkeypatch.setattr(import_module("silver"), "TEACHERS", teachers)
    monkeypatch.setattr(import_module("en"), "AFTER_SILVER", {"en": tiny | {"pretrain_epochs": 1}})
    arms = import_module("arms")
    monkeypatch.setattr(arms, "STUDENT", {"encoder": tiny["encoder"], "width": 32})
    monkeypatch.setattr(import_module("experiment"), "ARMS", ["adt"])

    def run(recipe, *options):
        paths = root / "gold", root / "runs", "--texts", root / "texts.jsonl"
        monkeypatch.setattr(sys, "argv", [recipe, *map(str, paths), *options])
        import_module(recipe).main()

    return run


def test_a_student_learns_the_teachers_trees_and_a_second_run_repeats_nothing(root, run):
    run("en", "--test")
    config = kugiri.load(root / "runs/en").config
    assert config.training["pretrain_documents"] == 30
    assert config.scores["test"]["full"] > 70
    times = {path: path.stat().st_mtime_ns for path in (root / "runs").rglob("*")}
    run("en")
    assert times == {path: path.stat().st_mtime_ns for path in (root / "runs").rglob("*")}


def test_the_experiment_leaves_each_system_s_trees(root, run):
    run("experiment")
    results, gold = root / "runs/experiment", treebank(5, 2)
    assert kugiri.score(gold, kugiri.read(results / "teachers/test-edus.jsonl")).full > 70
    for system in "teacher-1", "two-stage", "adt":
        assert [len(doc.tree) for doc in kugiri.read(results / system / "test-edus.jsonl")] == [
            3
        ] * 5
    size = json.loads((results / "adt/run.json").read_text(encoding="utf-8"))
    assert size["nodes"] == 3 * size["documents"] > 0
