from dataclasses import replace
from itertools import count, islice
from random import Random

import pytest
from parses import chain, disturb, parsed, random_parse

from kugiri import InputError, KugiriError, Node
from kugiri.agreement import Yield, agree
from kugiri.relations import relation_map
from kugiri.validation import validate


def forest(*docs, **settings):
    (doc,) = agree([[doc] for doc in docs], **settings)
    validate(doc)
    return doc.tree


def teachers(random):
    first = random_parse(random, random.randint(1, 14))
    return [disturb(random, first, keep=0.93) for _ in range(random.randint(2, 5))]


def as_in_the_paper(docs, least, most):
    """Algorithm 1 word for word: a recursive walk down the first tree."""
    nodes = {node.span: node for node in docs[0].tree}
    held = [{(n.span, n.nuclearity, n.relation) for n in doc.tree} for doc in docs]

    def agrees(span):
        if span not in nodes:
            return True
        node = nodes[span]
        everywhere = all((span, node.nuclearity, node.relation) in tree for tree in held)
        return everywhere and all(map(agrees, node.children))

    def walk(start, end):
        if end - start < max(least, 2):
            return []
        if end - start <= most and agrees((start, end)):
            return [n for n in docs[0].tree if start <= n.span[0] and n.span[1] <= end]
        return [node for child in nodes[start, end].children for node in walk(*child)]

    return tuple(walk(0, len(docs[0].segments)))


def by_brute_force(docs, votes, least, most):
    """Try every subtree of every teacher."""
    popular = {n for n in map(key, sum((d.tree for d in docs), ())) if held_by(docs, n) >= votes}

    def subtree(start, end):
        if end - start == 1:
            return set()
        for node in popular:
            first, split, last = node[0]
            if (first, last) == (start, end):
                left, right = subtree(start, split), subtree(split, end)
                return None if left is None or right is None else {node} | left | right
        return None

    size = len(docs[0].segments)
    spans = [(a, b) for a in range(size) for b in range(a + 1, size + 1) if least <= b - a <= most]
    return set().union(*(subtree(*span) or () for span in spans))


def key(node):
    return node.bounds, node.nuclearity, node.relation


def held_by(docs, wanted):
    return sum(wanted in map(key, doc.tree) for doc in docs)


def test_against_the_paper_and_brute_force():
    random, partial, outvoted = Random(0), 0, 0
    for _ in range(400):
        docs = teachers(random)
        least = random.randint(1, 5)
        most = random.randint(least, 14)
        unanimous = forest(*docs, min_edus=least, max_edus=most)
        assert unanimous == as_in_the_paper(docs, least, most)
        votes = len(docs) // 2 + 1
        majority = forest(*docs, min_edus=least, max_edus=most, votes=votes)
        assert set(map(key, majority)) == by_brute_force(docs, votes, least, most)
        same = all(doc.tree == docs[0].tree for doc in docs)
        assert forest(*docs, whole=True) == (docs[0].tree if same else ())
        partial += 0 < len(unanimous) < len(docs[0].tree)
        outvoted += majority != unanimous
    assert min(partial, outvoted) > 50


def test_default_limits_are_the_papers():
    assert [len(forest(chain(n), chain(n))) for n in (8, 9, 10_000)] == [0, 8, 239]
    assert len(forest(chain(10_000), chain(10_000), whole=True)) == 9_999
    assert not forest(chain(5), chain(5), whole=True, max_edus=4)


def two(relation, probability=None, text="We left |as it snowed."):
    return parsed(text, ((0, 1, 2), "NS", relation, None, probability))


def test_coarse_matching_writes_the_commonest_relation():
    docs = two("causal-result", 0.2), two("causal-cause", 0.4), two("causal-cause", 0.9)
    assert not forest(*docs, min_edus=2)
    (node,) = forest(*docs, min_edus=2, relation_map=relation_map("gum"))
    assert node == Node((0, 1, 2), "NS", "causal-cause", probability=0.5)


def test_other_parsers_spacing_case_and_arity():
    flat = parsed("It 's red , |big |and old .", ((0, 1, 2, 3), "NNN", "List"))
    binary = parsed(
        "It's red, |big |and old.", ((0, 1, 3), "NN", "list"), ((1, 2, 3), "NN", "list")
    )
    assert list(agree([[binary], [flat]], min_edus=2)) == [binary]


def test_a_whole_forest():
    doc = parsed("Snow |We left |as it snowed.", ((1, 2, 3), "NS", "cause"))
    assert forest(doc, doc, whole=True) == doc.tree


def test_edus_that_differ():
    other = two("cause", text="We left as |it snowed.")
    with pytest.raises(InputError, match=r"'doc'.*a and b differ, first at EDU 1.*keep-segments"):
        forest(two("cause"), other, names=["a", "b"])


def test_documents_in_another_order_or_missing():
    docs = [replace(chain(size), id=f"d{size}") for size in (9, 10, 11)]
    assert list(agree([docs, docs[::-1], docs])) == docs
    for sides in ([docs, docs, docs[:2]], [docs[:2], docs[:2], docs]):
        with pytest.raises(InputError, match=r"'d11' of teacher . has no partner"):
            list(agree(sides))


def test_streams():
    def endless():
        return (replace(chain(9), id=f"d{n}") for n in count())

    assert [doc.id for doc in islice(agree([endless(), endless()]), 3)] == ["d0", "d1", "d2"]


@pytest.mark.parametrize(
    "settings", [{"votes": 2}, {"votes": 5}, {"min_edus": 0}, {"min_edus": 5, "max_edus": 4}]
)
def test_bad_settings_are_refused_at_once(settings):
    with pytest.raises(KugiriError, match=r"majority|min-edus"):
        agree([[]] * 4, **settings)


def test_counts():
    kept = Yield()
    kept.add(parsed("a |b |c |d |e", ((0, 1, 2), "NS", "x"), ((3, 4, 5), "NS", "x")))
    kept.add(parsed("a |b"))
    assert kept == Yield(2, 1, 7, 4, 2, 2, {"x": 2})
