"""Other people's systems, each run in its own environment."""

import json
import os
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from kugiri import Document, Segment
from kugiri.document import cut


def run_ginza(python: str, docs: Sequence[Document], *without: str) -> tuple[list[Document], float]:
    """The documents cut into GiNZA's clauses, and the seconds that it took."""
    command = [python, Path(__file__).with_name("ginza_clauses.py"), *without]
    texts = json.dumps([doc.text for doc in docs])
    env = os.environ | {"OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        command, input=texts.encode(), stdout=subprocess.PIPE, check=True, env=env
    )
    result = json.loads(done.stdout)
    clauses = [
        replace(doc, segments=tuple(Segment(*span) for span in cut(doc.text, starts)))
        for doc, starts in zip(docs, result["starts"], strict=True)
    ]
    return clauses, result["seconds"]


def time_dipo(command: str, gum: Path, docs: Sequence[Document]) -> float:
    """The seconds that `command` prints last, given the rs4 files of some of GUM's documents."""
    files = [gum / "rst" / "rstweb" / f"{doc.id}.rs4" for doc in docs]
    return float(subprocess.check_output([*shlex.split(command), *files]).split()[-1])
