"""Train the models `en` and `en-large`, from a treebank and raw text.

    python recipes/en.py GUM TEXTS runs

Four teachers learn the treebank and parse the texts. Each model learns those silver trees, then
the treebank. The results are runs/en and runs/en-large. After an interruption, the same command
goes on.
"""

from dataclasses import replace

import silver
from arms import STUDENT
from steps import read_about, train_once
from treebank import arguments, read_treebank

from kugiri.training.card import add_scores

MODELS = {
    "en": {
        **STUDENT,
        "pretrain_epochs": 8,
        "pretrain_batch": 16,
        "pretrain_rate": 5e-4,
        "epochs": 4,
        "batch": 4,
        "encoder_rate": 3e-5,
        "head_rate": 1e-4,
    },
    "en-large": {
        **silver.LARGE,
        "pretrain_epochs": 1,
        "pretrain_batch": 4,
        "pretrain_rate": 5e-4,
        "epochs": 3,
        "batch": 3,
        "encoder_rate": 1.2e-4,
        "head_rate": 1.5e-4,
    },
}
EVERY = {"en": 1, "en-large": 2}
"""A model's silver data comes from one in this many documents of the raw text."""


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--silver", choices=silver.KINDS, default="ensemble", help="what to learn")
    parser.add_argument("--test", action="store_true", help="put test scores in the cards")
    options = parser.parse_args()
    gold, runs = read_treebank(options.treebank, options.relation_map), options.runs
    silver.make(gold, options.texts, runs, options.workers)
    # Only the teachers learn the syntactic tags.
    train = [replace(doc, extra={}) for doc in gold.train]
    for name, settings in MODELS.items():
        train_once(
            train,
            runs / name,
            dev=gold.dev,
            pretrain=silver.read_silver(runs / "silver", options.silver, EVERY[name]),
            about=read_about(name) if gold.is_gum else {},
            **settings,
        )
        if options.test:
            add_scores(runs / name, {"test": gold.test})


if __name__ == "__main__":
    main()
