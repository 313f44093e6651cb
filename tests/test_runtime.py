"""The shipped English model, on the kinds of input that break other parsers."""

import inspect
import json
import pickle
import shutil
import socket
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kugiri
from kugiri import Document, InputError, ModelError, ScriptError, Segment
from kugiri.formats import FORMATS
from kugiri.runtime.graphs import Graphs, onnxruntime
from kugiri.tree import roots
from kugiri.validation import validate

STORY = (
    "The harbour closed on Monday because the wind had not dropped. Boats that were already at sea "
    "turned back, although two skippers wanted to go on.\n\nIf the weather clears, the ferry will "
    "sail at noon. Passengers should call ahead to check."
)


def parsed(model, text):
    doc = model(text)
    validate(doc)
    assert doc.text == text
    assert "".join("".join(doc.segment_texts()).split()) == "".join(text.split())
    assert {start for start, _ in doc.sentences} <= {segment.start for segment in doc.segments}
    if doc.segments:
        assert roots(doc) == [(0, len(doc.segments))]
        assert len(doc.tree) == len(doc.segments) - 1
    assert all(0 <= node.probability <= 1 for node in doc.tree)
    return doc


def test_a_cause_is_a_satellite(en):
    doc = parsed(en, "We left early because snow was forecast.")
    assert doc.segment_texts() == ["We left early", "because snow was forecast."]
    assert doc.tree[0].nuclearity == "NS"
    assert doc.tree[0].relation.startswith(("causal", "explanation"))


def test_it_knows_all_of_gums_relations(en):
    assert len({relation for _, relation in en.config.relations}) == 32


@pytest.mark.parametrize("format", FORMATS)
def test_every_writer_and_the_scorer_accept_one_edu(en, format, tmp_path):
    doc = replace(parsed(en, "The ferry is late."), id="ferry")
    assert len(doc.segments) == 1
    kugiri.write(doc, tmp_path / "out", format=format)
    assert (tmp_path / "out").exists()
    assert kugiri.score(doc, doc).seg == 100


def test_blank_texts_in_a_batch_have_no_units(en):
    texts = ["", " \n", "\u3000", "Done."]
    docs = list(en.pipe(texts))
    assert [doc.text for doc in docs] == texts
    assert [(len(d.segments), len(d.sentences)) for d in docs] == [(0, 0)] * 3 + [(1, 1)]


def test_a_result_depends_on_neither_history_nor_batch_nor_threads(en):
    texts = [STORY * 12, "hm", STORY, "Done."]
    alone = [kugiri.load("en", threads=1)(text) for text in texts]
    assert [en(text) for text in texts] == alone
    assert list(kugiri.load("en", threads=3).pipe(texts)) == alone


def test_eight_threads_get_the_serial_result(en):
    texts = [STORY[n:] * (1 + n % 5) for n in range(16)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(en, texts)) == [en(text) for text in texts]


def test_pipe_is_lazy(en):
    def endless():
        while True:
            yield "It rained."

    assert next(en.pipe(endless())).text == "It rained."


def test_one_sentence_of_800_clauses_is_covered_to_the_end_in_bounded_memory(en, monkeypatch):
    widths, run = set(), Graphs.run

    def watching(self, stage, *inputs):
        widths.update([inputs[0].size] * (stage == "encoder"))
        return run(self, stage, *inputs)

    monkeypatch.setattr(Graphs, "run", watching)
    tracemalloc.start()
    try:
        parsed(en, "; ".join(f"the crew checked valve {n}" for n in range(800)) + ".")
        assert tracemalloc.get_traced_memory()[1] < 100_000_000
    finally:
        tracemalloc.stop()
    # Attention is quadratic in what the encoder is given, and tracemalloc does not see it.
    assert max(widths) <= en.config.window


def test_the_work_on_a_run_of_numbers_is_linear(en, monkeypatch):
    rows, run = [], Graphs.run

    def counting(self, stage, *inputs):
        rows.append(inputs[-1].size)
        return run(self, stage, *inputs)

    def work(count):
        rows.clear()
        parsed(en, "Readings follow...[" + "407 " * count + "] All were normal.")
        return sum(rows)

    monkeypatch.setattr(Graphs, "run", counting)
    assert work(4000) < 13 * work(400)


def test_repeats_get_rising_offsets(en):
    doc = parsed(en, "1) Rinse the jar. 2) Rinse the jar. 3) Dry it.")
    starts = [segment.start for segment in doc.segments]
    assert len(starts) > 1 and starts == sorted(set(starts))


def test_offsets_count_code_points_and_no_cut_splits_a_grapheme(en):
    text = "We won 🎉 and went home. 👩\u200d🔬 stayed."
    doc = parsed(en, text)
    assert doc.segments[-1].end == len(text)
    assert any("👩\u200d🔬" in piece for piece in doc.segment_texts())


def test_control_characters_are_parsed_and_the_rs3_is_well_formed(en, tmp_path):
    doc = parsed(en, "1.\x1fOpen the valve\x0c2.\x1fWait")
    with pytest.warns(kugiri.KugiriWarning):
        kugiri.write(doc, tmp_path / "a.rs3")
    assert len(kugiri.read(tmp_path / "a.rs3")[0].segments) == len(doc.segments)


def test_markup_and_special_tokens_are_text(en):
    parsed(en, "R&D stops if margin < 5% (see <b>notes</b>). [SEP] [CLS] \x00\u200b")
    assert len(parsed(en, "\u200b").segments) == 1


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*STORY.split(), *" \n\r\t\xa0…ﬁİß́🎉—"]) | st.text(max_size=3)))
def test_any_text_is_covered_by_one_tree(en, pieces):
    parsed(en, " ".join(pieces[:25]) + "".join(pieces[25:40]))


def test_a_wrapped_paragraph_under_a_heading(en):
    doc = parsed(en, "## Method\n\nWe weighed each sam-\nple twice because the\nscale drifted.")
    assert [start for start, _ in doc.sentences] == [0, 11]
    assert not any(text.startswith(("ple", "scale")) for text in doc.segment_texts())


def test_a_citation_does_not_end_a_sentence(en):
    assert len(parsed(en, "Okafor et al. [2019] repeated the trial.").sentences) == 1


def test_a_heading_alone_is_one_edu(en):
    assert len(parsed(en, "Acknowledgements").segments) == 1


def test_annotation_is_ignored_unless_it_is_kept(en):
    text = "We left early because snow was forecast."
    gold = Document(text, "a", ((0, 7), (8, 40)), (Segment(0, 2), Segment(3, 40)), extra={"k": 1})
    assert en(gold) == replace(en(text), id="a", extra={"k": 1})
    kept = en(gold, keep_segments=True)
    assert (kept.segments, kept.given, len(kept.tree)) == (gold.segments, ("segments",), 1)
    kept = en(gold, keep_sentences=True)
    assert (kept.sentences, kept.given) == (gold.sentences, ("sentences",))
    assert 8 in [segment.start for segment in kept.segments]
    with pytest.raises(InputError, match="no segments to keep"):
        en(text, keep_segments=True)


def test_segmenting_alone_gives_the_same_segments(en):
    assert en.segment(STORY) == replace(en(STORY), tree=())


def test_another_script_is_refused_with_the_right_model(en):
    with pytest.raises(ScriptError, match="ja-clinical") as error:
        en("夜間は良眠。食事は全量摂取。" * 5)
    assert "良眠" not in str(error.value)
    with pytest.raises(ScriptError, match=r"Cyrillic.*kugiri train"):
        en("Паром опаздывает, потому что поднялся ветер. " * 5)
    parsed(en, "The sign read 立入禁止, so we turned back. " * 5)
    parsed(en, "12 34 56 " * 50)


def test_a_text_past_the_limit_is_refused(en):
    with pytest.raises(InputError, match="limit is 10,000,000"):
        en("a " * 5_000_001)


def test_a_copied_folder_gives_the_same_output_with_no_network(en, tmp_path, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    copy = kugiri.load(shutil.copytree(en.folder, tmp_path / "renamed"))
    assert copy(STORY) == en(STORY)


@pytest.mark.parametrize("name", ["model.json", "tokenizer.json", "encoder.onnx", "labels.onnx"])
def test_a_damaged_file_is_named(en, tmp_path, name):
    copy = shutil.copytree(en.folder, tmp_path / "copy")
    (copy / name).write_bytes((copy / name).read_bytes()[:100])
    with pytest.raises(ModelError, match=f"{name} is missing or damaged"):
        kugiri.load(copy)


def test_a_folder_from_a_later_version_is_refused(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(ModelError, match="Upgrade"):
        kugiri.load(tmp_path)


@pytest.mark.skipif("CUDAExecutionProvider" in onnxruntime.get_available_providers(), reason="GPU")
def test_a_missing_gpu_is_an_error():
    with pytest.raises(ModelError, match="onnxruntime-gpu"):
        kugiri.load("en", device="cuda")


def test_a_model_pickles_by_reference(en):
    data = pickle.dumps(en)
    assert len(data) < 300 and str(en.folder).encode() not in data
    assert pickle.loads(data)(STORY) == en(STORY)


def test_the_command_shows_a_tree(cli, en, tmp_path):
    (tmp_path / "article.txt").write_text(STORY)
    result = cli("parse", tmp_path / "article.txt")
    assert result.returncode == 0 and not result.stderr
    doc = en(STORY)
    assert all(text in result.stdout for text in doc.segment_texts())
    assert doc.tree and all(node.relation in result.stdout for node in doc.tree)


@pytest.mark.parametrize("name", ["chunk", "summarize", "train"])
def test_a_function_with_lazy_imports_has_a_signature(name):
    assert inspect.signature(getattr(kugiri, name)).parameters


def test_help_imports_no_heavy_library():
    code = "import sys, kugiri.cli; kugiri.cli.make_app(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "typer" in loaded and not {"numpy", "onnxruntime", "torch", "lxml"} & set(loaded)


def test_the_card_has_the_models_own_dev_scores(en, shared):
    gold = kugiri.read(shared / "gum-documents" / "dev.jsonl")
    scores = kugiri.score(gold, en.pipe(gold), resamples=0)
    # Integer kernels round differently from one CPU to another, which moves a few close calls.
    assert scores.seg == pytest.approx(en.config.scores["dev"]["seg"], abs=0.3)
    assert scores.full == pytest.approx(en.config.scores["dev"]["full"], abs=1)
