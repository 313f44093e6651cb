"""A model folder with a file missing, cut short or taken from another model is refused by name."""

import shutil
from pathlib import Path

import msgspec
import pytest

import kugiri
from kugiri import ModelError
from kugiri.runtime import folder, integrity
from kugiri.runtime.config import FORMAT_VERSION

STORED = Path(__file__).parent / "stored/1"
NEEDED = sorted(
    path.name
    for path in (STORED / "model").iterdir()
    if path.name not in (folder.CARD, folder.TRANSFORMER)
)


def seal(model):
    config = folder.read_config(model)
    config = msgspec.structs.replace(config, checksums=integrity.checksums(model, config))
    (model / folder.CONFIG).write_bytes(msgspec.json.encode(config))
    return model


@pytest.fixture
def old(tmp_path):
    """A folder without checksums."""
    return shutil.copytree(STORED / "model", tmp_path / "model")


@pytest.fixture
def model(old):
    return seal(old)


@pytest.fixture
def sibling(tmp_path):
    """A model of the same shape, as fine-tuning gives: each of its files would load and run."""
    other = shutil.copytree(STORED / "model", tmp_path / "sibling")
    for path in other.iterdir():
        # Field 6 of an ONNX model is its description.
        path.write_bytes(path.read_bytes() + (b"\x32\x01x" if path.suffix == ".onnx" else b" "))
    return seal(other)


@pytest.mark.parametrize("sealed", [True, False])
@pytest.mark.parametrize("share", [None, 0, 0.5, 0.99], ids=["missing", "empty", "half", "most"])
@pytest.mark.parametrize("name", NEEDED)
def test_a_missing_or_cut_file_is_named(old, name, share, sealed, capfd):
    path = (seal(old) if sealed else old) / name
    data = path.read_bytes()
    path.unlink()
    if share is not None:
        path.write_bytes(data[: int(share * len(data))])
    with pytest.raises(ModelError, match=name):
        kugiri.load(old)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("name", NEEDED)
def test_a_file_of_a_model_of_the_same_shape_is_refused(model, sibling, name):
    assert kugiri.load(sibling)("we left") == kugiri.load(model)("we left")
    shutil.copy(sibling / name, model)
    with pytest.raises(ModelError, match=name):
        kugiri.load(model)


@pytest.mark.parametrize("name", ["pool.onnx", "context.onnx", "labels.onnx", "tokenizer.json"])
def test_without_checksums_a_file_of_another_shape_is_refused(old, name, capfd):
    shutil.copy(folder.locate("en") / name, old)
    with pytest.raises(ModelError, match="do not belong together"):
        kugiri.load(old)
    assert capfd.readouterr() == ("", "")


def test_the_command_gives_one_line(model, sibling, cli):
    shutil.copy(sibling / "splits.onnx", model)
    result = cli("parse", "--model", model, input="We left.")
    [line] = result.stderr.splitlines()
    assert (result.returncode, result.stdout) == (1, "")
    assert line.startswith(f"kugiri: {model / 'splits.onnx'} is missing or damaged")


@pytest.mark.filterwarnings("ignore::kugiri.KugiriWarning")
def test_only_fine_tuning_needs_the_transformers_shape(model, sibling, tmp_path):
    (model / folder.CARD).unlink()
    shutil.copy(sibling / folder.TRANSFORMER, model)
    assert kugiri.load(model)("we left").segments
    pytest.importorskip("torch")
    docs = kugiri.read(STORED / "documents.jsonl")
    with pytest.raises(ModelError, match=folder.TRANSFORMER):
        kugiri.train(docs, tmp_path / "tuned", dev=docs, base=str(model))


def test_writing_a_card_records_the_checksums_and_their_version(old):
    pytest.importorskip("torch")
    from kugiri.training import card

    card.write(folder.read_config(old), old)
    assert folder.read_config(old).format_version == FORMAT_VERSION
    assert {*folder.read_config(old).checksums} == {*NEEDED, folder.TRANSFORMER} - {folder.CONFIG}
