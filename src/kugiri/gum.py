"""The GUM corpus, from a checkout of github.com/amir-zeldes/gum."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from operator import ne
from os import PathLike
from pathlib import Path

from kugiri.document import Document, cut
from kugiri.errors import InputError, KugiriWarning
from kugiri.formats import rs3
from kugiri.spacing import respace, squeeze

_SUMMARY = re.compile(r"^# meta::summary\d* = \(human\d*\) *(.+)$", re.MULTILINE)


def read_gum(checkout: str | PathLike[str], split: str) -> list[Document]:
    """Read a split that the checkout's splits.md lists, such as "train", "dev" or "test".

    Trees come from rst/rstweb and keep their arity. The text, sentences and paragraphs come from
    dep, as does `extra["summaries"]`: those summaries that a person wrote. The Reddit documents,
    which GUM ships with underscores for text, are read only if they are there and restored.
    """
    root = Path(checkout)
    with _naming(root / "splits.md") as path:
        splits = _splits(path.read_text(encoding="utf-8-sig"))
        if split not in splits:
            raise InputError(f"there is no split {split!r}. Choose from {', '.join(splits)}.")
    trees = {path.stem: path for path in sorted((root / "rst" / "rstweb").glob("*.rs[34]"))}
    docs = []
    for name in splits[split]:
        if name not in trees and "_reddit_" in name:
            continue
        with _naming(trees.get(name, root / "rst" / "rstweb" / f"{name}.rs4")) as path:
            doc = replace(rs3.loads(path.read_bytes()), id=name)
        if not doc.text.strip("_ "):
            message = "GUM's Reddit documents were left out, as their text has not been restored."
            warnings.warn(message, KugiriWarning, stacklevel=2)
            continue
        with _naming(root / "dep" / f"{name}.conllu") as path:
            docs.append(_with_layout(doc, path.read_text(encoding="utf-8-sig")))
    return docs


@contextmanager
def _naming(path: Path) -> Iterator[Path]:
    try:
        yield path
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError, UnicodeDecodeError:
        raise InputError(f"{path} is missing or unreadable. Give a whole GUM checkout.") from None


def _splits(listing: str) -> dict[str, list[str]]:
    sections = re.split(r"^## +(\S+)", listing, flags=re.MULTILINE)
    return {
        split: re.findall(r"^\s*\* +(\S+)", names, re.MULTILINE)
        for split, names in zip(sections[1::2], sections[2::2], strict=True)
    }


def _with_layout(doc: Document, conllu: str) -> Document:
    parts: list[str] = []
    starts = []
    length, gap = 0, ""
    for line in conllu.split("\n"):
        if line.startswith("# newpar") and parts:
            gap = "\n\n"
        elif line.startswith("# text = "):
            starts.append(length)
            parts.append(gap + line.removeprefix("# text = ").strip())
            length, gap = length + len(parts[-1]), " "
    text = "".join(parts)
    extra = {"summaries": _SUMMARY.findall(conllu)}
    doc = respace(_respell(doc, text), text)
    return replace(doc, sentences=tuple(cut(text, starts)), extra=extra)


def _respell(doc: Document, text: str) -> Document:
    """Take over the odd letter that GUM has corrected in dep but not yet in rst."""
    ours, theirs = squeeze(doc.text), squeeze(text)
    if (
        ours == theirs
        or len(ours) != len(theirs)
        or sum(map(ne, ours, theirs, strict=True)) > len(ours) / 100
    ):
        return doc
    letters = iter(theirs)
    return replace(doc, text="".join(c if c.isspace() else next(letters) for c in doc.text))
