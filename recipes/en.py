"""Train the models `en` and `en-large`, from a treebank and optionally raw text.

    python recipes/en.py GUM runs
    python recipes/en.py GUM runs --texts TEXTS

With --texts, four teachers first learn the treebank and parse the texts, and each model learns
those silver trees before the treebank. The results are runs/en and runs/en-large. After an
interruption, the same command goes on.
"""

from dataclasses import replace

import silver
from arms import STUDENT
from steps import read_about, train_once
from treebank import arguments, read_treebank

from kugiri.training.card import add_scores

GOLD_ALONE = {
    "en": dict(STUDENT, epochs=14, encoder_rate=2e-4),
    "en-large": dict(silver.LARGE, epochs=3, batch=1, encoder_rate=4e-4),
}
AFTER_SILVER = {
    "en": dict(STUDENT, pretrain_epochs=8, pretrain_batch=16, pretrain_rate=5e-4)
    | {"epochs": 4, "batch": 4, "encoder_rate": 3e-5, "head_rate": 1e-4},
    "en-large": dict(silver.LARGE, pretrain_epochs=1, pretrain_batch=4, pretrain_rate=5e-4)
    | {"epochs": 2, "batch": 3, "encoder_rate": 1.2e-4, "head_rate": 1.5e-4},
}
EVERY = {"en": 1, "en-large": 4}
"""A model's silver data comes from one in this many documents of the raw text."""


def main() -> None:
    parser = arguments(__doc__, needs_texts=False)
    parser.add_argument("--silver", choices=silver.KINDS, default="ensemble", help="what to learn")
    parser.add_argument("--test", action="store_true", help="put test scores in the cards")
    options = parser.parse_args()
    gold, runs = read_treebank(options.treebank, options.relation_map), options.runs
    train, models, pretrain = gold.train, GOLD_ALONE, {}
    if options.texts:
        silver.make(gold, options.texts, runs, options.workers)
        # The teachers have learnt the syntactic tags, so their students need not.
        train, models = [replace(doc, extra={}) for doc in gold.train], AFTER_SILVER
        pretrain = {n: silver.read_silver(runs / "silver", options.silver, EVERY[n]) for n in EVERY}
    for name, settings in models.items():
        # A shipped card describes the shipped model's data, and would be wrong for any other.
        about = read_about(name) if gold.is_gum and not options.texts else {}
        train_once(
            train, runs / name, dev=gold.dev, pretrain=pretrain.get(name), about=about, **settings
        )
        if options.test:
            add_scores(runs / name, {"test": gold.test})


if __name__ == "__main__":
    main()
