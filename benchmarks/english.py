"""Accuracy of an English model on GUM, as a Markdown table."""

import argparse
import re
import textwrap
from collections.abc import Callable
from pathlib import Path

import kugiri
from kugiri import Document
from kugiri.baselines import is_baseline
from kugiri.gum import read_gum


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gum", type=Path, help="a checkout of GUM")
    parser.add_argument("--split", default="dev", choices=["dev", "test"])
    parser.add_argument("--model", default="en", help="a shipped model's name, or a folder")
    options = parser.parse_args()
    gold = read_gum(options.gum, options.split)
    accuracy(options.model, gold, read_gum(options.gum, "dev"))


def accuracy(source: str, gold: list[Document], dev: list[Document]) -> None:
    model = kugiri.load(source)

    def row(name: str, gold: list[Document], predicted: list[Document], **options: str) -> None:
        scores = kugiri.score(gold, predicted, **options)
        cells = [
            "{:.1f} [{:.1f}, {:.1f}]".format(scores.figures[key], *scores.intervals[key])
            if key in scores.figures
            else ""
            for key in ("seg", "span", "nuc", "rel", "full")
        ]
        print(f"| {name} | {' | '.join(cells)} |")

    def relaid(change: Callable[[str], str]) -> list[Document]:
        return list(model.pipe(Document(change(doc.text), doc.id) for doc in dev))

    def wrapped(text: str) -> str:
        fill = textwrap.TextWrapper(72, break_long_words=False, break_on_hyphens=False).fill
        return "\n\n".join(map(fill, text.split("\n\n")))

    print("| | Seg | Span | Nuc | Rel | Full |\n|---|---|---|---|---|---|")
    predicted = list(model.pipe(gold))
    row("From text", gold, predicted)
    row("From text, 15 classes", gold, predicted, relation_map="gum")
    if not is_baseline(source):  # which has no decoding options
        row("From text, `--greedy`", gold, list(kugiri.load(source, greedy=True).pipe(gold)))
    row("Gold EDUs", gold, list(model.pipe(gold, keep_segments=True)))
    row("Dev, from text", dev, relaid(str))
    row("Dev, no paragraph breaks", dev, relaid(lambda text: re.sub(r"\n+", " ", text)))
    row("Dev, wrapped at 72 columns", dev, relaid(wrapped))


if __name__ == "__main__":
    main()
