"""Which writing systems a text is in, so that a model can refuse what it cannot read."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from functools import lru_cache

_CJK = {"CJK", "HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC"}
_CJK_WEIGHT = 3
"""One such character says about as much as three letters."""
_LONG = 100
"""Weighted letters: about 20 English words, or 34 Japanese characters."""


def scripts_of(texts: Iterable[str]) -> tuple[str, ...]:
    """The scripts that make up at least a tenth of some texts."""
    weights = _weighted(sum(map(_letters, texts), Counter[str]()))
    return tuple(sorted(name for name, n in weights.items() if 10 * n >= weights.total()))


def unreadable_script(text: str, scripts: Collection[str]) -> str | None:
    """The main script of a text that is long and mostly outside `scripts`, else None."""
    letters = _letters(text)
    for counts in (letters, _weighted(letters)):
        foreign = Counter({name: n for name, n in counts.items() if name not in scripts})
        if 2 * foreign.total() <= counts.total():
            return None
    return foreign.most_common(1)[0][0] if foreign.total() >= _LONG else None


def _letters(text: str) -> Counter[str]:
    counts = Counter[str]()
    for char, count in Counter(text).items():
        if script := _script(char):
            counts[script] += count
    return counts


@lru_cache(maxsize=8192)
def _script(char: str) -> str | None:
    # Capitals are left out: abbreviations such as WBC belong to no language.
    if not char.isalpha() or char.isupper():
        return None
    name = unicodedata.name(unicodedata.normalize("NFKC", char)[0], "UNKNOWN").split()[0]
    return "CJK" if name in _CJK else name.title()


def _weighted(letters: Counter[str]) -> Counter[str]:
    return letters + Counter({"CJK": (_CJK_WEIGHT - 1) * letters["CJK"]})
