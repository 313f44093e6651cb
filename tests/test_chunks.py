import json
import random
from itertools import combinations, pairwise

import pytest
import regex
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from uses_support import marked, random_nodes

import kugiri
from kugiri import Document, InputError, KugiriError, KugiriWarning
from kugiri.chunking import Budget, search, split
from kugiri.chunking.layout import breaks
from kugiri.chunking.ruler import Ruler

FERRY = marked(
    "The ferry was late |because the wind rose. ||We waited. ||"
    "The next day was calm, |so we sailed.",
    ((0, 3, 5), "NN", "joint-sequence"),
    ((0, 2, 3), "NS", "causal-result"),
    ((0, 1, 2), "NS", "causal-cause"),
    ((3, 4, 5), "SN", "causal-cause"),
)
CODE = "```python\n# not a heading\nx = 1\n\ny = 2\n```"
TABLE = "| Tide | Height |\n|---|---|\n| low | 0.4 m |\n| high | 3.1 m |"
GUIDE = f"""# Guide

## Install

Unpack the box. Check that nothing is missing. Plug it in.

{CODE}

Tides
-----

The harbour dries out twice a day, so read the table first.

{TABLE}

### Springs

These are the highest. They follow the full moon.
"""
JAPANESE = "夜間は良眠。食事は全量摂取。"


def by_layout(text, limit, length=len):
    return split(Document(text), Budget(limit, length))


def check(text, chunks, limit, length=len):
    done = 0
    for chunk in chunks:
        assert chunk.start >= done and not text[done : chunk.start].strip()
        assert chunk.text == text[chunk.start : chunk.end] == chunk.text.strip() != ""
        assert length(chunk.text) <= limit
        done = chunk.end
    assert not text[done:].strip()


def test_the_cut_falls_at_the_top_of_the_tree():
    first, second = kugiri.chunk(FERRY, max_chars=80)
    assert (first.cut, first.relation, first.method) == (None, None, "discourse")
    assert second.text == "The next day was calm, so we sailed."
    assert (second.cut, second.relation, second.nuclearity) == ("segment", "joint-sequence", "NN")


def test_the_tree_decides_between_equal_sentences():
    text = "Gulls wheel. ||Boats drift. ||Ropes creak."
    left = marked(text, ((0, 2, 3), "NN", "joint"), ((0, 1, 2), "NS", "cause"))
    right = marked(text, ((0, 1, 3), "NN", "joint"), ((1, 2, 3), "NS", "cause"))
    assert kugiri.chunk(left, max_chars=30)[1].text == "Ropes creak."
    assert kugiri.chunk(right, max_chars=30)[0].text == "Gulls wheel."


def test_a_forest_is_cut_between_its_roots():
    doc = marked("Gulls wheel. ||Boats drift. ||Ropes creak.", ((1, 2, 3), "NS", "cause"))
    _, second = kugiri.chunk(doc, max_chars=30)
    assert (second.text, second.relation) == ("Boats drift. Ropes creak.", None)


def test_a_long_segment_is_split_at_words():
    doc = marked("one two three four five six |seven", ((0, 1, 2), "NS", "cause"))
    chunks = kugiri.chunk(doc, max_chars=20)
    assert [chunk.text for chunk in chunks] == ["one two three four", "five six seven"]
    assert chunks[1].cut == "words"


LENGTHS = {
    "characters": (len, 12),
    "bytes": (lambda text: len(text.encode()), 30),
    "overhead": (lambda text: 20 + len(text) // 2, 26),
    "square": (lambda text: len(text) ** 2, 150),
    "distinct": (lambda text: len(set(text)), 6),
    "erratic": (lambda text: len(text) + (sum(map(ord, text)) % 7) * (len(text) > 4), 12),
}
WORDS = ["a", "tide", "harbour,", "calm.", "👩\u200d🔬", "🇯🇵🇫🇷", "e\u0301", "x" * 40, "良眠。", "ｶﾞ"]
MARKUP = ["\n# ", "\n### ", "\n```\n", "\n    ", "\n---\n", "\n- ", "\n> ", "\x1f", "\r", "\u2028"]


@pytest.mark.parametrize("name", LENGTHS)
def test_chunks_cover_the_text_within_the_budget(name):
    length, least = LENGTHS[name]
    rng = random.Random(name)
    for _ in range(60):
        gaps = [" "] * 12 + ["", "\n", "\r\n\r\n"] + MARKUP * rng.randrange(2)
        parts = [rng.choice(WORDS) + rng.choice(gaps) for _ in range(rng.randrange(2, 60))]
        text = "".join(part + rng.choice(["", "", "|", "||"]) for part in parts)
        nodes = random_nodes(rng, len(marked(text).segments), forest=rng.random() < 0.5)
        doc = marked(text, *nodes)
        limit = least * rng.choice([1, 2, 8])
        graphemes = {match.start() for match in regex.finditer(r"\X", doc.text)}
        for source in (doc, Document(doc.text)):
            chunks = split(source, Budget(limit, length))
            check(doc.text, chunks, limit, length)
            assert {chunk.start for chunk in chunks} <= graphemes


def test_no_two_neighbours_would_fit_together():
    rng = random.Random(0)
    for _ in range(100):
        count = rng.randrange(2, 40)
        text = "".join(
            "tide " * rng.randrange(1, 9) + rng.choice(["|", "||", "\n\n||"]) for _ in range(count)
        )
        limit = rng.randrange(10, 200)
        chunks = kugiri.chunk(marked(text, *random_nodes(rng, count)), max_chars=limit)
        assert all(second.end - first.start > limit for first, second in pairwise(chunks))


def test_the_search_agrees_with_brute_force():
    rng = random.Random(0)
    for _ in range(40):
        text = " ".join("x" * rng.randrange(1, 12) for _ in range(9))
        costs = {word.start(): 3 * rng.random() for word in regex.finditer("x+", text)}

        def total(starts, text=text, costs=costs):
            sizes = [len(text[a:b].rstrip()) for a, b in pairwise([*starts, len(text)])]
            small = search.PER_SMALL_CHUNK * sum(size < search.SMALL * 24 for size in sizes)
            cuts = sum(costs[start] + search.PER_CHUNK for start in starts)
            return cuts + small if max(sizes) <= 24 else float("inf")

        found = search.choose_cuts(costs, breaks(text), Ruler(text, Budget(24)), lambda _: 999)
        others = (rest for n in range(9) for rest in combinations(list(costs)[1:], n))
        assert total(found) == pytest.approx(min(total((0, *rest)) for rest in others))


def test_a_deep_book_is_measured_only_a_few_times_over():
    count = 10_000
    text = "||".join(f"The tide rose {n} times. " for n in range(count))
    doc = marked(text, *(((n, n + 1, count), "NS", "cause") for n in range(count - 1)))
    measured = []

    def words(text):
        measured.append(len(text))
        return len(text.split()) + 2

    chunks = kugiri.chunk(doc, max_length=300, length=words)
    assert len(measured) < 6 * len(chunks) and sum(measured) < 6 * len(doc.text)
    assert len(chunks) < 1.1 * 5 * count / 298
    check(doc.text, chunks, 300, words)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("start", ["", "\ufeff"])
def test_markdown_gives_paths_and_keeps_blocks_whole(en, newline, start):
    text = start + GUIDE.replace("\n", newline)
    chunks = kugiri.chunk(text, max_chars=95, model=en)
    check(text, chunks, 95)

    def path(part):
        [holder] = [chunk for chunk in chunks if part.replace("\n", newline) in chunk.text]
        return holder.headings

    assert path(CODE) == path("## Install\n\nUnpack") == ("Guide", "Install")
    assert path(TABLE) == path("Tides\n-----\n\nThe harbour") == ("Guide", "Tides")
    assert path("full moon") == ("Guide", "Tides", "Springs")


def test_a_chunk_never_runs_from_within_one_section_into_the_next():
    text = "# A\n\nGulls wheel overhead. Boats drift.\n\n# B\n\nCalm."
    assert [(chunk.text, chunk.headings) for chunk in by_layout(text, 30)] == [
        ("# A\n\nGulls wheel overhead.", ("A",)),
        ("Boats drift.", ("A",)),
        ("# B\n\nCalm.", ("B",)),
    ]


def test_whole_small_sections_share_a_chunk_and_their_common_path():
    [chunk] = by_layout("# Port\n\n## North\n\nRocks.\n\n## South\n\nSand.", 100)
    assert chunk.headings == ("Port",)


def test_a_list_is_cut_between_its_items():
    text = "- Gulls wheel. Boats drift\n- Ropes creak. Masts sway"
    assert [chunk.text for chunk in by_layout(text, 42)] == text.split("\n")


def test_front_matter_is_no_heading():
    chunks = by_layout("---\ntitle: Tides\n---\n\nThe harbour dries out.", 25)
    assert [(chunk.text[:3], chunk.headings) for chunk in chunks] == [("---", ()), ("The", ())]


def test_a_long_block_is_split_at_its_lines():
    text = "```\n" + "total = total + 1. Next\n" * 20 + "```"
    chunks = by_layout(text, 100)
    check(text, chunks, 100)
    assert all(chunk.text.startswith("total =") and chunk.cut == "layout" for chunk in chunks[1:])


@pytest.mark.parametrize("text", [JAPANESE * 1500, "経過良好" * 5000])
def test_unreadable_text_is_cut_by_layout_and_marked(en, text):
    with pytest.warns(KugiriWarning, match="cut by layout"):
        chunks = kugiri.chunk(text, max_chars=100, model=en)
    check(text, chunks, 100)
    assert {chunk.method for chunk in chunks} == {"layout"}
    assert len(chunks) < 1.1 * len(text) / 100
    assert all(chunk.text.endswith("。") == ("。" in text) for chunk in chunks)


@pytest.mark.parametrize("text", ["", " \n", "\u3000"])
def test_blank_text_has_no_chunks(en, text):
    assert kugiri.chunk(text, max_chars=10, model=en) == []


def test_a_grapheme_over_the_budget_is_refused():
    with pytest.raises(InputError, match=r"offset 2 .* Raise the budget"):
        by_layout("a 👩\u200d🔬", 2)


@pytest.mark.parametrize(
    "budget",
    [{}, {"max_chars": 0}, {"max_tokens": 5}, {"max_chars": 5, "length": len}, {"max_length": 5}],
)
def test_there_must_be_one_budget(budget):
    with pytest.raises(KugiriError, match="budget"):
        kugiri.chunk(FERRY, **budget)


@pytest.fixture
def tokenizer(tmp_path):
    """A token for each word and mark, and one more, saved to truncate and pad as many are."""
    made = Tokenizer(models.WordLevel({"?": 0, "<s>": 1}, unk_token="?"))
    made.pre_tokenizer = pre_tokenizers.Whitespace()
    made.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    made.enable_truncation(4)
    made.enable_padding(length=4)
    made.save(str(tmp_path / "tokenizer.json"))
    return tmp_path


def test_tokens_are_counted_whole_with_special_ones(tokenizer):
    assert len(kugiri.chunk(FERRY, max_tokens=23, tokenizer=tokenizer)) == 1
    assert len(kugiri.chunk(FERRY, max_tokens=22, tokenizer=tokenizer / "tokenizer.json")) == 2
    with pytest.raises(KugiriError, match="Cannot load the tokenizer"):
        kugiri.chunk(FERRY, max_tokens=22, tokenizer=str(tokenizer / "missing"))


def test_the_command_uses_a_given_tree_and_leaves_no_holes(cli, tmp_path):
    kugiri.write([FERRY, Document(JAPANESE * 20), Document(GUIDE)], tmp_path / "in.jsonl")
    result = cli("chunk", tmp_path / "in.jsonl", "--max-chars", 80, "--to", "jsonl")
    assert result.returncode == 0, result.stderr
    ferry, note, guide = (json.loads(line)["chunks"] for line in result.stdout.splitlines())
    assert [chunk.get("relation") for chunk in ferry] == [None, "joint-sequence"]
    assert "".join(chunk["text"] for chunk in note) == JAPANESE * 20
    assert (note[0]["method"], guide[-1]["headings"]) == ("layout", ["Guide", "Tides", "Springs"])


def test_the_command_counts_tokens_in_workers(cli, tokenizer):
    options = ("--max-tokens", 22, "--tokenizer", tokenizer, "--workers", 2, "--to", "jsonl")
    result = cli("chunk", *options, input=FERRY.text)
    assert len(json.loads(result.stdout)["chunks"]) == 2


def test_the_command_needs_a_budget(cli):
    result = cli("chunk", input="The ferry is late.")
    assert result.returncode == 1 and "--max-chars" in result.stderr
