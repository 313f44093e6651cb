"""A spaCy component. An entry point registers it, so `nlp.add_pipe("kugiri")` needs no import.

spaCy imports this module for every pipeline that it builds, so what is slow is imported late.
"""

from dataclasses import replace
from functools import lru_cache

from spacy.language import Language
from spacy.tokens import Doc, Span

from kugiri.document import Document
from kugiri.errors import InputError

_KEY = "kugiri"


class Component:
    """Sets three span groups and `doc._.kugiri`. It changes no token and no sentence boundary."""

    def __init__(self, model: str, device: str, threads: int | None) -> None:
        from kugiri.runtime.model import load

        self.model = load(model, device=device, threads=threads)

    def __call__(self, doc: Doc) -> Doc:
        from kugiri.formats import jsonl

        result = self.model(doc.text)

        def span(start: int, end: int, label: str | None = None) -> Span:
            # A token that straddles a cut goes in both spans, so that indices match the result's.
            found = doc.char_span(start, end, label or "", alignment_mode="expand")
            assert found is not None
            return found

        doc.spans["kugiri_sentences"] = [span(*sentence) for sentence in result.sentences]
        doc.spans["kugiri_segments"] = [span(s.start, s.end, s.role) for s in result.segments]
        doc.spans["kugiri_nodes"] = [
            span(*result.span_offsets(node.span), node.label) for node in result.tree
        ]
        # As JSON it survives DocBin and `n_process`, which a Python object would not.
        doc.user_data[_KEY] = jsonl.dumps(result)
        return doc


@Language.factory("kugiri", assigns=["doc.spans", "doc._.kugiri"])
def make_component(
    nlp: Language, name: str, model: str = "en", device: str = "cpu", threads: int | None = None
) -> Component:
    """The factory behind `nlp.add_pipe("kugiri", config={...})`."""
    return Component(model, device, threads)


def _result(doc: Doc) -> Document | None:
    return _decode(doc.user_data[_KEY]) if _KEY in doc.user_data else None


@lru_cache(maxsize=4)
def _decode(line: str) -> Document:
    from kugiri.formats import jsonl
    from kugiri.formats.options import ReadOptions

    [(_, result)] = jsonl.records([line], "", ReadOptions())
    if isinstance(result, InputError):
        raise result
    return replace(result, id="")


Doc.set_extension("kugiri", getter=_result, force=True)
