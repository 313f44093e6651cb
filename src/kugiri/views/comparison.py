"""Gold beside predicted, on either side of their common text, with the differences marked."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from kugiri.document import Document, Segment, Span
from kugiri.errors import KugiriError
from kugiri.relations import RelationMap, relabel
from kugiri.scoring import Scores, match_nodes
from kugiri.scoring.pairing import pair
from kugiri.tree import binarise
from kugiri.views import chart as bars
from kugiri.views import markup, tree_view
from kugiri.views.markup import Markup, classes, header, join, tag
from kugiri.views.outline import outline
from kugiri.views.text import clinical_labels, counted, language, one_line

_FIGURES = {
    "seg": "Seg",
    "cut": "Cut F1",
    "span": "Span",
    "nuc": "Nuc",
    "rel": "Rel",
    "full": "Full",
    "role_weighted": "Role F1",
    "probable_f1": "Probable F1",
    "negated_f1": "Negated F1",
    "certainty_accuracy": "Certainty accuracy",
}
_VERDICTS = {"same": "same", "differs": "other label", "alone": "span on this side only"}
_CUT = "cut on this side only"


@dataclass(frozen=True, slots=True)
class _Side:
    """One analysis drawn on the common rows. `labels` and `numbers` are by row."""

    labels: dict[int, Markup]
    numbers: dict[int, int]
    edges: list[Markup]
    size: tuple[int, int]
    verdicts: Counter[str]


def chart(scores: Scores) -> str:
    """The SVG chart of F1 by relation, or for clinical notes by role."""
    if not (kinds := _charted(scores)):
        raise KugiriError("there is nothing to chart: the two sides need relations or roles.")
    return bars.render(kinds[0], scores.labels[kinds[0]])


def page(
    gold: Sequence[Document],
    predicted: Iterable[Document],
    scores: Scores,
    mapping: RelationMap | None = None,
) -> str:
    """The page of `scores`, and of each pair of documents that they were computed from.

    Trees are shown as original Parseval sees them: binarised, and relabelled by any `mapping`.
    """
    pairs = zip(gold, pair(gold, predicted), strict=True)
    sections = [_section(*sides, scores, mapping, n) for n, sides in enumerate(pairs, 1)]
    figures = [_figure(scores, name) for name in _FIGURES if name in scores.figures]
    keys = [tag("span", text, class_=f"label {name}") for name, text in _VERDICTS.items()]
    keys.append(tag("span", _CUT, class_="cut"))
    body = [
        header("Gold and predicted", counted(len(gold), "document")),
        tag("div", *figures, class_="figures"),
        tag("p", scores.signature, class_="signature"),
        tag("div", *keys, class_="controls"),
        *sections,
    ]
    if kinds := _charted(scores):
        title = tag("summary", tag("b", f"F1 by {kinds[0]}"))
        # One document's counts are too few to say much, so its trees come first.
        shown = "" if len(gold) > 1 else None
        body.insert(3, tag("details", title, Markup(chart(scores)), open=shown))
    assets = ["outline.css", "comparison.css", "comparison.js"]
    return markup.page("Kugiri: gold and predicted", join(body), assets)


def _charted(scores: Scores) -> list[str]:
    return [kind for kind in ("relation", "role") if scores.labels.get(kind)]


def _figure(scores: Scores, name: str) -> Markup:
    ends = scores.intervals.get(name)
    interval = tag("small", f"{ends[0]:.1f} to {ends[1]:.1f}", title="95% interval") if ends else ""
    return tag("div", _FIGURES[name], tag("b", f"{scores.figures[name]:.1f}"), interval)


def _section(
    gold: Document, predicted: Document, scores: Scores, mapping: RelationMap | None, number: int
) -> Markup:
    # A row begins wherever either side cuts, so that the two sides share every row.
    starts = sorted({segment.start for doc in (gold, predicted) for segment in doc.segments})
    rows = {start: row for row, start in enumerate(starts)}
    if "relation" in scores.labels:
        noun = "node"
        ours, theirs = match_nodes(gold, predicted, mapping)
        gold, predicted = (
            binarise(relabel(d, mapping) if mapping else d) for d in (gold, predicted)
        )
        left = _tree_side(gold, predicted, ours, rows, "gold")
        right = _tree_side(predicted, gold, theirs, rows, "predicted")
    else:
        noun = "segment"
        tasks = list(scores.confusion)
        left = _segment_side(gold, predicted, tasks, rows)
        right = _segment_side(predicted, gold, tasks, rows)

    lines = []
    for row, (start, end) in enumerate(zip(starts, [*starts[1:], None], strict=False)):
        cells = [
            *_cells(left, right, row, "gold"),
            tag("span", one_line(gold.text[start:end]), class_="text"),
            *reversed(_cells(right, left, row, "predicted")),
        ]
        lines.append(tag("div", *cells, class_="row", style=f"grid-row:{row + 1}"))
    cuts = len(left.numbers.keys() ^ right.numbers.keys())
    facts = f"{left.verdicts['same']:,} of {counted(left.verdicts.total(), f'gold {noun}')} found"
    facts += f" · {counted(cuts, 'cut')} on one side only"
    # Both sides get the room that the larger needs, which keeps the text in the middle.
    levels, letters = (max(both) for both in zip(left.size, right.size, strict=True))
    style = tree_view.sizes(levels, letters, room=150)
    return tag(
        "details",
        tag("summary", tag("b", gold.id or f"Document {number}"), tag("span", facts)),
        tag("div", tag("span", "Gold"), tag("span", "Predicted"), class_="sides"),
        tag(
            "div",
            *lines,
            *left.edges,
            *right.edges,
            class_="outline",
            style=style,
            lang=language(gold.text),
        ),
        open="" if number == 1 else None,
    )


def _cells(side: _Side, other: _Side, row: int, name: str) -> list[Markup]:
    lone = row in side.numbers and row not in other.numbers
    return [
        tag("span", side.labels.get(row, ""), class_=f"lines {name}"),
        tag(
            "span",
            str(side.numbers.get(row, "")),
            class_=classes("number", name, cut=lone),
            title=_CUT if lone else None,
        ),
    ]


def _tree_side(
    doc: Document,
    other: Document,
    passed: Mapping[Span, frozenset[str]],
    rows: dict[int, int],
    name: str,
) -> _Side:
    forks, branches = outline(doc)
    firsts, others = _firsts(doc, rows), _firsts(other, rows)
    twins = {(others[node.span[0]], others[node.span[1]]): node for node in other.tree}
    labels, edges, verdicts = {}, [], Counter[str]()
    for row, branch in zip(firsts, branches, strict=False):
        if branch is None:
            labels[row] = tag("span", "root", class_="label root")
            edges.append(tree_view.edge(None, row, row, name))
            continue
        node = branch.fork.node
        measures = passed[node.span]
        verdict = "same" if "full" in measures else "differs" if measures else "alone"
        why = _VERDICTS[verdict]
        if verdict == "differs":
            twin = twins[firsts[node.span[0]], firsts[node.span[1]]]
            why = f"the other side has {twin.nuclearity} {twin.label}"
        labels[row] = tag(
            "span",
            branch.relation,
            class_=classes("label", verdict, multi=not branch.satellite),
            title=f"{tree_view.describe(node)} · {why}",
            data_rows=" ".join(str(firsts[bound]) for bound in node.bounds),
            data_nuclearity=node.nuclearity,
        )
        edges.append(tree_view.edge(branch, row, firsts[branch.fork.head], name, verdict))
        verdicts[verdict] += 1
    return _Side(labels, _numbers(doc, rows), edges, tree_view.extent(forks, branches), verdicts)


def _segment_side(
    doc: Document, other: Document, tasks: Sequence[str], rows: dict[int, int]
) -> _Side:
    def values(segment: Segment) -> list[object]:
        return [getattr(segment, task) or None for task in tasks]

    others = {(segment.start, segment.end): values(segment) for segment in other.segments}
    labels, verdicts, letters = {}, Counter[str](), 0
    for segment in doc.segments:
        theirs = others.get((segment.start, segment.end))
        verdict = "alone" if theirs is None else "same" if theirs == values(segment) else "differs"
        text = clinical_labels(segment) or "segment"
        title = f"{text} · {_VERDICTS[verdict]}"
        labels[rows[segment.start]] = tag("span", text, class_=f"label {verdict}", title=title)
        verdicts[verdict] += 1
        letters = max(letters, len(text))
    return _Side(labels, _numbers(doc, rows), [], (0, letters), verdicts)


def _firsts(doc: Document, rows: dict[int, int]) -> list[int]:
    """The row at which each segment begins, then the number of rows."""
    return [*(rows[segment.start] for segment in doc.segments), len(rows)]


def _numbers(doc: Document, rows: dict[int, int]) -> dict[int, int]:
    return {rows[segment.start]: number for number, segment in enumerate(doc.segments, 1)}
