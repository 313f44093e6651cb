"""Real models, tiny ones, from annotated files to a folder that the runtime loads."""

import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
from tiny import LINKS, treebank, write_encoder

import kugiri
from kugiri import InputError, KugiriError, KugiriWarning, ModelError, Segment
from kugiri.training.data import Data, prepare

torch = pytest.importorskip("torch")

FAST = {"width": 32, "encoder_rate": 3e-3, "head_rate": 5e-3}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder") / "tiny-bert")


@pytest.fixture(scope="module")
def trained(tmp_path_factory, encoder, cli):
    """Trained by the command, from rs3 files with their raw texts beside them."""
    root = tmp_path_factory.mktemp("run")
    docs = treebank(40)
    kugiri.write([replace(doc, sentences=()) for doc in docs], root / "trees", format="rs3")
    for doc in docs:
        tree = root / "trees" / f"{doc.id}.rs3"
        tree.write_text(tree.read_text().replace(".</segment>", " .</segment>"))
        tree.with_suffix(".txt").write_text(doc.text)
    (root / "map.csv").write_text("cause,why\nconcession,despite\ncondition,if\njoint,and\n")
    options = [f"--{name.replace('_', '-')}={value}" for name, value in FAST.items()]
    options += ["--encoder", encoder, "--epochs", 8, "--relation-map", root / "map.csv"]
    result = cli("train", root / "trees", "-o", root / "tiny", *options)
    assert result.returncode == 0, result.stderr
    return root / "tiny", result


RENAMED = {"because": "why", "although": "despite", "unless": "if"}


def renamed(docs):
    return [
        replace(doc, tree=(replace(doc.tree[0], relation="and"), *doc.tree[1:])) for doc in docs
    ]


def test_the_command_trains_a_model_that_has_learnt(trained):
    folder, result = trained
    gold = renamed(treebank(20, seed=1, links=RENAMED))
    scores = kugiri.score(gold, kugiri.load(folder).pipe(gold), resamples=0)
    assert scores.seg > 95 and scores.full > 85
    assert "epoch 8, dev" in result.stderr and "The exported model on dev" in result.stderr


def test_the_folder_has_a_card_and_no_trace_of_the_machine(trained):
    folder, _ = trained
    card = (folder / "README.md").read_text()
    assert "tiny-bert" in card and "| Full |" in card and "documents: 36" in card
    assert {path.suffix for path in folder.iterdir()} == {".onnx", ".json", ".md"}
    for path in folder.iterdir():
        assert b"pytest-" not in path.read_bytes() and b"site-packages" not in path.read_bytes()


def test_the_runtime_never_imports_torch(trained):
    code = "import sys, kugiri; kugiri.load(sys.argv[1])('a guest slept.'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, trained[0]], text=True).split()
    assert "onnxruntime" in loaded and not {"torch", "transformers"} & set(loaded)


def test_fine_tuning_with_lora_adds_a_label_and_keeps_the_others(trained, tmp_path):
    links = {**RENAMED, "when": "time"}
    docs = renamed(treebank(40, seed=2, links=links))
    model = kugiri.train(docs, tmp_path / "more", base=trained[0], lora=4, epochs=8, **FAST)
    assert {name for _, name in model.config.relations} == {*links.values(), "and"}
    gold = renamed(treebank(20, seed=3, links=links))
    assert kugiri.score(gold, model.pipe(gold), resamples=0).full > 80
    assert model.config.training["base"] == "tiny"


def test_a_base_model_keeps_its_weights_and_labels_what_the_data_lacks(trained):
    from kugiri.runtime.analysis import Analyser
    from kugiri.runtime.subwords import Splitter
    from kugiri.training.stages import TorchStages
    from kugiri.training.start import start

    docs = [replace(doc, tree=()) for doc in treebank(5, seed=4)]
    begun = start("x", Data(docs, []), kugiri.training.Settings(base=str(trained[0])))
    analyse = Analyser(begun.config, Splitter(begun.tokenizer), TorchStages(begun.network.eval()))
    for doc in begun.docs:
        again = analyse(replace(doc, tree=(), given=("segments",)))
        assert len(doc.tree) == 3
        assert [(n.bounds, n.label) for n in again.tree] == [(n.bounds, n.label) for n in doc.tree]


def test_another_scheme_replaces_the_labels(trained):
    from kugiri.training.start import start

    begun = start("x", Data(treebank(20), []), kugiri.training.Settings(base=str(trained[0])))
    assert {name for _, name in begun.config.relations} == {*LINKS.values(), "joint"}


class Killed(Exception):
    pass


def test_a_resumed_run_ends_where_an_unbroken_one_does(encoder, tmp_path):
    def labelled(docs):
        def label(doc, s):
            role = "plan" if doc.text[s.end - 1] == "." else "action"
            return Segment(s.start, s.end, role, "slept" in doc.text[s.start : s.end], False)

        return [replace(d, tree=(), segments=tuple(label(d, s) for s in d.segments)) for d in docs]

    def kill(at):
        if at.epoch == 2:
            raise Killed

    docs = labelled(treebank(12))
    options = {"encoder": encoder, "epochs": 3, "dropped_subwords": 0.1, **FAST}
    whole = kugiri.train(docs, tmp_path / "a" / "m", **options)
    with pytest.raises(Killed):
        kugiri.train(docs, tmp_path / "b" / "m", report=kill, **options)
    with pytest.raises(KugiriError, match="other data or settings"):
        kugiri.train(docs[1:], tmp_path / "b" / "m", **options)
    seen = []
    resumed = kugiri.train(docs, tmp_path / "b" / "m", report=seen.append, **options)
    assert seen[0].epoch == 2
    assert resumed.fingerprint == whole.fingerprint
    assert resumed("a guest slept.").segments[0].role in ("plan", "action")


def test_a_finished_model_is_not_written_over(trained, encoder, tmp_path):
    folder = shutil.copytree(trained[0], tmp_path / "copy")
    with pytest.raises(KugiriError, match="already there"):
        kugiri.train(treebank(4), folder, encoder=encoder)
    assert kugiri.load(folder).fingerprint == kugiri.load(trained[0]).fingerprint


def test_a_folder_that_is_no_encoder_is_named(tmp_path):
    with pytest.raises(ModelError, match="Cannot load the encoder"):
        kugiri.train(treebank(4), tmp_path / "m", encoder=tmp_path)
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "one thing to start from"),
        ({"base": "en", "encoder": "x"}, "one thing to start from"),
        ({"base": "en", "epochs": 0}, "epochs must be above 0"),
        ({"base": "en", "layers": 2}, "keeps its layers"),
    ],
)
def test_bad_settings_are_refused(settings, message, tmp_path):
    with pytest.raises(KugiriError, match=message):
        kugiri.train(treebank(4), tmp_path / "m", **settings)


def test_data_is_checked_before_training():
    with pytest.raises(InputError, match="'raw' in the training data has no segments"):
        prepare([*treebank(3), kugiri.Document("Plain text.", "raw")], None, None, 0)
    with pytest.raises(InputError, match="too few"):
        prepare(treebank(1), None, None, 0)
    with pytest.warns(KugiriWarning, match="also training documents"):
        prepare(treebank(3), treebank(1), None, 0)


def test_held_out_documents_are_not_trained_on():
    data = prepare(treebank(30), None, None, 0)
    assert (len(data.train), len(data.dev)) == (27, 3)
    assert not {doc.id for doc in data.train} & {doc.id for doc in data.dev}
