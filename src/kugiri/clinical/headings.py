"""The heading that each segment of a note stands under.

A heading opens a section or a field. A section runs to the next section. A field is a name with its
value on the same line (`家族歴：父が胃癌`), and the text after it is back in the section around it.
"""

import re
import unicodedata
from dataclasses import dataclass, replace

from kugiri.document import Document

_LONGEST = 40

# Patterns see NFKC text, in which colons, round brackets, digits and Latin letters are ASCII.
_BRACKETS = "【】[]<>〈〉《》≪≫〔〕『』"
_BULLETS = "■□◆◇●○◎▼▽▲△★☆*#・"
_TRIM = _BRACKETS + _BULLETS + ":;/|、,.。=-―─ "
_NUMBER = re.compile(r"\(?(\d+|[IVX]+)[.)]\s*")
_DATE = re.compile(
    r"(明治|大正|昭和?|平成|令和|[HRSXY](?=[-+\d年]))[-+−元]?|\([月火水木金土日]\)|午[前後]|朝|夕|夜"
    r"|(術後|入院|発症|産褥|妊娠|第|日齢|病日|POD|day)? ?\d+ ?(病日|日目|[年月日週時分])?|[年頃]",
    re.IGNORECASE,
)
_RECORD_NUMBER = re.compile(r"[A-Z]*\d[-\dA-Z]{3,}")
_COURTESY = re.compile(
    r"拝啓|謹啓|前略|敬具|謹白|草々|御中|机下|侍史|お世話|よろしく|宜しく|ありがと|取り急ぎ|^以上"
    r"|(先生|様|殿|ます|ました|です|ません|ください|が|[すしめべ][るた]|し)$"
)
_RELATIVE = re.compile(
    r"[実義養祖伯叔]?[父母]|両親|[兄弟姉妹夫妻娘孫姪甥]|息子|[長次三][男女]|同胞|血縁"
)
_PERSON = re.compile(rf"({_RELATIVE.pattern}|本人)(親|御?さん|より)?")
_SOAP = re.compile(r"[SOAP](/[SOAP])?|Subjective|Objective|Assessment|Plan", re.IGNORECASE)
_NARRATIVE = re.compile(
    rf"^({_SOAP.pattern}|HPI|Course|病歴|症例\d*|背景|結果|結[語論]|まとめ)$"
    r"|(現病歴|経過|経緯|現症|考察|方針|今後|入院後|退院後)$",
    re.IGNORECASE,
)
_HISTORY = re.compile(
    r"^(CC|PMH|FH|SH)$|(主訴|既往歴?|(家族|生活|社会|職業|喫煙|飲酒|内服|アレルギー)歴|嗜好品?)$"
)
_TESTS = re.compile(r"(所見|検査)(\(.*\))?$")
_TOPIC = re.compile(r".*は[、，,]")
_LEAD = re.compile(r"[【\[<〈《〔]([^\W\d]{1,10})[】\]>〉》〕]|([^\W\d]{2,10}) ?:")
_LIST_ITEM = re.compile(rf"[{_BULLETS}\-①-⑳]|\(?\d+[.)](?!\d)")
_FULL_STOP = re.compile(r"[。．.]$")


@dataclass(frozen=True)
class _Piece:
    """A segment and its place in the layout."""

    text: str
    breaks: int
    """Line breaks before it: 0, 1, or more for a blank line."""
    indented: bool
    alone: bool
    """Whether it has a line to itself."""
    other: bool


def with_headings(doc: Document) -> Document:
    """Set `heading` on each segment of a labelled note. A heading stands under itself.

    Names are in NFKC, without brackets, bullets, numbers or a colon.
    """
    pieces = _pieces(doc)
    names = [_name(piece) for piece in pieces]
    listed = _list_lines(pieces, names)
    last = max((index for index, name in enumerate(names) if name), default=None)
    section = field = None
    in_prose = False
    segments = []
    for index, (piece, name) in enumerate(zip(pieces, names, strict=True)):
        if name and _opens_section(piece, name, is_last=index == last):
            section, field = name, None
        elif name:
            field, in_prose = name, not piece.breaks and bool(_TESTS.search(name))
            if _HISTORY.search(name):
                section = None
        elif piece.breaks and piece.other and _is_date(_plain(piece.text)):
            field = None
            if section and _SOAP.fullmatch(section):
                section = None
        elif (piece.breaks and not listed[index]) or (
            in_prose and _FULL_STOP.search(pieces[index - 1].text)
        ):
            field = None
        segments.append(replace(doc.segments[index], heading=field or section))
    return replace(doc, segments=tuple(segments))


def heading_name(text: str) -> str:
    """A heading as it is reported: `【主　訴】` gives `主訴`."""
    name = _plain(text.lstrip("①②③④⑤⑥⑦⑧⑨⑩")).strip(_TRIM)
    if number := _NUMBER.match(name):
        name = name[number.end() :].strip(_TRIM)
    if name.startswith("(") and name.endswith(")"):
        name = name[1:-1]
    if "(" not in name:
        name = name.removesuffix(")")
    # Short Japanese headings are often spaced out to line up.
    return re.sub(r"(?<=\b[^\W -~]) (?=[^\W -~]\b)", "", name.strip())


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _pieces(doc: Document) -> list[_Piece]:
    ends = [0, *(segment.end for segment in doc.segments)]
    gaps = [doc.text[end : s.start] for end, s in zip(ends, doc.segments, strict=False)]
    breaks = [len(f"{gap}.".splitlines()) - 1 for gap in gaps] + [1]
    breaks[0] = 1
    return [
        _Piece(
            text,
            breaks[index],
            indented=gaps[index].endswith((" ", "\t", "\u3000")),
            alone=bool(breaks[index] and breaks[index + 1]),
            other=doc.segments[index].role == "others",
        )
        for index, text in enumerate(doc.segment_texts())
    ]


def _name(piece: _Piece) -> str | None:
    """The heading that a segment is, or begins with."""
    if piece.other and len(piece.text) <= _LONGEST:
        plain = _plain(piece.text)
        name = heading_name(_TOPIC.sub("", piece.text))
        marked = plain.endswith((*_BRACKETS, ":")) or plain[0] in _BULLETS or _HISTORY.match(name)
        sentence = bool(_FULL_STOP.search(plain)) and not _SOAP.fullmatch(name)
        if (
            (marked or (piece.breaks and not sentence and not _COURTESY.search(name)))
            and any(map(str.isalpha, name))
            and not _is_date(name)
            and not _RECORD_NUMBER.fullmatch(name)
            and not _PERSON.fullmatch(name)
        ):
            return name
    # The common headings count even when they were not cut from their value.
    lead = _LEAD.match(_plain(piece.text[:_LONGEST]))
    name = lead[1] or lead[2] if lead else ""
    return name if _HISTORY.search(name) or _NARRATIVE.search(name) else None


def _is_date(text: str) -> bool:
    return bool(re.search(r"\d|元年|X年", text)) and not any(map(str.isalpha, _DATE.sub("", text)))


def _opens_section(piece: _Piece, name: str, is_last: bool) -> bool:
    if piece.alone and piece.other:
        return True
    bracketed = _plain(piece.text[0]) in _BRACKETS + _BULLETS
    # With no heading after it, a family history would take in the rest of the note.
    endless = is_last and _HISTORY.search(name)
    return bool(_NARRATIVE.search(name) or (bracketed and not endless))


def _list_lines(pieces: list[_Piece], names: list[str | None]) -> list[bool]:
    """Whether each piece, if it begins a line, looks like more of the field on the line above.

    That is so if it is indented, is a list item or starts with a relative, or if only fragments
    with no full stop lie between it and the next heading.
    """
    listed = []
    fragments = False
    for piece, name in zip(reversed(pieces), reversed(names), strict=True):
        fragments = bool(name) or (fragments and not _FULL_STOP.search(piece.text))
        item = piece.indented or _LIST_ITEM.match(piece.text) or _RELATIVE.match(piece.text)
        listed.append(piece.breaks == 1 and bool(item or fragments))
    return listed[::-1]
