"""Cut a multilingual SentencePiece encoder's vocabulary down to what Japanese notes need."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch
from tokenizers import Tokenizer, normalizers
from transformers import PreTrainedTokenizerFast

from kugiri.document import Document
from kugiri.training.encoders import pretrained

_WORD_START = "▁"
_KANA = re.compile("[ぁ-ヿ]")
_SPECIAL = re.compile("<.+>")


def write_pruned(name: str, docs: Sequence[Document], texts: Sequence[str], target: Path) -> None:
    """Save the encoder with every Japanese character, every piece with kana, and what is in use.

    A piece that hides a cut of `docs` more than once goes, so that the cut can be made.
    """
    encoder, tokenizer = pretrained(name, None)
    # The model's own normaliser leaves a half-width kana apart from its voicing mark.
    tokenizer.normalizer = normalizers.Sequence([normalizers.NFKC(), tokenizer.normalizer])
    spec = json.loads(tokenizer.to_str())
    pieces = spec["model"]["vocab"]
    tokenizer.no_truncation()
    tokenizer.no_padding()
    used = {t for e in tokenizer.encode_batch([*texts, *(d.text for d in docs)]) for t in e.tokens}
    kept = [id_ for id_, (piece, _) in enumerate(pieces) if piece in used or _needed(piece)]
    while True:
        ids = {pieces[old][0]: new for new, old in enumerate(kept)}
        spec["model"]["vocab"] = [pieces[old] for old in kept]
        for token in spec["added_tokens"]:
            token["id"] = ids[token["content"]]
        tokenizer = Tokenizer.from_str(json.dumps(spec | {"truncation": None, "padding": None}))
        if not (hiding := _hiding_cuts(tokenizer, docs)):
            break
        kept = [old for new, old in enumerate(kept) if new not in hiding]
    rows = encoder.get_input_embeddings().weight.detach()[kept]
    encoder.set_input_embeddings(torch.nn.Embedding.from_pretrained(rows))
    encoder.config.vocab_size = len(kept)
    encoder.save_pretrained(target)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(target)


def _needed(piece: str) -> bool:
    letters = piece.removeprefix(_WORD_START)
    if _SPECIAL.fullmatch(piece) or _KANA.search(piece):
        return True
    if len(letters) > 1:
        # Short Latin pieces spell the abbreviations and drug names that the texts lack.
        return len(letters) == 2 and letters.isascii() and letters.isalnum()
    return any(letters.encode(code, "ignore") for code in ("cp932", "shift_jis_2004"))


def _hiding_cuts(tokenizer: Tokenizer, docs: Sequence[Document]) -> set[int]:
    counts: Counter[int] = Counter()
    for doc, encoding in zip(docs, tokenizer.encode_batch([d.text for d in docs]), strict=True):
        cuts = {segment.start for segment in doc.segments}
        for id_, (start, end) in zip(encoding.ids, encoding.offsets, strict=True):
            first = end - len(doc.text[start:end].lstrip())
            if not cuts.isdisjoint(range(first + 1, end)):
                counts[id_] += 1
    return {
        id_
        for id_, count in counts.items()
        if count > 1 and len(name := tokenizer.id_to_token(id_)) > 1 and name != "<unk>"
    }
