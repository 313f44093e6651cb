"""Scores as plain text."""

from collections.abc import Mapping, Sequence

from rich.cells import cell_len

from kugiri.clinical.labels import FLAGS
from kugiri.scoring.result import Interval, LabelScore, Scores

_TITLES = {
    "seg": "Seg",
    "span": "Span",
    "nuc": "Nuc",
    "rel": "Rel",
    "full": "Full",
    "cut": "Cut F1",
    "f1": "F1",
    "weighted": "weighted F1",
    "macro": "macro F1",
}


def render(scores: Scores, *, tables: bool = True) -> str:
    """The figures, the tables by label and the signature."""
    parts = [_figures(scores)]
    if tables:
        parts += [_by_label(name, rows) for name, rows in scores.labels.items() if rows]
        parts += [
            _confusion(name, rows) for name, rows in scores.confusion.items() if name not in FLAGS
        ]
    notes = []
    if "given:segments" in scores.signature:
        notes.append("The model was given its segments, so these are not scores from raw text.")
    if scores.baseline_signature:
        notes.append(f"Baseline:  {scores.baseline_signature}")
    notes.append(f"Signature: {scores.signature}")
    return "\n\n".join([*filter(None, parts), "\n".join(notes)])


def table(rows: Sequence[Sequence[str]]) -> str:
    """Columns under the first row, the first flush left. A column with no value is left out."""
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    padded = []
    for index, column in enumerate(columns):
        width = max(map(cell_len, column))
        gaps = [" " * (width - cell_len(cell)) for cell in column]
        pairs = zip(gaps, column, strict=True) if index else zip(column, gaps, strict=True)
        padded.append(list(map("".join, pairs)))
    return "\n".join("  ".join(row).rstrip() for row in zip(*padded, strict=True))


def _figures(scores: Scores) -> str:
    if not scores.figures:
        return "The documents are empty, so there is nothing to score."
    rows = [["", "Score", "95% interval", "Baseline", "Difference", "95% interval", "p"]]
    for name, value in scores.figures.items():
        style = ".3f" if name.endswith("kappa") else ".1f"
        row = [_title(name), format(value, style), _interval(scores.intervals.get(name), style)]
        if gap := scores.differences.get(name):
            row += [format(gap.baseline, style), format(gap.difference, f"+{style}")]
            row += [_interval(gap.interval, f"+{style}"), "" if gap.p is None else f"{gap.p:.2g}"]
        rows.append(row + [""] * (len(rows[0]) - len(row)))
    return table(rows)


def _title(name: str) -> str:
    first, _, rest = name.partition("_")
    if not rest:
        return _TITLES[first]
    if first == "e2e":
        return f"End-to-end {rest} F1"
    return f"{first.capitalize()} {_TITLES.get(rest, rest)}"


def _interval(ends: Interval | None, style: str = ".1f") -> str:
    return f"{ends[0]:{style}} to {ends[1]:{style}}" if ends else ""


def _by_label(name: str, labels: Mapping[str, LabelScore]) -> str:
    rows = [[name.capitalize(), "P", "R", "F1", "95% interval", "Gold", "Predicted"]]
    for label, row in labels.items():
        rates = [
            "-" if rate is None else f"{rate:.1f}" for rate in (row.precision, row.recall, row.f1)
        ]
        rows.append([label, *rates, _interval(row.interval), str(row.gold), str(row.predicted)])
    return table(rows)


def _confusion(name: str, counts: Mapping[str, Mapping[str, int]]) -> str:
    """Gold labels down, predicted ones across, numbered so that nine roles fit a terminal."""
    numbers = [str(number) for number in range(1, len(counts) + 1)]
    rows = [[f"Gold {name} \\ predicted", *numbers]]
    for number, (label, row) in zip(numbers, counts.items(), strict=True):
        rows.append([f"{number} {label}", *(str(count or ".") for count in row.values())])
    return table(rows)
