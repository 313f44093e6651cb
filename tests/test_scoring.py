import json
from dataclasses import replace
from random import Random

import pytest
from parses import chain, disturb, parsed, random_parse
from pytest import approx

from kugiri import Document, InputError, KugiriError, KugiriWarning, score
from kugiri.scoring import match_nodes

TEXT = "We left |because it snowed, |and we drove |to get home."
GOLD = parsed(
    TEXT,
    ((0, 2, 4), "NN", "joint-sequence"),
    ((0, 1, 2), "NS", "causal-cause"),
    ((2, 3, 4), "NS", "purpose-goal"),
)
GUESS = parsed(
    TEXT,
    ((0, 2, 4), "NN", "joint-list"),
    ((0, 1, 2), "SN", "causal-cause"),
    ((2, 3, 4), "NS", "purpose-goal"),
)


def five(scores):
    return scores.seg, scores.span, scores.nuc, scores.rel, scores.full


def corpus(seed, documents=12, keep=0.85):
    random = Random(seed)
    gold = [random_parse(random, random.randint(1, 15), f"d{n}") for n in range(documents)]
    return gold, [disturb(random, doc, keep) for doc in gold]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, (100, 100, 200 / 3, 200 / 3, 100 / 3)),
        ({"relation_map": "gum"}, (100, 100, 200 / 3, 100, 200 / 3)),
        ({"parseval": "rst"}, (100, 100, 400 / 6, 200 / 6, 200 / 6)),
        ({"parseval": "rst", "relation_map": "gum"}, (100, 100, 400 / 6, 400 / 6, 400 / 6)),
    ],
)
def test_exact_values(settings, expected):
    assert five(score(GOLD, GUESS, **settings)) == approx(expected)


def test_predicted_edus_match_by_position():
    guess = parsed(
        "We left because it snowed, |and we drove |to get home.",
        ((0, 1, 3), "NN", "joint-sequence"),
        ((1, 2, 3), "NS", "purpose-goal"),
    )
    scores = score(GOLD, guess)
    assert five(scores) == approx((600 / 7, 80, 80, 80, 80))
    assert (scores.figures["seg_precision"], scores.figures["seg_recall"]) == (100, 75)
    assert "segments:differ" in scores.signature


def test_tokenised_gold():
    node = (0, 1, 2), "SN", "attribution-positive"
    gold = parsed("The report 's author said |it was n't late .", node)
    natural = parsed("The report's author said\n\n|it wasn't late.", node)
    assert five(score(gold, natural)) == five(score(natural, gold)) == (100,) * 5


def test_different_texts_are_refused_without_quoting_them():
    with pytest.raises(InputError, match=r"'doc'.*differ.*offset 8") as caught:
        score(parsed("We left early."), parsed("We left late."))
    assert "left" not in str(caught.value)


def test_nodes_are_binarised_and_case_is_ignored():
    flat = parsed("a |b |c", ((0, 1, 2, 3), "NNN", "List"))
    right = parsed("a |b |c", ((0, 1, 3), "NN", "list"), ((1, 2, 3), "NN", "list"))
    assert score(flat, right).full == 100


def test_a_forest_counts_the_nodes_that_are_there():
    forest = replace(GOLD, tree=GOLD.tree[1:])
    assert score(GOLD, forest).full == approx(80)
    assert score(GOLD, forest, parseval="rst").full == approx(80)
    assert score(forest, forest).full == 100


def test_measures_that_do_not_apply_are_none():
    lone = parsed("The ferry is late.")
    assert five(score(lone, lone)) == (100, None, None, None, None)
    assert five(score(GOLD, replace(GOLD, tree=()))) == (100, None, None, None, None)
    assert "Full" not in str(score(lone, lone))
    assert score(lone, lone).headline() == {"seg": 100}
    assert five(score(Document(" "), Document(""))) == (None,) * 5
    assert "nothing to score" in str(score(Document(""), Document("")))


def test_a_missed_cut_is_a_missed_node():
    assert five(score(GOLD, parsed(TEXT.replace("|", "")))) == (40, 0, 0, 0, 0)


def test_totals_are_micro_averages():
    small = parsed("a |b", ((0, 1, 2), "NS", "causal-cause"), id="small")
    lone = parsed("Done.", id="lone")
    assert score([GOLD, small, lone], [lone, small, GUESS]).full == approx(50)


@pytest.mark.parametrize("seed", range(10))
def test_the_two_spans_are_related_on_gold_edus(seed):
    gold, guess = corpus(seed)
    original = score(gold, guess, resamples=0)
    assert score(gold, guess, parseval="rst", resamples=0).span == approx((100 + original.span) / 2)
    assert original.span >= max(original.nuc, original.rel) >= original.full
    assert five(score(guess, gold, resamples=0)) == approx(five(original))


def test_table_by_relation():
    scores = score(GOLD, GUESS)
    rows = {k: (r.precision, r.recall, r.f1) for k, r in scores.labels["relation"].items()}
    assert rows == {
        "causal-cause": (100, 100, 100),
        "purpose-goal": (100, 100, 100),
        "joint-sequence": (None, 0, 0),
        "joint-list": (0, None, 0),
    }
    assert scores.headline() == approx({"seg": 100, "full": 100 / 3})


def test_matching_of_nodes():
    gold, guess = match_nodes(GOLD, replace(GUESS, tree=GUESS.tree[1:]))
    assert guess == {(0, 2): {"span", "rel"}, (2, 4): {"span", "nuc", "rel", "full"}}
    assert gold == {(0, 4): set(), **guess}


def test_intervals_resample_documents():
    # One document is all right and one all wrong, so a resample scores 0, 50 or 100.
    gold = [parsed("a |b", ((0, 1, 2), "NS", "x"), id=id) for id in "pq"]
    guess = [gold[0], parsed("a |b", ((0, 1, 2), "NS", "y"), id="q")]
    assert score(gold, guess).intervals["full"] == (0, 100)
    # For 400 such documents, the normal interval is 50 ± 4.9.
    many = ([replace(docs[n % 2], id=str(n)) for n in range(400)] for docs in (gold, guess))
    assert score(*many).intervals["full"] == approx((45.1, 54.9), abs=0.7)


def test_intervals_are_seeded_and_optional():
    gold, guess = corpus(1)
    scores = score(gold, guess)
    assert scores == score(gold, guess[::-1]) != score(gold, guess, seed=1)
    assert scores.intervals["full"][0] < scores.full < scores.intervals["full"][1]
    assert not score(gold, guess, resamples=0).intervals
    assert not score(GOLD, GUESS).intervals
    assert json.loads(json.dumps(scores.to_dict(), allow_nan=False))["full"] == scores.full


def test_paired_bootstrap():
    gold, good = corpus(2, 40, keep=0.95)
    bad = [disturb(Random(0), doc, keep=0.5) for doc in gold]
    gap = score(gold, good, baseline=bad).differences["full"]
    assert gap.baseline == score(gold, bad).full
    assert gap.difference == approx(score(gold, good).full - gap.baseline)
    assert 0 < gap.interval[0] < gap.difference < gap.interval[1]
    assert gap.p < 0.01
    tie = score(gold, good, baseline=good).differences["full"]
    assert (tie.difference, tie.interval, tie.p) == (0, (0, 0), 1)


def test_signature_shows_what_the_model_was_given():
    assert "given:none|segments:same" in score(GOLD, GUESS).signature
    given = replace(GUESS, given=("segments", "sentences"))
    assert "parseval:original|relations:fine|given:segments+sentences" in str(score(GOLD, given))
    other = replace(GOLD, id="other")
    assert "given:segments(1/2)+" in score([GOLD, other], [given, other]).signature


def named(*ids):
    return [parsed(f"Text {n}.", id=id) for n, id in enumerate(ids)]


@pytest.mark.parametrize(
    ("gold", "predicted"),
    [
        (named("a"), named("b")),
        (named("a", "b"), named("", "")),
        (named("gold-1", "gold-2"), named("out-1", "out-2")),
        (named("a-1", "b-1"), named("a-1", "b-1")[::-1]),
    ],
)
def test_documents_that_pair(gold, predicted):
    assert score(gold, predicted).seg == 100


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        (named("a", "b"), named("a"), "'b' of gold has no partner in predicted"),
        (named("a"), named("a", "b"), "'b' of predicted has no partner in gold"),
        (named("a", "b"), named("c", "d"), "'a' of gold"),
        (named("a", "b"), named("a", "b", "b"), "'b' of predicted"),
        (named("a", "b"), named(""), "'b' of gold"),
        (named("a"), [], "'a' of gold"),
        ([], [], "no gold documents"),
        (named("a"), [Document("Text 0.", "a")], "predicted: document 'a' has no segments"),
        (GOLD, replace(GOLD, tree=GOLD.tree[:1]), "predicted: .*no node for its child"),
    ],
)
def test_documents_that_do_not(gold, predicted, message):
    with pytest.raises(InputError, match=message):
        score(gold, predicted)


@pytest.mark.parametrize("settings", [{"parseval": "marcu"}, {"resamples": -1}, {"seed": -1}])
def test_bad_settings(settings):
    with pytest.raises(KugiriError, match=next(iter(settings))):
        score(GOLD, GUESS, **settings)


def test_coarse_against_fine_labels_warns():
    gold = chain(40)
    coarse = replace(gold, tree=tuple(replace(node, relation="causal") for node in gold.tree))
    with pytest.warns(KugiriWarning, match="relation map"):
        assert score(gold, coarse).full == 0
    assert score(gold, coarse, relation_map="gum").full == 100


def test_a_long_chain():
    doc = chain(10_000)
    assert score(doc, doc, parseval="rst").full == 100
