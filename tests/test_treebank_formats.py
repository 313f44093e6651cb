"""Tree files as people save them, and what each writer does with a document."""

import json
import random
import warnings
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import pytest
from lxml import etree

from kugiri import Document, InputError, KugiriWarning, Node, Segment, read
from kugiri.dependencies import dependencies, depths, heads
from kugiri.formats import dis, disrpt, edus, rs3, rsd
from kugiri.gum import read_gum
from kugiri.reshape import flatten, sentence_leaves
from kugiri.spacing import respace, squeeze
from kugiri.tree import binarise, make_node, parents_first, roots
from kugiri.validation import validate

pytestmark = pytest.mark.filterwarnings("ignore::kugiri.KugiriWarning")

HEADER = (
    '<header><relations><rel name="cause" type="rst"/><rel name="list" type="multinuc"/>'
    '<rel name="contrast" type="rst"/><rel name="contrast" type="multinuc"/>'
    '<rel name="title"/><rel name="body"/></relations></header>'
)


def xml(*units, tail=""):
    """Units are "ID TEXT-OR-TYPE [PARENT RELNAME]", and the text - is empty."""
    lines = []
    for unit in units:
        key, content, *link = unit.split()
        attributes = f'id="{key}"' + (' parent="{}" relname="{}"'.format(*link) if link else "")
        if content in ("span", "multinuc", "constit"):
            lines.append(f'<group {attributes} type="{content}"/>')
        else:
            lines.append(f"<segment {attributes}>{content.strip('-')}</segment>")
    return f"<rst>{HEADER}<body>\n" + "\n".join(lines) + f"{tail}</body></rst>"


def document(texts, *tree, gap=" "):
    segments, start = [], 0
    for text in texts:
        segments.append(Segment(start, start + len(text)))
        start += len(text) + len(gap)
    return Document(gap.join(texts), segments=tuple(segments), tree=tree)


def said(function, *arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = function(*arguments)
    return result, " ".join(str(warning.message) for warning in caught)


def brief(doc):
    return [(*node.bounds, node.nuclearity, node.relation or node.relations) for node in doc.tree]


def random_document(seed, *, forest=False, mixed=False):
    rng = random.Random(seed)
    words = ["a", "R&D", "<b>", "(x", "y)", "é", "𠮷", '"', "_", "!", "#", "&amp;", "]]>"]
    count = rng.randint(1, 14)
    texts = [" ".join(rng.choices(words, k=rng.randint(1, 3))) for _ in range(count)]
    cuts = sorted(rng.sample(range(1, count), min(count - 1, 2))) if forest else []
    spans, nodes = list(pairwise([0, *cuts, count])), []
    for start, end in spans:
        if end - start == 1:
            continue
        inner = rng.sample(range(start + 1, end), min(end - start - 1, rng.randint(1, 3)))
        bounds = [start, *sorted(inner), end]
        roles = (
            [rng.choice("NS") for _ in bounds[1:]]
            if mixed
            else [rng.choice("NS")] * len(bounds[1:])
        )
        roles[rng.randrange(len(roles))] = "N"
        joint = rng.choice(["list", "contrast"]) if roles.count("N") > 1 else None
        satellites = ["cause", "Part of"] + ["contrast"] * (not mixed)
        names = [joint if role == "N" else rng.choice(satellites) for role in roles]
        nodes.append(make_node(bounds, "".join(roles), names))
        spans += pairwise(bounds)
    return document(texts, *parents_first(nodes))


@pytest.mark.parametrize(
    ("units", "tree"),
    [
        pytest.param(
            ["1 A 2 cause", "2 B 4 span", "3 C 2 contrast", "4 span"],
            [(0, 1, 2, 3, "SNS", ("cause", None, "contrast"))],
            id="a satellite on each side",
        ),
        pytest.param(
            ["1 A 4 list", "2 B 1 cause", "3 C 4 list", "4 multinuc"],
            [(0, 2, 3, "NN", "list"), (0, 1, 2, "NS", "cause")],
            id="a missing span",
        ),
        pytest.param(
            ["12 A 3 cause", "3 B", "7 C"], [(0, 1, 2, "SN", "cause")], id="ids are only names"
        ),
        pytest.param(
            ["1 A 4 contrast", "2 B 4 contrast", "3 C 2 contrast", "4 multinuc"],
            [(0, 1, 3, "NN", "contrast"), (1, 2, 3, "NS", "contrast")],
            id="both types, settled by the parent",
        ),
        pytest.param(
            ["1 A 4 list", "2 B 4 list", "3 C 4 contrast", "4 multinuc"],
            [(0, 2, 3, "NS", "contrast"), (0, 1, 2, "NN", "list")],
            id="both types, alone among other nuclei",
        ),
        pytest.param(["1 A", "2 B", "3 C 2 cause"], [(1, 2, 3, "NS", "cause")], id="a headline"),
        pytest.param(
            ["1 A 4 list", "2 B 4 cause", "3 C", "4 multinuc"],
            [(0, 1, 2, "NS", "cause")],
            id="a multinuclear group of one",
        ),
        pytest.param(
            ["1 A 4 list", "2 B 4 list", "3 C 4 list", "4 multinuc"],
            [(0, 1, 2, 3, "NNN", "list")],
            id="a multinuclear group of three",
        ),
        pytest.param(
            ["1 A 4 list", "2 B 4 cause", "3 C 4 list", "4 multinuc"],
            [(0, 1, 2, 3, "NSN", ("list", "cause", "list"))],
            id="a satellite between nuclei",
        ),
        pytest.param(
            ["1 A 4 list", "2 B 4 list", "3 C 0 span", "4 span"],
            [(0, 1, 2, "NN", "list")],
            id="nuclei in a span group, and parent 0",
        ),
        pytest.param(
            ["1 A 4 title", "2 B 4 body", "3 C 4 body", "4 constit"],
            [(0, 1, 2, 3, "NNN", ("title", "body", "body"))],
            id="a schema",
        ),
        pytest.param(
            ["1 A 4 new", "2 B 4 new", "3 C 4 CAUSE", "4 multinuc"],
            [(0, 2, 3, "NS", "CAUSE"), (0, 1, 2, "NN", "new")],
            id="undeclared, or declared in another case",
        ),
    ],
)
def test_rs3_shapes(units, tree):
    doc, warned = said(rs3.loads, xml(*units))
    assert (doc.text, brief(doc), warned) == ("A B C", tree, "")
    assert rs3.loads(rs3.dumps(doc)).tree == doc.tree


@pytest.mark.parametrize(
    ("units", "tree", "warning"),
    [
        (["1 A 4 list", "2 - 4 list", "3 B 4 list", "4 multinuc"], "NN", "segment 2 has no text"),
        (["1 A", "2 - 1 cause", "3 B 2 contrast"], "NS", "segment 2 has no text or nucleus"),
        (["1 A", "2 B 1 cause", "9 span"], "NS", "group 9 has no text"),
        (["1 A 3 new", "2 B 3 odd", "3 multinuc"], "NN", "group 3 has nuclei of several"),
        (["1 A", "2 B 1 list"], "NS", "segment 2 has a multinuclear relation"),
    ],
)
def test_rs3_repairs_are_reported(units, tree, warning):
    doc, warned = said(rs3.loads, xml(*units))
    assert (doc.text, [node.nuclearity for node in doc.tree]) == ("A B", [tree])
    assert warning in warned


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (xml("1 A", "1 B"), "line 3: segment 1 needs an id"),
        (xml("1 A 2 cause", "2 B 3 cause", "3 C 2 cause"), "segment 2 is its own ancestor"),
        (xml("1 A 1 cause"), "segment 1 is its own ancestor"),
        (xml("1 A 9 cause"), "segment 1 has the parent 9"),
        (xml("1 A 4 list", "2 B", "3 C 4 list", "4 multinuc"), "group 4 .* EDU 2"),
        (xml("1 A 3 span", "2 B 3 span", "3 span"), "segment 2 has the relation span"),
        (xml("1 A", tail="lost words"), "text beside segment 1"),
        (xml(tail='<group id="1"><segment id="2"/></group>'), "segment 2 is not directly"),
        (xml("1 A&secret"), "line 2: not well-formed XML"),
        (xml("1 secreté").encode("cp1252"), "--encoding"),
        ("", "the file is empty"),
        ("<rst><body>" + "<segment>" * 5000, "not well-formed"),
        ('<!DOCTYPE rst [<!ENTITY e "secret">]>' + xml("1 &e;"), "entities"),
        ('<!DOCTYPE rst [<!ENTITY e "cause">]>' + xml("1 A", "2 B 1 &e;"), "entities"),
    ],
)
def test_broken_rs3(source, message):
    with pytest.raises(InputError, match=message) as caught:
        rs3.loads(source)
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("units", "node"),
    [
        (["7 A", "7 B"], "segment 7"),
        (["7 A 8 cause", "8 B 7 cause"], "segment 7"),
        (["7 A 9 cause"], "segment 7"),
        (["1 A 7 list", "2 B", "3 C 7 list", "7 multinuc"], "group 7"),
    ],
    ids=["a duplicate id", "a cycle", "a dangling parent", "a gap"],
)
def test_a_broken_tree_is_named_by_file_and_node(tmp_path, units, node):
    (tmp_path / "broken.rs3").write_text(xml(*units))
    with pytest.raises(InputError, match=rf"broken\.rs3: line \d+: {node} "):
        read(tmp_path / "broken.rs3")


def test_external_entities_are_not_read(tmp_path):
    (tmp_path / "words").write_text("hidden")
    (tmp_path / "dtd").write_text('<!ENTITY e "hidden">')
    inner = f'[<!ENTITY e SYSTEM "{(tmp_path / "words").as_uri()}">]'
    for doctype in inner, f'SYSTEM "{(tmp_path / "dtd").as_uri()}"':
        with pytest.raises(InputError, match="entities"):
            rs3.loads(f"<!DOCTYPE rst {doctype}>" + xml("1 &e;"))


@pytest.mark.parametrize(
    ("encoding", "word"),
    [("ISO-8859-1", "año"), ("windows-1251", "дом"), ("Shift_JIS", "頭痛"), ("UTF-16", "𠮷")],
)
def test_declared_encodings(encoding, word):
    source = f'<?xml version="1.0" encoding="{encoding}"?>' + xml(f"1 {word}")
    assert rs3.loads(source.encode(encoding)).text == rs3.loads(source).text == word


def test_rs3_keeps_paragraphs_but_not_indentation():
    doc = document(["Title", "One line\r\nwrapped.", "Last"], gap="\n\n")
    assert rs3.loads(rs3.dumps(doc)) == doc
    indented = xml("1 A", "2 B").replace("A<", "\n    A\n  <").replace("B<", "\n    B\n  <")
    assert rs3.loads(indented).text == "A B"


def test_rs3_header_has_both_types():
    header = etree.fromstring(rs3.dumps(document(["Alone."])))
    assert {rel.get("type") for rel in header.iter("rel")} == {"rst", "multinuc"}


def test_control_characters_leave_well_formed_xml():
    doc = document(["1.\x1fOpen the valve", "2.\x1fWait\x07"], gap="\x0c")
    written, warned = said(rs3.dumps, doc)
    assert rs3.loads(written).segment_texts() == ["1. Open the valve", "2. Wait\ufffd"]
    assert "control characters" in warned


ENHANCED = xml(
    "7 Rain 8 cause",
    "8 so 20 span",
    "9 stay 21 list",
    "20 span 21 list",
    "21 multinuc",
    tail='<secedges><secedge id="9-20" source="9" target="20" relname="cause"/></secedges>'
    '<signals><signal source="7" type="dm" subtype="dm" tokens="2" status="gold"/>'
    '<signal source="9-20" type="graphical" subtype="layout" tokens=""/></signals>',
)


def test_signals_and_secondary_edges_survive_json():
    doc = rs3.loads(ENHANCED)
    layers = doc.extra["rst"]
    assert layers["secondary_edges"] == [{"source": [2, 3], "target": [0, 2], "relation": "cause"}]
    assert [(s["source"], s.get("target"), s["tokens"]) for s in layers["signals"]] == [
        ([0, 1], None, [[5, 7]]),
        ([2, 3], [0, 2], []),
    ]
    written, warned = said(rs3.dumps_rs4, replace(doc, extra=json.loads(json.dumps(doc.extra))))
    assert (rs3.loads(written), warned) == (doc, "")
    for write in rs3.dumps, dis.dumps, rsd.dumps:
        written, warned = said(write, doc)
        assert "signal" in warned and "signal" not in written


def test_stale_signals_are_never_written():
    doc = rs3.loads(ENHANCED)
    relabelled = replace(doc, tree=(doc.tree[0], replace(doc.tree[1], relation="result")))
    for changed in relabelled, respace(doc, " Rain  so stay"), replace(doc, tree=()):
        written, warned = said(rs3.dumps_rs4, changed)
        assert "<signal" not in written and "<secedge" not in written
        assert "has changed" in warned and '"title"' in written
        assert list(rs3.drop_stale(changed).extra["rst"]) == ["relations"]


def test_a_dangling_signal_is_reported():
    doc, warned = said(rs3.loads, ENHANCED.replace('tokens="2"', 'tokens="4"'))
    assert len(doc.extra["rst"]["signals"]) == 1 and "missing unit or token" in warned


LISP = """( Root (span 1 3) (prom 1 3)
  ( Nucleus (span 1 2) (rel2par List)
    ( Nucleus (leaf 1) (rel2par span) (text _!Sales rose (a bit,_!) )
    ( Satellite (leaf 2) (rel2par comment-e) (text _!"at last_!").<P>_!) )//TT_ERR
  )
  ( Nucleus (leaf 3) (rel2par List) (text _!Costs fell.<P>_!) )
)
"""


def test_dis_as_rst_dt_has_it():
    doc = dis.loads(LISP.replace("\n", "\r\n"))
    assert doc.text == 'Sales rose (a bit, "at last_!").\n\nCosts fell.'
    assert brief(doc) == [(0, 2, 3, "NN", "List"), (0, 1, 2, "NS", "comment-e")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("leaf 3", "leaf 4", r"line 6: the Nucleus \(leaf 4\)"),
        ("span 1 2", "span 1 3", r"line 2: the Nucleus \(span 1 3\) covers leaves 1 to 2"),
        ("Nucleus (leaf 1)", "Satellite (leaf 1)", r"\(span 1 2\) has no Nucleus"),
        ("comment-e", "span", r"\(leaf 2\) has no relation"),
        ("\n)\n", "", r"Root \(span 1 3\) is never closed"),
        ("\n)\n", "\n))", "line 7: not a part"),
    ],
)
def test_broken_dis(old, new, message):
    with pytest.raises(InputError, match=message):
        dis.loads(LISP.replace(old, new))


def test_dis_joins_a_forest_and_says_so():
    written, warned = said(dis.dumps, document("ABC", Node((1, 2, 3), "NS", "cause")))
    assert brief(dis.loads(written)) == [(0, 1, 3, "NN", "joint"), (1, 2, 3, "NS", "cause")]
    assert "joined" in warned


def table(*rows):
    cells = (row.split() for row in rows)
    return "".join(f"{i}\tw\t_\t_\t_\t_\t{head}\t{name}\t_\t_\n" for i, head, name in cells)


def test_rsd_without_levels_attaches_the_right_first():
    doc = rsd.loads(table("1 2 cause_r", "2 0 ROOT", "3 2 list_m", "4 2 list_m", "5 2 aim"))
    assert [node.nuclearity for node in doc.tree] == ["SN", "NS", "NNN"]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (table("1 0 ROOT", "1 1 cause_r"), "line 2: EDU 1 has an id"),
        (table("1 2 cause_r", "2 1 cause_r"), "EDU 1 is its own ancestor"),
        (table("1 5 cause_r"), "EDU 1 has a head that no row"),
        (table("1 3 cause_r", "2 0 ROOT", "3 2 cause_r"), "EDU 3 joins units that are not"),
        ("1 words 0 ROOT", "line 1: an rsd row needs tabs"),
    ],
)
def test_broken_rsd(source, message):
    with pytest.raises(InputError, match=message):
        rsd.loads(source)


def test_tok_in_both_styles():
    rows = ["# newdoc_id = 007", "1 # Seg=B-seg", "2-3 we're _", "2 we Seg=B-seg", "3 're Seg=O"]
    rows += ["", "# newdoc id = bare", "1 Hm _"]
    lines = [
        "{}\t{}\t_\t_\t_\t_\t_\t_\t_\t{}".format(*row.split()) if row[:1].isdigit() else row
        for row in rows
    ]
    first, second = disrpt.loads("\r\n".join(lines))
    assert (first.id, first.segment_texts()) == ("007", ["#", "we 're"])
    assert second == Document("Hm", "bare")
    japanese = replace(document(["良眠。", "全量摂取。"], gap=""), id="a")
    assert disrpt.loads(disrpt.dumps(japanese) + disrpt.dumps(second)) == [japanese, second]


def test_rels_chains_lists_and_joins_same_units():
    doc = document(
        ["The cat", "that purrs", "sleeps", "when fed .", "Dogs bark .", "Cows moo ."],
        Node((0, 4, 5, 6), "NNN", "list"),
        Node((0, 2, 4), "NN", "same-unit"),
        Node((0, 1, 2), "NS", "attribute"),
        Node((2, 3, 4), "NS", "time"),
    )
    doc = replace(doc, id="d", sentences=((0, 36), (37, 48), (49, 59)))
    header, *rows = (disrpt.RELS_HEADER + disrpt.dumps_rels(doc)).splitlines()
    rows = [dict(zip(header.split("\t"), row.split("\t"), strict=True)) for row in rows]
    assert [(r["unit1_toks"], r["unit2_toks"], r["s2_toks"], r["label"]) for r in rows] == [
        ("1-2,5", "3-4", "1-8", "attribute"),
        ("1-2,5", "6-8", "1-8", "time"),
        ("1-2,5", "9-11", "9-11", "list"),
        ("9-11", "12-14", "12-14", "list"),
    ]
    assert (rows[0]["unit1_txt"], rows[0]["dir"]) == ("The cat <*> sleeps", "1<2")


def test_edus():
    doc = edus.loads("\n One,\r\ntwo.\n\n \nThree.\n")
    assert (doc.text, len(doc.segments)) == ("One, two.\n\nThree.", 3)
    written, warned = said(edus.dumps, document(["a\nb\u2028c", "d"], Node((0, 1, 2), "NS", "x")))
    assert written == "a b c\nd\n" and "trees" in warned and "line breaks" in warned


@pytest.mark.parametrize("codec", [rs3, dis, rsd, edus])
def test_every_writer(codec):
    for texts in [], ["The ferry is late."], ["R&D stops if margin < 5% (see <b>notes</b>)."]:
        written, warned = said(codec.dumps, document(texts))
        assert (codec.loads(written), warned) == (document(texts), "")
    marks = document(["x_!) )", "<P> _!", "_"])
    assert squeeze(codec.loads(codec.dumps(marks)).text) == squeeze(marks.text)
    with pytest.raises(InputError, match="no segments"):
        codec.dumps(Document("Raw text."))
    rich = Document("Hm", sentences=((0, 2),), segments=(Segment(0, 2, "plan"),), extra={"a": 1})
    with pytest.warns(KugiriWarning, match="sentences, segment labels, other fields"):
        codec.dumps(rich)


@pytest.mark.parametrize("codec", [rs3, dis, rsd])
def test_random_trees_survive(codec):
    for seed in range(200):
        doc = random_document(seed, forest=codec is not dis and seed % 3 == 0)
        for shaped in doc, binarise(doc):
            assert codec.loads(codec.dumps(shaped)) == shaped, seed
        mixed = random_document(seed, mixed=True)
        assert binarise(codec.loads(codec.dumps(mixed))) == binarise(mixed), seed
    with pytest.raises(InputError, match="cannot hold the relation name 'span'"):
        codec.dumps(document("AB", Node((0, 1, 2), "NS", "span")))


@pytest.mark.parametrize("codec", [rs3, dis, rsd])
def test_a_deep_chain(codec):
    count = 10_000
    doc = document("w" * count, *(Node((i, i + 1, count), "NS", "x") for i in range(count - 1)))
    assert codec.loads(codec.dumps(doc)) == doc


@pytest.mark.parametrize("codec", [rs3, dis, rsd, disrpt])
def test_damage_gives_a_valid_document_or_an_input_error(codec):
    rng = random.Random(0)
    sources = [codec.dumps(random_document(seed, mixed=True)) for seed in range(10)]
    sources += [ENHANCED] * 3 * (codec is rs3)
    scraps = [*'0123456789()<>"\t\n -²\x00', "", "span", "list", "multinuc", "_m", "_!", "Root"]
    read = 0
    for _ in range(600):
        source = rng.choice(sources)
        digits = [i for i, character in enumerate(source) if character.isdigit()]
        at = rng.choice(digits) if rng.random() < 0.6 else rng.randrange(len(source))
        source = source[:at] + rng.choice(scraps) + source[at + rng.choice([1, 1, 1, 4, 40]) :]
        docs = []
        with suppress(InputError):
            docs = codec.loads(source) if codec is disrpt else [codec.loads(source)]
        for doc in docs:
            validate(doc)
            rs3.dumps_rs4(doc) if codec is rs3 else codec.dumps(doc)
            read += 1
    assert 0 < read < 600


def test_heads_dependencies_and_depths():
    doc = document(
        "ABCDE",
        Node((1, 2, 5), "SN", "cause"),
        Node((2, 3, 4, 5), "NNN", "list"),
    )
    assert heads(doc)[1, 5] == 2
    assert [link.head for link in dependencies(doc)] == [None, 2, None, 2, 2]
    assert [link.head for link in dependencies(doc, chain=True)] == [None, 2, None, 2, 3]
    assert depths(doc) == [0, 1, 2, 2, 2]
    assert depths(doc, satellites_only=True) == [0, 1, 0, 0, 0]


def test_flatten_undoes_right_branching_only():
    doc = document("ABCD", Node((0, 2, 3, 4), "NNN", "list"), Node((0, 1, 2), "NN", "list"))
    assert flatten(binarise(doc)) == doc
    for seed in range(100):
        flat = flatten(random_document(seed))
        validate(flat)
        assert binarise(flat) == binarise(random_document(seed))


def test_a_leaky_sentence_goes_where_its_nucleus_is():
    doc = document(
        "ABCD",
        Node((0, 2, 4), "SN", "cause"),
        Node((0, 1, 2), "NS", "detail"),
        Node((2, 3, 4), "NS", "aim"),
    )
    leaves = sentence_leaves(replace(doc, sentences=((0, 1), (2, 5), (6, 7))))
    assert leaves.segment_texts() == ["A", "B C", "D"]
    assert brief(leaves) == [(0, 1, 3, "SN", "cause"), (1, 2, 3, "NS", "aim")]
    with pytest.raises(InputError, match="no sentences"):
        sentence_leaves(doc)


def test_sentence_leaves_always_make_a_tree():
    for seed in range(300):
        doc, rng = random_document(seed, mixed=True), random.Random(seed)
        count = len(doc.segments)
        starts = [0, *(i for i in range(1, count) if rng.random() < 0.5), count]
        spans = [(doc.segments[a].start, doc.segments[b - 1].end) for a, b in pairwise(starts)]
        leaves = sentence_leaves(replace(doc, sentences=tuple(spans)))
        validate(leaves)
        assert roots(leaves) == [(0, len(spans))]


def test_a_small_gum_checkout(tmp_path):
    (tmp_path / "rst/rstweb").mkdir(parents=True)
    (tmp_path / "dep").mkdir()
    (tmp_path / "splits.md").write_text("## dev\n * GUM_a\n * GUM_reddit_b\n## test\n * GUM_c\n")
    (tmp_path / "rst/rstweb/GUM_a.rs4").write_text(xml("1 Rain", "2 Go 1 cause", "3 !"))
    (tmp_path / "rst/rstweb/GUM_reddit_b.rs4").write_text(xml("1 ____"))
    (tmp_path / "dep/GUM_a.conllu").write_text(
        "# meta::summary1 = (human1) Wet.\n# meta::summary2 = (model; postedited) Damp.\n"
        "# newpar\n# text = Rain\n\n# newpar\n# text = Go!\n"
    )
    with pytest.warns(KugiriWarning, match="Reddit"):
        (doc,) = read_gum(tmp_path, "dev")
    assert (doc.id, doc.text, doc.sentences) == ("GUM_a", "Rain\n\nGo!", ((0, 4), (6, 9)))
    assert (doc.segment_texts(), doc.extra) == (["Rain", "Go", "!"], {"summaries": ["Wet."]})
    for split, message in ("test", r"GUM_c\.rs4 is missing"), ("val", "Choose from dev, test"):
        with pytest.raises(InputError, match=message):
            read_gum(tmp_path, split)
