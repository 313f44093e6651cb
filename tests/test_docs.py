"""The Python examples in the docs run as they are printed."""

from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[1]

# Each page, and the optional libraries that its examples import.
PAGES = {
    "docs/chunks.md": [],
    "docs/integrations.md": ["spacy", "langchain_text_splitters"],
    "docs/summaries.md": [],
}


def run_page(path):
    """Run a page's Python blocks in order, in one namespace. Tracebacks give the page's lines."""
    tokens = MarkdownIt().parse(path.read_text(encoding="utf-8"))
    blocks = [token for token in tokens if token.type == "fence" and token.info == "python"]
    assert blocks, f"{path} has no Python block"
    namespace = {"__name__": "__page__"}
    for block in blocks:
        exec(compile("\n" * (block.map[0] + 1) + block.content, path, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    for library in PAGES[page]:
        pytest.importorskip(library)
    monkeypatch.chdir(tmp_path)
    run_page(ROOT / page)
    assert capsys.readouterr().out.strip() or any(tmp_path.iterdir())
