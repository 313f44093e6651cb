"""The treebank formats against their makers' own conversions."""

import importlib.util
import json
import re
import sys
import warnings

import pytest

from kugiri import InputError
from kugiri.dependencies import dependencies
from kugiri.formats import dis, disrpt, rs3, rsd
from kugiri.gum import read_gum
from kugiri.tree import binarise

pytestmark = pytest.mark.filterwarnings("ignore::kugiri.KugiriWarning")

BROKEN = {
    "invalidFile_invalidTagInBody.rs3": "something 122",
    "invalidFile_noBody.rs3": "<body>",
    "invalidFile_parentOfMultiNucIsSegment.rs3": "segment 4",
    "invalidFile_wrongXmlRoot.rs3": "<something>",
}
# GUM's dis files and its rs4 files differ by a letter or two in these.
RESPELLED = {"GUM_conversation_artist", "GUM_court_property"}


def text_of(path):
    return path.read_text(encoding="utf-8")


def shape(doc):
    return [text.split() for text in doc.segment_texts()], doc.tree


def columns(table, *numbers):
    rows = [line.split("\t") for line in table.split("\n") if line]
    return [[row[number - 1] for number in numbers] for row in rows]


@pytest.fixture(scope="module")
def gum(shared):
    paths = sorted((shared / "gum/rst/rstweb").iterdir())
    assert len(paths) == 237
    return {path.stem: rs3.loads(path.read_bytes()) for path in paths}


def test_gum_gives_its_lisp_trees(shared, gum):
    for name, doc in gum.items():
        for folder, ours in ("lisp_nary", doc), ("lisp_binary", binarise(doc)):
            theirs = text_of(shared / "gum/rst" / folder / f"{name}.dis")
            if name in RESPELLED:
                assert dis.loads(theirs).tree == ours.tree, name
            else:
                assert dis.dumps(ours).split() == theirs.split(), name
                assert shape(dis.loads(theirs)) == shape(ours), name


def test_gum_gives_its_dependencies(shared, gum):
    for name, doc in gum.items():
        theirs = text_of(shared / "gum/rst/dependencies" / f"{name}.rsd")
        assert columns(rsd.dumps(doc), 1, 2, 3, 7, 8) == columns(theirs, 1, 2, 3, 7, 8), name
        assert shape(rsd.loads(theirs)) == shape(doc), name


def test_gum_gives_its_tok_files(shared, gum):
    for path in (shared / "gum/rst/disrpt").glob("*.tok"):
        docs = disrpt.loads(text_of(path))
        assert len(docs) == 30
        assert "".join(map(disrpt.dumps, docs)).strip() == text_of(path).strip()
        for doc in docs:
            assert (doc.text, doc.segments) == (gum[doc.id].text, gum[doc.id].segments)


def test_gum_keeps_its_signals_and_secondary_edges(shared, gum):
    for name, doc in gum.items():
        written, source = rs3.dumps_rs4(doc), text_of(shared / "gum/rst/rstweb" / f"{name}.rs4")
        assert rs3.loads(written) == doc, name
        for kept in r"<rel .*", r"<sig .*", r'<signal source="[^"]*"(.*)', r"<secedge .* (rel.*)":
            assert re.findall(kept, written) == re.findall(kept, source), name


@pytest.mark.parametrize("split", ["train", "dev", "test"])
def test_gum_loader_gives_the_documents(shared, split):
    lines = text_of(shared / "gum-documents" / f"{split}.jsonl").strip().split("\n")
    docs = read_gum(shared / "gum", split)
    for doc, gold in zip(map(binarise, docs), map(json.loads, lines), strict=True):
        assert (doc.id, doc.text) == (gold["id"], gold["text"])
        assert list(map(list, doc.sentences)) == gold["sentences"]
        assert [{"start": s.start, "end": s.end} for s in doc.segments] == gold["segments"]
        assert [[list(n.bounds), n.nuclearity, n.relation] for n in doc.tree] == [
            list(node.values()) for node in gold["tree"]
        ]
        assert doc.extra["summaries"]


def test_gcdt_gives_its_trees_and_dependencies(shared):
    root = shared / "treebanks/gcdt"
    paths = sorted(root.glob("rs3/*/*.rs3"))
    assert len(paths) == 50
    for path in paths:
        doc, name = rs3.loads(path.read_bytes()), f"{path.parent.name}/{path.stem}"
        lisp = text_of(root / f"dis/{name}.dis").replace("&amp;", "&")
        assert shape(binarise(doc)) == shape(dis.loads(lisp)), name
        theirs = text_of(root / f"rsd/{name}.rsd")
        assert columns(rsd.dumps(doc), 3, 7, 8) == columns(theirs, 3, 7, 8), name


def test_rst2dep_finds_our_dependencies_in_our_rs3(shared, gum, monkeypatch):
    spec = importlib.util.find_spec("rst2dep") or pytest.skip("needs rst2dep")
    # The package's __init__ imports Stanza, which its converter does not need.
    monkeypatch.setitem(sys.modules, "rst2dep", importlib.util.module_from_spec(spec))
    make_rsd = importlib.import_module("rst2dep.rst2dep").make_rsd
    others = [rs3.loads(p.read_bytes()) for p in sorted(shared.glob("treebanks/[mp]*/rst/*.rs3"))]
    sample = list(gum.values())[::8]
    for doc in [*sample, *map(binarise, sample), *others[::8]]:
        theirs = make_rsd(rs3.dumps_rs4(doc), as_text=True)
        assert columns(theirs, 1, 7, 8) == columns(rsd.dumps(doc), 1, 7, 8)


def test_every_sample_survives_a_round_trip_or_is_named_as_broken(shared):
    paths = [*(shared / "treebanks").rglob("*.*"), *(shared / "format-samples").rglob("*.*")]
    codecs = {".rs3": rs3, ".dis": dis, ".rsd": rsd}
    paths = [path for path in paths if path.suffix in codecs]
    assert len(paths) == 532
    for path in paths:
        codec, source = codecs[path.suffix], text_of(path)
        if path.name in BROKEN:
            with pytest.raises(InputError, match=BROKEN[path.name]):
                codec.loads(source)
            continue
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            doc = codec.loads(source)
        assert not caught or path.name.startswith("invalid"), path
        edus = {rs3: r"<segment [^>]*[^/]>", dis: r"\(leaf ", rsd: r"(?m)^\d"}[codec]
        assert len(doc.segments) == len(re.findall(edus, source)), path
        assert shape(codec.loads(codec.dumps(doc))) == shape(doc), path
        if codec is rs3:
            assert rs3.loads(rs3.dumps(doc)).text == doc.text, path
            links = [(link.head, link.relation) for link in dependencies(rsd.loads(rsd.dumps(doc)))]
            assert links == [(link.head, link.relation) for link in dependencies(doc)], path
