import json
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from typer.testing import CliRunner

import kugiri
from kugiri import Document, InputError, KugiriError, KugiriWarning, ModelError, Segment, baselines
from kugiri.baselines.config import Dictionaries
from kugiri.baselines.mecab import Mecab
from kugiri.cli import make_app
from kugiri.clinical.labels import certainty
from kugiri.validation import validate

pytest.importorskip("fugashi")
pytest.importorskip("transformers")

CLAUSES = [
    [("{}を認めたため", "description", 0, 0), ("{}の疑いで", "diagnosis", 1, 0)],
    [("CTを施行し", "action", 0, 0), ("安静、絶食で", "action", 0, 0)],
    [("{}はなかった。", "description", 0, 1), ("明日退院の予定。", "plan", 0, 0)],
]


def notes(count, seed):
    random, docs = Random(seed), []
    for number in range(count):
        text, segments = "", []
        for choices in CLAUSES * 2:
            clause, role, probable, negated = random.choice(choices)
            start, text = len(text), text + clause.format(random.choice(["発熱", "肺炎", "腹痛"]))
            level = certainty(role, probable)
            segments.append(Segment(start, len(text), role, bool(probable), bool(negated), level))
        docs.append(Document(text, str(number), segments=tuple(segments)))
    return docs


TRAIN, DEV, TEST = notes(40, 0), notes(3, 1), notes(5, 2)


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    from transformers import BertConfig, BertModel, BertTokenizer, set_seed

    folder = tmp_path_factory.mktemp("bert")
    letters = sorted({*"".join(doc.text for doc in TRAIN), *"ctＣＴてが"})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "腎後性無尿", *letters]
    pieces += [f"##{letter}" for letter in letters]
    BertTokenizer({piece: index for index, piece in enumerate(pieces)}).save_pretrained(folder)
    set_seed(0)
    sizes = {
        "hidden_size": 32,
        "intermediate_size": 32,
        "max_position_embeddings": 32,
        "initializer_range": 0.2,
    }
    BertModel(
        BertConfig(vocab_size=len(pieces), num_hidden_layers=1, num_attention_heads=2, **sizes)
    ).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def segbot(tmp_path_factory):
    from kugiri.baselines.training import train_segbot

    folder = tmp_path_factory.mktemp("segbot")
    train_segbot(TRAIN, DEV, folder, epochs=10, width=24, rate=0.03)
    return folder


@pytest.fixture(scope="module")
def classifier(tmp_path_factory, bert, segbot):
    from kugiri.baselines.training import train_classifier

    folder = tmp_path_factory.mktemp("classifier")
    train_classifier(TRAIN, DEV, folder, encoder=bert, splitter=segbot, epochs=25, rate=0.005)
    return folder


@pytest.fixture(params=["punct", "punct-verb", "segbot", "classifier"])
def name(request):
    return request.param if "punct" in request.param else request.getfixturevalue(request.param)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("punct", "発熱、|咳を認め入院した。|WBC 9,800，|体温３７．８℃．|「痛い。」|\n退院"),
        ("punct-verb", "発熱、|咳を認めたため|CTを施行し|（造影）入院している。|退院。"),
    ],
)
def test_rules(name, expected):
    doc = baselines.load(name)(expected.replace("|", ""))
    assert doc.segment_texts() == [part.strip() for part in expected.split("|")]


def test_segbot_learns_cuts_that_have_no_punctuation(segbot):
    assert kugiri.score(TEST, baselines.load(segbot).pipe(TEST)).figures["cut"] == 100


def test_classifier_learns_labels_and_runs_behind_its_splitter(classifier, tmp_path):
    model = baselines.load(shutil.copytree(classifier, tmp_path / "moved"))
    assert model.config.roles == ("action", "description", "diagnosis", "plan")
    assert model.fingerprint == baselines.load(classifier).fingerprint
    assert kugiri.score(TEST, model.pipe(TEST)).figures["e2e_full"] == 100
    assert model.segment(TEST[0]).segments[0].role is None
    assert {path.suffix for path in classifier.rglob("*.*")} == {".json", ".safetensors"}


def test_a_long_segment_is_labelled_by_its_end_with_a_warning(classifier):
    text = "腹痛" * 40 + "はなかった。"
    with pytest.warns(KugiriWarning, match="segment 1 is longer"):
        doc = baselines.load(classifier)(
            Document(text, segments=(Segment(0, len(text)),)), keep_segments=True
        )
    assert doc.segments[0].negated


@pytest.mark.filterwarnings("ignore::kugiri.KugiriWarning")
def test_any_text_is_covered_the_same_in_threads_and_copies(name):
    random = Random(0)
    alphabet = [*"発熱し、。．，1 \n\r\u3000\0「」𠮷,.", "か\u3099", "👩\u200d🔬"]
    texts = ["".join(random.choices(alphabet, k=random.randint(0, 30))) for _ in range(30)]
    texts += ["", " \n", "経過良好" * 600]
    assert baselines.is_baseline(name)
    model = baselines.load(name)
    docs = list(model.pipe(texts))
    for text, doc in zip(texts, docs, strict=True):
        validate(doc)
        assert doc.text == text
        assert bool(doc.segments) == bool(text.strip())
        assert not any(text[segment.start] in "\u3099\u200d🔬" for segment in doc.segments)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(pickle.loads(pickle.dumps(model)), texts)) == docs


def test_given_segments_are_kept(name):
    doc = Document(
        "発熱。咳、痰", "n", segments=(Segment(0, 4), Segment(4, 6)), extra={"ward": "3"}
    )
    kept = baselines.load(name)(doc, keep_segments=True)
    assert kept.segment_texts() == ["発熱。咳", "、痰"]
    assert (kept.id, kept.extra, kept.sentences) == ("n", doc.extra, ((0, 6),))


def test_user_dictionary_words_reach_the_bert_whole(bert, tmp_path):
    import unidic_lite

    from kugiri.baselines import config
    from kugiri.baselines.classifier import Classifier
    from kugiri.baselines.training import train_classifier

    source, compiled = tmp_path / "terms.csv", tmp_path / "my terms.dic"
    source.write_text("腎後性無尿,5142,5142,-5000,名詞,普通名詞,一般,*,*,*\n", encoding="utf-8")
    build = [Path(sys.executable).with_name("fugashi-build-dict"), "-f", "utf8", "-t", "utf8"]
    build += ["-d", unidic_lite.DICDIR, "-u", "terms.dic", source.name]
    subprocess.run(build, cwd=tmp_path, check=True, capture_output=True)
    mecab = Dictionaries(user=(str((tmp_path / "terms.dic").rename(compiled)),))
    folder = tmp_path / "out"
    options = {"mecab": mecab, "full_width": True, "separate": True, "epochs": 1}
    train_classifier(TRAIN[:4], DEV, folder, encoder=bert, **options)

    loaded = Classifier(config.read(folder), folder)
    [ids] = loaded.subwords(Document("CTで腎後性無尿", segments=(Segment(0, 8),)))
    pieces = loaded._tokenizer.convert_ids_to_tokens(ids)
    assert pieces == ["[CLS]", "Ｃ", "##Ｔ", "で", "腎後性無尿", "[SEP]"]
    assert len(loaded.networks) == 3
    assert baselines.load(folder)("発熱。").segments[0].role
    compiled.write_text("not compiled")
    with pytest.raises(ModelError, match="must be compiled"):
        Mecab(mecab)
    compiled.unlink()
    with pytest.raises(ModelError, match=r"my terms\.dic is missing"):
        baselines.load(folder)


def test_bad_folders_and_data_are_refused(segbot, bert, tmp_path):
    from kugiri.baselines.training import train_classifier, train_segbot

    assert not baselines.is_baseline("en")
    with pytest.raises(ModelError, match="not a baseline"):
        baselines.load(tmp_path)
    with pytest.raises(KugiriError, match="not empty"):
        train_segbot(TRAIN, DEV, segbot)
    with pytest.raises(InputError, match="has no segments"):
        train_segbot([Document("発熱")], DEV, tmp_path)
    with pytest.raises(InputError, match="no role"):
        unlabelled = replace(TRAIN[0], segments=(Segment(0, len(TRAIN[0].text)),))
        train_classifier([unlabelled], DEV, tmp_path, encoder=bert)
    broken = shutil.copytree(segbot, tmp_path / "broken")
    (broken / "segbot.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelError, match="damaged"):
        baselines.load(broken)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "fugashi", None)
    with pytest.raises(ModelError, match=r'pip install "\.\[mecab\]"'):
        baselines.load("punct-verb")


def test_command_trains_a_folder(cli, tmp_path):
    data, folder = tmp_path / "notes.jsonl", tmp_path / "segbot"
    kugiri.write(TRAIN[:5], data)
    # In this process, which has imported torch already.
    arguments = ["baseline", "segbot", data, "--dev", data, "-o", folder, "--epochs", 1]
    result = CliRunner().invoke(make_app(), list(map(str, arguments)))
    assert "epoch 1: cut" in result.stderr
    assert json.loads((folder / "baseline.json").read_text("utf-8"))["type"] == "segbot"
    assert "--encoder" in cli("baseline", "classifier", data, "--dev", data, "-o", folder).stderr
