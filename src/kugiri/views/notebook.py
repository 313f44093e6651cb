"""How a document shows itself in Jupyter."""

from kugiri.document import Document
from kugiri.views.html import view
from kugiri.views.markup import fragment


def render(doc: Document) -> str:
    """The view of the document's page, as HTML for a cell's output."""
    # Without the last two classes, MathJax would typeset the text between two dollar signs.
    return str(fragment(*view(doc), class_="cell tex2jax_ignore mathjax_ignore"))
