"""Properties of the windows, the decoder and the edits that vary training documents."""

from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny import treebank

from kugiri import Document, Segment
from kugiri.document import cut
from kugiri.runtime import layout, topdown
from kugiri.runtime.layout import Gap
from kugiri.runtime.windows import make_windows
from kugiri.training.augment import variants
from kugiri.validation import validate

quick = settings(max_examples=80, derandomize=True, deadline=None)


@quick
@given(st.integers(1, 900), st.integers(24, 256), st.integers(0, 8))
def test_window_cores_tile_the_text_and_have_their_context(total, size, context):
    subwords = SimpleNamespace(ids=np.arange(total), layout=np.zeros((total, 3), dtype=np.int64))
    windows = make_windows(subwords, SimpleNamespace(prefix=[-1], suffix=[-2]), size, context)
    cores = [row[core] for row, core in zip(windows.ids, windows.cores, strict=True)]
    assert np.concatenate(cores).tolist() == list(range(total))
    assert windows.ids.shape[1] <= size
    for row, core in zip(windows.ids, cores, strict=True):
        assert row[1] <= max(0, core[0] - context) and row[-2] >= min(total - 1, core[-1] + context)


@quick
@given(st.integers(1, 60), st.randoms(use_true_random=False))
def test_the_decoder_finds_the_tree_that_scores_best(length, random):
    wanted, spans = set(), [(0, length)]
    while spans:
        start, end = spans.pop()
        if end - start > 1:
            split = random.randrange(start + 1, end)
            wanted.add((start, split, end))
            spans += [(start, split), (split, end)]

    def score(rows):
        return np.array([tuple(row) in wanted for row in rows.tolist()], dtype=np.float32)

    nodes, probabilities, _ = topdown.explore(np.array([[0, length]]), score)
    assert set(map(tuple, nodes.tolist())) == wanted
    assert probabilities == pytest.approx(np.e / (np.e + nodes[:, 2] - nodes[:, 0] - 2), rel=1e-4)


@pytest.mark.parametrize("least_share", [np.inf, 0.05])
def test_a_chain_does_not_make_decoding_quadratic(least_share):
    def candidates(length):
        seen = []

        def leftmost(rows):
            seen.append(len(rows))
            return -rows[:, 1].astype(np.float32)

        forest = topdown.explore(np.array([[0, length]]), leftmost, least_share=least_share)
        assert len(forest.splits) >= length - 1
        return sum(seen)

    assert candidates(20_000) < 13 * candidates(2_000)


@pytest.mark.parametrize(
    ("space", "kind"),
    [(" ", Gap.SPACE), ("\u3000", Gap.WIDE), ("\r\n", Gap.LINE), ("\n \t\n", Gap.BLANK)],
)
def test_white_space_is_told_apart(space, kind):
    assert layout.gaps(f"a{space}b")[[1, 1 + len(space)]].tolist() == [kind, kind]


def test_only_the_ends_of_white_space_have_a_kind():
    assert layout.gaps("a   b c").tolist() == [Gap.BLANK, 2, 0, 0, 2, 1, 1, Gap.BLANK]


def test_capitals_are_told_apart_in_any_script():
    starts, ends = np.array([(0, 2), (3, 5), (6, 8), (9, 10), (11, 13), (14, 16)]).T
    assert layout.cases("to To TO I Éa 肺炎", starts, ends).tolist() == [0, 1, 2, 1, 1, 0]


def note():
    text = "【経過】\n熱が下がったため、点滴をやめた。食事は半分。 脈 72, 整\n\n・来週また診る。"
    starts = [text.index(word) for word in ("熱", "点滴", "食事", "脈", "・")]
    return Document(text, segments=tuple(Segment(*span, "plan") for span in cut(text, starts)))


@pytest.mark.parametrize("doc", [treebank(1)[0], note()], ids=["English", "Japanese"])
def test_variants_keep_each_segments_words(doc):
    def words(variant):
        return ["".join(filter(str.isalnum, text)) for text in variant.segment_texts()]

    texts = set()
    for seed in range(300):
        whole, *excerpts = variants(doc, Random(seed))
        assert words(whole) == words(doc) and whole.tree == doc.tree
        for variant in whole, *excerpts:
            validate(variant)
            assert "|".join(words(variant)) in "|".join(words(doc))
            texts.add(variant.text)
    assert len(texts) > 10
