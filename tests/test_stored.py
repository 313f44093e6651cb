"""What users stored in each format version still opens whole. Never regenerate these files."""

import json
from pathlib import Path

import pytest

import kugiri

VERSIONS = sorted((Path(__file__).parent / "stored").iterdir())


@pytest.mark.parametrize("stored", VERSIONS, ids=lambda path: path.name)
def test_documents_lose_nothing(stored, tmp_path):
    def records(path):
        return list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))

    kugiri.write(kugiri.read(stored / "documents.jsonl"), tmp_path / "again.jsonl")
    assert records(tmp_path / "again.jsonl") == records(stored / "documents.jsonl")


@pytest.mark.parametrize("stored", VERSIONS, ids=lambda path: path.name)
def test_a_model_gives_what_it_gave(stored):
    docs = kugiri.read(stored / "documents.jsonl")
    again = list(kugiri.load(stored / "model").pipe(docs))
    scores = kugiri.score(docs, again, resamples=0)
    assert scores.full == scores.figures["e2e_role"] == 100
    for old, new in zip(docs[0].segments, again[0].segments, strict=True):
        assert new.probabilities == pytest.approx(old.probabilities, abs=0.05)
