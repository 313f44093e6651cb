"""Train the model `ja-clinical`.

    python recipes/ja_clinical.py ../shared/data/clinical runs

The result is runs/ja-clinical. After an interruption, the same command goes on.
"""

import argparse
from pathlib import Path

from invented_notes import read_invented_notes
from japanese_vocabulary import write_pruned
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

    train = read("train") + read("train-invented") + read_invented_notes()
    encoder = options.runs / f"{Path(ENCODER).name}-pruned"
    if not (encoder / "tokenizer.json").exists():
        write_pruned(ENCODER, train, [doc.text for doc in read("unlabelled")], encoder)
    folder = options.runs / "ja-clinical"
    train_once(
        train,
        folder,
        dev=read("dev") + read("dev-physicians"),
        about=read_about("ja-clinical"),
        encoder=encoder,
        width=256,
        epochs=10,
        encoder_rate=2e-4,
        dropped_subwords=0.05,
    )
    if options.test:
        add_scores(folder, {name: read(name) for name in ("dev-physicians", "test")})


if __name__ == "__main__":
    main()
