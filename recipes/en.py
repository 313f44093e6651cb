"""Train the model `en` on GUM.

    python recipes/en.py ../shared/data/gum runs

The result is runs/en. After an interruption, the same command goes on.
"""

import argparse
from pathlib import Path

from gum_word_tags import with_word_tags
from steps import read_about, train_once

from kugiri.gum import read_gum
from kugiri.training.card import add_scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gum", type=Path, help="a checkout of GUM")
    parser.add_argument("runs", type=Path)
    parser.add_argument("--test", action="store_true", help="put test scores in the card")
    options = parser.parse_args()
    gum, runs = options.gum, options.runs
    gold = sorted((with_word_tags(d, gum) for d in read_gum(gum, "train")), key=lambda d: d.id)
    dev = read_gum(gum, "dev")
    train_once(
        gold,
        runs / "en",
        dev=dev,
        about=read_about("en"),
        encoder="intfloat/e5-small-v2",
        layers=8,
        epochs=14,
        encoder_rate=2e-4,
    )
    if options.test:
        add_scores(runs / "en", {"test": read_gum(gum, "test")})


if __name__ == "__main__":
    main()
