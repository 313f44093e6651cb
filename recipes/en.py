"""Train the model `en`: a teacher on GUM, silver trees from it, then the small model on both.

    python recipes/en.py ../shared/data/gum ../shared/data/english-text/documents.jsonl.gz runs

The result is runs/en. After an interruption, the same command goes on.
"""

import argparse
from pathlib import Path
from random import Random

from gum_word_tags import with_word_tags
from steps import read_about, train_once

import kugiri
from kugiri.gum import read_gum
from kugiri.training.card import add_scores

SILVER_DOCUMENTS = 2000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gum", type=Path, help="a checkout of GUM")
    parser.add_argument("texts", type=Path, help="unlabelled documents")
    parser.add_argument("runs", type=Path)
    parser.add_argument("--test", action="store_true", help="put test scores in the card")
    options = parser.parse_args()
    gum, runs = options.gum, options.runs
    gold = sorted((with_word_tags(d, gum) for d in read_gum(gum, "train")), key=lambda d: d.id)
    dev = read_gum(gum, "dev")

    teacher = train_once(
        gold,
        runs / "teacher",
        dev=dev,
        encoder="FacebookAI/roberta-base",
        epochs=5,
        encoder_rate=6e-5,
    )
    silver = runs / "silver.jsonl"
    if not silver.exists():
        texts = Random(0).sample(kugiri.read(options.texts), SILVER_DOCUMENTS)
        kugiri.write(teacher.pipe(texts), silver)
    student = runs / "en-silver"
    train_once(
        kugiri.read(silver),
        student,
        dev=dev,
        encoder="intfloat/e5-small-v2",
        layers=8,
        epochs=1,
        encoder_rate=2.5e-4,
    )
    train_once(
        gold,
        runs / "en",
        dev=dev,
        about=read_about("en"),
        base=student,
        epochs=6,
        encoder_rate=1.2e-4,
    )
    if options.test:
        add_scores(runs / "en", {"test": read_gum(gum, "test")})


if __name__ == "__main__":
    main()
