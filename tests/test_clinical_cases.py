"""Inputs of the kinds that break other tools, on the shipped Japanese model."""

import pytest

import kugiri
from kugiri.validation import validate


@pytest.fixture(scope="module")
def model():
    return kugiri.load("ja-clinical")


def analysed(model, text):
    doc = model(text)
    validate(doc)
    assert doc.text == text
    assert "".join("".join(doc.segment_texts()).split()) == "".join(text.split())
    assert all(s.role and s.certainty and s.probabilities for s in doc.segments)
    return doc


def test_blank_texts_have_no_segments(model):
    docs = list(model.pipe(["", " \n", "\u3000", "退院。"]))
    assert [len(doc.segments) for doc in docs] == [0, 0, 0, 1]


def test_a_long_note_is_analysed_to_its_end(model):
    doc = analysed(model, "夜間は良眠。食事は全量摂取。" * 1500)
    assert len(doc.segments) > 2900


def test_a_long_note_with_no_punctuation_is_covered(model):
    assert analysed(model, "経過良好" * 5000).segments[-1].end == 20_000


def test_line_ends_in_a_file_are_kept(model, tmp_path):
    text = "主訴：頭痛\r\n\r\n\r\n現病歴：昨夜から持続。"
    (tmp_path / "note.txt").write_bytes(text.encode())
    [source] = kugiri.read(tmp_path / "note.txt")
    doc = analysed(model, source.text)
    assert doc.text == text
    assert 11 in [start for start, _ in doc.sentences]
    assert {s.heading for s in doc.segments if s.start < 11} == {"主訴"}
    assert {s.heading for s in doc.segments if s.start >= 11} == {"現病歴"}


def test_offsets_count_code_points(model):
    assert analysed(model, "𠮷田医師に相談。").segments[-1].end == 8


def test_offsets_index_the_text_before_normalisation(model):
    doc = analysed(model, "嘔気あり…ﾌﾟﾚﾄﾞﾆﾝ５㎎へ減量。体温３７．８℃。")
    assert doc.segment_texts()[-1] == "体温３７．８℃。"
    assert not any(text[0] in "ﾞﾟ" for text in doc.segment_texts())


def test_a_line_of_spaces_is_a_blank_line(model):
    doc = analysed(model, "胸部X線 異常なし\n  \n明日退院予定")
    plain = analysed(model, "胸部X線 異常なし\n\n明日退院予定")
    assert doc.segment_texts() == plain.segment_texts()
    assert doc.segment_texts()[-1] == "明日退院予定"


@pytest.mark.parametrize(
    "marked", ["＃１ 肺炎\n|・抗菌薬継続\n|・明日採血", "右下葉は無気肺となっ\nています。"]
)
def test_list_items_cut_and_a_wrapped_line_does_not(model, marked):
    expected = [part.strip() for part in marked.split("|")]
    assert analysed(model, marked.replace("|", "")).segment_texts() == expected


def test_each_value_stays_with_its_name(model):
    texts = analysed(model, "BP 128/76  HR 72\u3000SpO2 97%  著変なし").segment_texts()
    for pair in "BP 128/76", "HR 72", "SpO2 97%":
        assert any(pair in text for text in texts)


def test_flags_stay_in_their_own_segments(model):
    doc = analysed(model, "骨折は認めないが、靱帯損傷の疑いあり。腫脹あり。")
    flags = [(segment.negated, segment.probable) for segment in doc.segments]
    assert flags == [(True, False), (False, True), (False, False)]


@pytest.mark.parametrize("text", ["浮腫なし", "浮腫：なし", "浮腫（－）", "浮腫(-)"])
def test_every_spelling_of_absence_is_negated(model, text):
    assert [segment.negated for segment in analysed(model, text).segments] == [True]


def test_cannot_be_ruled_out_is_probable_and_not_negated(model):
    [segment] = analysed(model, "心不全は否定できない").segments
    assert (segment.probable, segment.negated, segment.certainty) == (True, False, "low")


def test_a_note_of_abbreviations_is_not_refused(model):
    assert analysed(model, "BP 120/80").segments
