import subprocess
import sys
from pathlib import Path

import pytest

import kugiri

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    """The third-party corpora, which are kept beside the repository."""
    if not SHARED.is_dir():
        pytest.skip("needs the corpora in ../shared/data")
    return SHARED


@pytest.fixture(scope="session")
def en():
    return kugiri.load("en")


@pytest.fixture(scope="session")
def cli():
    def run(*arguments, input=None):
        command = [sys.executable, "-m", "kugiri", *map(str, arguments)]
        return subprocess.run(command, input=input or "", capture_output=True, encoding="utf-8")

    return run
