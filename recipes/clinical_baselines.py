"""Train SEGBOT and the one-segment classifier that `benchmarks/clinical.py` compares with.

    python recipes/clinical_baselines.py DATA runs/baselines

DATA holds train.jsonl, train-invented.jsonl and dev.jsonl, and the invented notes in `data/` join
the first two. A system that is already in the output folder is kept, so an interrupted run can go
on.
"""

import argparse
from functools import partial
from pathlib import Path

from invented_notes import read_invented_notes

import kugiri
from kugiri.baselines import is_baseline
from kugiri.baselines.training import train_classifier, train_segbot

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--encoder", default=ENCODER)
    parser.add_argument("--segbot-epochs", type=int, default=10)
    parser.add_argument("--classifier-epochs", type=int, default=2)
    options = parser.parse_args()
    train = kugiri.read([options.data / "train.jsonl", options.data / "train-invented.jsonl"])
    train += read_invented_notes()
    dev = kugiri.read(options.data / "dev.jsonl")
    segbot, classifier = options.output / "segbot", options.output / "classifier"
    if not is_baseline(segbot):
        report = partial(print, "SEGBOT, epoch", flush=True)
        train_segbot(train, dev, segbot, epochs=options.segbot_epochs, report=report)
    if not is_baseline(classifier):
        train_classifier(
            train,
            dev,
            classifier,
            encoder=options.encoder,
            splitter=segbot,
            epochs=options.classifier_epochs,
            report=partial(print, "Classifier, epoch", flush=True),
        )


if __name__ == "__main__":
    main()
