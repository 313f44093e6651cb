"""One EDU a line, as rstWeb imports and RST-DT's .edus files have it."""

from kugiri.document import Document
from kugiri.formats._losses import report, report_spacing, require_segments
from kugiri.formats._units import join, one_line


def loads(data: str) -> Document:
    """Read a segment from each line. A blank line is a paragraph break."""
    lines = data.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    pieces: list[str] = []
    for line in map(str.strip, lines):
        if line or pieces[-1:] != ["\n\n"]:
            pieces.append(line or "\n\n")
    return join(pieces)


def dumps(doc: Document) -> str:
    """Write a line for each segment, and no others, so that line numbers are EDU numbers."""
    require_segments(doc, "edus")
    lines = [one_line(text) for text in doc.segment_texts()]
    report(doc, "edus")
    report_spacing(doc, "edus", " ".join(lines))
    return "".join(f"{line}\n" for line in lines)
