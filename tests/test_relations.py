import pytest
from parses import parsed

from kugiri import KugiriError, KugiriWarning, Node
from kugiri.relations import relabel, relation_map


@pytest.mark.parametrize(
    ("name", "fine", "coarse"),
    [
        ("gum", "causal-cause", "causal"),
        ("gum", "same-unit", "same-unit"),
        ("gum", "Joint-List", "joint"),
        ("rst-dt", "elaboration-object-attribute-e", "elaboration"),
        ("rst-dt", "consequence-n-e", "cause"),
        ("rst-dt", "Comment-Topic", "topic-comment"),
        ("rst-dt", "TextualOrganization", "textual-organization"),
        ("rst-dt", "contingency", "condition"),
        ("rst-dt", "means", "manner-means"),
    ],
)
def test_built_in(name, fine, coarse):
    mapping = relation_map(name)
    assert mapping(fine) == mapping(coarse) == coarse


@pytest.mark.parametrize(("name", "size"), [("gum", 15), ("rst-dt", 18)])
def test_number_of_classes(name, size):
    assert len(set(relation_map(name).classes.values())) == size


@pytest.mark.parametrize(("name", "foreign"), [("gum", "background"), ("rst-dt", "causal-cause")])
def test_labels_of_another_treebank_are_refused(name, foreign):
    with pytest.raises(KugiriError, match=foreign):
        relation_map(name)(foreign)


def load(tmp_path, content):
    path = tmp_path / "map"
    path.write_bytes(content.encode())
    return relation_map(path)


@pytest.mark.parametrize(
    "content",
    [
        '{"cause": "causal", "result": "causal"}',
        "\ufeffcause,causal\r\n,\r\nresult,causal\r\n",
        '# Ours\n"result"; "causal"\nCause ; causal;\n',
        "cause   causal\nresult causal",
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert load(tmp_path, content) == load(tmp_path, "cause\tcausal\nresult\tcausal\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\nc\n", "line 2"),
        ("a,b\nA,c\n", "two classes"),
        ("a,b\nb,c\n", "both a class and a relation"),
        ('{"a": "b", "a": "c"}', "two classes"),
        ('{"a": ["b"]}', "write the relation map as"),
        ('{"a": ', "Mend the JSON"),
        ("\n", "empty"),
    ],
)
def test_bad_files(tmp_path, content, message):
    with pytest.raises(KugiriError, match=message):
        load(tmp_path, content)


def test_a_missing_file_names_the_choices(tmp_path):
    with pytest.raises(KugiriError, match="gum, rst-dt or a file"):
        relation_map(tmp_path / "coarse")


def test_an_unlisted_relation_keeps_its_name_with_a_warning(tmp_path):
    with pytest.warns(KugiriWarning, match="'list'"):
        assert load(tmp_path, "cause,causal")("list") == "list"


def test_relabel_joins_relations_that_now_agree():
    doc = parsed(
        "a |b |c", ((0, 1, 2, 3), "SNS", None, ("causal-cause", None, "causal-result"), 0.5)
    )
    expected = Node((0, 1, 2, 3), "SNS", "causal", probability=0.5)
    assert relabel(doc, relation_map("gum")).tree == (expected,)
