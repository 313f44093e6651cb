"""Time every command and its Python call, beside dipo and GiNZA. Prints Markdown tables.

    python benchmarks/speed.py GUM NOTES --dipo "dipo/bin/python time_dipo.py" \\
        --ginza ginza/bin/python --fill docs/speed.md

GUM is a checkout of GUM. NOTES holds test.jsonl, dev-physicians.jsonl and unlabelled.jsonl.
"""

import argparse
import platform
import re
import sys
import time
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import workloads
from peers import run_ginza, time_dipo
from tables import Table, fill, markdown
from timing import time_call, time_command
from workloads import BOOK, CORPUS, SENTENCE, SIZES, TENTH, Input, Job, Texts, loaded

import kugiri
from kugiri import Document
from kugiri.runtime.cores import cores, default_threads
from kugiri.runtime.windows import make_windows

PATIENCE, MODEL_PATIENCE, HEADLINE_PATIENCE = 1, 2, 10
"""Seconds after which no more rounds begin: without a model, with one, and beside a peer."""


class Result(NamedTuple):
    command: float
    megabytes: float
    call: float


Results = dict[str, dict[str, Result]]
"""By job, then by size."""
Rates = list[tuple[str, str, float]]
"""A system, the way that it is run, and words or characters a second."""


def measure(jobs: Sequence[Job], english: Texts, japanese: Texts, root: Path) -> Results:
    trees = {size: Input(docs, "en", root / "en" / size) for size, docs in english.items()}
    notes = {
        size: Input(docs, "ja-clinical", root / "ja" / size) for size, docs in japanese.items()
    }
    results: Results = {}
    for job in jobs:
        print(f"Timing {job.name}", file=sys.stderr)
        inputs, row = notes if job.japanese else trees, results.setdefault(job.name, {})
        # The first use of a job imports its modules, loads its model and builds any cache.
        job.call(prepared(inputs[SENTENCE], job))
        for size in (size for size in job.sizes if size in inputs):
            input, patience = prepared(inputs[size], job), patience_for(job, size)
            command = time_command(job.arguments.split(), patience, input.folder)
            row[size] = Result(*command, time_call(partial(job.call, input), patience))
    return results


def prepared(input: Input, job: Job) -> Input:
    if not job.model:
        input.analysed  # noqa: B018, as reading it writes the files
    return input


def patience_for(job: Job, size: str) -> float:
    if not job.model:
        return PATIENCE
    return HEADLINE_PATIENCE if size == CORPUS and headline(job) else MODEL_PATIENCE


def headline(job: Job) -> bool:
    return job.arguments.startswith(("parse", "clinical"))


def time_encoder(name: str, docs: Sequence[Document]) -> float:
    """Seconds for the encoder's graph alone, on every core, from windows that are ready."""
    analyser = loaded(name)._analyse
    splitter, config = analyser.splitter, analyser.config
    texts = [make_windows(splitter(d.text), splitter, config.window, config.context) for d in docs]

    def run() -> None:
        with ThreadPoolExecutor(default_threads()) as pool:
            list(pool.map(lambda windows: sum(1 for _ in analyser.stages.encode(windows)), texts))

    return time_call(run, HEADLINE_PATIENCE)


def time_one_thread(name: str, docs: Sequence[Document]) -> float:
    model = kugiri.load(name, threads=1)
    model(docs[0])
    return time_call(lambda: list(model.pipe(docs)), HEADLINE_PATIENCE)


def comparison(
    jobs: Sequence[Job], results: Results, docs: Sequence[Document], amount: int, peers: Rates
) -> Table:
    """The rows of each model on the corpus, after those of its peers. Ratios are to the first."""

    def row(system: str, way: str, rate: float, encoder: float | None = None) -> list[str]:
        times = f"{rate / peers[0][2]:.1f}" if peers else ""
        return [system, way, f"{rate:,.0f}", times, f"{rate / encoder:.0%}" if encoder else ""]

    rows = [row(*peer) for peer in peers]
    for job in jobs:
        name, result = job.model, results[job.name][CORPUS]
        # A model that is too slow for the book is also spared a third pass over the corpus.
        encoder = amount / time_encoder(name, docs) if BOOK in job.sizes else None
        rows.append(row(name, "command", amount / result.command, encoder))
        rows.append(row(name, "Python", amount / result.call, encoder))
        if encoder:
            rows.append(row(name, "the encoder alone", encoder, encoder))
        if job.japanese:  # GiNZA runs on one thread
            rows.append(row(name, "Python, one thread", amount / time_one_thread(name, docs)))
    return rows


def dipo_rates(options: argparse.Namespace, docs: Sequence[Document]) -> Rates:
    if not options.dipo:
        return []
    print("Timing dipo", file=sys.stderr)
    some = docs[:: options.dipo_every]
    return [("dipo", "Python", words(some) / time_dipo(options.dipo, options.gum, some))]


def ginza_rates(options: argparse.Namespace, docs: Sequence[Document]) -> Rates:
    if not options.ginza:
        return []
    print("Timing GiNZA", file=sys.stderr)
    return [
        (name, "Python, one thread", characters(docs) / run_ginza(options.ginza, docs, *without)[1])
        for name, without in (("GiNZA", []), ("GiNZA without named entities", ["ner"]))
    ]


def by_size(title: str, results: Results, field: str) -> Table:
    """One field of every result, and how many times larger it is for the book than its tenth."""
    rows = []
    for name, row in results.items():
        found = {size: getattr(result, field) for size, result in row.items()}
        cells = [figure(found[size]) if size in found else "" for size in SIZES]
        rows.append([name, *cells, f"{found[BOOK] / found[TENTH]:.1f}" if BOOK in found else ""])
    return [[title, *SIZES, "Book / tenth"], *rows]


def help_table() -> Table:
    rows = [
        [f"`kugiri {line}`", *map(figure, time_command(line.split(), MODEL_PATIENCE))]
        for line in ("--help", "parse --help")
    ]
    return [["Help", "Seconds", "Peak MB"], *rows]


def inputs_table(english: Texts, japanese: Texts) -> Table:
    rows = [
        [title, *(f"{count(texts[size]):,}" if size in texts else "" for size in SIZES)]
        for title, texts, count in (
            ("English words", english, words),
            ("Japanese characters", japanese, characters),
        )
    ]
    return [["Length", *SIZES], *rows]


def machine_table(seconds: float) -> Table:
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    model = re.search(r"^model name\s*: (.*)", text, re.MULTILINE)
    processor = (model[1] if model else platform.machine()) + ", with VNNI" * ("_vnni" in text)
    versions = platform.python_version(), version("onnxruntime")
    row = [processor, str(cores()), *versions, f"{seconds / 60:.1f}"]
    return [["Processor", "Cores", "Python", "onnxruntime", "Minutes for the whole run"], row]


def report(options: argparse.Namespace, english: Texts, japanese: Texts) -> Iterator[Table]:
    """Every table of docs/speed.md."""
    start = time.perf_counter()
    jobs = [job for job in workloads.jobs() if re.search(options.only, job.name)]
    yield inputs_table(english, japanese)
    with TemporaryDirectory() as root:
        results = measure(jobs, english, japanese, Path(root))
    yield by_size("Command, seconds", results, "command")
    yield by_size("Python call, seconds", results, "call")
    yield by_size("Command, peak MB", results, "megabytes")
    yield help_table()
    for docs, count, rates, columns in (
        (english[CORPUS], words, dipo_rates, ["Words a second", "Times dipo"]),
        (japanese[CORPUS], characters, ginza_rates, ["Characters a second", "Times GiNZA"]),
    ):
        ours = [job for job in jobs if headline(job) and job.japanese == (count is characters)]
        rows = comparison(ours, results, docs, count(docs), rates(options, docs))
        yield [["System", "Through", *columns, "Share of the encoder's rate"], *rows]
    yield machine_table(time.perf_counter() - start)


def words(docs: Sequence[Document]) -> int:
    return sum(len(doc.text.split()) for doc in docs)


def characters(docs: Sequence[Document]) -> int:
    return sum(len(doc.text) for doc in docs)


def figure(value: float) -> str:
    """Three digits, or a tenth of a millisecond."""
    return f"{value:,.{sum(value < limit for limit in (100, 10, 1, 0.1))}f}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("gum", type=Path, metavar="GUM")
    parser.add_argument("notes", type=Path, metavar="NOTES")
    parser.add_argument("--dipo", help="a command that takes rs4 files and prints dipo's seconds")
    parser.add_argument(
        "--dipo-every", type=int, default=2, metavar="N", help="give it every Nth document"
    )
    parser.add_argument("--ginza", help="the Python of an environment with GiNZA")
    parser.add_argument("--only", default="", metavar="REGEX", help="time only jobs of this name")
    parser.add_argument("--no-book", action="store_true", help="leave out the book")
    parser.add_argument("--fill", type=Path, metavar="PAGE", help="also put the tables in a page")
    options = parser.parse_args()
    if options.fill and (options.only or options.no_book or not (options.dipo and options.ginza)):
        parser.error("--fill needs a whole run: both peers, and neither --only nor --no-book")
    warnings.simplefilter("ignore", kugiri.KugiriWarning)
    english, japanese = workloads.english(options.gum), workloads.japanese(options.notes)
    if options.no_book:
        del english[BOOK], japanese[BOOK]
    for table in map(markdown, report(options, english, japanese)):
        print(table, flush=True)
        if options.fill:
            fill(options.fill, table)


if __name__ == "__main__":
    main()
