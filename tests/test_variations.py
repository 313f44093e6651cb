"""A file as people really save it gives the clean file's result, or a message with the cause."""

import warnings

import pytest

import kugiri
from kugiri import Document, InputError, KugiriWarning, Node, Segment
from kugiri.formats import FORMATS

NOTES = [Document("頭痛あり, 発熱なし", "007"), Document("", "8")]
TREE = Document(
    "We left and they stayed.",
    "a",
    segments=(Segment(0, 7), Segment(8, 24)),
    tree=(Node((0, 1, 2), "NN", "joint"),),
)
RS3, RSD = (FORMATS[name].dumps(TREE) for name in ("rs3", "rsd"))


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return kugiri.read(tmp_path / name)

    return read


@pytest.mark.parametrize("name", ["rs3", "rs4", "dis", "rsd", "tok", "edus", "jsonl", "csv", "tsv"])
@pytest.mark.parametrize("end", ["\r\n", "\r"])
@pytest.mark.filterwarnings("ignore::kugiri.KugiriWarning")
def test_line_ends_a_byte_order_mark_and_blank_lines_change_nothing(tmp_path, read, name, end):
    kugiri.write(TREE, path := tmp_path / f"a.{name}")
    clean, lines = kugiri.read(path), path.read_text("utf-8-sig").splitlines()
    assert clean[0].segments == TREE.segments
    assert read(f"a.{name.upper()}", "\ufeff" + end.join(["", *lines, "", ""])) == clean


@pytest.mark.parametrize(
    "content",
    [
        '\ufeff"id","text"\n007,"頭痛あり, 発熱なし"\n\ufeff"id","text"\n8,\n',
        'id,text\n007,"頭痛あり, 発熱なし"\nID,Text\n8,\n',
        'id,text\n007,"頭痛あり, 発熱なし"\ntext,id\n,8\n',
        'text,id\nid,text\n007,"頭痛あり, 発熱なし"\ntext,id\n,8\n',
        '\ufeff\ufeffid,text\n007,"頭痛あり, 発熱なし"\n8,\n',
    ],
)
def test_tables_that_were_joined_or_saved_twice(read, content):
    assert read("a.csv", content) == NOTES


@pytest.mark.parametrize("empty", ["null", "NaN"])
def test_json_lines_as_pandas_writes_empty_cells(read, empty):
    lines = '{"id": "007", "text": "頭痛あり, 発熱なし"}\n{"id": 8.0, "text": E, "segments": E}'
    assert read("a.jsonl", lines.replace("E", empty)) == NOTES


@pytest.mark.parametrize("empty", ["null", "NaN"])
def test_an_empty_probability_is_an_absent_one(read, empty):
    segment = '{"start": 0, "end": 1, "probabilities": {"role": 0.9, "negated": E}}'
    [doc] = read("a.jsonl", f'{{"text": "a", "segments": [{segment.replace("E", empty)}]}}')
    assert doc.segments[0].probabilities == {"role": 0.9}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.rs3", f'\ufeff\n<?xml version="1.0" encoding="UTF-8"?>\n{RS3}'),
        ("a.rsd", RSD.replace("_m", "_M")),
    ],
    ids=["rs3", "rsd"],
)
def test_tree_files(read, name, content):
    with warnings.catch_warnings(action="error"):
        assert read(name, content) == [TREE]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,type,body\n1,text,secret\n2,text,secret\n", "no column is named 'text'"),
        ("a.csv", "id,text,text\n1,secret,secret\n", "more than one column is named 'text'"),
        ("a.csv", "id,segment,role,text\n1,retail,plan,secret\n", "rename the column segment"),
        ("a.csv", 'segment,role,text,other_fields\n1,plan,secret,"[[1,2]]"\n', "no JSON object"),
        ("a.csv", 'segment,role,text,other_fields\n1,plan,a,{"a":"\\ud800"}\n', "no JSON object"),
        ("a.csv", "id,text\n1,secret\n".encode("utf-16-le"), "--encoding"),
        ("a.tsv", 'id\ttext\n1\t"secret\n2\tsecret"\n', "row 2: 2 lines may each be a row"),
        ("a.jsonl", '{"text": "secret"}\n'.encode("utf-16-le"), "--encoding"),
        ("a.jsonl", '\n[\n{"text": "secret"}\n]\n', "an array or indented JSON"),
        ("a.jsonl", '{"text": "secret", "text": "more"}', "two fields of one name"),
        (
            "a.jsonl",
            FORMATS["jsonl"]
            .dumps(TREE)
            .replace('"NN","relation":"joint"', '"NS","relations":["span","cause"]'),
            "has a relation for its sole nucleus",
        ),
        ("a.edus", "secret\nsecret".encode("utf-16-le"), "--encoding utf-16"),
        ("a.rs3", "\r\n", "the file is empty"),
        ("a.rs3", RS3[:-30], "cut short"),
        ("a.rs3", f'<?xml version="1.0" encoding="utf-16"?>{RS3}', "declares UTF-16"),
        ("a.rs3", RS3.replace("left", "\x0c"), "control character"),
        ("a.rs3", RS3.replace("</body>", '<group id="9">secret</group></body>'), "group 9"),
        ("a.rsd", "secret\t1\t_\t_\t_\t_\t9\tcause\n", "line 1: the EDU has a head"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_refusal_names_the_file_and_the_cause(read, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}") as caught:
        read(name, content)
    assert "secret" not in str(caught.value).partition(name)[2]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,text,ward\n1,first\nsecond,A\n", "row 2 is the first with fewer cells"),
        ("a.rsd", "".join(reversed(RSD.splitlines(True))), "the ids do not rise"),
    ],
    ids=["csv", "rsd"],
)
def test_what_may_be_a_slip_is_reported(read, name, content, cause):
    with pytest.warns(KugiriWarning, match=f"{name}: {cause}"):
        read(name, content)
