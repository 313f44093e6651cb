"""Invented clinical notes, kept in `data/` as text with a code after each segment."""

import re
from pathlib import Path

from kugiri.document import Document, Segment

DATA = Path(__file__).parent / "data"

_ROLES = {
    "D": ("description", "high"),
    "A": ("action", "high"),
    "O": ("others", "high"),
    "R": ("result", "middle"),
    "U": ("undefinable", "middle"),
    "E": ("evaluation", "low"),
    "G": ("diagnosis", "low"),
    "P": ("plan", "low"),
    "N": ("nonfact", "low"),
}
_CODE = re.compile(rf"⟦([{''.join(_ROLES)}])(\??)(-?)⟧")
_STRAY = re.compile(r".{0,20}[⟦⟧].{0,5}")


def read_invented_notes(kind: str = "*") -> list[Document]:
    """The `notes`, the `contrasts` or both. Like the other sets, they have no sentence layer."""
    notes: list[Document] = []
    for path in sorted(DATA.glob(f"{kind}-*.txt")):
        for number, marked in enumerate(path.read_text(encoding="utf-8").split("\n====\n"), 1):
            notes.append(_parse(marked.strip("\n"), f"{path.stem}-{number}"))
    if not notes:
        raise FileNotFoundError(f"no {kind}-*.txt in {DATA}")
    return notes


def _parse(marked: str, note_id: str) -> Document:
    if stray := _STRAY.search(_CODE.sub("", marked)):
        raise ValueError(f"{note_id}: malformed code in {stray[0]!r}")
    text, segments, position = "", [], 0
    for code in _CODE.finditer(marked):
        piece, position = marked[position : code.start()], code.end()
        if not piece or piece[-1].isspace():
            raise ValueError(f"{note_id}: {code[0]} does not directly follow a segment's text")
        text += piece
        role, certainty = _ROLES[code[1]]
        segments.append(
            Segment(
                start=len(text) - len(piece.lstrip()),
                end=len(text),
                role=role,
                probable=bool(code[2]),
                negated=bool(code[3]),
                certainty="low" if code[2] else certainty,
            )
        )
    if not segments or marked[position:].strip():
        raise ValueError(f"{note_id}: no code after {marked[position:][:40]!r}")
    return Document(text=text, id=note_id, segments=tuple(segments))
