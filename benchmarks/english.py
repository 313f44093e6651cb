"""Accuracy of the English model on GUM, and its speed beside dipo's in the same run.

    python benchmarks/english.py GUM --split test --dipo "dipo/bin/python time_dipo.py"

`--dipo` is a command that takes rs4 files and prints the seconds that dipo needs to parse them.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

import kugiri
from kugiri import Document
from kugiri.gum import read_gum
from kugiri.runtime import cores, folder
from kugiri.runtime.graphs import Graphs
from kugiri.runtime.subwords import Splitter
from kugiri.runtime.windows import make_windows

ROUNDS = 5
SENTENCE = "The ferry stayed in port because the wind had not dropped."
BOOK_WORDS = 150_000
# A child's peak memory starts at its parent's, so a small process stands between.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print([time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss])
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gum", type=Path, help="a checkout of GUM")
    parser.add_argument("--split", default="dev", choices=["dev", "test"])
    parser.add_argument("--model", default="en")
    parser.add_argument("--dipo", help="also time the model, against this command")
    options = parser.parse_args()
    gold = read_gum(options.gum, options.split)
    accuracy(kugiri.load(options.model), gold, read_gum(options.gum, "dev"))
    if options.dipo:
        files = [options.gum / "rst" / "rstweb" / f"{doc.id}.rs4" for doc in gold]
        output = subprocess.check_output([*shlex.split(options.dipo), *files], text=True)
        peer = words([doc.text for doc in gold]) / float(output.split()[-1])
        book = "\n\n".join(doc.text for doc in read_gum(options.gum, "train"))
        speed(options.model, [doc.text for doc in gold], book, peer)


def accuracy(model: kugiri.Model, gold: list[Document], dev: list[Document]) -> None:
    def row(name: str, gold: list[Document], predicted: list[Document], **options: str) -> None:
        scores = kugiri.score(gold, predicted, **options)
        cells = [
            "{:.1f} [{:.1f}, {:.1f}]".format(scores.figures[key], *scores.intervals[key])
            if key in scores.figures
            else ""
            for key in ("seg", "span", "nuc", "rel", "full")
        ]
        print(f"| {name} | {' | '.join(cells)} |")

    def relaid(change: Callable[[str], str]) -> list[Document]:
        return list(model.pipe(Document(change(doc.text), doc.id) for doc in dev))

    def wrapped(text: str) -> str:
        fill = textwrap.TextWrapper(72, break_long_words=False, break_on_hyphens=False).fill
        return "\n\n".join(map(fill, text.split("\n\n")))

    print("| | Seg | Span | Nuc | Rel | Full |\n|---|---|---|---|---|---|")
    predicted = list(model.pipe(gold))
    row("From text", gold, predicted)
    row("From text, 15 classes", gold, predicted, relation_map="gum")
    row("Gold EDUs", gold, list(model.pipe(gold, keep_segments=True)))
    row("Dev, from text", dev, relaid(str))
    row("Dev, no paragraph breaks", dev, relaid(lambda text: re.sub(r"\n+", " ", text)))
    row("Dev, wrapped at 72 columns", dev, relaid(wrapped))


def speed(name: str, texts: list[str], book: str, peer: float) -> None:
    def row(job: str, way: str, texts: Sequence[str], seconds: float, memory: str = "") -> None:
        rate = words(texts) / seconds
        cells = f"{seconds:.3f} | {rate:,.0f} | {rate / peer:.1f} | {memory}"
        print(f"| {job} ({words(texts):,}) | {way} | {cells} |", flush=True)

    ends = [match.end() for match in re.finditer(r"\S+", book)]
    jobs = {
        "Corpus": texts,
        "Sentence": [SENTENCE],
        "Article": texts[:1],
        "Tenth of a book": [book[: ends[min(BOOK_WORDS, len(ends)) // 10 - 1]]],
        "Book": [book[: ends[min(BOOK_WORDS, len(ends)) - 1]]],
    }
    model = kugiri.load(name)
    print(f"\ndipo: {peer:.0f} words a second.\n")
    print("| Input (words) | Through | Seconds | Words a second | Times dipo | Peak MB |")
    print("|---|---|---|---|---|---|")
    for job, inputs in jobs.items():
        rounds = 1 if job == "Book" else ROUNDS
        seconds, megabytes = command(name, inputs, rounds)
        row(job, "command", inputs, seconds, f"{megabytes:.0f}")
        row(job, "Python", inputs, timed(lambda: list(model.pipe(inputs)), rounds))  # noqa: B023
    row("Corpus", "the encoder alone", texts, timed(encoder(model, texts), ROUNDS))


def command(name: str, texts: Sequence[str], rounds: int) -> tuple[float, float]:
    """Seconds and peak megabytes of a whole `kugiri parse` process, from text files."""
    with tempfile.TemporaryDirectory() as root:
        for number, text in enumerate(texts):
            Path(root, f"{number}.txt").write_text(text, encoding="utf-8")
        parse = [sys.executable, "-m", "kugiri", "parse", root, "-m", name, "--to", "jsonl"]
        line = [sys.executable, "-c", LAUNCHER, *parse]
        runs = [json.loads(subprocess.check_output(line)) for _ in range(rounds)]
    return median(seconds for seconds, _ in runs), max(peak for _, peak in runs) * 1024 / 1e6


def encoder(model: kugiri.Model, texts: Sequence[str]) -> Callable[[], object]:
    config, splitter = model.config, Splitter(folder.read_tokenizer(model.folder))
    graphs = Graphs(model.folder, config, "cpu", cores.default_threads())
    windows = [make_windows(splitter(t), splitter, config.window, config.context) for t in texts]

    def run() -> object:
        with ThreadPoolExecutor(cores.default_threads()) as pool:
            return list(pool.map(lambda one: len(list(graphs.encode(one))), windows))

    return run


def timed(function: Callable[[], object], rounds: int) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return median(times)


def words(texts: Sequence[str]) -> int:
    return sum(len(text.split()) for text in texts)


if __name__ == "__main__":
    main()
