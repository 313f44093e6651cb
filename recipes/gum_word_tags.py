"""Syntactic tags for GUM's words, as a second task that helps a small encoder find clauses."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from kugiri.document import Document
from kugiri.spacing import solid_offsets, squeeze


def with_word_tags(doc: Document, checkout: Path) -> Document:
    """Add `word_tags`: for each word its offset, part of speech and dependency relation, and the
    relations of the largest phrases that start with it and that end just before it."""
    offsets = solid_offsets(doc.text)
    conllu = (checkout / "dep" / f"{doc.id}.conllu").read_text(encoding="utf-8")
    tags, position = [], 0
    for sentence in conllu.strip().split("\n\n"):
        rows = [line.split("\t") for line in sentence.splitlines() if not line.startswith("#")]
        words = [row for row in rows if row[0].isdigit()]
        for word, opens, closed in zip(words, *_phrases(words), strict=True):
            tags.append([int(offsets[position]), word[4], word[7], opens, closed])
            position += len(squeeze(word[1]))
    if position != len(offsets):
        raise ValueError(f"{doc.id}: the words of its CoNLL-U file do not spell its text")
    return replace(doc, extra={**doc.extra, "word_tags": tags})


def _phrases(words: list[list[str]]) -> tuple[list[str], list[str]]:
    content = [index for index, word in enumerate(words) if word[7] != "punct"]
    extents: dict[int, list[int]] = {}
    for index in content:
        head = index
        while head >= 0:
            extents.setdefault(head, [index, index])[1] = index
            head = int(words[head][6]) - 1
    following = dict(pairwise(content))
    opens, closed = ["-"] * len(words), ["-"] * len(words)
    for head, (first, last) in sorted(extents.items(), key=lambda item: item[1][1] - item[1][0]):
        label = words[head][7] + ("/verb" if words[head][3] == "VERB" else "")
        opens[first] = label
        if last in following:
            closed[following[last]] = label
    return opens, closed
