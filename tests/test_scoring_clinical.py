from dataclasses import replace

import pytest
from parses import parsed
from pytest import approx

from kugiri import InputError, score
from kugiri.clinical.labels import certainty

ROLES = {"D": "description", "A": "action", "G": "diagnosis"}


def note(marked, codes="", id="note"):
    """A note with a sentence on each line, and the guideline's code for each segment."""
    doc = parsed(marked.replace("\n", "\n|"), id=id)
    lines = parsed(marked.replace("|", "").replace("\n", "\n|")).segments
    segments = list(doc.segments)
    for index, code in enumerate(codes.split()):
        role, probable = ROLES[code[0]], "?" in code
        labels = {"probable": probable, "negated": "-" in code}
        level = certainty(role, probable)
        segments[index] = replace(segments[index], role=role, certainty=level, **labels)
    return replace(doc, segments=tuple(segments), sentences=tuple((s.start, s.end) for s in lines))


TEXT = "咳あり、|肺炎疑いで|入院。\n浮腫なし、|発熱なし。"
GOLD = note(TEXT, "D G? A D- D-")


def test_labels_on_gold_segments():
    scores = score(GOLD, note(TEXT, "D G D D- D"))
    # F1 is 6/7 for description, 1 for diagnosis and 0 for action. Chance agreement is 13/25.
    expected = {
        "cut": 100,
        "role_weighted": 100 * (3 * 6 / 7 + 1) / 5,
        "role_macro": 100 * (6 / 7 + 1) / 3,
        "role_accuracy": 80,
        "role_kappa": (20 - 13) / (25 - 13),
        "probable_f1": 0,
        "probable_macro": 100 * 8 / 9 / 2,
        "negated_f1": 200 / 3,
        "certainty_accuracy": 100,
        "certainty_kappa": 1,
        "e2e_span": 100,
        "e2e_role": 80,
        "e2e_negated": 200 / 3,
        "e2e_full": 40,
    }
    assert {name: scores.figures[name] for name in expected} == approx(expected)
    assert scores.confusion["role"]["action"] == {"description": 1, "action": 0, "diagnosis": 0}
    assert scores.labels["role"]["description"].precision == 75
    assert scores.full is None
    assert list(scores.headline()) == ["cut", "e2e_role", "e2e_probable", "e2e_negated"]


def test_labels_on_predicted_segments():
    figures = score(
        GOLD, note("咳あり、|肺炎疑いで入|院。\n浮腫なし、|発熱なし。", "D G? A D- D-")
    ).figures
    expected = {"cut": 200 / 3, "role_accuracy": 100, "e2e_role": 60, "e2e_probable": 0}
    assert {name: figures[name] for name in expected} == approx(expected)


def test_a_merged_segment_answers_for_each_gold_one():
    figures = score(GOLD, note("咳あり、|肺炎疑いで入院。\n浮腫なし、発熱なし。", "D A D-")).figures
    expected = {"cut_precision": 100, "cut_recall": 100 / 3, "role_accuracy": 80, "e2e_role": 25}
    assert {name: figures[name] for name in expected} == approx(expected)


def test_cuts_are_inside_gold_sentences_whatever_the_predicted_ones():
    guess = replace(note(TEXT), sentences=tuple((s.start, s.end) for s in GOLD.segments))
    scores = score(GOLD, guess)
    assert scores.headline() == {"cut": 100}
    assert not scores.labels


def test_what_cannot_be_measured_is_left_out():
    plain = note("咳あり。\n痰あり。", "D D")
    scores = score(plain, plain)
    assert not {"cut", "probable_f1", "e2e_negated", "role_kappa"} & set(scores.figures)
    assert scores.headline() == {"seg": 100, "e2e_role": 100}


def test_gold_without_sentences_has_them_at_its_stops_and_line_ends():
    gold = parsed("【経過】\n|「痛い。眠れない。」|発熱あり、|CRP 3.1と上\n昇。|入院．|絶食、|補液")
    guess = parsed(
        "【経過】\n「痛い。|眠れない。」|発熱あり、|CRP 3.1と上\n|昇。|入院．絶食、|補液"
    )
    scores = score(gold, guess)
    assert (scores.figures["cut_precision"], scores.figures["cut_recall"]) == (50, 100)
    assert "sentences:punctuation" in scores.signature
    assert "sentences:gold" in score(GOLD, GOLD).signature


def test_a_missing_role():
    partial = note(TEXT, "D G? A")
    assert score(GOLD, partial).figures["role_accuracy"] == 60
    with pytest.raises(InputError, match="segment 4: it has no role"):
        score(partial, GOLD)


def test_every_figure_has_an_interval():
    gold = [GOLD, note(TEXT, "D G? A D- D", "other"), note("", id="empty")]
    scores = score(gold, [note(TEXT, "D G D D- D"), *gold[1:]])
    assert scores.intervals.keys() == scores.figures.keys()
    assert all(row.interval for rows in scores.labels.values() for row in rows.values())
    assert "End-to-end role F1" in str(scores)
