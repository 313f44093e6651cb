"""Teachers, and the silver trees that they give raw text. All of it is kept in runs/silver."""

import subprocess
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

from steps import claim, read_about, train_once
from treebank import Treebank

import kugiri
from kugiri.training.data import census

LARGE = {"encoder": "FacebookAI/roberta-large", "lora": 16, "adapter": True}
LARGE |= {"epochs": 7, "batch": 1, "encoder_rate": 4e-4}


def large_teacher(gold: Treebank, runs: Path, seed: int = 0) -> Path:
    """The folder of `en-large`, or of the same model with another seed."""
    target = runs / (f"en-large-{seed}" if seed else "en-large")
    claim(runs / "treebank.choice", "gold trees or --relation-map", census(gold.train).digest.hex())
    about = read_about("en-large") if gold.is_gum else {}
    train_once(gold.train, target, dev=gold.dev, about=about, seed=seed, **LARGE)
    return target


def first_trees(gold: Treebank, options: Namespace) -> Path:
    """A random sample of the texts as `en-large` cuts and parses it, with soft targets."""
    docs = [kugiri.Document(d.text, d.id) for d in kugiri.stream(options.texts) if d.text.strip()]
    Random(0).shuffle(docs)
    docs, sample = docs[: options.documents], options.runs / "silver" / "texts.jsonl"
    claim(sample.with_suffix(".choice"), "--texts or --documents", census(docs).digest.hex())
    if not sample.exists():
        kugiri.write(docs, sample)
    return _parse(sample, [large_teacher(gold, options.runs)], options.workers, "--alternatives")


def more_trees(first: Path, models: Sequence[Path], workers: int, *, soft: bool = False) -> Path:
    """The trees of one model, or of an ensemble, over the EDUs of `first_trees`."""
    options = "--keep-segments", "--keep-sentences", *["--alternatives"] * soft
    return _parse(first, models, workers, *options)


def without_alternatives(doc: kugiri.Document) -> kugiri.Document:
    return replace(doc, tree=tuple(replace(node, extra={}) for node in doc.tree))


def _parse(source: Path, models: Sequence[Path], workers: int, *options: str) -> Path:
    """Through the command, which goes on after an interruption."""
    target = source.with_name("+".join(model.name for model in models) + ".jsonl")
    if not target.exists():
        command = [sys.executable, "-m", "kugiri", "parse", source, "-o", target, *options]
        command += [f"--workers={workers}", *(f"--model={model}" for model in models)]
        subprocess.run(command, check=True)
    return target
