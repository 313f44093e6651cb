"""Time and peak memory of `kugiri parse` on many short documents, as a whole process."""

import argparse
import json
import random
from pathlib import Path
from tempfile import TemporaryDirectory

from timing import time_command

WHO = ["The council", "Our supplier", "The night crew", "A local firm", "The harbour office"]
DID = ["closed", "inspected", "repainted", "reopened", "measured", "repaired"]
WHAT = ["the old bridge", "two of the piers", "the ferry ramp", "the north road", "the sea wall"]
WHY = [
    "because {n} residents had complained",
    "although the work took {n} days longer than planned",
    "to keep salt water away from the steel",
    "after a storm had torn off {n} panels",
    "and said that the rest could wait until spring",
]


def write_corpus(path: Path, count: int) -> int:
    """Write seeded documents of two to four invented sentences. Returns their number of words."""
    rng, words = random.Random(0), 0
    with path.open("w", encoding="utf-8") as file:
        for number in range(count):
            sentences = (
                " ".join(map(rng.choice, (WHO, DID, WHAT, WHY))).format(n=rng.randrange(2, 99))
                for _ in range(rng.randint(2, 4))
            )
            text = ". ".join(sentences) + "."
            words += len(text.split())
            print(json.dumps({"id": str(number), "text": text}), file=file)
    return words


def check(path: Path, count: int) -> None:
    """Every document is there once, in order, with a tree."""
    with path.open(encoding="utf-8") as file:
        for number, doc in zip(range(count), map(json.loads, file), strict=True):
            if doc["id"] != str(number) or len(doc["tree"]) != len(doc["segments"]) - 1:
                raise SystemExit(f"Line {number + 1} of the output is wrong.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=int, nargs="*", default=[100_000], metavar="COUNT")
    parser.add_argument("--workers", type=int, nargs="+", default=[1])
    parser.add_argument("--model", default="en")
    options = parser.parse_args()
    print("| Documents | Words | `--workers` | Seconds | Documents a second | Peak MB |")
    print("|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        source, target = Path(folder, "in.jsonl"), Path(folder, "out.jsonl")
        parse = ["parse", str(source), "-o", str(target), "-m", options.model]
        for count in options.counts:
            words = write_corpus(source, count)
            for workers in options.workers:
                seconds, peak = time_command([*parse, "--workers", str(workers)])
                check(target, count)
                cells = f"{seconds:,.1f} | {count / seconds:,.0f} | {peak:,.0f}"
                print(f"| {count:,} | {words:,} | {workers} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
