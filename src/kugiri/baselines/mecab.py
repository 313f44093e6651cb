"""MeCab's words, with their offsets."""

import os
import re
import shlex
from pathlib import Path
from typing import NamedTuple

from kugiri.baselines.config import Dictionaries
from kugiri.errors import ModelError
from kugiri.extras import require

# MeCab stops reading at a NUL, and crashes on a very long input.
_RUN = re.compile(r"[^\s\0]{1,2000}")


class Word(NamedTuple):
    start: int
    surface: str
    features: tuple[str, ...]
    """The dictionary's columns: the part of speech first, from coarse to fine."""


class Mecab:
    """Cuts a text into words. Not thread-safe."""

    def __init__(self, dictionaries: Dictionaries) -> None:
        require("mecab", "This baseline", "fugashi")
        import fugashi  # type: ignore[import-untyped, unused-ignore]

        system = dictionaries.system
        if system is None:
            require("mecab", "This baseline", "unidic_lite")
            import unidic_lite  # type: ignore[import-untyped, unused-ignore]

            system = unidic_lite.DICDIR
        for path in (Path(system) / "sys.dic", *map(Path, dictionaries.user)):
            if not path.is_file():
                raise ModelError(f"The MeCab dictionary {path} is missing. Put it back there.")
        arguments = ["-r", os.devnull, "-d", Path(system).as_posix()]
        if dictionaries.user:
            arguments += ["-u", ",".join(Path(path).as_posix() for path in dictionaries.user)]
        try:
            self._tagger = fugashi.GenericTagger(shlex.join(arguments))
        except RuntimeError as error:
            raise ModelError(
                f"MeCab cannot load {', '.join([system, *dictionaries.user])}. A user dictionary "
                "must be compiled, and for the same system dictionary."
            ) from error
        if self._tagger.dictionary_info[0]["charset"].lower() not in ("utf8", "utf-8"):
            raise ModelError(f"The MeCab dictionary {system} is not UTF-8. Compile it as UTF-8.")

    def __call__(self, text: str) -> list[Word]:
        words = []
        for run in _RUN.finditer(text):
            start = run.start()
            for node in self._tagger(run[0]):
                words.append(Word(start, node.surface, tuple(node.feature_raw.split(","))))
                start += len(node.surface)
        return words
