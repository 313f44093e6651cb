"""What users stored in each format version still opens whole. Never regenerate these files."""

import json
from pathlib import Path

import pytest

import kugiri
from kugiri.runtime import folder
from kugiri.runtime.config import FORMAT_VERSION

VERSIONS = sorted((Path(__file__).parent / "stored").iterdir())


def holding(name):
    """Runs a test on each version that has such a folder."""
    found = [stored for stored in VERSIONS if (stored / name).exists()]
    return pytest.mark.parametrize("stored", found, ids=lambda path: path.name)


def test_every_format_version_is_stored():
    versions = {folder.read_config(stored / "model").format_version for stored in VERSIONS}
    assert versions == set(range(1, FORMAT_VERSION + 1))


@holding("documents.jsonl")
def test_documents_lose_nothing(stored, tmp_path):
    def records(path):
        return list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))

    kugiri.write(kugiri.read(stored / "documents.jsonl"), tmp_path / "again.jsonl")
    assert records(tmp_path / "again.jsonl") == records(stored / "documents.jsonl")


@holding("model")
def test_a_model_gives_what_it_gave(stored):
    docs = kugiri.read(stored / "documents.jsonl")
    again = list(kugiri.load(stored / "model").pipe(docs))
    scores = kugiri.score(docs, again, resamples=0)
    assert scores.full == scores.figures["e2e_role"] == 100
    for old, new in zip(docs[0].segments, again[0].segments, strict=True):
        assert new.probabilities == pytest.approx(old.probabilities, abs=0.05)


@pytest.mark.parametrize(
    ("stored", "decoder", "checksums"),
    [(VERSIONS[0], "top-down", 0), (VERSIONS[1], "shift-reduce", 10)],
    ids=["1", "2"],
)
def test_the_fields_of_version_2_are_read_or_have_defaults(stored, decoder, checksums):
    config = folder.read_config(stored / "model")
    assert (config.decoder, len(config.checksums), config.adapter) == (decoder, checksums, None)


@holding("model")
def test_a_model_can_still_be_fine_tuned(stored):
    pytest.importorskip("torch")
    from kugiri.runtime.analysis import Analyser
    from kugiri.runtime.subwords import Splitter
    from kugiri.training import Settings
    from kugiri.training.data import Data
    from kugiri.training.stages import TorchStages
    from kugiri.training.start import start

    docs = kugiri.read(stored / "documents.jsonl")
    begun = start("tuned", Data(docs, docs), Settings(base=str(stored / "model")))
    analyse = Analyser(begun.config, Splitter(begun.tokenizer), TorchStages(begun.network.eval()))
    again = [analyse(kugiri.Document(doc.text, doc.id)) for doc in docs]
    assert kugiri.score(docs, again, resamples=0).full == 100


@holding("adapter")
def test_an_adapter_builds_into_the_model_that_it_was(stored, tmp_path, monkeypatch):
    pytest.importorskip("peft")
    monkeypatch.setenv("KUGIRI_CACHE", str(tmp_path))
    monkeypatch.setenv("KUGIRI_ENCODER", str(stored / "tiny-bert"))
    docs, model = kugiri.read(stored / "documents.jsonl"), kugiri.load(stored / "adapter")
    assert (model.config.adapter, model.folder.parent) == (4, tmp_path)
    again = list(model.pipe(docs))
    assert kugiri.score(docs, again, resamples=0).full == 100
    assert min(node.probability for doc in again for node in doc.tree) > 0.9


@holding("two-stage")
def test_a_two_stage_parser_gives_what_it_gave(stored):
    docs = kugiri.read(stored / "documents.jsonl")
    again = kugiri.load(stored / "two-stage").pipe(docs, keep_segments=True, keep_sentences=True)
    assert kugiri.score(docs, again, resamples=0).full == 100
