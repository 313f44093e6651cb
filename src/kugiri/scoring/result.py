"""What `score` returns."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from kugiri.scoring.parseval import MEASURES

Interval = tuple[float, float]


@dataclass(frozen=True, slots=True)
class LabelScore:
    """One row of a table by label. `gold`, `predicted` and `matched` are counts."""

    precision: float | None
    recall: float | None
    f1: float
    interval: Interval | None
    gold: int
    predicted: int
    matched: int


@dataclass(frozen=True, slots=True)
class Difference:
    """How far a figure is above the baseline's, with a paired bootstrap's two-sided p."""

    baseline: float
    difference: float
    interval: Interval | None
    p: float | None


@dataclass(frozen=True, slots=True)
class Scores:
    """Scores from 0 to 100, and kappas from -1 to 1. Print it for a report.

    `figures` holds only the measures that apply to the data. `seg`, `span`, `nuc`, `rel` and
    `full` are None where they do not.
    """

    signature: str
    documents: int
    figures: Mapping[str, float]
    intervals: Mapping[str, Interval] = field(default_factory=dict)
    """The 95% bootstrap interval of each figure."""
    labels: Mapping[str, Mapping[str, LabelScore]] = field(default_factory=dict)
    """A table for each of "relation", "role", "probable", "negated" and "certainty"."""
    confusion: Mapping[str, Mapping[str, Mapping[str, int]]] = field(default_factory=dict)
    """Counts of clinical segments by kind of label, then gold label, then predicted label."""
    differences: Mapping[str, Difference] = field(default_factory=dict)
    baseline_signature: str | None = None

    @property
    def seg(self) -> float | None:
        """F1 of segment starts."""
        return self.figures.get("seg")

    @property
    def span(self) -> float | None:
        """Parseval F1 of ranges."""
        return self.figures.get("span")

    @property
    def nuc(self) -> float | None:
        """Parseval F1 of ranges with their nuclearity."""
        return self.figures.get("nuc")

    @property
    def rel(self) -> float | None:
        """Parseval F1 of ranges with their relation."""
        return self.figures.get("rel")

    @property
    def full(self) -> float | None:
        """Parseval F1 of ranges with both."""
        return self.figures.get("full")

    def headline(self) -> dict[str, float]:
        """The few figures whose mean should choose between models."""
        cuts = "cut" if "cut" in self.figures else "seg"
        names = cuts, "full", "e2e_role", "e2e_probable", "e2e_negated"
        return {name: self.figures[name] for name in names if name in self.figures}

    def to_dict(self) -> dict[str, Any]:
        """What `kugiri score --json` prints: the figures at the top level, then the rest."""
        rest = asdict(self)
        figures: dict[str, Any] = dict.fromkeys(("seg", *MEASURES)) | rest.pop("figures")
        return figures | rest

    def __str__(self) -> str:
        from kugiri.scoring.report import render

        return render(self)
