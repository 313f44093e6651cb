"""Files, folders and JSON Lines, in and out."""

import gzip
import json
import os
import random
from dataclasses import replace

import pytest

import kugiri
from kugiri import Chunk, Document, InputError, KugiriError, KugiriWarning, Node, Segment
from kugiri.document import cut
from kugiri.formats import FORMATS
from kugiri.spacing import squeeze
from kugiri.validation import validate

pytestmark = pytest.mark.filterwarnings("ignore::kugiri.KugiriWarning")

SNOW = Document(
    "We left early\nbecause snow was forecast.",
    "snow",
    ((0, 40),),
    (Segment(0, 13), Segment(14, 40)),
    (Node((0, 1, 2), "NS", "cause"),),
)


def put(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def listing(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def test_text_is_untouched_but_for_the_bom(tmp_path):
    text = "主訴：頭痛\r\n\r\n\r\n現病歴：昨夜から持続。"
    put(tmp_path, {"a.txt": "\ufeff" + text, "b.TXT": text.encode("cp932")})
    [doc] = kugiri.read(tmp_path / "a.txt")
    assert doc == Document(text, "a")
    assert doc.text.index("現病歴") == 11
    assert kugiri.read(tmp_path / "b.TXT", encoding="cp932")[0].text == text


def test_bad_documents_are_reported_and_the_rest_go_on(tmp_path):
    lines = ['{"text": "secret \\ud83d"}', '{"text": "secret', "", '{"text": "\\ud83c\\udf89"}']
    put(tmp_path, {"a.txt": "頭痛".encode("cp932"), "b.jsonl": "\n".join(lines), "c.txt": "Done."})
    put(tmp_path, {"d.jsonl.gz": gzip.compress(b'{"text": "x"}\n')[:12]})
    errors = []
    docs = kugiri.read(tmp_path, on_error=lambda error: errors.append(str(error)))
    assert [(doc.id, doc.text) for doc in docs] == [("b-4", "🎉"), ("c", "Done.")]
    causes = ["a.txt: not utf-8", "line 1: a string has a lone", "line 2: not valid", "cut short"]
    assert [cause in error for cause, error in zip(causes, errors, strict=True)] == [True] * 4
    assert "--encoding" in errors[0] and "cp932" in errors[0]
    assert "secret" not in "".join(errors)
    with pytest.raises(InputError, match=r"a\.txt"):
        kugiri.read(tmp_path)


def test_a_readers_warnings_name_its_file_and_no_others_do(tmp_path):
    files = {
        "a.rs3": '<rst><body><segment id="1">a</segment><segment id="2"/></body></rst>',
        "b.ann": "T1\tplan 0 1\tb\n",
        "b.txt": "b.",
        "c.csv": "Notes\nid,text\n1,c\n",
        "d.dis": "(Root (span 1 2) (Nucleus (leaf 1) (rel2par list) (text _!d_!))"
        "(Nucleus (leaf 2) (text _!e_!)))",
        "e.tok": "1\tso\t_\t_\t_\t_\t_\t_\t_\tSeg=B-Conn\n",
        "f.rsd": "",
    }
    put(tmp_path / "in", files)
    with pytest.warns(KugiriWarning) as caught:
        kugiri.write(kugiri.stream(tmp_path / "in"), tmp_path / "out", format="text")
    places = [str(warning.message).partition(": ")[0] for warning in caught]
    names = [str(tmp_path / "in" / name) for name in files if name != "b.txt"]
    assert [place for place in places if place != "Not written to text"] == names


def test_a_folder_with_nothing_to_read(tmp_path, cli):
    put(tmp_path, {"a.docx": "x"})
    result = cli("convert", tmp_path)
    assert result.returncode == 1
    warning, error = result.stderr.splitlines()
    assert warning.startswith("kugiri: warning: left out") and "a.docx" in warning
    assert str(tmp_path) in error and ".txt" in error and ".rs3" in error


def test_ids_are_paths_under_the_folder(tmp_path):
    put(tmp_path, dict.fromkeys(["b.v2.txt", "sub/007.md", ".hidden.txt", "~$lock.csv"], "x"))
    assert [doc.id for doc in kugiri.read(tmp_path)] == ["b.v2", "sub/007"]


def test_a_readme_is_no_document_except_among_markdown(tmp_path):
    put(tmp_path, dict.fromkeys(["t/README.md", "t/LICENSE.txt", "t/license_7.txt"], "x"))
    put(tmp_path, dict.fromkeys(["m/README.md", "m/guide.md"], "x"))
    with pytest.warns(KugiriWarning, match=r"LICENSE\.txt and 1 more"):
        assert [doc.id for doc in kugiri.read(tmp_path / "t")] == ["license_7"]
    assert [doc.id for doc in kugiri.read(tmp_path / "m")] == ["README", "guide"]


def test_raw_text_beside_a_tree_file(tmp_path):
    raw = "  We left\r\nearly because snow was forecast.\n"
    kugiri.write(SNOW, tmp_path / "snow.rs3")
    kugiri.write(SNOW, tmp_path / "snow.dis")
    put(tmp_path, {"snow.txt": raw})
    with pytest.warns(KugiriWarning, match="--raw-text"):
        [doc] = kugiri.read(tmp_path)
    assert (doc.text, doc.tree) == (SNOW.text, SNOW.tree)
    for path in tmp_path, tmp_path / "snow.dis":
        [doc] = kugiri.read(path, raw_text=True)
        assert (doc.text, doc.tree) == (raw, SNOW.tree)
        assert doc.segment_texts() == ["We left\r\nearly", "because snow was forecast."]
    assert kugiri.read(tmp_path, annotation=False) == [Document(raw, "snow")]
    put(tmp_path, {"snow.txt": "We left late."})
    with pytest.raises(InputError, match=r"snow\.rs3: with snow\.txt.*offset 8"):
        kugiri.read(tmp_path, raw_text=True)


def test_json_lines_carry_unknown_fields_at_every_level(tmp_path):
    line = {
        "id": 7,
        "text": "a\u2028b",
        "sentences": [],
        "segments": [{"start": 0, "end": 1, "negated": False, "by": None}, {"start": 2, "end": 3}],
        "tree": [{"bounds": [0, 1, 2], "nuclearity": "NS", "relation": "r", "extra": [1]}],
        "chunks": [{"start": 0, "end": 3, "page": 2}],
        "extra": {"ward": "東"},
    }
    put(tmp_path, {"in.jsonl": json.dumps(line)})
    kugiri.write(kugiri.stream(tmp_path / "in.jsonl"), tmp_path / "out.jsonl.gz")
    [written] = gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes()).decode().splitlines()
    assert json.loads(written) == line | {"id": "7"}


def test_json_fields_can_be_named_and_none_is_lost(tmp_path):
    put(tmp_path, {"in.jsonl": '{"No": 1, "body": "Hi.", "id": "x", "age": NaN}'})
    docs = kugiri.read(tmp_path / "in.jsonl", text_column="body", id_column="no")
    kugiri.write(docs, tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == (
        '{"id":"1","text":"Hi.","sentences":[],"segments":[],"tree":[],"age":null,"input_id":"x"}\n'
    )


def test_an_id_that_pandas_left_empty_is_no_id(tmp_path):
    put(tmp_path, {"a.jsonl": '{"id": NaN, "text": "a"}\n{"id": null, "text": "b"}'})
    assert [doc.id for doc in kugiri.read(tmp_path)] == ["a-1", "a-2"]


def test_ignored_annotation_need_not_be_sound(tmp_path):
    put(tmp_path, {"a.jsonl": '{"text": "ab", "segments": [{"start": 0, "end": 2}], "tree": 3}'})
    assert kugiri.read(tmp_path, annotation=False) == [Document("ab", "a-1")]
    assert kugiri.read(tmp_path, annotation=["segments"])[0].segments == (Segment(0, 2),)
    with pytest.raises(InputError, match=r"line 1: .*\$\.tree"):
        kugiri.read(tmp_path)


def test_json_lines_round_trip_any_text(tmp_path):
    rng = random.Random(0)
    docs = []
    for number in range(200):
        text = "".join(rng.choices('a"\\ \r\n\x00\x1f\x85\ufeff\u2028語🎉', k=rng.randrange(12)))
        spans = cut(text, sorted(rng.choices(range(len(text) + 1), k=2)))
        segments, chunks = (tuple(kind(*span) for span in spans) for kind in (Segment, Chunk))
        docs.append(Document(text, f"{number:03}", tuple(spans), segments, chunks=chunks))
    kugiri.write(docs, tmp_path / "a.jsonl")
    assert kugiri.read(tmp_path / "a.jsonl") == docs


def nodes(*bounds):
    return {"tree": tuple(Node(one, "N" * (len(one) - 1), "list") for one in bounds)}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"sentences": ((0, 9),)}, "outside the text"),
        ({"sentences": ((0, 3), (2, 7))}, "starts before"),
        ({"sentences": ((0, 2), (2, 7))}, "white space"),
        ({"sentences": ((0, 1), (4, 7))}, "from offset 1 to 4"),
        ({"chunks": (Chunk(0, 3),)}, "chunks leave out"),
        (nodes((0, 1, 5)), "outside the 4 segments"),
        (nodes((0, 2, 1)), "rising bounds"),
        (nodes((0, 1, 4)), "no node for its child from 1 to 4"),
        (nodes((1, 2, 3), (0, 1, 3)), "before its parent"),
        (nodes((0, 1, 2), (1, 2, 3)), "overlaps"),
        (nodes((0, 1, 2), (0, 1, 2)), "same segments"),
        ({"tree": (Node((0, 1, 2), "SS", "r"),)}, "at least one N"),
        ({"tree": (Node((0, 1, 2), "NS"),)}, "no relation"),
        ({"tree": (Node((0, 1, 2), "NS", relations=("r",)),)}, "for each child"),
    ],
)
def test_validation_names_the_fault(change, cause):
    doc = Document("a b c d", segments=tuple(Segment(i, i + 1) for i in (0, 2, 4, 6)))
    validate(replace(doc, **nodes((0, 1, 2), (2, 3, 4))))
    with pytest.raises(InputError, match=cause):
        validate(replace(doc, **change))


@pytest.mark.parametrize("text", ["The ferry is late.", "R&D stops if margin < 5% (see <b>x</b>)."])
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_takes_one_edu_and_markup(tmp_path, name, text):
    format = FORMATS[name]
    path = tmp_path / f"one{''.join(format.extensions[:1])}"
    kugiri.write(Document(text, "one", segments=(Segment(0, len(text)),)), path, format=name)
    assert path.stat().st_size
    if format.readable:
        [doc] = kugiri.read(path)
        assert (doc.id, doc.text, len(doc.segments)) == ("one", text, name != "text")


@pytest.mark.parametrize("name", ["relations", "rels", "terminal"])
def test_markup_is_literal_in_the_formats_that_are_not_read(tmp_path, name):
    text = "R&D stops if margin < 5% (see <b>notes</b>)."
    doc = Document(text, segments=(Segment(0, 9), Segment(10, len(text))), tree=SNOW.tree)
    kugiri.write(doc, tmp_path / "out", format=name)
    written = (tmp_path / "out").read_text(encoding="utf-8")
    assert text[:9] in written and text[10:] in written


@pytest.mark.parametrize("name", ["rs3", "rs4", "dis", "rsd", "edus", "brat", "tok", "csv", "tsv"])
def test_many_documents_come_back(tmp_path, name):
    docs = [SNOW, replace(SNOW, id="sub/two")]
    path = tmp_path / (f"out.{name}" if FORMATS[name].many else "out")
    kugiri.write(docs, path, format=name)
    for doc, back in zip(docs, kugiri.read(path), strict=True):
        assert (back.id, squeeze(back.text)) == (doc.id, squeeze(doc.text))
        assert back.segment_texts() == doc.segment_texts()
        assert back.tree == (() if name in ("edus", "brat", "tok") else doc.tree)


def test_ids_stay_in_the_folder_and_apart(tmp_path):
    ids = ["../up", "/root", "C:\\x", "a", "A", "a", "nul", "index", "a.html/b", "長" * 300, ""]
    with pytest.warns(KugiriWarning, match="'A' is written as A~2.html"):
        kugiri.write([replace(SNOW, id=id) for id in ids], tmp_path / "out", format="html")
    names = ["__/up", "root", "C__x", "a", "A~2", "a~3", "_nul", "index~2", "a.html_/b", "長" * 66]
    assert listing(tmp_path) == sorted(f"out/{n}.html" for n in [*names, "document", "index"])
    assert (tmp_path / "out/index.html").read_text(encoding="utf-8").count("<a href") == len(ids)


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_links_do_not_lead_out_and_modes_are_kept(tmp_path):
    put(tmp_path, {"other/x": "", "out/y": "", "private.jsonl": ""})
    (tmp_path / "out/sub").symlink_to(tmp_path / "other")
    with pytest.raises(InputError, match="link"):
        kugiri.write(replace(SNOW, id="sub/snow"), tmp_path / "out", format="rs3")
    assert listing(tmp_path / "other") == ["x"]
    (tmp_path / "private.jsonl").chmod(0o600)
    kugiri.write(SNOW, tmp_path / "private.jsonl")
    assert (tmp_path / "private.jsonl").stat().st_mode & 0o777 == 0o600


def test_a_failed_write_leaves_the_old_file(tmp_path):
    put(tmp_path, {"out.jsonl": "old", "out.rs3": "old"})
    with pytest.raises(InputError, match="surrogate"):
        kugiri.write([SNOW, Document("\ud800")], tmp_path / "out.jsonl")
    with pytest.raises(KugiriError, match="Give a folder"):
        kugiri.write([SNOW, SNOW], tmp_path / "out.rs3")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "out.jsonl": "old",
        "out.rs3": "old",
    }
