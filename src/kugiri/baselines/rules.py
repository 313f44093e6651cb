"""The rule splitters. Each gives the offsets in one sentence at which a segment starts."""

import re

from kugiri.baselines.mecab import Mecab

_CLOSING = r"[」』）)】\]]*"
_COMMA = re.compile(rf"(?:、|(?<!\d)[，,]|[，,](?!\d)){_CLOSING}(?![、，,])")

_DEPENDENT = {"助詞", "助動詞", "接尾辞", "補助記号", "動詞"}
_FORMAL_NOUNS = {"ため", "為", "こと", "事", "ところ", "もの", "よう", "とも", "うえ", "上"}


def punct(sentence: str) -> list[int]:
    """After each comma that is not inside a number."""
    return [match.end() for match in _COMMA.finditer(sentence)]


def punct_verb(mecab: Mecab, sentence: str) -> list[int]:
    """At `punct`, and after a verb with the dependent words that follow it, by UniDic's tags."""
    starts = set(punct(sentence))
    after_verb = False
    for word in mecab(sentence):
        tag, subtag = word.features[:2]
        dependent = (tag in _DEPENDENT and subtag != "括弧開") or word.surface in _FORMAL_NOUNS
        if after_verb and not dependent:
            starts.add(word.start)
        after_verb = tag == "動詞" or (after_verb and dependent)
    return sorted(starts)
