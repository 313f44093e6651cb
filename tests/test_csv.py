"""Tables of texts in, tables of results out, and corrections back in."""

import csv
import random
from dataclasses import replace

import pytest

import kugiri
from kugiri import Chunk, Document, InputError, KugiriWarning, Node, Segment
from kugiri.document import cut
from kugiri.tree import parents_first

pytestmark = pytest.mark.filterwarnings("ignore::kugiri.KugiriWarning")

NOTE = Document(
    " 2024/4/1\r\n発熱あり、\n咳なし。　肺炎を疑う。\n",
    "007",
    segments=(
        Segment(1, 9, "others", False, False, "high"),
        Segment(11, 21, "description", False, False, "high"),
        Segment(22, 28, "diagnosis", True, False, "low"),
    ),
    extra={"ward": "東"},
)
TREE = Document(
    "Ann said we left, since it snowed. It thawed.",
    "t",
    ((0, 34), (35, 45)),
    (Segment(0, 8), Segment(9, 17), Segment(18, 34), Segment(35, 45)),
    (
        Node((0, 3, 4), "NN", "sequence", probability=0.5),
        Node((0, 1, 3), "SN", "attribution", probability=0.9),
        Node((1, 2, 3), "NS", "cause", probability=0.8),
    ),
)


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return kugiri.read(tmp_path / name, **options)

    return read


@pytest.fixture
def table(tmp_path):
    def table(docs, format="csv"):
        kugiri.write(docs, tmp_path / "out.csv", format=format)
        with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return table


@pytest.fixture
def saved(tmp_path):
    def saved(rows, encoding="utf-8", **dialect):
        with (tmp_path / "saved.csv").open("w", encoding=encoding, newline="") as file:
            writer = csv.DictWriter(file, list(rows[0]), **dialect)
            writer.writeheader()
            writer.writerows(rows)
        return kugiri.read(tmp_path / "saved.csv", encoding=encoding)

    return saved


def test_ids_stay_strings_and_cells_are_read_whole(read):
    long = "x" * 200_000
    docs = read(f'id,text,ward\r\n007,"one\r\n\r\n""two""",01\r\n8,{long},\r\n')
    assert docs == [
        Document('one\r\n\r\n"two"', "007", extra={"ward": "01"}),
        Document(long, "8", extra={"ward": ""}),
    ]


@pytest.mark.parametrize(
    "content",
    [
        '\ufeffid,text\n1,"a, b; c"\n',
        'id;text\r\n1;"a, b; c"',
        "id\ttext\r1\ta, b; c\r",
        'sep=;\nid;text\n1;"a, b; c"\n',
        'Text\n\nid,text\n,\n1,"a, b; c"\n\n',
        ' ID ,ＴＥＸＴ,,\n1,"a, b; c",,\n',
        'id, text\n1, "a, b; c"\n',
        'id,text\nid,text\n1,"a, b; c"\n',
    ],
)
def test_tables_as_people_save_them(read, content):
    assert read(content) == [Document("a, b; c", "1")]


def test_named_columns_in_another_encoding(read):
    content = "患者ID,記事,text\n12,表示なし。,x\n".encode("cp932")
    options = {"text_column": "記事", "id_column": "患者ID"}
    assert read(content, encoding="cp932", **options) == [
        Document("表示なし。", "12", extra={"text": "x"})
    ]
    with pytest.raises(InputError, match="cp932"):
        read(content, **options)


def test_unquoted_tsv_keeps_its_quotation_marks(read):
    docs = read('text\tn\n"No," she said.\t1\n"Open\t2\nShut.\t3\n', "t.tsv")
    assert [(doc.id, doc.text) for doc in docs] == [
        ("t-1", '"No," she said.'),
        ("t-2", '"Open'),
        ("t-3", "Shut."),
    ]


def test_bad_rows_are_named_and_never_quoted(read):
    errors = []
    docs = read(b'id,text\n1,secret,more\n2,\x93\xaa\n3,ok\n4,"secret', on_error=errors.append)
    assert [doc.id for doc in docs] == ["3"]
    read("1,secret\n", on_error=errors.append)
    causes = [
        "row 2: 3 cells, where the header has 2",
        "row 3: not utf-8",
        "row 5: a quot",
        "--text-column",
    ]
    for cause, error in zip(causes, map(str, errors), strict=True):
        assert cause in error and "secret" not in error


def test_a_row_for_each_segment(table, tmp_path):
    names = ["segment", "start", "sentence", "head", "relation", "nuclearity", "depth"]
    assert [[row[name] for name in [*names, "probability"]] for row in table(TREE)] == [
        ["1", "0", "1", "2", "attribution", "S", "2", "0.9"],
        ["2", "9", "1", "0", "", "N", "3", ""],
        ["3", "18", "1", "2", "cause", "S", "3", "0.8"],
        ["4", "35", "2", "2", "sequence", "N", "1", "0.5"],
    ]
    row = table([Document("", "empty"), NOTE])[-1]
    names = ["id", "text", "role", "probable", "certainty", "ward"]
    assert [row[name] for name in names] == [
        "007",
        "肺炎を疑う。",
        "diagnosis",
        "true",
        "low",
        "東",
    ]
    assert "head" not in row
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfid,")


def test_a_row_for_each_relation_or_chunk(table):
    names = ["relation", "nuclearity", "head_text", "dependent_text"]
    assert [[row[name] for name in names] for row in table(TREE, "relations")] == [
        ["sequence", "NN", "Ann said we left, since it snowed.", "It thawed."],
        ["attribution", "SN", "we left, since it snowed.", "Ann said"],
        ["cause", "NS", "we left,", "since it snowed."],
    ]
    rows = table(replace(TREE, chunks=(Chunk(0, 34), Chunk(35, 45, headings=("A", "B")))))
    assert [(row["chunk"], row["headings"]) for row in rows] == [("1", ""), ("2", "A > B")]


@pytest.mark.parametrize("text", ["=1+1", "+a", "- item", "@x", "＝1", "'=1", "2024/4/1", "(1)"])
def test_cells_stay_text_in_a_spreadsheet(table, saved, text):
    doc = Document(text, "=id", segments=(Segment(0, len(text)),), extra={"@a": "=b", "n": "-5"})
    [row] = rows = table(doc)
    assert (row["text"], row["id"], row["'@a"], row["n"]) == (f"'{text}", "'=id", "'=b", "-5")
    assert saved(rows) == [doc]


def test_a_field_that_first_appears_late_is_kept(table, saved):
    late = Document("b", "late", extra={"tags": ["x"], "ward": "west"})
    rows = table([*(Document("a", str(number)) for number in range(250)), late])
    assert saved(rows)[-1] == late


def test_corrections_in_a_spreadsheet_come_back(table, saved):
    date, finding, diagnosis = (row | {"id": "7"} for row in table(NOTE))
    inserted = dict.fromkeys(date, "") | {"text": "咳なし。", "role": "Description "}
    rows = [
        date,
        finding | {"text": "発熱あり、"},
        inserted | {"negated": "TRUE", "comment": "checked"},
        diagnosis | {"role": "result", "probable": "FALSE"},
    ]
    [doc] = saved([{"comment": ""} | row for row in rows], "cp932", delimiter=";")
    assert (doc.id, doc.text, doc.extra) == ("007", NOTE.text, NOTE.extra)
    assert [replace(segment, heading=None) for segment in doc.segments[1:]] == [
        Segment(11, 16, "description", False, False, "high"),
        Segment(17, 21, "description", False, True, "high", extra={"comment": "checked"}),
        Segment(22, 28, "result", False, False, "middle"),
    ]


def test_rows_can_be_merged_or_copied_and_split(table, saved):
    date, finding, diagnosis = table(NOTE)
    merged = finding | {"text": "発熱あり、咳なし。肺炎を疑う。"}
    [doc] = saved([date | {"text": "2024/"}, date | {"text": "4/1"}, merged])
    assert doc.segment_texts() == ["2024/", "4/1", "発熱あり、\n咳なし。　肺炎を疑う。"]
    for rows in [date, diagnosis], [date, diagnosis, finding]:
        with pytest.raises(InputError, match="no longer spell out"):
            saved(rows)
    with pytest.raises(InputError, match="row 4: negated must be"):
        saved([date, finding, diagnosis | {"negated": "maybe"}])
    with pytest.warns(KugiriWarning, match="joined as they are"):
        [doc] = saved([date | {"spacing": ""}, diagnosis])
    assert doc.text == "2024/4/1\n肺炎を疑う。"


def test_a_tree_survives_new_labels_but_not_new_cuts(table, saved):
    rows = table(TREE)
    rows[2]["relation"] = "reason"
    assert [node.relation for node in saved(rows)[0].tree] == ["sequence", "attribution", "reason"]
    with pytest.warns(KugiriWarning, match="tree was left out"):
        [doc] = saved([*rows[:3], rows[3] | {"text": "It"}, rows[3] | {"text": "thawed."}])
    assert (len(doc.segments), doc.tree, doc.sentences) == (5, (), TREE.sentences)


@pytest.mark.parametrize("spelling", ["{:.1f}", "{:.2E}", "{},00", "０{}"])
def test_numbers_in_another_spelling_keep_the_tree(table, saved, spelling):
    names = ["segment", "start", "end", "sentence", "head", "node_size"]
    rows = table(TREE)
    respelt = [row | {n: spelling.format(int(row[n])) for n in names if row[n]} for row in rows]
    assert saved(respelt) == saved(rows)
    assert len(saved(respelt)[0].tree) == 3


def test_random_documents_round_trip(tmp_path):
    rng = random.Random(0)
    docs = []
    for number in range(200):
        size = 150_000 if number == 0 else rng.randrange(25)
        text = "".join(rng.choices("ax1'\"=-,; \t\r\n語🎉", k=size))
        spans = cut(text, sorted(rng.choices(range(size + 1), k=6)))
        tree, open_spans = [], [(0, len(spans))]
        for start, end in open_spans:
            if end - start > 1:
                split = rng.randrange(start + 1, end)
                tree.append(Node((start, split, end), rng.choice(["NS", "SN", "NN"]), "r"))
                open_spans += (start, split), (split, end)
        segments = tuple(Segment(*span) for span in spans)
        docs.append(Document(text, str(number), tuple(spans), segments, parents_first(tree)))
    for name in "a.csv", "a.tsv.gz":
        kugiri.write(docs, tmp_path / name)
        assert kugiri.read(tmp_path / name) == docs
