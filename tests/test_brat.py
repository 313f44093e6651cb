import warnings
from dataclasses import replace
from random import Random

import pytest

from kugiri import Document, InputError, KugiriWarning, Segment
from kugiri.clinical.headings import with_headings
from kugiri.clinical.labels import ROLES, certainty
from kugiri.document import cut
from kugiri.formats import brat
from kugiri.validation import validate

TEXT = "既往歴：喘息なし。\r\n肺炎の疑いが\r\nある。"
ANN = (
    "T1\tothers 0 4\t既往歴：\n"
    "T2\tdescription 4 9\t喘息なし。\n"
    "A1\tnegated T2\n"
    "T3\tdiagnosis 11 17;19 22\t肺炎の疑いが ある。\n"
    "A2\tprobable T3\n"
)
NOTE = Document(
    TEXT,
    segments=(
        Segment(0, 4, "others", False, False, "high", "既往歴"),
        Segment(4, 9, "description", False, True, "high", "既往歴"),
        Segment(11, 22, "diagnosis", True, False, "low"),
    ),
)


def random_note(random):
    alphabet = "熱咳あり、。：（𠮷A1# \t\n\r\u3000\x0c\x1f\u2028;"
    text = "".join(random.choices(alphabet, k=random.randint(0, 40)))
    starts = sorted(random.sample(range(len(text)), len(text) // 4))
    segments = []
    for span in cut(text, starts):
        role, probable = random.choice([*ROLES, "allergy"]), random.random() < 0.3
        segments.append(
            Segment(*span, role, probable, random.random() < 0.3, certainty(role, probable))
        )
    return with_headings(Document(text, segments=tuple(segments)))


def test_writes_a_line_for_each_segment_and_flag():
    assert brat.dumps(NOTE) == ANN
    assert brat.loads(ANN, TEXT) == NOTE


def test_configuration_declares_every_type_and_flag():
    lines = brat.configuration(["allergy", None, "plan"])["annotation.conf"].splitlines()
    assert lines[1 : lines.index("")] == [*ROLES, "allergy", "segment"]
    assert lines[-3:] == ["[attributes]", "probable\tArg:<ENTITY>", "negated\tArg:<ENTITY>"]
    assert {"[entities]", "[relations]", "[events]"} < set(lines)


def test_unlabelled_segments_and_comments_survive():
    doc = Document(
        "咳 熱", "n", segments=(Segment(0, 1), Segment(2, 3, extra={"comment": "要 確認"}))
    )
    assert brat.loads(brat.dumps(doc), doc.text, "n") == doc
    assert brat.loads("", "咳") == Document("咳")


@pytest.mark.parametrize(
    "ann",
    [
        ANN.replace("\n", "\r\n\r\n"),
        "\n".join(reversed(ANN.splitlines())),
        ANN.replace("\t", "  "),
        ANN.replace(" ", "\xa0"),
        ANN.replace("T2", "T17").replace("description", "Description").replace("neg", "Neg"),
        ANN.replace("4 9\t喘息なし。", "4 11\t喘息なし。  "),
        ANN.replace("\t喘息なし。", ""),
        ANN.replace("11 17;19 22", "11 22"),
        ANN + "T9\tothers 0 4\t既往歴：\nA3\tprobable T2 false\n",
        # Offsets from a tool that counts CRLF as one character, and from one that counts a BOM.
        ANN.replace("11 17;19 22", "10 16;17 20"),
        ANN.replace("0 4\t", "0 5\t\ufeff").replace("4 9", "5 10").replace("11 17;19 22", "12 23"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_harmless_edits_read_the_same(ann):
    assert brat.loads(ann, TEXT) == NOTE


@pytest.mark.parametrize(
    ("ann", "message"),
    [
        (ANN.replace("4 9\t喘息なし。", "4 8\t喘息なし"), "punctuation at offsets 8 to 11"),
        (ANN.replace("19 22\t肺炎の疑いが ある。", "19 21\t肺炎の疑いが ある"), "offsets 21 to 22"),
        (ANN + "A7\tnegated T8\n", "line 6 refers to no segment"),
        (ANN + "R1\tcause Arg1:T2 Arg2:T3\n", "line 6 is not a segment"),
        (ANN + "T4\tplan 9 11\t\n", "only white space"),
    ],
)
def test_slips_are_mended_with_a_warning(ann, message):
    with pytest.warns(KugiriWarning, match=message):
        assert brat.loads(ann, TEXT) == NOTE


@pytest.mark.parametrize(
    ("ann", "message"),
    [
        (ANN + "T4\tplan 4 6\t喘息\n", r"T4 \(line 6\) and T2 \(line 2\) overlap"),
        (ANN + "T4\tplan 4 9\t喘息なし。\n", "overlap"),
        (ANN.replace("4 9\t喘息なし。", "6 9\tなし。"), r"offsets 4 to 6, after T1 \(line 1\)"),
        (ANN.replace("喘息", "痛風"), r"T2 \(line 2\) does not match the text"),
        (ANN.replace("11 17;19 22\t肺炎の疑いが", "11 13;19 22\t肺炎"), "fragments"),
        (ANN.replace("T3\t", "T2\t"), "id of an earlier line"),
        (ANN + "喘息なし\n", "line 6 is not a brat annotation"),
        (ANN + "A3\tnegated T3 喘息\n", "takes no value"),
    ],
)
def test_ambiguous_edits_are_refused_without_quoting(ann, message):
    with pytest.raises(InputError, match=message) as caught:
        brat.loads(ann, TEXT)
    assert str(caught.value).isascii()


def test_a_role_with_a_space_is_refused():
    with pytest.raises(InputError, match="space"):
        brat.dumps(replace(NOTE, segments=(Segment(0, 22, "side effect"),)))


def test_random_notes_round_trip_in_any_line_order():
    random = Random(0)
    for _ in range(500):
        doc = random_note(random)
        lines = brat.dumps(doc).splitlines()
        random.shuffle(lines)
        assert brat.loads("\n".join(lines), doc.text) == doc


def test_damaged_files_give_a_sound_document_or_an_input_error():
    random = Random(1)
    outcomes = set()
    for _ in range(2000):
        doc = random_note(random)
        chars = list(brat.dumps(doc))
        for _ in range(random.randint(1, 3)):
            at = random.randint(0, len(chars))
            chars[at : at + random.randint(0, 3)] = random.choices(
                "019;T \t\n熱", k=random.randint(0, 2)
            )
        try:
            with warnings.catch_warnings(action="ignore"):
                read = brat.loads("".join(chars), doc.text)
        except InputError:
            outcomes.add("refused")
        else:
            validate(read)
            outcomes.add("read")
    assert outcomes == {"read", "refused"}
