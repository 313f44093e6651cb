"""What is too large is refused, by every command, and without being read."""

import gzip
import json
import tracemalloc
from pathlib import Path

import pytest
from typer.testing import CliRunner

import kugiri
from kugiri import Document, InputError, KugiriError, KugiriWarning, Node, Segment, limits
from kugiri.cli import make_app
from kugiri.formats import FORMATS
from kugiri.relations import relation_map

pytestmark = pytest.mark.filterwarnings("ignore::kugiri.KugiriWarning")


def hollow(path, size):
    """A file that takes no room on the disk."""
    with path.open("wb") as file:
        file.truncate(size)
    return path


def chain(count, word="word", **fields):
    step = len(word) + 1
    return Document(
        " ".join([word] * count),
        "chain",
        segments=tuple(Segment(i * step, (i + 1) * step - 1, "plan") for i in range(count)),
        tree=tuple(Node((i, i + 1, count), "NS", "cause") for i in range(count - 1)),
        **fields,
    )


def refusal(path, **options):
    """The error for a file, which must come with next to no memory spent."""
    tracemalloc.start()
    try:
        with pytest.raises(InputError) as caught:
            kugiri.read(path, **options)
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()
    return str(caught.value)


@pytest.mark.parametrize("name", [name for name, format in FORMATS.items() if format.loads])
def test_a_huge_file_is_not_read(tmp_path, name):
    most = limits.MAX_TEXT_BYTES if name == "text" else limits.MAX_RECORD
    path = hollow(tmp_path / f"huge{FORMATS[name].extensions[0]}", most + 1)
    assert refusal(path).startswith(f"{path}: over {most:,} bytes")


@pytest.mark.parametrize("name", ["a.ann", "a.rs3"])
def test_a_huge_text_beside_its_annotation_is_not_read(tmp_path, name):
    kugiri.write(chain(2), tmp_path / name)
    hollow(tmp_path / "a.txt", limits.MAX_TEXT_BYTES + 1)
    assert f"{name}: with a.txt: over" in refusal(tmp_path / name, raw_text=True)


def test_a_huge_file_for_an_option_is_not_read(tmp_path):
    path = hollow(tmp_path / "huge.json", limits.MAX_SETTINGS_BYTES + 1)
    with pytest.raises(KugiriError, match=r"huge\.json: over 100,000,000 bytes"):
        relation_map(path)
    with pytest.raises(KugiriError, match=r"huge\.json: it is over 100,000,000 bytes"):
        kugiri.chunk("a", max_tokens=9, tokenizer=path)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.edus.gz", "x\n" * 51, "over 100 bytes"),
        ("a.jsonl", f'{{"text": "a"}}\n{{"text": "{"x" * 100}"}}\n', "line 2 is over 100"),
        ("a.csv", 'text\n"open\n' + "more\n" * 30, "unclosed quotation mark"),
        ("a.csv", "segment,role,text\n" + "1,plan,a\n" * 6, "at row 2 has over 5 rows"),
        ("a.tok", "1\ta\t_\t_\t_\t_\t_\t_\t_\t_\n" * 6, "at line 1 is over 100"),
    ],
    ids=["gzip", "line", "cell", "rows", "tokens"],
)
def test_reading_stops_in_a_document_with_no_end(tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr(limits, "MAX_RECORD", 100)
    monkeypatch.setattr(limits, "MAX_SEGMENTS", 5)
    pack = gzip.compress if name.endswith(".gz") else bytes
    (tmp_path / name).write_bytes(pack(content.encode()))
    assert cause in refusal(tmp_path / name)


def test_a_document_at_the_limits_passes_and_others_go_on_after_one_over(tmp_path, monkeypatch):
    kugiri.write([chain(2, "abcdef"), chain(4, "a"), chain(3, "abc")], tmp_path / "a.jsonl")
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 11)
    monkeypatch.setattr(limits, "MAX_SEGMENTS", 3)
    errors = []
    assert kugiri.read(tmp_path / "a.jsonl", on_error=errors.append) == [chain(3, "abc")]
    assert "line 1: document 'chain': it has 13 characters, and the limit is 11" in str(errors[0])
    assert "line 2: document 'chain': it has 4 segments, and the limit is 3" in str(errors[1])


@pytest.mark.parametrize(
    "command",
    [
        *("parse", "segment", "clinical", "summarize", "convert", "shares", "chunk --max-chars 9"),
        *(
            "score a.jsonl",
            "agree a.jsonl",
            "train -m en -o m",
            "baseline segbot -o m --dev a.jsonl",
        ),
    ],
)
def test_every_command_holds_to_the_limit(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    kugiri.write(chain(3), "a.jsonl")
    monkeypatch.setattr(limits, "MAX_CHARACTERS", 11)
    result = CliRunner().invoke(make_app(), [*command.split(), "a.jsonl"])
    assert result.exit_code == 1
    assert "it has 14 characters, and the limit is 11" in f"{result.stderr}{result.exception}"


@pytest.mark.parametrize("depth", [limits.MAX_NESTING, 5000])
def test_deep_json_is_refused(tmp_path, depth):
    def line(levels):
        return f'{{"text": "a", "deep": {"[" * levels}{"]" * levels}}}\n'

    (tmp_path / "a.jsonl").write_text(line(depth) + line(limits.MAX_NESTING - 1))
    errors = []
    [doc] = kugiri.read(tmp_path / "a.jsonl", on_error=errors.append)
    assert json.dumps(doc.extra["deep"]).count("[") == limits.MAX_NESTING - 1
    assert "line 1: fields are nested over 100 deep" in str(errors[0])


def test_the_relations_of_a_chain_take_linear_space(tmp_path):
    doc = chain(200, "w" * 999)
    with pytest.warns(KugiriWarning, match="its two ends"):
        kugiri.write(doc, tmp_path / "a.csv", format="relations")
    _, *rows = (line.split(",") for line in (tmp_path / "a.csv").read_text("utf-8").splitlines())
    whole = [row[4] == doc.text[int(row[8]) : int(row[9])] for row in rows]
    assert whole == [False] * 167 + [True] * 32
    assert rows[0][4] == f"{'w' * 100} […] {'w' * 100}"


def test_rels_refuses_to_repeat_a_sentence_as_long_as_a_book(tmp_path):
    doc = chain(1000, "w" * 199, sentences=((0, 199_999),))
    with pytest.raises(InputError, match="repeats two sentences"):
        kugiri.write(doc, tmp_path / "a.rels")


def test_the_docs_state_each_limit():
    page = (Path(__file__).parents[1] / "docs/limits.md").read_text(encoding="utf-8")
    values = [value for name, value in vars(limits).items() if name.startswith("MAX_")]
    assert values and [value for value in values if f"| {value:,} " not in page] == []
