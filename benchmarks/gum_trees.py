"""GUM's gold documents beside a model's parses of their plain text, for the benchmarks of uses."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import kugiri
from kugiri import Document
from kugiri.gum import read_gum


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("gum", type=Path, help="a checkout of GUM")
    parser.add_argument("--split", default="dev", choices=["dev", "test"])
    parser.add_argument("--model", default="en")
    parser.add_argument("--parses", type=Path, help="`kugiri parse` output, in place of a model")
    return parser


def gold_and_predicted(options: argparse.Namespace) -> tuple[list[Document], list[Document]]:
    gold = read_gum(options.gum, options.split)
    if options.parses:
        by_text = {doc.text: doc for doc in kugiri.read(options.parses)}
        return gold, [by_text[doc.text] for doc in gold]
    return gold, list(kugiri.load(options.model).pipe(doc.text for doc in gold))


def ratio_interval(tops: Sequence[float], bottoms: Sequence[float]) -> tuple[float, float]:
    """The 95% bootstrap interval, over documents, of one total divided by another."""
    samples = np.random.default_rng(0).integers(len(tops), size=(10_000, len(tops)))
    ratios = np.array(tops)[samples].sum(axis=1) / np.array(bottoms)[samples].sum(axis=1)
    low, high = np.percentile(ratios, [2.5, 97.5])
    return float(low), float(high)
