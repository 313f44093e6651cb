"""The gold data of the English recipes: GUM, or a user's own treebank."""

import argparse
from dataclasses import dataclass
from pathlib import Path

from gum_word_tags import with_word_tags

import kugiri
from kugiri import relations
from kugiri.gum import read_gum


@dataclass(frozen=True)
class Treebank:
    train: list[kugiri.Document]
    dev: list[kugiri.Document]
    test: list[kugiri.Document]
    is_gum: bool
    """Whether it is GUM with its own relations, as the shipped cards say."""


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def arguments(description: str, *, needs_texts: bool) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "treebank",
        type=Path,
        help="a checkout of GUM, or a folder with train, dev and test folders",
    )
    parser.add_argument("runs", type=Path, help="a folder for the results of every stage")
    parser.add_argument(
        "--texts", type=Path, required=needs_texts, help="raw text: a file or a folder"
    )
    parser.add_argument("--relation-map", help="learn classes of relations: gum, rst-dt or a file")
    parser.add_argument("--documents", type=positive, help="use a random sample of the texts")
    parser.add_argument("--workers", type=positive, default=1, help="processes that share the work")
    return parser


def read_treebank(folder: Path, relation_map: str | None = None) -> Treebank:
    is_gum = (folder / "rst" / "rstweb").is_dir()
    if is_gum:
        train, dev, test = (read_gum(folder, part) for part in ("train", "dev", "test"))
        parts = [[with_word_tags(doc, folder) for doc in train], dev, test]
    else:
        parts = [kugiri.read(folder / part, raw_text=True) for part in ("train", "dev", "test")]
    if relation_map:
        mapping, is_gum = relations.relation_map(relation_map), False
        parts = [[relations.relabel(doc, mapping) for doc in part] for part in parts]
    return Treebank(*(sorted(part, key=lambda doc: doc.id) for part in parts), is_gum)
