"""The pages in headless Chromium."""

import shutil
from dataclasses import replace

import pytest
from test_views import AWKWARD, FERRY, chain, compare, note, random_forest

import kugiri
from kugiri.views import html, svg

NOTE = note(
    ["発熱あり、", "咳はなく、", "肺炎を疑い", "再診予定。"],
    {"role": "description", "certainty": "high"},
    {"role": "description", "certainty": "high", "negated": True},
    {"role": "diagnosis", "certainty": "low", "probable": True},
    {"role": "plan", "certainty": "low"},
)


@pytest.fixture(scope="module")
def tab():
    api = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 1200, "height": 800}, offline=True)
        browser.close()


@pytest.fixture
def show(tab, tmp_path):
    """Opens a file, and fails the test if it logs anything or asks for anything but a file."""
    faults = []

    def fault(event):
        if not getattr(event, "url", "").startswith("file:"):
            faults.append(event)

    def show(text, name="page.html"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        tab.mouse.move(0, 0)
        tab.goto((tmp_path / name).as_uri())
        return tab

    events = "console", "pageerror", "request"
    for event in events:
        tab.on(event, fault)
    yield show
    for event in events:
        tab.remove_listener(event, fault)
    assert not faults


def numbers(page, rows):
    return [int(text) for text in page.locator(f"{rows} .number").all_text_contents()]


def style(element, name, pseudo=None):
    script = "(element, [name, pseudo]) => getComputedStyle(element, pseudo)[name]"
    return element.evaluate(script, [name, pseudo])


def test_pointing_lights_nucleus_and_satellite(show):
    page = show(html.render(FERRY))
    page.get_by_text("because it snowed.").hover()
    assert (numbers(page, ".nucleus"), numbers(page, ".satellite")) == ([3], [4])
    assert "satellite 4 (cause)" in page.inner_text(".status")
    page.get_by_label("Units 2–7").hover()
    assert (numbers(page, ".nucleus"), numbers(page, ".satellite")) == ([5, 6, 7], [2, 3, 4])
    page.hover("h1")
    assert numbers(page, ".nucleus") == []


def test_a_node_folds_to_its_head(show):
    page = show(html.render(FERRY))
    page.get_by_label("Units 2–4").click()
    assert numbers(page, ".row:visible") == [1, 3, 5, 6, 7]
    assert page.locator(".edge:visible").count() == 5
    assert page.get_attribute("[data-folded]", "data-folded") == "2"
    page.get_by_text("Fold all", exact=True).click()
    assert numbers(page, ".row:visible") == [1, 5]
    page.get_by_label("Units 2–7").press("Enter")
    assert numbers(page, ".row:visible") == [1, 3, 5]
    page.get_by_text("Unfold all").click()
    assert numbers(page, ".row:visible") == [1, 2, 3, 4, 5, 6, 7]


def test_the_slider_fades_satellites(show):
    page = show(html.render(FERRY))
    for depth, faded in [("0", [2, 3, 4]), ("2", []), ("1", [2, 4])]:
        page.fill("input", depth)
        assert numbers(page, ".faded") == faded
    assert page.inner_text("output") == "5 of 7 units"
    assert float(style(page.get_by_text("Ann said"), "opacity")) < 0.5


def test_doubtful_nodes_are_marked(show):
    chances = zip(FERRY.tree, [0.1, 0.9, None], strict=True)
    page = show(html.render(replace(FERRY, tree=[replace(n, probability=p) for n, p in chances])))
    label = page.locator(".label.doubtful")
    assert label.all_text_contents() == ["background"]
    assert "?" in style(label, "content", "::after")


@pytest.mark.parametrize("doc", [random_forest(5), chain(["A clause that wraps. " * 5] * 300)])
def test_each_line_meets_its_label_and_the_text_has_room(show, doc):
    page = show(html.render(doc))
    rows = page.locator(".row").evaluate_all(
        """(rows) => rows.map((row) => {
          const edge = row.nextElementSibling, line = edge.getBoundingClientRect();
          const label = row.querySelector(".label").getBoundingClientRect();
          const y = edge.matches(".up") ? line.top : line.bottom;
          return [Math.abs(y - label.top - label.height / 2), line.right - label.left,
                  row.querySelector(".text").clientWidth];
        })"""
    )
    assert len(rows) == len(doc.segments)
    assert all(miss <= 2 and overlap >= 0 and room > 500 for miss, overlap, room in rows)
    assert page.evaluate("document.documentElement.scrollWidth") <= 1200


def test_the_legend_filters_a_note(show):
    page = show(html.render(NOTE))

    def click(value):
        page.click(f".chip[value={value}]")
        return page.locator(".segment:not(.faded)").all_text_contents()

    assert click("description") == ["発熱あり、", "咳はなく、"]
    assert click("plan") == ["発熱あり、", "咳はなく、", "再診予定。"]
    assert click("neither") == ["発熱あり、", "再診予定。"]
    assert click("high") == ["発熱あり、"]
    assert page.inner_text(".status") == "1 of 4 segments"
    for value in ("description", "plan", "neither"):
        click(value)
    assert click("high") == NOTE.segment_texts()


def test_roles_and_flags_are_marked_by_more_than_colour(show):
    page = show(html.render(NOTE))
    segments = page.locator(".segment").all()
    assert len({style(segment, "backgroundColor") for segment in segments}) == 3
    assert [style(segment, "content", "::before")[1] for segment in segments] == list("DDGP")
    for segment, sign, line in zip(segments[1:3], "−?", ["double", "wavy"], strict=True):
        assert sign in style(segment, "content", "::after")
        assert style(segment.locator("span"), "textDecorationStyle") == line
    assert page.locator(".bar span").all_text_contents() == ["high 50%", "low 50%"]


def test_markup_in_the_text_is_shown_literally(show):
    page = show(html.render(chain(AWKWARD, AWKWARD[1], id=AWKWARD[1])))
    assert page.locator(".text").all_inner_texts() == AWKWARD
    assert page.title() == AWKWARD[1]
    page.get_by_text("𠮷田").hover()
    assert page.locator(".row.nucleus .text").all_inner_texts() == ["👩\u200d🔬 stayed."]
    assert AWKWARD[1] in page.text_content(".status")


def test_the_index_filters_and_leads_to_each_page(show, tmp_path):
    kugiri.write([FERRY, replace(NOTE, id="病棟/#1 記録")], tmp_path, format="html")
    page = show((tmp_path / "index.html").read_text(encoding="utf-8"))
    page.fill("input", "肺炎")
    page.locator("a:visible").click()
    assert page.inner_text("h1") == "病棟/#1 記録"


def test_notebook_outputs_work_side_by_side(show):
    cells = "".join(doc._repr_html_() for doc in (FERRY, NOTE, FERRY))
    page = show(f'<!doctype html><meta charset="utf-8"><p class="label row">Mine</p>{cells}')
    page.get_by_label("Units 2–7").first.click()
    assert [numbers(tree, ".row:visible") for tree in page.locator(".tree").all()] == [
        [1, 5],
        [1, 2, 3, 4, 5, 6, 7],
    ]
    assert style(page.get_by_text("Mine"), "display") == "block"


def test_the_comparison_lights_a_node(show):
    page = show(compare(FERRY, chain(FERRY.segment_texts())))
    page.locator(".gold .label", has_text="attribution").hover()
    assert page.locator(".satellite .text").all_text_contents() == ["Ann said"]
    assert page.locator(".nucleus .text").count() == 2


def test_the_diagrams_text_stays_in_its_column(show):
    texts = [
        *AWKWARD,
        "WWW MMM Wow, A HEADLINE IN CAPITALS",
        "夜間は良眠（７時間）。" * 6,
        "x" * 90,
    ]
    page = show(svg.render(chain(texts, "organization-preparation")), "tree.svg")
    script = "(all) => all.map((e) => e.getBBox()).map((b) => [b.x, b.x + b.width, b.y + b.height])"
    boxes = page.locator(".edu").evaluate_all(script)
    width, height = (float(page.get_attribute("svg", name)) for name in ("width", "height"))
    limits = [left for left, _, _ in boxes[1:]] + [width]
    assert len(boxes) == len(texts)
    assert all(box[1] < limit and box[2] < height for box, limit in zip(boxes, limits, strict=True))
