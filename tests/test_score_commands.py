import json
from dataclasses import replace

import pytest
from parses import chain, parsed

import kugiri

GOLD = [replace(chain(size), id=f"d{size}") for size in (4, 11)]
GUESS = [replace(d, tree=(replace(d.tree[0], relation="causal-result"), *d.tree[1:])) for d in GOLD]


@pytest.fixture
def files(tmp_path):
    kugiri.write(GOLD, tmp_path / "gold", format="rs3")
    kugiri.write(GUESS, tmp_path / "guess.jsonl")
    return tmp_path / "gold", tmp_path / "guess.jsonl"


def test_score_json(cli, files):
    gold, guess = files
    found = json.loads(cli("score", gold, "-", "--json", input=guess.read_text()).stdout)
    figures = [found[name] for name in ("seg", "span", "nuc", "rel", "full")]
    assert figures == pytest.approx([100, 100, 100, 1100 / 13, 1100 / 13])
    assert found["intervals"]["full"] == pytest.approx([200 / 3, 90])


def test_score_report(cli, files):
    options = "--relation-map", "gum", "--parseval", "rst", "--baseline", files[0]
    report = cli("score", *files, *options).stdout
    assert "parseval:rst|relations:gum" in report
    assert "Difference" in report
    assert "\ncausal " in report


def test_score_page_and_chart(cli, files, tmp_path):
    page, chart = tmp_path / "new" / "page.html", tmp_path / "chart.svg"
    result = cli("score", *files, "--html", page, "--chart", chart, "--json")
    assert json.loads(result.stdout)["signature"] in page.read_text(encoding="utf-8")
    assert "causal-result" in chart.read_text(encoding="utf-8")
    assert "would change the input" in cli("score", *files, "--html", files[1]).stderr


def test_two_files_with_one_edu_and_different_names(cli, tmp_path):
    paths = tmp_path / "gold.rs3", tmp_path / "parsed.dis"
    for path in paths:
        kugiri.write(parsed("The ferry is late."), path)
    found = json.loads(cli("score", *paths, "--json").stdout)
    assert (found["seg"], found["full"]) == (100, None)


def test_documents_that_do_not_pair(cli, files):
    kugiri.write(GUESS[:1], files[1])
    result = cli("score", *files)
    assert (result.returncode, result.stdout) == (1, "")
    assert "'d11' of gold has no partner" in result.stderr


def test_agree_writes_forests_and_counts(cli, files, tmp_path):
    result = cli("agree", *files, "-o", tmp_path / "silver.jsonl")
    assert {d.id: len(d.tree) for d in kugiri.read(tmp_path / "silver.jsonl")} == {
        "d4": 0,
        "d11": 9,
    }
    assert "Trees 1 Nodes 9" in " ".join(result.stdout.split())
    assert "causal-cause" in result.stdout


def test_agree_keeps_its_counts_out_of_standard_output(cli, files):
    options = "--whole", "--relation-map", "gum", "--max-edus", "5", "--skip-empty"
    result = cli("agree", *files, *options, "--to", "jsonl")
    assert json.loads(result.stdout)["id"] == "d4"
    assert "Nodes" in result.stderr


def test_agree_leaves_nothing_after_an_error_and_spares_its_inputs(cli, files, tmp_path):
    before = files[1].read_bytes()
    assert "would change the input" in cli("agree", *files, "-o", files[1]).stderr
    assert files[1].read_bytes() == before
    kugiri.write([GUESS[1], parsed("word word |word word", id="d4")], files[1])
    result = cli("agree", *files, "-o", tmp_path / "silver.jsonl")
    assert result.returncode == 1
    assert "EDUs" in result.stderr
    assert not (tmp_path / "silver.jsonl").exists()


def test_a_treebank_matches_itself_however_it_is_spaced(shared):
    gold = kugiri.read(shared / "gum-documents" / "dev.jsonl")[::3]
    tokenised = kugiri.read([shared / "gum" / "rst" / "rstweb" / f"{doc.id}.rs4" for doc in gold])
    for variant in ("original", "rst"):
        scores = kugiri.score(tokenised, gold, parseval=variant, resamples=0)
        assert (scores.seg, scores.full) == (100, 100)
