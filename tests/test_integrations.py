import pickle
import subprocess
import sys

import pytest

import kugiri

TEXT = (
    "# Ferries\n\nWe won 🎉 and left early because snow was forecast.  The ferry was late.\n\n"
    "## Sunday\n\nThe ferry was late. Nobody minded, although the tea had run out.\n"
)


@pytest.fixture(scope="module")
def nlp():
    pipeline = pytest.importorskip("spacy").blank("en")
    pipeline.add_pipe("kugiri")
    return pipeline


@pytest.fixture
def splitter():
    pytest.importorskip("langchain_text_splitters")
    from kugiri.integrations.langchain import KugiriTextSplitter

    return KugiriTextSplitter


def test_spacy_gets_the_models_own_result(nlp, en):
    doc, expected = nlp(TEXT), en(TEXT)
    assert doc._.kugiri == expected
    assert [span.text for span in doc.spans["kugiri_segments"]] == expected.segment_texts()
    assert [(s.start_char, s.end_char) for s in doc.spans["kugiri_sentences"]] == list(
        expected.sentences
    )
    assert [(span.text, span.label_) for span in doc.spans["kugiri_nodes"]] == [
        (expected.span_text(node.span), node.label) for node in expected.tree
    ]


def test_spacy_takes_blank_texts(nlp):
    assert [len(doc.spans["kugiri_segments"]) for doc in nlp.pipe(["", " \n", "Done."])] == [
        0,
        0,
        1,
    ]
    assert nlp.make_doc("Done.")._.kugiri is None


def test_spacy_spans_grow_to_whole_tokens(nlp, en):
    from spacy.tokens import Doc

    doc = nlp(Doc(nlp.vocab, words=[TEXT], spaces=[False]))
    assert [span.text for span in doc.spans["kugiri_segments"]] == [TEXT] * len(en(TEXT).segments)


def test_spacy_documents_and_pipelines_can_be_saved(nlp, tmp_path):
    import spacy
    from spacy.tokens import DocBin

    doc = nlp(TEXT)
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    [back] = DocBin(store_user_data=True).from_bytes(data).get_docs(nlp.vocab)
    assert back._.kugiri == doc._.kugiri
    assert len(back.spans["kugiri_nodes"]) == len(doc._.kugiri.tree)
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path)(TEXT)._.kugiri == doc._.kugiri
    assert pickle.loads(pickle.dumps(nlp))(TEXT)._.kugiri == doc._.kugiri


def test_spacy_finds_the_component_with_no_import_and_runs_it_in_processes(nlp):
    code = (
        "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('kugiri'); nlp('Warm up.');"
        "print([len(d._.kugiri.sentences) for d in nlp.pipe(['Done.'] * 3, n_process=2)])"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=120)
    assert result.stdout.strip() == b"[1, 1, 1]", result.stderr


def test_langchain_gets_the_same_chunks_with_their_metadata(splitter, en):
    from langchain_core.documents import Document

    source = Document(TEXT, metadata={"source": "ferries.md"})
    found = splitter(chunk_size=60, add_start_index=True, model=en).split_documents([source])
    expected = kugiri.chunk(TEXT, max_chars=60, model=en)
    assert [(d.page_content, d.metadata["start_index"]) for d in found] == [
        (chunk.text, chunk.start) for chunk in expected
    ]
    assert found[-1].metadata["kugiri_headings"] == "Ferries > Sunday"
    assert all(d.metadata["source"] == "ferries.md" for d in found)
    assert all(isinstance(value, str | int) for d in found for value in d.metadata.values())
    assert source.metadata == {"source": "ferries.md"}


def test_langchain_takes_a_length_function(splitter):
    found = splitter(chunk_size=8, length_function=lambda s: len(s.split())).split_text(TEXT)
    assert 4 < max(len(text.split()) for text in found) <= 8
    assert " ".join(found).split() == TEXT.split()


def test_langchain_overlap_is_refused(splitter):
    with pytest.raises(kugiri.KugiriError, match="do not overlap"):
        splitter(chunk_size=100, chunk_overlap=20)
