"""Adapter folders, from training to their first use, on a tiny encoder and with no network."""

import os
import pickle
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from msgspec import structs
from tiny import treebank, write_encoder

import kugiri
from kugiri import Document, ModelError
from kugiri.runtime import cache, folder
from kugiri.runtime.graphs import Graphs

torch = pytest.importorskip("torch")

import huggingface_hub  # noqa: E402
from transformers import BertConfig, BertModel  # noqa: E402

from kugiri.runtime import origin  # noqa: E402
from kugiri.training import Settings, card  # noqa: E402
from kugiri.training.adapter import load_adapter  # noqa: E402
from kugiri.training.data import prepare  # noqa: E402
from kugiri.training.export import load_network, save_network  # noqa: E402
from kugiri.training.learning import learn  # noqa: E402
from kugiri.training.network import Network  # noqa: E402
from kugiri.training.run import save  # noqa: E402

FAST = {"width": 32, "encoder_rate": 1e-2, "head_rate": 5e-3}
COMMIT = "0123456789" * 4
TEXT = treebank(1, seed=2)[0].text
LOAD = [sys.executable, "-c", "import sys, kugiri; print(kugiri.load(sys.argv[1]).folder)"]


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return write_encoder(tmp_path_factory.mktemp("encoder") / "tiny-bert")


@pytest.fixture(scope="module")
def learnt(tmp_path_factory, encoder):
    settings = Settings(encoder=str(encoder), lora=4, adapter=True, epochs=8, **FAST)
    data = prepare(treebank(40), None, None, 0)
    return learn(data, tmp_path_factory.mktemp("run") / "tiny", settings, lambda progress: None)


@pytest.fixture(scope="module")
def original(tmp_path_factory, learnt):
    target = tmp_path_factory.mktemp("adapter")
    save(learnt, target, {})
    return target


@pytest.fixture(scope="module")
def race(tmp_path_factory, original, encoder):
    """A cache that two processes set out to fill at once, and what each printed."""
    root = tmp_path_factory.mktemp("cache")
    env = os.environ | {"KUGIRI_CACHE": str(root), "KUGIRI_ENCODER": str(encoder)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    processes = [subprocess.Popen([*LOAD, original], env=env, **pipes) for _ in range(2)]
    return root, [process.communicate() for process in processes]


@pytest.fixture
def adapter(original, tmp_path):
    return shutil.copytree(original, tmp_path / "adapter")


@pytest.fixture(autouse=True)
def cold(tmp_path, monkeypatch):
    """An empty cache, no encoder and no hub."""
    monkeypatch.setenv("KUGIRI_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("KUGIRI_ENCODER", raising=False)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    return tmp_path / "cache"


@pytest.fixture
def warm(cold, race):
    """The built folder, in this test's cache."""
    [built] = builds(shutil.copytree(race[0], cold))
    return built


@pytest.fixture
def copying_builder(race, monkeypatch):
    """Builds take seconds, so tests of what surrounds them copy the one that there is."""
    encoders = []

    def build(source, encoder, target, name):
        encoders.append(encoder)
        shutil.copytree(builds(race[0])[0], target, dirs_exist_ok=True)

    monkeypatch.setattr(cache, "_run_builder", build)
    return encoders


@pytest.fixture
def snapshot(tmp_path, adapter, encoder, learnt, monkeypatch):
    """The encoder in the hub's cache, with `adapter` saved as if trained from there."""
    repository = tmp_path / "hub" / "models--acme--tiny-bert"
    shutil.copytree(encoder, repository / "snapshots" / COMMIT)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(COMMIT)
    monkeypatch.setattr(learnt.network.encoder.transformer, "name_or_path", "acme/tiny-bert")
    save(learnt, adapter, {})
    card.write(structs.replace(learnt.config, encoder="acme/tiny-bert"), adapter)
    return repository / "snapshots" / COMMIT


def builds(root):
    return [path for path in root.glob("*") if path.is_dir()]


def test_an_adapter_folder_holds_no_encoder_and_no_path(original):
    files = {path.name: path.read_bytes() for path in original.iterdir()}
    assert set(files) == {"model.json", "tokenizer.json", "README.md", "adapter.safetensors"}
    assert b"word_embeddings" not in files["adapter.safetensors"]
    assert not any(b"pytest-" in content for content in files.values())


def test_of_two_processes_one_builds_and_both_load(race):
    root, outputs = race
    [built] = builds(root)
    assert [out.strip() for out, _ in outputs] == [str(built)] * 2
    assert "".join(err for _, err in outputs) == (
        f"kugiri: building the model tiny in {built}, once.\n"
    )


def test_the_built_model_parses_as_the_trained_network_did(adapter, learnt, warm):
    gold = treebank(20, seed=1)
    expected = [learnt.analyser()(Document(doc.text, doc.id)) for doc in gold]
    assert kugiri.score(gold, expected, resamples=0).full > 70
    assert kugiri.score(expected, kugiri.load(adapter).pipe(gold), resamples=0).full > 95


def test_merging_keeps_what_the_adapters_learnt(adapter, learnt, encoder):
    ids = torch.arange(5, 20)[None]
    merged = load_adapter(adapter, learnt.config, str(encoder)).encoder.transformer
    trained = learnt.network.eval().encoder.transformer(ids).last_hidden_state
    assert torch.allclose(merged(ids).last_hidden_state, trained, atol=0.02)
    assert not torch.allclose(BertModel.from_pretrained(encoder)(ids)[0], trained, atol=0.2)


def test_a_later_load_is_silent_and_imports_nothing_of_the_extra(adapter, warm):
    code = "import sys, kugiri; kugiri.load(sys.argv[1])('a guest slept.'); print(*sys.modules)"
    result = subprocess.run([sys.executable, "-c", code, adapter], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert not {"torch", "huggingface_hub", "safetensors", "filelock"} & set(result.stdout.split())


def test_the_built_folder_runs_anywhere(warm, tmp_path, cold):
    assert len(kugiri.load(shutil.move(warm, tmp_path / "copy"))(TEXT).segments) == 4
    assert not builds(cold)


def test_builds_that_differ_in_their_last_bits_are_one_model(adapter, warm):
    model = kugiri.load(adapter)
    assert pickle.loads(pickle.dumps(model))(TEXT) == model(TEXT)
    (warm / "pool.onnx").write_bytes(b"from another CPU")
    assert folder.fingerprint(warm) == folder.fingerprint(adapter)


def test_the_key_follows_the_weights_the_settings_and_the_export(adapter, learnt, monkeypatch):
    keys = [folder.fingerprint(adapter)]
    card.write(structs.replace(learnt.config, context=3), adapter)
    keys.append(folder.fingerprint(adapter))
    with (adapter / folder.ADAPTER).open("ab") as file:
        file.write(b"\0")
    keys.append(folder.fingerprint(adapter))
    monkeypatch.setattr(folder, "EXPORT_VERSION", folder.EXPORT_VERSION + 1)
    assert len({*keys, folder.fingerprint(adapter)}) == 4


def test_new_scores_need_no_new_build(adapter, warm):
    card.add_scores(adapter, {"more": treebank(3)})
    model = kugiri.load(adapter)
    assert model.folder == warm and "more" in model.config.scores
    assert folder.read_config(adapter).adapter == 4


def test_fine_tuning_writes_an_ordinary_model(adapter, warm, tmp_path):
    model = kugiri.train(treebank(10), tmp_path / "tuned", base=adapter, epochs=1)
    assert model.folder == tmp_path / "tuned" and model.config.adapter is None
    assert len(model(TEXT).segments) == 4


def test_the_recorded_commit_is_fetched_with_a_notice(
    adapter, snapshot, encoder, copying_builder, monkeypatch, caplog
):
    requests = []

    def download(name, file, revision):
        requests.append((name, file, revision))
        return shutil.copy(encoder / file, snapshot)

    (snapshot / "model.safetensors").unlink()
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    folder.locate(adapter)
    assert requests == [("acme/tiny-bert", "model.safetensors", COMMIT)]
    assert copying_builder == [snapshot]
    assert "needs the encoder acme/tiny-bert. Fetching 0.1 MB" in caplog.text


def test_an_encoder_in_the_hubs_cache_is_not_fetched(adapter, snapshot, caplog):
    assert origin.fetch(adapter, folder.read_config(adapter)) == snapshot
    assert not caplog.text


def test_with_no_network_the_error_gives_the_way_round(adapter, snapshot):
    shutil.rmtree(snapshot)
    with pytest.raises(ModelError, match=r"Cannot fetch acme/tiny-bert.*set KUGIRI_ENCODER"):
        kugiri.load(adapter)


def test_a_folders_name_is_not_looked_up_on_the_hub(adapter, encoder, copying_builder):
    with pytest.raises(ModelError, match=r"came from a folder\. Set KUGIRI_ENCODER"):
        kugiri.load(adapter)
    assert cache.built(adapter, encoder) == folder.locate(adapter)
    assert copying_builder == [encoder]


def test_a_mistyped_encoder_folder_is_refused(adapter, monkeypatch):
    monkeypatch.setenv("KUGIRI_ENCODER", "no/such")
    with pytest.raises(ModelError, match="KUGIRI_ENCODER is no/such, which has no config"):
        kugiri.load(adapter)


def test_an_encoder_with_other_weights_is_refused(adapter, encoder, tmp_path, cold, monkeypatch):
    other = BertModel.from_pretrained(encoder)
    other.encoder.layer[0].output.dense.bias.data[0] += 0.01
    other.save_pretrained(shutil.copytree(encoder, tmp_path / "other"))
    monkeypatch.setenv("KUGIRI_ENCODER", str(tmp_path / "other"))
    with pytest.raises(ModelError, match="are not those of tiny-bert"):
        kugiri.load(adapter)
    assert not builds(cold)


def test_without_the_extra_the_error_gives_the_command(adapter, monkeypatch):
    monkeypatch.setitem(sys.modules, "peft", None)
    with pytest.raises(ModelError, match=r'needs peft.*pip install ".\[large\]"'):
        kugiri.load(adapter)


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: os.truncate(path, 100)])
def test_a_damaged_adapter_is_named(adapter, spoil):
    spoil(adapter / folder.ADAPTER)
    with pytest.raises(ModelError, match=r"adapter\.safetensors is missing or damaged"):
        kugiri.load(adapter)


def test_an_altered_adapter_is_refused_before_its_encoder_is_sought(adapter):
    data = (adapter / folder.ADAPTER).read_bytes()
    (adapter / folder.ADAPTER).write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    with pytest.raises(ModelError, match=r"adapter\.safetensors is missing.*install the model"):
        kugiri.load(adapter)


def test_a_damaged_build_says_how_to_renew_it(adapter, warm):
    os.truncate(warm / "encoder.onnx", 100)
    with pytest.raises(ModelError, match="delete its folder"):
        kugiri.load(adapter)


def test_lost_files_and_remains_are_replaced(adapter, warm, encoder, copying_builder, monkeypatch):
    monkeypatch.setenv("KUGIRI_ENCODER", str(encoder))
    (warm / "pool.onnx").unlink()
    Path(f"{warm}.killed.partial").mkdir()
    assert kugiri.load(adapter).folder == warm
    assert builds(warm.parent) == [warm]


def test_a_cache_that_cannot_be_made_is_named(adapter, cold):
    cold.touch()
    with pytest.raises(ModelError, match="Set KUGIRI_CACHE"):
        kugiri.load(adapter)


def test_a_full_disk_leaves_nothing_behind(adapter, encoder, cold):
    result = subprocess.run(
        [sys.executable, "-m", "kugiri", "parse", "--model", adapter],
        input=TEXT,
        capture_output=True,
        text=True,
        env=os.environ | {"KUGIRI_ENCODER": str(encoder), "PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, 10_000)),
    )
    assert result.returncode == 1 and f"Make room in {cold}" in result.stderr
    assert "Traceback" not in result.stderr and not builds(cold)


def test_ctrl_c_leaves_nothing_behind(adapter, encoder, cold):
    process = subprocess.Popen(
        [sys.executable, "-m", "kugiri", "parse", "--model", adapter, adapter / folder.CARD],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"KUGIRI_ENCODER": str(encoder)},
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and not any(cold.glob("*.partial/*")):
        time.sleep(0.05)
    os.killpg(process.pid, signal.SIGINT)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 130 and not builds(cold)


def test_a_wide_encoders_outliers_survive_export_and_fine_tuning(learnt, tmp_path):
    torch.manual_seed(0)
    shape = {"hidden_size": 768, "intermediate_size": 1024, "num_hidden_layers": 1}
    transformer = BertModel(BertConfig(vocab_size=50, **shape), add_pooling_layer=False).eval()
    layer = transformer.encoder.layer[0]
    with torch.no_grad():
        # As in RoBERTa: a channel that is huge for every subword, and that the next layer ignores.
        layer.attention.output.LayerNorm.bias[7] = 200
        layer.intermediate.dense.weight[:, 7] /= 200
        layer.output.dense.bias[7] = -200
    config = structs.replace(learnt.config, relations=(), adapter=None)
    network = Network(transformer, config).eval()
    save_network(network, tmp_path)

    inputs = torch.arange(30)[None], torch.zeros(1, 30, 3, dtype=torch.int64)
    with torch.no_grad():
        expected = network.encoder(*inputs)[0].numpy()
        restored = load_network(tmp_path, config).eval().encoder(*inputs)[0].numpy()
    exported = Graphs(tmp_path, config, "cpu", 1).run("encoder", *(x.numpy() for x in inputs))[0]
    for vectors in exported, restored:
        assert np.linalg.norm(vectors - expected) < 0.02 * np.linalg.norm(expected)
