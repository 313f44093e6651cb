"""Train the models `en` and `en-large`, from a treebank and optionally raw text.

    python recipes/en.py GUM runs --texts TEXTS --documents 2100

Both models learn the treebank. With --texts, `en-large` then parses the texts, and `en` goes on
to learn those silver trees and the treebank once more. The results are runs/en and runs/en-large.
After an interruption, the same command goes on.
"""

from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace

import silver
from steps import claim, read_about, train_once
from treebank import Treebank, arguments, positive, read_treebank

import kugiri
from kugiri.agreement import agree
from kugiri.training.card import add_scores

GOLD = {"encoder": "intfloat/e5-small-v2", "layers": 8, "epochs": 14, "encoder_rate": 2e-4}
SILVER = {"pretrain_epochs": 3, "pretrain_batch": 2, "pretrain_rate": 2e-4}
SILVER |= {"epochs": 2, "batch": 2, "encoder_rate": 5e-5, "head_rate": 2e-4, "pretrain_share": 0.5}
AGREED = ("adt", "ast")


def read_options() -> Namespace:
    parser = arguments(__doc__, needs_texts=False)
    parser.add_argument(
        "--silver", choices=("ensemble", "dt", *AGREED), help="what to learn; by default ensemble"
    )
    parser.add_argument(
        "--teachers",
        type=positive,
        help="how many large models; by default 1, or 4 for adt and ast",
    )
    parser.add_argument(
        "--card", action="store_true", help="give en the shipped card, if the data is the same"
    )
    parser.add_argument("--test", action="store_true", help="put test scores in the cards")
    options = parser.parse_args()
    if not options.texts and any(
        (options.silver, options.teachers, options.documents, options.card)
    ):
        parser.error("--silver, --teachers, --documents and --card need --texts.")
    options.silver = options.silver or "ensemble"
    options.teachers = options.teachers or (4 if options.silver in AGREED else 1)
    if options.silver in AGREED and options.teachers == 1:
        parser.error("agreement needs two teachers or more.")
    if options.silver == "dt" and options.teachers > 1:
        parser.error("dt is the trees of one teacher. Leave --teachers out.")
    return options


def silver_trees(gold: Treebank, options: Namespace) -> Iterator[kugiri.Document]:
    first = silver.first_trees(gold, options)
    teachers = [silver.large_teacher(gold, options.runs, seed) for seed in range(options.teachers)]
    if options.silver == "ensemble":
        if len(teachers) == 1:
            return kugiri.stream(first)
        return kugiri.stream(silver.more_trees(first, teachers, options.workers, soft=True))
    paths = [first, *(silver.more_trees(first, [one], options.workers) for one in teachers[1:])]
    trees = [map(silver.without_alternatives, kugiri.stream(path)) for path in paths]
    if options.silver == "dt":
        return trees[0]
    return (doc for doc in agree(trees, whole=options.silver == "adt") if doc.tree)


def main() -> None:
    options = read_options()
    gold, runs = read_treebank(options.treebank, options.relation_map), options.runs
    choice = f"{options.silver} of {options.teachers}" if options.texts else "gold"
    claim(runs / "en.choice", "--texts, --silver or --teachers", choice)
    large, small = silver.large_teacher(gold, runs), runs / "en"
    if options.texts:
        train_once(gold.train, runs / "en-gold", dev=gold.dev, **GOLD)
        train_once(
            # The heads for the syntactic tags are not stored, and new ones would disturb the rest.
            [replace(doc, extra={}) for doc in gold.train],
            small,
            dev=gold.dev,
            pretrain=silver_trees(gold, options),
            about=read_about("en") if options.card else {},
            base=runs / "en-gold",
            **SILVER,
        )
    else:
        train_once(gold.train, small, dev=gold.dev, **GOLD)
    if options.test:
        for model in small, large:
            add_scores(model, {"test": gold.test})


if __name__ == "__main__":
    main()
