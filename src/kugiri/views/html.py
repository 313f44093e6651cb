"""Self-contained pages: one for a document, and an index of many."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath
from urllib.parse import quote

from kugiri.document import Document
from kugiri.views import note_view, text_view, tree_view
from kugiri.views.markup import Markup, header, join, page, tag
from kugiri.views.text import counted, language, one_line

_OPENING = 160


@dataclass(frozen=True, slots=True)
class Entry:
    """What the index shows of a document. It is small, so that a whole corpus's fit in memory."""

    path: str
    id: str
    opening: str
    segments: int
    doubtful: int
    certainties: dict[str, int]


def view(doc: Document) -> tuple[Markup, tuple[str, ...]]:
    """The body of the view that suits the document, and the names of its styles and scripts."""
    if not doc.chunks and doc.tree:
        return tree_view.render(doc), tree_view.ASSETS
    if not doc.chunks and note_view.is_note(doc):
        return note_view.render(doc), note_view.ASSETS
    return text_view.render(doc), text_view.ASSETS


def render(doc: Document) -> str:
    """The document's page."""
    return page(doc.id or "Kugiri", *view(doc))


def entry(doc: Document, path: str | PurePath) -> Entry:
    """The index's line for a document whose page is at `path`, relative to the index."""
    text = doc.text.strip()
    return Entry(
        path=PurePath(path).as_posix(),
        id=doc.id,
        opening=one_line(text[:_OPENING]) + "…" * (len(text) > _OPENING),
        segments=len(doc.segments),
        doubtful=sum(map(tree_view.doubtful, doc.tree)),
        certainties=dict(note_view.certainties(doc)),
    )


def index(entries: Iterable[Entry]) -> str:
    """A page that links to each document's page."""
    entries = list(entries)
    totals: Counter[str] = Counter()
    for item in entries:
        totals.update(item.certainties)
    doubts = any(item.doubtful for item in entries)
    rows = []
    for item in entries:
        # Quoting the colon too keeps a name such as "javascript:x" a file's name.
        link = tag("a", item.id or item.path, href=quote(item.path, errors="surrogateescape"))
        cells = [tag("td", link), tag("td", f"{item.segments:,}", class_="count")]
        cells += [tag("td", f"{item.doubtful:,}", class_="count")] * doubts
        cells += [tag("td", note_view.bar(item.certainties))] * bool(totals)
        opening = tag("td", item.opening, class_="opening", lang=language(item.opening))
        rows.append(tag("tr", *cells, opening))
    counts = ["Segments", *["Doubtful"] * doubts]
    titles = [tag("th", "Document"), *(tag("th", name, class_="count") for name in counts)]
    titles += [*[tag("th", "Certainty")] * bool(totals), tag("th", "Opening")]
    segments = sum(item.segments for item in entries)
    body = [
        header("Documents", counted(len(entries), "document"), counted(segments, "segment")),
        note_view.bar(totals) if totals else "",
        tag("input", type="search", placeholder="Filter by name or opening", aria_label="Filter"),
        tag("table", tag("thead", tag("tr", *titles)), tag("tbody", *rows)),
    ]
    return page("Kugiri: documents", join(body), ["index.css", "index.js"])
