import os
import subprocess
import sys
from pathlib import Path

import pytest

import kugiri

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"

# On tiny networks, torch's threads mostly wait for each other, and for minutes on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def no_downloads(tmp_path_factory):
    """A test that loads a shipped adapter fails at once, whatever the user's caches hold."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KUGIRI_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("KUGIRI_ENCODER", str(tmp_path_factory.mktemp("tests-fetch-no-encoder")))
        yield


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
