"""Pre-training on silver forests, soft targets, batches, and the shift-reduce network."""

import tracemalloc
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from tiny import treebank, write_encoder

import kugiri
from kugiri import InputError, KugiriError, KugiriWarning
from kugiri.runtime.subwords import Splitter
from kugiri.training import Settings
from kugiri.training.data import Data, prepare
from kugiri.training.examples import Examples

torch = pytest.importorskip("torch")

FAST = {"width": 32, "encoder_rate": 1e-3, "head_rate": 3e-3, "pretrain_rate": 3e-3}


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder") / "tiny-bert")


def begin(encoder, docs):
    from kugiri.training.start import start

    begun = start("x", Data(docs, []), Settings(encoder=str(encoder), width=32))
    return begun.network, Examples(begun.config, Splitter(begun.tokenizer), docs)


def with_root(doc, **extra):
    return replace(doc, tree=(replace(doc.tree[0], extra=extra), *doc.tree[1:]))


def test_a_shift_reduce_parser_learns_from_forests_what_gold_is_too_small_for(
    encoder, cli, tmp_path
):
    forests = [replace(doc, tree=doc.tree[1:]) for doc in treebank(80, seed=5)]
    kugiri.write(forests, tmp_path / "silver.jsonl")
    kugiri.write(treebank(6), tmp_path / "gold.jsonl")
    kugiri.write(treebank(10, seed=7), tmp_path / "dev.jsonl")
    options = [f"--{name.replace('_', '-')}={value}" for name, value in FAST.items()]
    options += ["--pretrain", tmp_path / "silver.jsonl", "--dev", tmp_path / "dev.jsonl"]
    options += ["--encoder", encoder, "--decoder", "shift-reduce", "--epochs", 2]
    result = cli("train", tmp_path / "gold.jsonl", "-o", tmp_path / "m", *options)
    assert result.returncode == 0, result.stderr
    assert "pre-training epoch 5, dev" in result.stderr
    assert not list((tmp_path / "m").glob("*.pt"))
    model = kugiri.load(tmp_path / "m")
    assert model.config.decoder == "shift-reduce"
    assert model.config.training["pretrain_nodes"] == 160
    gold = treebank(20, seed=6)
    scores = kugiri.score(gold, model.pipe(gold), resamples=0)
    assert scores.seg > 90 and scores.full > 70


def test_the_result_has_its_share_of_the_pre_trained_weights(encoder, tmp_path):
    from kugiri.training.learning import learn

    def weights(share):
        data = prepare(treebank(3), treebank(1, seed=1), None, 0, iter(treebank(4, seed=2)))
        settings = Settings(
            encoder=str(encoder), epochs=1, pretrain_epochs=1, pretrain_share=share, **FAST
        )
        network = learn(data, tmp_path, settings, lambda at: None).network
        return torch.nn.utils.parameters_to_vector(network.parameters())

    mixed, tuned, pretrained = weights(0.25), weights(0), weights(1)
    assert not torch.allclose(tuned, pretrained, atol=1e-4)
    assert torch.allclose(mixed, 0.75 * tuned + 0.25 * pretrained, atol=1e-6)
    with pytest.raises(KugiriError, match="from 0 to 1"):
        weights(2)


@pytest.mark.parametrize("in_pretraining", [True, False])
def test_either_phase_resumes(encoder, tmp_path, in_pretraining):
    from kugiri.training.learning import learn

    def kill(at):
        if at.epoch == 2 and at.pretraining == in_pretraining:
            raise InterruptedError

    def run(name, report, silver=4):
        data = prepare(treebank(3), treebank(1, seed=1), None, 0, iter(treebank(silver, seed=2)))
        settings = Settings(encoder=str(encoder), epochs=2, pretrain_epochs=2, **FAST)
        return learn(data, tmp_path / name, settings, report).network.state_dict()

    whole = run("a", lambda at: None)
    with pytest.raises(InterruptedError):
        run("b", kill)
    with pytest.raises(KugiriError, match="other data or settings"):
        run("b", kill, silver=5)
    seen = []
    resumed = run("b", seen.append)
    assert (seen[0].epoch, seen[0].pretraining) == (2, in_pretraining)
    assert all(torch.equal(whole[name], resumed[name]) for name in whole)


def test_silver_documents_are_not_held_in_memory():
    [doc] = treebank(1)
    silver = (replace(doc, extra={"padding": str(n) * 50_000}) for n in range(100, 300))
    tracemalloc.start()
    data = prepare(treebank(3, seed=1), None, None, 0, silver)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3_000_000
    assert (len(data.silver), data.silver[7].extra["padding"][:3]) == (200, "107")


def test_silver_that_holds_a_dev_text_is_pointed_out():
    with pytest.warns(KugiriWarning, match="also training documents"):
        prepare(treebank(3), treebank(1, seed=1), None, 0, treebank(2, seed=1))


@pytest.mark.parametrize(
    ("silver_tags", "learnt"),
    [
        ([[0, "DT", "det"], [4, "SYM", "nsubj"]], [[0, 0]]),
        ([[0, "DT", "flat"], [4, "NN", "nsubj"]], [[1, 1]]),
        ([[0, "SYM", "flat"]], []),
        ([[0, "DT"], [4, "NN"]], []),
    ],
)
def test_words_with_tags_that_gold_lacks_stay_out_of_the_tag_loss(encoder, silver_tags, learnt):
    from kugiri.training.losses import Objective

    [doc] = treebank(1)
    gold = replace(doc, extra={"word_tags": [[0, "DT", "det"], [4, "NN", "nsubj"]]})
    network, examples = begin(encoder, [gold])
    batch = examples.batch([replace(doc, extra={"word_tags": silver_tags})], Random(0))
    assert batch.targets.tags.tolist() == learnt
    assert len(batch.targets.tagged) == len(batch.targets.tag_weights) == len(learnt)
    assert Objective(network, examples)(batch, None).isfinite()


@pytest.mark.parametrize(
    "tags", ["DT", [[0]], [["0", "DT"]], [[10**6, "DT"]], [[0, 1]], [[0, "DT"], [4, "NN", "x"]]]
)
def test_malformed_word_tags_are_refused(tags):
    first, second = treebank(2)
    with pytest.raises(InputError, match=r"word_tags of .* are malformed"):
        prepare([replace(first, extra={"word_tags": tags})], [second], None, 0)


def test_alternatives_become_soft_targets(encoder):
    labels = [["NN", "joint", 0.6], ["NS", "contrast", 0.2]]
    doc = with_root(
        treebank(1)[0], split_alternatives=[[2, 0.3], [3, 0.1]], label_alternatives=labels
    )
    docs = prepare([doc], treebank(1, seed=1), None, 0).train
    _, examples = begin(encoder, docs)
    targets = examples.batch(docs, Random(0)).targets
    assert targets.labels[0, examples.labels["NS", "contrast"]] == pytest.approx(0.25)
    assert targets.left_lengths[targets.choosers == 0].tolist() == [2, 3]
    assert targets.split_probabilities[targets.choosers == 0] == pytest.approx([0.75, 0.25])


@pytest.mark.parametrize(
    "extra",
    [
        {"split_alternatives": [[4, 0.5]]},
        {"split_alternatives": "many"},
        {"label_alternatives": [["SS", "joint", 0.5]]},
    ],
)
def test_alternatives_that_do_not_fit_are_refused(extra):
    with pytest.raises(InputError, match="'doc-0-0' in the pre-training data has a node whose"):
        prepare(treebank(3, seed=1), None, None, 0, [with_root(treebank(1)[0], **extra)])


def test_the_padded_batch_of_a_gpu_has_the_loss_of_separate_texts(encoder, monkeypatch):
    from kugiri.training.losses import Objective

    docs = treebank(12)
    network, examples = begin(encoder, docs)
    objective, batch = Objective(network, examples).eval(), examples.batch(docs, Random(0))
    assert len({windows.ids.shape[1] for windows in batch.windows}) > 1
    separate = objective(batch, np.random.default_rng(0)).item()
    monkeypatch.setattr(torch.Tensor, "is_cuda", property(lambda _: True), raising=False)
    assert objective(batch, np.random.default_rng(0)).item() == pytest.approx(separate, rel=1e-5)
