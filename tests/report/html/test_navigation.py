"""Filters, links, the keyboard and windows of every width."""

from urllib.parse import parse_qsl, urlsplit

import pytest

from optest.formats.elements import FORMATS

PHONE = 390
IN_PANEL = "document.getElementById('details').contains(document.activeElement)"


def link(page):
    return dict(parse_qsl(urlsplit(page.url).fragment))


def places(page):
    return page.locator("#board .cell").evaluate_all("(all) => all.map((each) => each.title.split(':')[0])")


def cards(page):
    return page.locator(".card summary b").all_text_contents()


def cell(page, op, dtype):
    return page.locator(f"#board .cell[title^='{op}/'][title*=', {dtype}:']")


@pytest.fixture(params=["whole", "partial", "sharded", "replayed"])
def results(request, reports):
    """The same cases, as each kind of run would have stored them."""
    changes = [{"op": "cumsum", "dtype": each} for each in ("float32", "float16", "bfloat16")]
    changes += [reports.known(op="cumsum", dtype="bfloat16")]
    changes += [reports.graded("wrong", ("inaccurate", "out", each), op="loss", message=f"{each}x") for each in (5, 9)]
    changes += [reports.graded("limit", ("modified", "x"), op="loss")]
    changes += [reports.graded("imprecise", ("bias", "out", 2), op="loss", dtype="float16")]
    changes += [{"op": "relu"}, {"op": "relu", "status": "skipped", "message": "it has no strides"}, {"op": "tanh"}]
    changes = [each | {"id": f"id{at}", "case": f"{at}-normal"} for at, each in enumerate(changes)]
    if request.param == "sharded":
        return [
            reports.write(changes[at::2], f"{at}.json", shard={"index": at + 1, "count": 2, "devices": {}})
            for at in (0, 1)
        ]
    if request.param == "replayed":
        changes = [
            each | {"line": at, "call": "f(x)", "rerun": f"optest replay calls.txt --line {at}"}
            for at, each in enumerate(changes, 1)
        ]
    return [reports.write(changes, planned=len(changes) + 3 * (request.param == "partial"))]


def test_search_finds_dtypes_and_causes_and_each_status_finds_its_cases(open_page, results):
    page = open_page(*results)
    page.get_by_label("Search").fill("cumsum bfloat16")
    assert places(page) == ["cumsum/torch-cpu, bfloat16"]
    for words, found in {"kept in 16 bits": ["cumsum"], "16 bits float16": [], "biased": ["loss"]}.items():
        page.get_by_label("Search").fill(words)
        assert page.locator("#board tbody th b").all_text_contents() == found
    page.get_by_label("Search").fill("")
    for status, found in {"imprecise": ["loss"], "known": ["cumsum"], "skipped": ["relu"]}.items():
        page.get_by_label("Status").select_option(status)
        assert page.locator("#board tbody th b").all_text_contents() == found
    assert page.locator("#board .cell").text_content() == "0.5 1 skipped"
    page.locator("#board .cell").click()
    assert page.locator(".skip").text_content() == "1: it has no strides"


def test_choosing_a_dtype_does_not_hide_its_fault_with_empty_tensors(open_page, reports):
    page = open_page(reports.write([{}, reports.failed(check="zero_size")]), link="column=float32")
    page.locator("#board .cell.failed").click()
    assert cards(page) == ["out is over budget"]


def test_the_skipped_filter_shows_the_lines_that_could_not_be_replayed(open_page, reports):
    page = open_page(reports.write([{}, {"dtype": "", "status": "skipped", "message": "there is no spec"}]))
    page.get_by_label("Status").select_option("skipped")
    assert page.locator("#unplaced li").is_visible()


def test_the_panel_follows_the_filters_and_only_a_choice_goes_into_the_link(open_page, results):
    page = open_page(*results)
    assert cards(page) == ["out is over budget", "the kernel changed its input x"]
    page.get_by_label("Dtype").select_option("float16")
    assert (cards(page), link(page)) == (["out is biased"], {"column": "float16"})
    assert page.locator("#lead .title").all_text_contents() == ["out is biased"]
    page.get_by_label("Dtype").select_option("")
    page.locator("#board th button", has_text="loss").click()
    page.get_by_label("Status").select_option("limit")
    assert (cards(page), link(page)["row"]) == (["the kernel changed its input x"], "loss/torch-cpu")
    page.get_by_role("button", name="Show everything").click()
    page.reload()
    assert len(cards(page)) == 3
    page.get_by_label("Status").select_option("known")
    assert page.locator("#details").is_hidden() and link(page) == {"state": "known"}


def test_the_link_holds_the_chosen_cause_and_case(open_page, results):
    page = open_page(*results)
    assert page.locator(".message").text_content() == "9x"
    page.get_by_label("Next case").click()
    assert link(page)["case"].startswith("float32/forward/4-normal")
    page.reload()
    assert page.locator(".message").text_content() == "5x"
    page.locator(".card summary", has_text="changed its input").click()
    page.reload()
    assert page.locator(".card[open] summary b").all_text_contents() == ["the kernel changed its input x"]


def test_a_link_tells_one_case_of_two_runs_apart(open_page, reports):
    page = open_page(*(reports.write([reports.failed(name)], f"{name}.json") for name in "ab"))
    page.get_by_label("Next case").click()
    page.reload()
    assert page.locator(".message").text_content() == "b"


@pytest.mark.parametrize(
    ("fragment", "lacking", "is_open"),
    [
        ("row=gone/torch-cpu&cell=float32", "row “gone/torch-cpu”", False),
        ("target=jax-cpu", "backend “jax-cpu”", False),
        ("row=relu/torch-cpu&cell=constructor", "cell “constructor”", True),
        ("row=relu/torch-cpu&cause=gone", "cause “gone”", True),
        ("row=relu/torch-cpu&cause=failed/inaccurate/out&case=gone", "case “gone”", True),
    ],
)
def test_a_link_to_what_is_missing_says_so_and_opens_no_other_op(open_page, reports, fragment, lacking, is_open):
    page = open_page(reports.write([reports.failed(op="abs"), reports.failed()]), link=fragment)
    assert f"This report has no {lacking}" in page.locator(".caveat:visible").text_content()
    assert page.locator("#details h2").all_text_contents() == ["relu all dtypes · torch-cpu"] * is_open


@pytest.mark.parametrize("width", [PHONE, 1100, 1900])
def test_no_cell_and_no_backend_is_off_screen_or_covered(open_page, reports, width):
    changes = [reports.failed(dtype=each, backend=name) for each in list(FORMATS)[:14] for name in ("torch", "paddle")]
    page = open_page(reports.write([*changes, reports.failed(check="zero_size")]), width=width)
    hidden = """(all) => all.filter((each) => {
      scrollBy(0, each.getBoundingClientRect().top - 300);
      const { left, right, top, bottom } = each.getBoundingClientRect();
      return [left + 4, right - 4].some((x) => !each.contains(document.elementFromPoint(x, (top + bottom) / 2)));
    }).map((each) => each.title)"""
    parts = page.locator("#board .cell, #board .target")
    assert parts.count() == 31 and parts.evaluate_all(hidden) == []
    if width > PHONE:
        page.locator("#board .cell").last.click()
        assert page.locator("#details").is_visible() and parts.evaluate_all(hidden) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    own_name = page.locator("#board td[data-name]").first.evaluate("(td) => getComputedStyle(td, '::before').content")
    assert page.locator("#board thead").is_visible() or own_name == '"float64"'


def test_on_a_phone_back_closes_the_panel_and_focus_stays_in_it(open_page, results):
    page = open_page(*results, width=PHONE)
    panel, button = page.locator("#details"), cell(page, "loss", "float32")
    button.click()
    assert panel.get_attribute("role") == "dialog"
    for key in ["Shift+Tab"] * 3 + ["Tab"] * 12:
        page.keyboard.press(key)
        assert page.evaluate(IN_PANEL)
    page.get_by_label("Next case").click()
    page.go_back()
    panel.wait_for(state="hidden")
    assert page.url.endswith("report.html") and button.evaluate("(each) => each === document.activeElement")
    page.go_forward()
    assert page.locator(".message").text_content() == "5x"
    page.get_by_label("Close").click()
    page.wait_for_url("**/report.html")  # so closing leaves nothing for Back to undo
    assert panel.is_hidden()


def test_on_a_phone_closing_a_linked_panel_stays_on_the_page(open_page, reports):
    page = open_page(reports.write([reports.failed()]), width=PHONE, link="row=relu/torch-cpu")
    assert page.evaluate(IN_PANEL)
    page.keyboard.press("Escape")
    assert page.locator("#details").is_hidden() and "report.html" in page.url and link(page) == {}


def test_focus_does_not_look_like_the_open_cell(open_page, reports):
    page = open_page(reports.write([{}, {"dtype": "float16"}]))
    chosen, focused = cell(page, "relu", "float32"), cell(page, "relu", "float16")
    chosen.click()
    chosen.focus()
    page.keyboard.press("Tab")
    look = "(each) => [getComputedStyle(each).outlineStyle, getComputedStyle(each).boxShadow !== 'none']"
    assert (chosen.evaluate(look), focused.evaluate(look)) == (["none", True], ["dashed", False])
