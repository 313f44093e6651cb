"""Train the model `ja-clinical` in three stages.

The second adds notes about the roles that the first confuses, and the third adds medleys.

    python recipes/ja_clinical.py ../shared/data/clinical runs

The result is runs/ja-clinical. After an interruption, the same command goes on.
"""

import argparse
from pathlib import Path

from invented_notes import read_invented_notes
from japanese_vocabulary import write_pruned
from medleys import medleys
from steps import read_about, train_once

import kugiri
from kugiri.training.card import add_scores

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--test", action="store_true", help="put test scores in the card")
    options = parser.parse_args()

    def read(name: str) -> list[kugiri.Document]:
        return kugiri.read(options.data / f"{name}.jsonl")

    train = read("train") + read("train-invented") + read_invented_notes("notes")
    dev = read("dev") + read("dev-physicians")
    encoder = options.runs / f"{Path(ENCODER).name}-pruned"
    if not (encoder / "tokenizer.json").exists():
        write_pruned(ENCODER, train, [doc.text for doc in read("unlabelled")], encoder)
    first, second, folder = (options.runs / f"ja-{n}" for n in ("first", "second", "clinical"))
    train_once(
        train,
        first,
        dev=dev,
        encoder=encoder,
        width=256,
        epochs=10,
        encoder_rate=2e-4,
        dropped_subwords=0.05,
    )
    train += read_invented_notes("contrasts")
    train_once(
        train, second, dev=dev, base=first, epochs=4, encoder_rate=1.5e-4, dropped_subwords=0.05
    )
    train_once(
        train + medleys(train, seed=0) + medleys(train, seed=1),
        folder,
        dev=dev,
        about=read_about("ja-clinical"),
        base=second,
        epochs=2,
        encoder_rate=1.2e-4,
        dropped_subwords=0.05,
    )
    if options.test:
        add_scores(folder, {name: read(name) for name in ("dev-physicians", "test")})


if __name__ == "__main__":
    main()
