"""A bar chart of F1 by label, as SVG."""

from collections.abc import Mapping

from kugiri.scoring.result import LabelScore
from kugiri.views.markup import tag
from kugiri.views.svg import INK, MUTED, measure, picture
from kugiri.views.text import one_line

_SIZE, _ROW, _TOP, _MARGIN = 12.5, 20, 34, 14
_POINT = 3.8
"""The pixels that one point of F1 takes."""


def render(kind: str, labels: Mapping[str, LabelScore]) -> str:
    """A bar for each label, the commonest in gold first, with its interval where it has one."""
    rows = sorted(labels.items(), key=lambda item: (-item[1].gold, item[0]))
    title = f"F1 by {kind}"
    names = [one_line(name) for name, _ in rows]
    left = _MARGIN + 10 + _SIZE * max(map(measure, [title, *names]))
    right, bottom = left + 100 * _POINT, _TOP + _ROW * len(rows)
    columns = right + 44, right + 98, right + 168

    def cells(y: float, name: str, *values: str) -> list[str]:
        placed = zip((left - 10, *columns), (name, *values), strict=True)
        return [tag("text", text, x=x, y=y) for x, text in placed]

    shapes: list[str] = [
        tag("g", *cells(_TOP - 10, title, "F1", "Gold", "Predicted"), font_weight="bold")
    ]
    for tick in range(0, 101, 20):
        x = left + tick * _POINT
        shapes.append(tag("line", x1=x, x2=x, y1=_TOP - 2, y2=bottom + 2, stroke="#e2e6ec"))
        shapes.append(tag("text", str(tick), x=x, y=bottom + 17, fill=MUTED, text_anchor="middle"))
    for index, (name, (_, row)) in enumerate(zip(names, rows, strict=True)):
        y = _TOP + _ROW * (index + 0.5)
        shapes.append(
            tag("rect", x=left, y=y - 7, width=row.f1 * _POINT, height=14, fill="#7ba3d6")
        )
        if row.interval:
            low, high = (left + end * _POINT for end in row.interval)
            whisker = f"M{low:.1f} {y - 3}v6m0 -3H{high:.1f}m0 -3v6"
            shapes.append(tag("path", d=whisker, stroke=INK, fill="none"))
        shapes += cells(y + 4, name, f"{row.f1:.1f}", f"{row.gold:,}", f"{row.predicted:,}")
    if any(row.interval for _, row in rows):
        shapes.append(tag("text", "Lines: 95% intervals", x=columns[-1], y=bottom + 17, fill=MUTED))
    body = tag("g", *shapes, fill=INK, font_size=_SIZE, text_anchor="end")
    return picture(columns[-1] + _MARGIN, bottom + 18 + _MARGIN, title, body)
