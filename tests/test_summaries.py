import json
import random
import re
from dataclasses import replace

import pytest
from uses_support import marked, random_nodes

import kugiri
from kugiri import KugiriError, KugiriWarning
from kugiri.summary import extract

pytestmark = pytest.mark.filterwarnings("ignore:.*its summary is empty")


def pair(text, nuclearity, relation):
    return marked(text, ((0, 1, 2), nuclearity, relation))


def all_summaries(doc):
    """The summary at every budget that is too small for the whole text."""
    return {kugiri.summarize(doc, max_words=n) for n in range(1, len(doc.text.split()))}


@pytest.mark.parametrize(
    ("text", "nuclearity", "relation", "expected"),
    [
        ("We left early |because snow was forecast.", "NS", "causal-cause", "We left early."),
        (
            "We took the ferry, |which was late.",
            "NS",
            "elaboration-attribute",
            "We took the ferry.",
        ),
        ("The mast is tall |(12 m).", "NS", "restatement-partial", "The mast is tall."),
        ("Although it rained, |we went out.", "SN", "adversative-concession", "We went out."),
        ("Clouds came in. ||We stayed ashore.", "SN", "Background", "We stayed ashore."),
    ],
)
def test_a_satellite_goes_before_its_nucleus_does(text, nuclearity, relation, expected):
    assert all_summaries(pair(text, nuclearity, relation)) - {""} == {expected}


def test_same_unit_parts_are_rejoined():
    doc = marked(
        "The ferry, |which left at noon, |is late.",
        ((0, 2, 3), "NN", "same-unit"),
        ((0, 1, 2), "NS", "elaboration-attribute"),
    )
    assert all_summaries(doc) == {"", "The ferry is late."}
    assert extract(doc, 4) == ("The ferry is late.", [0, 2])


@pytest.mark.parametrize(
    ("text", "nuclearity", "relation"),
    [
        ("The captain denied |that the hull was cracked.", "SN", "attribution-negative"),
        ("The hull is sound, |the owner says.", "NS", "attribution-positive"),
        ("The owner wrote to us. ||The hull is sound.", "SN", "attribution"),
        ("The ferry will sail |if the wind drops.", "NS", "contingency-condition"),
        ("Suppose the wind drops. ||The ferry sails at noon.", "SN", "contingency-condition"),
        ("Boats |that leak are banned.", "NS", "elaboration-attribute"),
        ("We did not leave |because it snowed.", "NS", "causal-cause"),
        ("We can row across. ||We can walk around.", "NN", "joint-disjunction"),
        # A parser's label is not trusted against the words.
        ("The ferry will sail, |assuming the wind drops.", "NS", "elaboration-additional"),
        ("The hull is cracked, |which is not true.", "NS", "elaboration-attribute"),
        ("The hull is cracked. ||That rumour is false.", "NS", "evaluation-comment"),
        ("The hull is cracked. ||The owner denies this.", "NN", "joint-other"),
        ("Never do this:\n||Sail in a gale.", "SN", "organization-preparation"),
        ('He wrote, "We are lost. ||The hull is cracked."', "SN", "context-background"),
    ],
)
def test_nothing_is_said_without_what_qualifies_it(text, nuclearity, relation):
    assert all_summaries(pair(text, nuclearity, relation)) == {""}


def test_an_attribution_comes_with_every_part_of_what_it_covers():
    doc = marked(
        "The owner wrote back. ||All the planks of the hull are sound and dry. ||Masts are new.",
        ((0, 1, 3), "SN", "attribution-positive"),
        ((1, 2, 3), "NN", "joint-list"),
    )
    assert all(text.startswith("The owner") for text in all_summaries(doc) - {""})


def test_later_list_items_keep_their_lead_in():
    doc = marked(
        "Never do these:\n||- Sail in a gale.\n||- Swim at night.", ((0, 1, 2), "SN", "preparation")
    )
    assert all_summaries(doc) == {"", "Never do these:\n- Sail in a gale."}


def test_the_roots_of_a_forest_are_equals():
    doc = marked(
        "Gulls wheel above. ||Fish are near. ||Boats put out. ||Nets are ready.",
        ((0, 1, 2), "NS", "explanation-evidence"),
        ((2, 3, 4), "NS", "elaboration-additional"),
    )
    expected = "Gulls wheel above. Boats put out."
    assert kugiri.summarize(doc, max_words=6) == expected
    assert kugiri.summarize(replace(doc, sentences=()), max_words=6) == expected


def test_extracts_keep_to_the_budget_and_to_the_words_of_the_text():
    rng = random.Random(0)
    clauses = ["the tide rose", "because it rained", "which was odd", "(see map)", "not so", "—"]
    relations = ["elaboration", "causal-cause", "attribution", "same-unit", "joint", "unknown"]
    for _ in range(300):
        count = rng.randrange(2, 25)
        ends = [" |", ", |", ". ||", ":\n\n||", "—|", '" |']
        text = "".join(rng.choice(clauses) + rng.choice(ends) for _ in range(count))
        doc = marked(text, *random_nodes(rng, count, relations, forest=rng.random() < 0.3))
        budget = rng.randrange(1, 60)
        summary, chosen = extract(doc, budget)
        assert len(summary.split()) <= budget
        source = " ".join(doc.segment_texts()[index] for index in sorted(chosen))
        assert re.findall(r"\w+", summary.lower()) == re.findall(r"\w+", source)


def test_a_deep_chain_is_safe():
    count = 10_000
    text = "||".join(f"Tide {n} rose. " for n in range(count))
    doc = marked(text, *(((n, n + 1, count), "NS", "elaboration") for n in range(count - 1)))
    assert kugiri.summarize(doc, max_words=7) == "Tide 0 rose. Tide 1 rose."


def test_short_and_blank_texts_come_back_whole(en):
    assert kugiri.summarize("The ferry\nis late.", model=en) == "The ferry is late."
    assert kugiri.summarize(" \n", model=en) == ""


def test_too_small_a_budget_is_reported():
    doc = pair("The captain denied |that the hull was cracked.", "SN", "attribution-negative")
    with pytest.warns(KugiriWarning, match="Allow more words"):
        assert kugiri.summarize(doc, max_words=5) == ""
    with pytest.raises(KugiriError, match="at least 1"):
        kugiri.summarize(doc, max_words=0)


def test_the_command_adds_a_summary_and_keeps_the_inputs_own(cli, tmp_path):
    doc = pair("We left early |because snow was forecast.", "NS", "causal-cause")
    kugiri.write(replace(doc, id="trip", extra={"summary": "mine"}), tmp_path / "in.jsonl")
    arguments = ("summarize", tmp_path / "in.jsonl", "--max-words", 4)
    found = json.loads(cli(*arguments, "--to", "jsonl").stdout)
    assert (found["summary"], found["summary_segments"]) == ("We left early.", [0])
    assert found["input_summary"] == "mine"
    assert cli(*arguments).stdout == "# trip\nWe left early.\n"
