import re

import pytest

from kugiri import Document, Segment
from kugiri.clinical.headings import heading_name, with_headings
from kugiri.clinical.labels import ROLES, certainty


def note(marked):
    """A note cut at `|` and line ends, in which `{...}` is a segment of the role `others`."""
    text, segments = "", []
    for part in re.split(r"(\{.*?\}|\||\s*\n\s*)", marked):
        piece = part.strip("{|}")
        if piece.strip():
            role = "others" if part.startswith("{") else "description"
            start = len(text) + len(piece) - len(piece.lstrip())
            segments.append(Segment(start, len(text) + len(piece.rstrip()), role))
        text += piece
    return Document(text, segments=tuple(segments))


def test_certainty_is_the_roles_level_unless_hedged():
    levels = [certainty(role, False) for role in ROLES]
    assert levels == ["high"] * 3 + ["middle"] * 2 + ["low"] * 4
    assert {certainty(role, True) for role in ROLES} == {"low"}
    assert certainty("allergy", False) is None
    assert certainty("allergy", True) is None


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("【家族歴】", "家族歴"),
        ("家族歴：", "家族歴"),
        ("【主　　訴】", "主訴"),
        ("＜既往歴＞", "既往歴"),
        ("Ⅱ．入院後経過", "入院後経過"),
        ("1）現病歴", "現病歴"),
        ("②排尿", "排尿"),
        ("■退院時処方", "退院時処方"),
        ("Ｓ）", "S"),
        ("（Ｏ）", "O"),
        ("A/P:", "A/P"),
        ("血液所見（空腹時）：", "血液所見(空腹時)"),
        ("[Problem list]", "Problem list"),
    ],
)
def test_heading_names(text, name):
    assert heading_name(text) == name


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("頭痛あり。\n{【経過】}\n改善した。\n\n退院。", "- 経過 経過 経過"),
        (
            "{主訴：}頭痛\r\n\r\n\r\n{現病歴：}昨夜から。\n今朝受診。",
            "主訴 主訴 現病歴 現病歴 現病歴",
        ),
        # A field ends with its line, unless the next lines look like more of it.
        ("{家族歴：}父が胃癌。\n昨夜から腹痛。", "家族歴 家族歴 -"),
        ("{家族歴：}なし\n昨夜から腹痛あり", "家族歴 家族歴 -"),
        ("{【家族歴】}なし\n昨夜から腹痛。", "家族歴 家族歴 -"),
        ("{家族歴：}父が胃癌。\n母が喘息。\n昨夜から腹痛。", "家族歴 家族歴 家族歴 -"),
        ("{既往歴：}喘息\n　　痛風\n・胆石\n\n・腹痛", "既往歴 既往歴 既往歴 既往歴 -"),
        ("{既往歴：}喘息\n痛風\n{内服：}なし", "既往歴 既往歴 既往歴 内服 内服"),
        ("{【既往歴】}喘息。\n昨年胃切除。\n{【経過】}", "既往歴 既往歴 既往歴 経過"),
        ("{主訴：}咳。{家族歴：}父が胃癌。|兄も同様。", "主訴 主訴 家族歴 家族歴 家族歴"),
        # After a field, the section around it goes on.
        ("{【経過】}\n{病理：}腺癌。\n退院した。", "経過 病理 病理 経過"),
        ("{現症：}整。{尿所見：}蛋白なし。|CTで腫瘤。", "現症 現症 尿所見 尿所見 現症"),
        ("{家族歴：}\n父が胃癌\n{既往歴：}喘息\n腹痛あり。", "家族歴 家族歴 既往歴 既往歴 -"),
        # Dates, greetings, relatives and record numbers are not headings.
        ("{【経過】}\n{4/2}\n解熱。\n{X－1年：}退院。", "経過 経過 経過 経過 経過"),
        ("{P)}採血。\n{2024/4/2（火）}\n解熱。", "P P - -"),
        ("{内科　ご担当先生}\n{お世話になっております。}\n腹痛あり。\n{敬具}", "- - - -"),
        ("{【家族歴】}\n{父：}胃癌", "家族歴 家族歴 家族歴"),
        ("{【204B17】}\n腹痛あり。", "- -"),
        # The user's own segments may keep a heading with its value.
        ("家族歴：父が胃癌\n【現病歴】腹痛あり。\nCRP：3.2", "家族歴 現病歴 現病歴"),
        ("", ""),
    ],
)
def test_scope(marked, expected):
    headings = [segment.heading or "-" for segment in with_headings(note(marked)).segments]
    assert headings == expected.split()
