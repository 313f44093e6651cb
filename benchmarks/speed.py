"""Time every command and its Python call. Prints Markdown tables.

    python benchmarks/speed.py GUM NOTES --fill docs/speed.md

GUM is a checkout of GUM. NOTES holds test.jsonl, dev-physicians.jsonl and unlabelled.jsonl.
"""

import argparse
import platform
import re
import sys
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import workloads
from tables import Table, show
from timing import time_call, time_command
from workloads import BOOK, SENTENCE, SIZES, TENTH, Input, Job, Texts, characters, words

import kugiri
from kugiri.runtime.cores import cores

PATIENCE, MODEL_PATIENCE = 1, 2
"""Seconds after which no more rounds begin: without a model, and with one."""


class Result(NamedTuple):
    command: float
    megabytes: float
    call: float


Results = dict[str, dict[str, Result]]
"""By job, then by size."""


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
            input, patience = prepared(inputs[size], job), MODEL_PATIENCE if job.model else PATIENCE
            command = time_command(job.arguments.split(), patience, input.folder)
            row[size] = Result(*command, time_call(partial(job.call, input), patience))
    return results


def prepared(input: Input, job: Job) -> Input:
    if not job.model:
        input.analysed  # noqa: B018, as reading it writes the files
    return input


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


def machine_table() -> Table:
    info = Path("/proc/cpuinfo")
    text = info.read_text() if info.exists() else ""
    model = re.search(r"^model name\s*: (.*)", text, re.MULTILINE)
    processor = (model[1] if model else platform.machine()) + ", with VNNI" * ("_vnni" in text)
    versions = platform.python_version(), version("onnxruntime")
    return [["Processor", "Cores", "Python", "onnxruntime"], [processor, str(cores()), *versions]]


def report(options: argparse.Namespace, english: Texts, japanese: Texts) -> Iterator[Table]:
    jobs = [job for job in workloads.jobs() if re.search(options.only, job.name)]
    yield inputs_table(english, japanese)
    with TemporaryDirectory() as root:
        results = measure(jobs, english, japanese, Path(root))
    yield by_size("Command, seconds", results, "command")
    yield by_size("Python call, seconds", results, "call")
    yield by_size("Command, peak MB", results, "megabytes")
    yield help_table()
    yield machine_table()


def figure(value: float) -> str:
    """Three digits, or a tenth of a millisecond."""
    return f"{value:,.{sum(value < limit for limit in (100, 10, 1, 0.1))}f}"


def main() -> None:
    parser = workloads.arguments(__doc__)
    parser.add_argument("--only", default="", metavar="REGEX", help="time only jobs of this name")
    parser.add_argument("--no-book", action="store_true", help="leave out the book")
    options = parser.parse_args()
    if options.fill and (options.only or options.no_book):
        parser.error("--fill needs a whole run: neither --only nor --no-book")
    warnings.simplefilter("ignore", kugiri.KugiriWarning)
    english, japanese = workloads.english(options.gum), workloads.japanese(options.notes)
    if options.no_book:
        del english[BOOK], japanese[BOOK]
    show(report(options, english, japanese), options.fill)


if __name__ == "__main__":
    main()
