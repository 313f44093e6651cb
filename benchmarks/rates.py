"""Time the models beside dipo and GiNZA. Prints Markdown tables.

    python benchmarks/rates.py GUM NOTES --dipo "dipo/bin/python time_dipo.py" \\
        --ginza ginza/bin/python --fill docs/speed.md

GUM and NOTES are as for speed.py.
"""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import harmonic_mean
from tempfile import TemporaryDirectory

import workloads
from peers import run_ginza, time_dipo
from tables import Table, show
from timing import time_call, time_command
from workloads import BOOK, CORPUS, Input, Job, characters, loaded, words

import kugiri
from kugiri import Document
from kugiri.runtime.cores import default_threads
from kugiri.runtime.windows import make_windows

PATIENCE = 10
"""Seconds after which no more rounds begin."""
ENCODER, ONE_THREAD = "the encoder alone", "Python, one thread"

Timers = dict[tuple[str, str], Callable[[], float]]
"""By a system and the way that it is run, a function that measures its seconds."""


def time_encoder(name: str, docs: Sequence[Document]) -> float:
    """Seconds for the encoder's graph alone, on every core, from windows that are ready."""
    analyser = loaded(name)._analyse
    splitter, config = analyser.splitter, analyser.config
    texts = [make_windows(splitter(d.text), splitter, config.window, config.context) for d in docs]

    def run() -> None:
        with ThreadPoolExecutor(default_threads()) as pool:
            list(pool.map(lambda windows: sum(1 for _ in analyser.stages.encode(windows)), texts))

    return time_call(run, PATIENCE)


def time_one_thread(name: str, docs: Sequence[Document]) -> float:
    model = kugiri.load(name, threads=1)
    model(docs[0])
    return time_call(lambda: list(model.pipe(docs)), PATIENCE)


def timers_of(job: Job, input: Input) -> Timers:
    name = job.model
    loaded(name)(input.docs[0])  # The first use builds any cache.
    ways = {"command": lambda: time_command(job.arguments.split(), PATIENCE, input.folder)[0]}
    if BOOK in job.sizes:  # A model that is too slow for the book is spared more passes here too.
        ways["Python"] = partial(time_call, partial(job.call, input), PATIENCE)
        ways[ENCODER] = partial(time_encoder, name, input.docs)
    if job.japanese:  # GiNZA runs on one thread
        ways[ONE_THREAD] = partial(time_one_thread, name, input.docs)
    return {(name, way): timer for way, timer in ways.items()}


def comparison(ours: Timers, peers: Timers, amount: int) -> Table:
    """The peers' rows, then ours. Ratios are to the first.

    A machine's speed drifts, so ours are timed on both sides of the peers, in mirrored order.
    """
    rates: dict[tuple[str, str], list[float]] = {key: [] for key in peers | ours}
    for key, timer in *reversed(ours.items()), *peers.items(), *ours.items():
        print("Timing", *key, file=sys.stderr)
        rates[key].append(amount / timer())
    means = {key: harmonic_mean(each) for key, each in rates.items()}
    first = next(iter(means.values()))
    rows = []
    for (system, way), rate in means.items():
        encoder = None if way == ONE_THREAD else means.get((system, ENCODER))
        share = f"{rate / encoder:.0%}" if encoder else ""
        sides = [f"{one:,.0f}" for one in rates[system, way]] if (system, way) in ours else []
        rows.append(
            [system, way, f"{rate:,.0f}", f"{rate / first:.1f}", share, " and ".join(sides)]
        )
    return rows


def report(
    options: argparse.Namespace, english: list[Document], japanese: list[Document]
) -> Iterator[Table]:
    some = english[:: options.dipo_every]

    def dipo() -> float:
        return time_dipo(options.dipo, options.gum, some) * words(english) / words(some)

    ginza = {
        (name, ONE_THREAD): lambda off=off: run_ginza(options.ginza, japanese, *off)[1]
        for name, off in (("GiNZA", []), ("GiNZA without named entities", ["ner"]))
    }
    for command, docs, count, peers, columns in (
        ("parse", english, words, {("dipo", "Python"): dipo}, ["Words a second", "Times dipo"]),
        ("clinical", japanese, characters, ginza, ["Characters a second", "Times GiNZA"]),
    ):
        with TemporaryDirectory() as root:
            ours: Timers = {}
            for job in workloads.jobs():
                if job.arguments.startswith(command):
                    ours |= timers_of(job, Input(docs, job.model, Path(root) / job.model))
            rows = comparison(ours, peers, count(docs))
        header = ["System", "Through", *columns, "Share of the encoder's rate", "Before and after"]
        yield [header, *rows]


def main() -> None:
    parser = workloads.arguments(__doc__)
    parser.add_argument(
        "--dipo", required=True, help="a command that takes rs4 files and prints dipo's seconds"
    )
    parser.add_argument(
        "--dipo-every", type=int, default=2, metavar="N", help="give it every Nth document"
    )
    parser.add_argument("--ginza", required=True, help="the Python of an environment with GiNZA")
    options = parser.parse_args()
    english, japanese = workloads.english(options.gum), workloads.japanese(options.notes)
    show(report(options, english[CORPUS], japanese[CORPUS]), options.fill)


if __name__ == "__main__":
    main()
