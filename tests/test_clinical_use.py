import csv
import json
from dataclasses import replace

import pytest

import kugiri
from kugiri import Document, InputError, KugiriError, Segment
from kugiri.clinical import Filter, shares

PIECES = [
    ("家族歴：", "others", False, False),
    ("父が胃癌。\n", "description", False, False),
    ("【入院経過】", "others", False, False),
    ("咳あり、", "description", False, False),
    ("熱なし。", "description", False, True),
    ("肺炎疑い。\n", "diagnosis", True, False),
    ("A/P)", "others", False, False),
    ("明日退院。", "plan", False, False),
]


def note(pieces, id="", **extra):
    text, segments = "", []
    for piece, *labels in pieces:
        segments.append(Segment(len(text), len(text) + len(piece.strip()), *labels))
        text += piece
    return Document(text, id, segments=tuple(segments), extra=extra)


NOTE = note(PIECES, "east/1", 診療科="内科")
NOTES = [
    NOTE,
    note(PIECES[3:5], "east/2", 診療科="=外科"),
    note(PIECES[7:], "west/3", 診療科="内科"),
    Document("", "west/4"),
]


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ({"role": "plan"}, "明日退院。"),
        ({"role": ["plan", "diagnosis"], "probable": False}, "明日退院。"),
        ({"certainty": "low"}, "肺炎疑い。 明日退院。"),
        ({"role": "description", "certainty": "high", "negated": False}, "父が胃癌。 咳あり、"),
        ({"role": "description", "not_heading": "【家族歴】"}, "咳あり、 熱なし。"),
        ({"heading": "経過", "negated": True}, "熱なし。"),
        ({"heading": "ｐ"}, "A/P) 明日退院。"),
        ({"role": "nonfact"}, ""),
    ],
)
def test_filter(conditions, expected):
    assert Filter(**conditions)(NOTE).segment_texts() == expected.split()


@pytest.mark.parametrize("name", ["kept.jsonl", "kept.csv", "kept.ann"])
def test_a_filtered_note_keeps_its_offsets_and_reads_back(name, tmp_path):
    sentences = ((0, 9), (10, 24), (24, 29), (30, 39))
    kept = Filter(role=["diagnosis", "plan"])(replace(NOTE, sentences=sentences))
    assert (kept.sentences, kept.extra) == (((24, 29), (34, 39)), NOTE.extra)
    kugiri.write(replace(kept, extra={}), tmp_path / name)
    [doc] = kugiri.read(tmp_path / name)
    assert [NOTE.text[s.start : s.end] for s in doc.segments] == ["肺炎疑い。", "明日退院。"]
    assert "胃癌" not in doc.text


def test_filter_refuses_what_could_only_match_nothing():
    with pytest.raises(KugiriError, match="no role 'plans'"):
        Filter(role="plans")
    with pytest.raises(KugiriError, match="no certainty 'certain'"):
        Filter(certainty="certain")
    with pytest.raises(KugiriError, match="empty"):
        Filter(not_heading=[""])
    with pytest.raises(InputError, match="no role"):
        Filter(role="plan")(Document("明日退院。"))


def test_shares_of_one_note():
    [row] = shares(NOTE)
    assert (row.group, row.notes, row.segments) == ((), 1, 8)
    assert row.certainty == {"high": 75, "middle": 0, "low": 25}
    assert row.flags == {"probable": 12.5, "negated": 12.5}
    assert (row.roles["description"], row.roles["plan"], len(row.roles)) == (37.5, 12.5, 9)


@pytest.mark.parametrize(
    ("group_by", "expected"),
    [
        ("診療科", {("内科",): (2, 9), ("=外科",): (1, 2), ("",): (1, 0)}),
        ("Folder", {("east",): (2, 10), ("west",): (2, 1)}),
        ("heading", {("家族歴",): (1, 2), ("入院経過",): (1, 4), ("A/P",): (1, 2), ("",): (3, 3)}),
        (["folder", "id"], {(d.id[:4], d.id): (1, len(d.segments)) for d in NOTES}),
    ],
)
def test_shares_by_group(group_by, expected):
    rows = {row.group: (row.notes, row.segments) for row in shares(iter(NOTES), group_by)}
    assert list(rows.items()) == [*expected.items(), ((), (4, 11))]


def test_shares_refuse_an_unknown_column():
    with pytest.raises(InputError, match="'ward'"):
        shares(NOTES, "ward")


def test_shares_command(cli, tmp_path):
    source, table = tmp_path / "notes.jsonl", tmp_path / "shares.csv"
    kugiri.write(NOTES, source)
    assert cli("shares", source, "--group-by", "診療科", "-o", table).returncode == 0
    rows = list(csv.DictReader(table.read_text("utf-8-sig").splitlines()))
    assert [(row["診療科"], row["low"]) for row in rows] == [
        ("内科", "33.3"),
        ("'=外科", "0.0"),
        ("", ""),
        ("(all)", "27.3"),
    ]
    piped = cli("shares", "--to", "jsonl", input=source.read_text("utf-8"))
    assert json.loads(piped.stdout)["segments"] == 11
    assert "72.7" in cli("shares", source).stdout
    assert "would change the input" in cli("shares", source, "-o", source).stderr


def test_clinical_command_filters_and_carries_columns(cli, tmp_path):
    source, out = tmp_path / "notes.csv", tmp_path / "out.jsonl"
    source.write_text("id,text,科\n007,浮腫なし。腹痛あり。,内科\n008,頭痛あり。,外科\n", "cp932")
    result = cli("clinical", source, "--encoding", "cp932", "--negated", "-o", out)
    assert result.returncode == 0, result.stderr
    [doc] = kugiri.read(out)
    assert (doc.id, doc.extra, doc.segment_texts()) == ("007", {"科": "内科"}, ["浮腫なし。"])


def test_clinical_command_keeps_segments(cli):
    line = json.dumps({"text": "咳あり。熱あり。", "segments": [{"start": 0, "end": 8}]})
    result = cli("clinical", "--from", "jsonl", "--to", "jsonl", "--keep-segments", input=line)
    [segment] = json.loads(result.stdout)["segments"]
    assert (segment["end"], segment["role"]) == (8, "description")


def test_clinical_command_runs_a_baseline_and_refuses_what_has_no_roles(cli):
    result = cli("clinical", "--model", "punct", "--to", "edus", input="咳あり、熱なし。")
    assert result.stdout.split() == ["咳あり、", "熱なし。"]
    for arguments in ["--model", "punct", "--role", "plan"], ["--model", "en"]:
        assert "gives no clinical roles" in cli("clinical", *arguments, input="咳").stderr
