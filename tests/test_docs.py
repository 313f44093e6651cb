"""The docs' Python examples, and their shell examples marked `sh tested`, run as printed."""

import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command

from kugiri.cli import make_app
from kugiri.formats import FORMATS

ROOT = Path(__file__).resolve().parents[1]

# Each page, and the optional libraries that its examples import.
PAGES = {
    "README.md": [],
    "docs/api.md": [],
    "docs/chunks.md": [],
    "docs/clinical.md": [],
    "docs/commands.md": [],
    "docs/corpora.md": [],
    "docs/formats.md": [],
    "docs/integrations.md": ["spacy", "langchain_text_splitters"],
    "docs/summaries.md": [],
    "docs/views.md": [],
}


def run_page(path):
    """Run a page's blocks in order, Python's in one namespace. Tracebacks give the page's lines."""
    tokens = MarkdownIt().parse(path.read_text(encoding="utf-8"))
    blocks = [token for token in tokens if token.info in ("python", "sh tested")]
    assert blocks, f"{path} has no block to run"
    namespace = {"__name__": "__main__"}
    for block in blocks:
        if block.info == "python":
            exec(compile("\n" * (block.map[0] + 1) + block.content, path, "exec"), namespace)
        else:
            subprocess.run(["sh", "-ec", block.content], stdin=subprocess.DEVNULL, check=True)


@pytest.mark.filterwarnings("ignore::kugiri.KugiriWarning")
@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    for library in PAGES[page]:
        pytest.importorskip(library)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    run_page(ROOT / page)
    assert capsys.readouterr().out.strip() or any(tmp_path.iterdir())


def test_the_reference_has_every_command_and_format_and_only_real_options():
    page = (ROOT / "docs/commands.md").read_text(encoding="utf-8")
    commands = get_command(make_app()).commands
    assert [name for name in commands if not re.search(rf"\| \[?`{name}\b", page)] == []
    parameters = [parameter for command in commands.values() for parameter in command.params]
    options = {name for one in parameters for name in (*one.opts, *one.secondary_opts)}
    assert set(re.findall(r"--[a-z][a-z-]*", page)) - options == {"--help", "--version"}
    page = (ROOT / "docs/formats.md").read_text(encoding="utf-8")
    assert [name for name in FORMATS if f"`{name}`" not in page] == []
