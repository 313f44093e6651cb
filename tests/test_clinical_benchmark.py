"""benchmarks/clinical.py, on notes whose gold labels are the model's own."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import kugiri
from kugiri import Document

ROOT = Path(__file__).resolve().parents[1]
TEXTS = ["骨折は認めないが、靱帯損傷の疑いあり。", "咳が続くため、CTを施行した。明日退院予定。"]


def write_sets(folder, *names):
    model = kugiri.load("ja-clinical")
    for name in names:
        docs = [Document(text, f"{name}{number}") for number, text in enumerate(TEXTS)]
        kugiri.write(model.pipe(docs), folder / f"{name}.jsonl")


def benchmark(*arguments):
    command = [sys.executable, "-X", "utf8", ROOT / "benchmarks" / "clinical.py", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_dev_mode_needs_no_test_notes(tmp_path):
    write_sets(tmp_path, "dev", "dev-physicians")
    assert "| ja-clinical | 100.00 |" in benchmark(tmp_path, "--dev")


def test_the_tables_fill_the_page(tmp_path):
    pytest.importorskip("fugashi")
    write_sets(tmp_path, "test", "dev-physicians")
    marks = [(0, 2, "negative"), (9, 13, "suspicious"), (0, 2, "positive")]
    mentions = [dict(zip(("start", "end", "status"), mark, strict=True)) for mark in marks]
    lines = [json.dumps({"id": n, "text": TEXTS[0], "mentions": mentions}) for n in ("rr_1", "c_1")]
    (tmp_path / "human-certainty.jsonl").write_text("\n".join(lines))
    page = Path(shutil.copy(ROOT / "docs" / "clinical-results.md", tmp_path))
    tables = benchmark(tmp_path, "--fill", page).strip().split("\n\n")
    assert len(tables) == 4
    assert all(f"\n\n{table}\n\n" in page.read_text("utf-8") for table in tables)
    assert "| both | its own | 100.0 (100.0–100.0) |" in tables[0]
    assert tables[2].endswith("| 0.0 (0.0–0.0) of 1 |  | 66.7 (66.7–66.7) |")
