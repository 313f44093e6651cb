"""Chunks under a length budget, cut where the discourse is weakest."""

from __future__ import annotations  # or `inspect.signature` would look for the lazy imports

import warnings
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from kugiri.chunking.budget import Budget, token_counter
from kugiri.chunking.costs import cut_costs
from kugiri.chunking.layout import Break, breaks
from kugiri.chunking.markdown import Markdown
from kugiri.chunking.ruler import Ruler
from kugiri.chunking.search import choose_cuts
from kugiri.document import Chunk, Document, cut
from kugiri.errors import InputError, KugiriError, KugiriWarning, ScriptError
from kugiri.parsed import parsed
from kugiri.tree import binarise

if TYPE_CHECKING:
    from kugiri.runtime.model import Model


def chunk(
    source: str | Document,
    *,
    max_chars: int | None = None,
    max_tokens: int | None = None,
    tokenizer: str | Path | None = None,
    max_length: int | None = None,
    length: Callable[[str], float] | None = None,
    model: str | Path | Model = "en",
) -> list[Chunk]:
    """Cut a text into chunks that cover it in order, each within a budget.

    The budget is one of: `max_chars`; `max_tokens` of a `tokenizer`, which is a tokenizer.json,
    its folder or a Hugging Face model's name; `max_length` by your own `length` function.
    A document's own tree is used if it has one. Otherwise `model` parses the text.
    """
    budget = make_budget(max_chars, max_tokens, tokenizer, max_length, length)
    return split(read(source, model), budget)


def with_chunks(doc: Document, budget: Budget, model: Model) -> Document:
    """The document with its analysis and its chunks."""
    doc = read(doc, model)
    return replace(doc, chunks=tuple(split(doc, budget)))


def make_budget(
    max_chars: int | None,
    max_tokens: int | None,
    tokenizer: str | Path | None,
    max_length: int | None = None,
    length: Callable[[str], float] | None = None,
) -> Budget:
    """The one budget that the arguments of `chunk` name."""
    match max_chars, max_tokens, tokenizer, max_length, length:
        case limit, None, None, None, None if limit is not None:
            return Budget(limit)
        case None, limit, name, None, None if limit is not None and name is not None:
            return Budget(limit, token_counter(name))
        case None, None, None, limit, function if limit is not None and function is not None:
            return Budget(limit, function)
    raise KugiriError(
        "Give one budget: max_chars, or max_tokens with tokenizer, or max_length with length."
    )


def read(source: str | Document, model: str | Path | Model) -> Document:
    """The parsed input, or where the model cannot read it, the input as it is."""
    try:
        return parsed(source, model)
    except ScriptError:
        doc = Document(source) if isinstance(source, str) else source
        if not doc.segments:
            message = f"{doc.name} is in a script that the model cannot read, and is cut by layout."
            warnings.warn(message, KugiriWarning, stacklevel=3)
        return doc


def split(doc: Document, budget: Budget) -> list[Chunk]:
    """The chunks of a document: by its segments and tree, or by layout if it has no segments."""
    text = doc.text
    if not text.strip():
        return []
    markdown, ruler = Markdown(text), Ruler(text, budget)
    kinds = breaks(text, markdown.items)
    try:
        starts = choose_cuts(cut_costs(doc, kinds, markdown, ruler), kinds, ruler, markdown.limit)
    except InputError as error:
        raise InputError(f"{doc.name}: {error}") from None
    segments = {segment.start for segment in doc.segments}
    joints = {doc.segments[node.bounds[1]].start: node for node in binarise(doc).tree}
    chunks: list[Chunk] = []
    for start, end in cut(text, starts):
        node = joints.get(start)
        new_line = bool(chunks) and "\n" in text[chunks[-1].end : start]
        plain = "layout" if new_line or kinds[start] <= Break.SENTENCE else "words"
        chunks.append(
            Chunk(
                start,
                end,
                text[start:end],
                headings=markdown.path(start, end),
                method="discourse" if segments else "layout",
                cut=("segment" if start in segments else plain) if chunks else None,
                relation=node.label if node else None,
                nuclearity=node.nuclearity if node else None,
            )
        )
    return chunks
