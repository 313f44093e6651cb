"""benchmarks/speed.py and rates.py run every job and fill their page. No time is judged here."""

import shutil
import sys
from argparse import Namespace
from importlib import import_module
from itertools import count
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


@pytest.fixture
def rates(speed):
    return import_module("rates")


@pytest.mark.filterwarnings("ignore::kugiri.KugiriWarning")
def test_the_tables_fill_the_page(speed, rates, tmp_path, monkeypatch):
    english, japanese = (
        [Document(text, "one")]
        for text in ("We left early because snow was forecast.", "肺炎を疑い、抗菌薬を開始した。")
    )
    monkeypatch.setattr(speed, "SENTENCE", "Corpus")
    monkeypatch.setattr(rates, "run_ginza", lambda python, docs, *without: (docs, 3))
    dipo = f"'{sys.executable}' -c 'print(0.5)'"
    options = Namespace(only="", gum=tmp_path, dipo=dipo, dipo_every=1, ginza=None)
    page = Path(shutil.copy(ROOT / "docs" / "speed.md", tmp_path))
    speed.show(speed.report(options, {"Corpus": english}, {"Corpus": japanese}), page)
    rates.show(rates.report(options, english, japanese), page)
    text = page.read_text("utf-8")
    assert "| dipo | Python | 14 | 1.0 |  |  |" in text
    assert "| GiNZA | Python, one thread | 5 | 1.0 |  |  |" in text
    assert all(text.count(f"\n| {job.name} |") == 3 for job in speed.workloads.jobs())


def test_a_machine_that_slows_steadily_leaves_the_ratios_alone(rates):
    slowness = count(1)
    ours = {("a", "Python"): lambda: next(slowness), ("b", "Python"): lambda: 2 * next(slowness)}
    peers = {("peer", "Python"): lambda: 10 * next(slowness)}
    rows = rates.comparison(ours, peers, 600)
    assert [row[3] for row in rows] == ["1.0", "10.0", "5.0"]
    assert rows[1][-1] == "300 and 150"


def test_growth_is_the_book_over_its_tenth(speed):
    times = {"Tenth": speed.Result(0.5, 0, 0), "Book": speed.Result(6, 0, 0)}
    _, row = speed.by_size("Seconds", {"parse": times}, "command")
    assert row == ["parse", "", "", "", "0.500", "6.00", "12.0"]
