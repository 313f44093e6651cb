"""The loop of docs/clinical.md, through the command line, from notes to a scored model."""

import csv
import json
import re

import pytest

import kugiri

TRAIN = {
    "001": "【経過】\r\n咳が続くため胸部CTを施行した。\r\n明日退院予定。",
    "002": "主訴：腹痛\n虫垂炎の疑いで入院した。発熱なし。",
    "003": "＃１ 心不全\n・利尿薬継続\n浮腫は改善した。",
}
CHECK = {"101": "頭痛あり。麻痺は認めない。\n来週再診予定。", "102": "4/2\n解熱した。食事を再開。"}


@pytest.fixture
def run(cli, tmp_path, monkeypatch):
    """Runs a command among the notes, and checks that it works and that no text leaks."""
    for folder, notes in {"train": TRAIN, "check": CHECK, "temporary": {}}.items():
        (tmp_path / folder).mkdir()
        for name, text in notes.items():
            (tmp_path / folder / f"{name}.txt").write_bytes(text.encode())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temporary"))
    words = re.findall(r"[^\W\d]{4,}", " ".join((TRAIN | CHECK).values()))

    def run(line):
        result = cli(*line.split())
        assert result.returncode == 0, result.stderr
        left = [path.read_bytes() for path in (tmp_path / "temporary").rglob("*") if path.is_file()]
        for data in result.stderr.encode(), *left:
            assert not any(word.encode() in data for word in words)
        assert not list(tmp_path.rglob("*.partial"))
        return result.stdout

    return run


def correct_csv(path):
    """Split the last segment's full stop off and relabel the rest, saving as Excel does."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    rows[-1] |= {"text": rows[-1]["text"][:-1], "role": "evaluation", "probable": "TRUE"}
    rows.append({"text": "。", "role": "others"})
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def correct_brat(path):
    """Relabel the first segment and flag it."""
    standoff = re.sub(r"^T1\t\w+", "T1\tnonfact", path.read_text("utf-8"))
    path.write_text(f"{standoff}A99\tprobable T1\n", "utf-8")


@pytest.fixture
def corrected(run, tmp_path):
    run("clinical train/ -o train.csv")
    run("clinical check/ --to brat -o check-brat/")
    correct_csv(tmp_path / "train.csv")
    correct_brat(tmp_path / "check-brat" / "101.ann")
    run("convert train.csv -o train.jsonl")
    run("convert check-brat/ -o check.jsonl")
    return kugiri.read("train.jsonl"), kugiri.read("check.jsonl")


def test_corrections_come_back_on_the_untouched_notes(corrected):
    train, check = corrected
    assert {doc.id: doc.text for doc in train} == TRAIN
    assert {doc.id: doc.text for doc in check} == CHECK
    labels = [(s.role, s.probable, s.certainty) for s in train[-1].segments[-2:]]
    assert labels == [("evaluation", True, "low"), ("others", False, "high")]
    assert train[-1].segment_texts()[-1] == "。"
    first = check[0].segments[0]
    assert (first.role, first.probable, first.certainty) == ("nonfact", True, "low")


@pytest.mark.usefixtures("corrected")
def test_a_model_fine_tuned_on_corrections_is_scored_against_the_shipped_one(run):
    pytest.importorskip("torch")
    run("train train.jsonl --model ja-clinical -o our-model --epochs 1")
    run("clinical check.jsonl -o before.jsonl")
    run("clinical check.jsonl --model our-model -o after.jsonl")
    scores = json.loads(run("score check.jsonl after.jsonl --baseline before.jsonl --json"))

    ours, shipped = kugiri.load("our-model"), kugiri.load("ja-clinical")
    # These few notes lack some roles, which the model must keep.
    assert ours.config.roles == shipped.config.roles
    chances = [
        [s.probabilities for doc in kugiri.read(name) for s in doc.segments]
        for name in ("before.jsonl", "after.jsonl")
    ]
    assert chances[0] != chances[1]
    # A few steps from a random start would come nowhere near the shipped model's labels.
    assert scores["role_accuracy"] >= 50
    assert scores["differences"]["role_accuracy"]["baseline"] < 100
