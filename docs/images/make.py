"""Make the screenshots in this folder, or those named: python docs/images/make.py [NAME]...

Needs `playwright`, `chromium` on PATH and a Japanese font. The analyses come from the shipped
models. The texts are invented, and the comparison's reference tree is model-labelled.
"""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

import kugiri
from kugiri import Document, Node, Segment
from kugiri.document import cut
from kugiri.views import comparison, html, svg

STORY = """\
Harbour bridge to close for repairs

The harbour bridge will close for six weeks in March because inspectors found cracks in two of \
its piers. The council said that the damage is not dangerous, but it could spread if salt water \
reaches the steel.

Crews will work day and night to finish before the summer. They will first drain the piers and \
then wrap them in carbon fibre, which is lighter than concrete.

Although a free ferry will run every ten minutes, shop owners fear that customers will stay away.
"""
SENTENCES = (
    "Although the ferry is slower, most people take it because it is free. "
    "The council said that it will run until June."
)
MARKED = (
    "The bridge will close in March |because inspectors found cracks. |The council said "
    "|that the damage is not dangerous, |but it could spread |if salt water reaches the steel. "
    "|Crews will work day and night |to finish before the summer. "
    "|They will first drain the piers |and then wrap them in carbon fibre."
)
REFERENCE = (
    Node((0, 6, 10), "NS", "elaboration-additional"),
    Node((0, 2, 6), "NS", "evaluation-comment"),
    Node((0, 1, 2), "NS", "causal-cause"),
    Node((2, 3, 6), "SN", "attribution-positive"),
    Node((3, 4, 6), "SN", "adversative-concession"),
    Node((4, 5, 6), "NS", "contingency-condition"),
    Node((6, 8, 10), "NS", "elaboration-additional"),
    Node((6, 7, 8), "NS", "purpose-goal"),
    Node((8, 9, 10), "NN", "joint-sequence"),
)
NOTE = """\
【現病歴】
74歳女性。3日前から発熱と右季肋部痛があり、急性胆嚢炎の疑いで当院に紹介された。黄疸は認めない。
【入院経過】
腹部CTで胆嚢の腫大と壁肥厚を認め、急性胆嚢炎と診断した。総胆管結石は否定的であった。\
絶食のうえ抗菌薬を開始したところ、腹痛は速やかに改善した。肝酵素の上昇は薬剤の影響と考えられた。
【退院時方針】
来月に腹腔鏡下胆嚢摘出術を行う予定である。腹痛が再燃した場合は、早めに受診するよう指示した。
"""


def tree(page: Page) -> None:
    page.set_content(html.render(replace(kugiri.load("en")(STORY), id="bridge")))
    page.locator(".row", has_text="salt water").hover()


def diagram(page: Page) -> None:
    picture = svg.render(kugiri.load("en")(SENTENCES))
    page.set_content(f'<!doctype html><body style="width:max-content">{picture}')


def compared(page: Page) -> None:
    text = MARKED.replace("|", "")
    marks = [offset for offset, character in enumerate(MARKED) if character == "|"]
    units = cut(text, (offset - before for before, offset in enumerate(marks)))
    segments = tuple(Segment(*unit) for unit in units)
    gold = [Document(text, "bridge", segments=segments, tree=REFERENCE)]
    predicted = [kugiri.load("en")(text)]
    page.set_viewport_size({"width": 1100, "height": 800})
    page.set_content(comparison.page(gold, predicted, kugiri.score(gold, predicted)))


def clinical(page: Page) -> None:
    page.set_content(html.render(replace(kugiri.load("ja-clinical")(NOTE), id="退院時要約")))


def main() -> None:
    makers = {"tree": tree, "diagram": diagram, "comparison": compared, "clinical": clinical}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for name in sys.argv[1:] or makers:
            page = browser.new_page(
                viewport={"width": 1000, "height": 900}, device_scale_factor=1.5
            )
            makers[name](page)
            page.evaluate("document.querySelector('.kugiri')?.style.setProperty('padding', '20px')")
            page.locator("body").screenshot(path=Path(__file__).with_name(f"{name}.png"))


if __name__ == "__main__":
    main()
