"""benchmarks/speed.py runs every job and fills its page. No time is judged here."""

import shutil
import sys
from argparse import Namespace
from importlib import import_module
from pathlib import Path

import pytest
from typer.main import get_command

from kugiri import Document
from kugiri.cli import make_app

ROOT = Path(__file__).resolve().parents[1]


@pytest.fixture
def speed(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    monkeypatch.setattr(import_module("timing"), "ROUNDS", 1)
    module = import_module("speed")
    monkeypatch.setattr(module.workloads, "shipped", dict)
    return module


def test_every_command_that_does_not_train_has_a_job(speed):
    timed = {job.arguments.split()[0] for job in speed.workloads.jobs()}
    assert set(get_command(make_app()).commands) - timed == {"train", "baseline"}


@pytest.mark.filterwarnings("ignore::kugiri.KugiriWarning")
def test_the_tables_fill_the_page(speed, tmp_path, monkeypatch):
    english, japanese = (
        {"Corpus": [Document(text, "one")]}
        for text in ("We left early because snow was forecast.", "肺炎を疑い、抗菌薬を開始した。")
    )
    monkeypatch.setattr(speed, "SENTENCE", "Corpus")
    dipo = f"'{sys.executable}' -c 'print(0.5)'"
    options = Namespace(only="", gum=tmp_path, dipo=dipo, dipo_every=1, ginza=None)
    page = Path(shutil.copy(ROOT / "docs" / "speed.md", tmp_path))
    for table in speed.report(options, english, japanese):
        speed.fill(page, speed.markdown(table))
    text = page.read_text("utf-8")
    assert "| dipo | Python | 14 | 1.0 |  |" in text
    assert all(text.count(f"\n| {job.name} |") == 3 for job in speed.workloads.jobs())


def test_growth_is_the_book_over_its_tenth(speed):
    times = {"Tenth": speed.Result(0.5, 0, 0), "Book": speed.Result(6, 0, 0)}
    _, row = speed.by_size("Seconds", {"parse": times}, "command")
    assert row == ["parse", "", "", "", "0.500", "6.00", "12.0"]
