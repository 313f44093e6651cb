"""The views as text. Their behaviour in a browser is in test_views_browser.py."""

import io
import random
import re
from dataclasses import replace

import pytest
from lxml import etree
from lxml import html as lxml_html
from rich.cells import cell_len

import kugiri
from kugiri import Chunk, Document, KugiriError, Node, Segment
from kugiri.relations import relation_map
from kugiri.spacing import squeeze
from kugiri.tree import make_node, parents_first
from kugiri.views import comparison, html, notebook, svg, terminal
from kugiri.views.text import wrap

SVG = {"s": "http://www.w3.org/2000/svg"}
AWKWARD = [
    "R&D stops if margin < 5% (see <b>notes</b>).",
    "</script></style><script>alert(1)</script> \"a\" 'b' &amp; ]]> <!--",
    "We won 🎉 and went home.",
    "👩\u200d🔬 stayed.",
    "𠮷田医師に相談。",
    "嘔気あり…ﾌﾟﾚﾄﾞﾆﾝ５㎎へ減量。",
]


def make(texts, *nodes, gap=" ", **fields):
    segments, start = [], 0
    for text in texts:
        segments.append(Segment(start, start + len(text)))
        start += len(text) + len(gap)
    return Document(gap.join(texts), segments=tuple(segments), tree=nodes, **fields)


def chain(texts, relation="elaboration", **fields):
    count = len(texts)
    nodes = [Node((start, start + 1, count), "NS", relation) for start in range(count - 1)]
    return make(texts, *nodes, **fields)


def note(texts, *labels, gap=""):
    doc = make(texts, gap=gap)
    labels = labels or [{"role": "description", "certainty": "high"}] * len(texts)
    segments = (replace(s, **label) for s, label in zip(doc.segments, labels, strict=True))
    return replace(doc, segments=tuple(segments))


def random_forest(seed):
    rng = random.Random(seed)
    count = rng.randint(2, 30)
    nodes, todo = [], [(rng.randint(0, 1), count)]
    while todo:
        start, end = todo.pop()
        if end - start > 1:
            cuts = rng.sample(range(start + 1, end), rng.randint(1, min(3, end - start - 1)))
            roles = ["N", *rng.choices("NS", k=len(cuts))]
            rng.shuffle(roles)
            joint = "joint" if roles.count("N") > 1 else None
            names = [joint if role == "N" else rng.choice(["cause", "means"]) for role in roles]
            nodes.append(make_node([start, *sorted(cuts), end], "".join(roles), names))
            todo += nodes[-1].children
    return make([f"unit{index}." for index in range(count)], *parents_first(nodes))


def texts_of(page, name):
    return [element.text_content() for element in lxml_html.fromstring(page).find_class(name)]


def edus_of(picture):
    groups = etree.fromstring(picture).xpath("//s:g[@class='edu']", namespaces=SVG)
    return [[line.text for line in group] for group in groups]


def compare(gold, predicted, mapping=None):
    scores = kugiri.score(gold, predicted, relation_map=mapping)
    return comparison.page([gold], [predicted], scores, mapping)


def verdicts(page, side):
    labels = lxml_html.fromstring(page).xpath(f"//span[@class='lines {side}']/span")
    return [label.get("class").split()[1] for label in labels]


FERRY = make(
    ["News", "Ann said", "the ferry is late", "because it snowed.", "Buy tea,", "sit", "and wait."],
    Node((1, 4, 7), "SN", "background"),
    Node((1, 2, 3, 4), "SNS", relations=("attribution", None, "cause")),
    Node((4, 5, 6, 7), "NNN", "sequence"),
    id="ferry",
)


def test_terminal_draws_a_forest_with_n_ary_nodes():
    assert terminal.render(FERRY).splitlines() == [
        "# ferry",
        "1  ━━━━━ nucleus (root)   News",
        "2     ┌─ attribution → 3  Ann said",
        "3   ┌─┼─ background → 5   the ferry is late",
        "4   │ └─ cause → 3        because it snowed.",
        "5  ━┷━┳━ nucleus (root)   Buy tea,",
        "6     ┣━ sequence + 5     sit",
        "7     ┗━ sequence + 5     and wait.",
    ]


def test_terminal_shows_every_other_kind_of_document():
    assert terminal.render(Document(" \n")) == "(no text)\n"
    assert terminal.render(Document("Not\r\nanalysed")) == "Not\nanalysed\n"
    assert terminal.render(make(["The ferry is late."])) == "1  The ferry is late.\n"
    cut = make(["Go", "now.", "Run."], sentences=((0, 7), (8, 12)))
    assert terminal.render(cut) == "1  s1  Go\n2      now.\n3  s2  Run.\n"
    labels = {"role": "diagnosis", "probable": True, "negated": True, "certainty": "low"}
    shown = terminal.render(note(["梗塞は否定的。"], labels))
    assert shown == "1  diagnosis, probable, negated (low)  梗塞は否定的。\n"
    chunks = Chunk(0, 7), Chunk(8, 12, headings=("A", "B"), relation="joint", cut="tree")
    assert terminal.render(replace(cut, chunks=chunks)) == (
        "── chunk 1 · 0–7\nGo now.\n\n── chunk 2 · 8–12 · A > B · cut: joint\nRun.\n"
    )


@pytest.mark.parametrize("width", [50, 80, 120])
def test_terminal_wraps_to_its_width_and_loses_nothing(width):
    texts = ["very long clause " * 12 + "ends", "経過良好、" * 40, "z" * 300]
    shown = terminal.render(chain(texts, "R"), width=width)
    assert max(map(cell_len, shown.splitlines())) <= width
    assert re.sub(r"nucleus \(root\)|[R→\d\s─-╿]", "", shown) == squeeze("".join(texts))


def test_only_a_terminal_gets_colour(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    for name in ("NO_COLOR", "FORCE_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm")
    assert terminal.render_for(FERRY, io.StringIO()) == terminal.render(FERRY)
    assert "\x1b[" in terminal.render_for(FERRY, Terminal())
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in terminal.render_for(FERRY, Terminal())


@pytest.mark.parametrize("render", [terminal.render, html.render, svg.render])
def test_control_characters_are_never_raw(render):
    bad = "a\x1b[2J\x07\x00\x08\x7f\x9b\u202e\ud800\uffff\x1f\x0c\rz"
    tree = chain([bad, bad], bad, id=bad)
    docs = [tree, replace(tree, tree=()), Document(bad)]
    docs.append(note([bad], {"role": bad, "certainty": bad, "heading": bad}))
    docs.append(replace(tree, chunks=(Chunk(0, len(bad), headings=(bad,), relation=bad),)))
    for doc in docs:
        shown = render(doc)
        assert all(character.isprintable() or character == "\n" for character in shown)
    assert r"a\x1b[2J" in render(tree)


def test_markup_and_astral_characters_stay_text():
    tree = chain(AWKWARD, AWKWARD[1], id=AWKWARD[1])
    assert texts_of(html.render(tree), "text") == AWKWARD
    assert texts_of(html.render(note(AWKWARD)), "segment") == AWKWARD
    assert texts_of(html.render(make(AWKWARD)), "unit") == AWKWARD
    assert texts_of(compare(tree, tree), "text") == AWKWARD
    assert [squeeze("".join(e)) for e in edus_of(svg.render(tree))] == list(map(squeeze, AWKWARD))
    for page in (html.render(tree), compare(tree, tree), html.index([html.entry(tree, "a.html")])):
        assert page.count("<script") == 1
        assert "<b>notes" not in page


def test_a_note_keeps_its_lines_and_spaces():
    doc = note(["主訴：頭痛", "BP 128/76  HR 72\u3000著変なし"], gap="\r\n\r\n")
    assert texts_of(html.render(doc), "passage") == [doc.text.replace("\r", "")]


@pytest.mark.parametrize("doc", [Document(""), Document("\u3000"), make(["The ferry is late."])])
def test_every_view_takes_one_unit_or_none(doc):
    assert texts_of(html.render(doc), "unit") == doc.segment_texts()
    assert texts_of(notebook.render(doc), "unit") == doc.segment_texts()
    assert texts_of(compare(doc, doc), "text") == doc.segment_texts()
    assert [" ".join(lines) for lines in edus_of(svg.render(doc))] == doc.segment_texts()


def test_chunks_are_shown_as_blocks():
    doc = replace(FERRY, chunks=(Chunk(0, 4), Chunk(5, 13)))
    assert texts_of(html.render(doc), "chunk") == ["News", "Ann said"]


@pytest.mark.parametrize("seed", range(25))
def test_every_unit_and_relation_of_any_forest_is_shown(seed):
    doc = random_forest(seed)
    units = doc.segment_texts()
    satellites = sum(node.nuclearity.count("S") for node in doc.tree)
    shown = terminal.render(doc)
    assert [line.split()[-1] for line in shown.splitlines()] == units
    assert shown.count("→") == satellites
    labels = texts_of(html.render(doc), "label")
    assert labels.count("cause") + labels.count("means") == satellites
    picture = svg.render(doc)
    assert edus_of(picture) == [[unit] for unit in units]
    assert len(re.findall(">(cause|means)<", picture)) == satellites
    assert not {"differs", "alone"} & set(verdicts(compare(doc, doc), "gold"))
    page, scores = compare(doc, chain(units, "cause")), kugiri.score(doc, chain(units, "cause"))
    marks = [v for side in ("gold", "predicted") for v in verdicts(page, side) if v != "root"]
    assert 100 * marks.count("same") / len(marks) == pytest.approx(scores.full)
    assert 100 - 100 * marks.count("alone") / len(marks) == pytest.approx(scores.span)


@pytest.mark.parametrize("render", [terminal.render, html.render, svg.render])
def test_a_deep_chain_takes_linear_space(render):
    small, large = (len(render(chain(["Go on."] * count))) for count in (500, 5000))
    assert large < 11 * small


@pytest.mark.parametrize(
    ("text", "width", "lines"),
    [
        ("雨が降った。風も", 10, ["雨が降っ", "た。風も"]),
        ("彼は今「帰る」と", 8, ["彼は今", "「帰る」", "と"]),
        ("朝からチェック", 8, ["朝から", "チェック"]),
        ("値は３．２でCRPも", 8, ["値は", "３．２で", "CRPも"]),
        ("他说，明天下雨。", 4, ["他", "说，", "明天", "下", "雨。"]),
        ("a well-known fact", 8, ["a well-", "known", "fact"]),
        ("e\u0301" * 3, 2, ["e\u0301e\u0301", "e\u0301"]),
    ],
)
def test_wrapping_follows_the_script(text, width, lines):
    assert wrap(text, width, cell_len) == lines


def test_the_index_links_to_any_file_name():
    paths = ["a b/#1?.html", "javascript:x.html", "記録.html"]
    page = html.index(html.entry(FERRY, path) for path in paths)
    assert lxml_html.fromstring(page).xpath("//a/@href") == [
        "a%20b/%231%3F.html",
        "javascript%3Ax.html",
        "%E8%A8%98%E9%8C%B2.html",
    ]
    assert "3 documents · 21 segments" in page
    assert len(repr(html.entry(Document("word " * 10_000), "long.html"))) < 400


def test_the_comparison_marks_labels_spans_and_cuts():
    gold = make(
        ["A a", "b", "c", "d", "e"],
        Node((0, 3, 5), "NS", "causal-cause"),
        Node((0, 1, 3), "NS", "mode-means"),
        Node((1, 2, 3), "NS", "mode-means"),
        Node((3, 4, 5), "NS", "purpose-goal"),
    )
    predicted = make(
        ["A", "a  b", "c", "d", "e"],
        Node((0, 3, 5), "NS", "causal-result"),
        Node((0, 2, 3), "NS", "mode-means"),
        Node((0, 1, 2), "NS", "mode-means"),
        Node((3, 4, 5), "SN", "purpose-goal"),
    )
    page = compare(gold, predicted)
    assert texts_of(page, "text") == ["A", "a", "b", "c", "d", "e"]
    assert verdicts(page, "gold") == ["root", "same", "alone", "differs", "differs"]
    assert verdicts(page, "predicted") == ["root", "alone", "same", "differs", "differs"]
    assert "the other side has SN purpose-goal" in page
    assert "1 of 4 gold nodes found · 2 cuts on one side only" in page
    assert "2 of 4 gold nodes found" in compare(gold, predicted, relation_map("gum"))


def test_the_comparison_of_notes_marks_flags():
    plain = {"role": "description", "negated": False}
    gold = note(
        ["熱あり、", "咳なし、", "痰", "あり。"], plain, plain | {"negated": True}, plain, plain
    )
    predicted = note(["熱あり、", "咳なし、", "痰あり。"], plain, plain, plain)
    assert verdicts(compare(gold, predicted), "gold") == ["same", "differs", "alone", "alone"]


def test_the_chart_has_a_bar_as_long_as_each_f1():
    gold = chain(list("abcd"), "cause")
    predicted = replace(gold, tree=(*gold.tree[:2], replace(gold.tree[2], relation="r&d")))
    chart = etree.fromstring(comparison.chart(kugiri.score(gold, predicted)))
    texts = chart.xpath("//s:text/text()", namespaces=SVG)
    assert texts[-8:] == ["cause", "80.0", "3", "2", "r&d", "0.0", "0", "1"]
    ticks = [float(x) for x in chart.xpath("//s:line/@x1", namespaces=SVG)]
    bars = [float(width) for width in chart.xpath("s:g/s:rect/@width", namespaces=SVG)]
    assert bars == pytest.approx([0.8 * (ticks[-1] - ticks[0]), 0])
    with pytest.raises(KugiriError, match="nothing to chart"):
        comparison.chart(kugiri.score(make(["a", "b"]), make(["a", "b"])))
