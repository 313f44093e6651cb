"""A LangChain text splitter that cuts where the discourse is weakest."""

from copy import deepcopy
from pathlib import Path
from typing import Any

try:
    from langchain_core.documents import Document
    from langchain_text_splitters import TextSplitter
except ImportError as error:
    raise ImportError('This needs the langchain extra: pip install ".[langchain]"') from error

from kugiri.chunking import chunk
from kugiri.document import Chunk
from kugiri.errors import KugiriError
from kugiri.runtime.model import Model


class KugiriTextSplitter(TextSplitter):
    """`kugiri.chunk` with LangChain's `chunk_size` and `length_function`. Chunks never overlap."""

    def __init__(
        self,
        chunk_size: int = 4000,
        chunk_overlap: int = 0,
        *,
        model: str | Path | Model = "en",
        **kwargs: Any,
    ) -> None:
        if chunk_overlap:
            raise KugiriError("Kugiri's chunks do not overlap. Leave chunk_overlap at 0.")
        super().__init__(chunk_size, chunk_overlap, **kwargs)
        self._model = model

    def split_text(self, text: str) -> list[str]:
        """The text of each chunk."""
        return [part.text for part in self._chunks(text)]

    def create_documents(
        self, texts: list[str], metadatas: list[dict[Any, Any]] | None = None
    ) -> list[Document]:
        """A document for each chunk. Its metadata is its source's, and what is known of the cut."""
        return [
            Document(part.text, metadata=self._metadata(part, source))
            for text, source in zip(texts, metadatas or [{}] * len(texts), strict=True)
            for part in self._chunks(text)
        ]

    def _chunks(self, text: str) -> list[Chunk]:
        size, length = self._chunk_size, self._length_function
        return chunk(text, max_length=size, length=length, model=self._model)

    def _metadata(self, part: Chunk, source: dict[Any, Any]) -> dict[Any, Any]:
        # Several vector stores take only strings and numbers, so there are no lists or nulls.
        return {
            **deepcopy(source),
            **({"start_index": part.start} if self._add_start_index else {}),
            "kugiri_start": part.start,
            "kugiri_end": part.end,
            "kugiri_headings": " > ".join(part.headings),
            "kugiri_relation": part.relation or "",
            "kugiri_method": part.method,
        }
