import json
import shlex

import pytest

HOSTILE = "</script><!--<img src=x onerror=console.log(1)>{{ 7*7 }}\"'&amp;\u2028"


def board(page):
    """The state and the text of each cell, by op, backend and column."""
    script = """() => {
      const columns = [...document.querySelectorAll("#board thead th")].map((each) => each.textContent);
      return [...document.querySelectorAll("#board .cell")].map((cell) => {
        const [op, target] = [...cell.closest("tr").cells].map((each) => each.textContent);
        return [`${op} ${target} ${columns[cell.parentNode.cellIndex]}`, `${cell.classList[1]} ${cell.textContent}`];
      });
    }"""
    return dict(page.evaluate(script))


def ops(page):
    return page.locator("#board tbody th b").all_text_contents()


@pytest.fixture
def mixed(reports):
    torch = [{}, {"ulp": 0.7}, {"check": "zero_size"}, {"dtype": "float16"}, reports.known(dtype="float16")]
    torch += [{"op": "sum"}, reports.failed("the kernel raised ValueError: empty", op="sum", check="zero_size")]
    refused = reports.known(backend="paddle", dtype="float16", status="unsupported")
    paddle = [refused, refused | {"check": "zero_size"}, {"backend": "paddle", "check": "zero_size"}]
    paddle += [{"backend": "paddle", "status": "skipped", "message": "the layout was copied away"}]
    return reports.write(torch, "torch.json"), reports.write(paddle, "paddle.json")


def test_the_board_tells_each_state_apart_and_keeps_0_size_to_its_own_column(open_page, mixed):
    page = open_page(*mixed)
    assert board(page) == {
        "sum torch-cpu float32": "passed 0.5",
        "sum torch-cpu 0-size": "failed 1 FAIL",
        "relu paddle-cpu float32": "skipped -",
        "relu paddle-cpu float16": "unsupported n/a",
        "relu paddle-cpu 0-size": "passed ok",
        "relu torch-cpu float32": "passed 0.7",
        "relu torch-cpu float16": "known 3x* 1 known",
        "relu torch-cpu 0-size": "passed ok",
    }
    assert ops(page)[0] == "sum"
    totals = page.locator("#totals li").all_text_contents()
    assert totals == ["6 passed", "1 failed", "1 known", "2 unsupported", "1 skipped"]
    assert not page.locator(".caveat:visible").count()


def test_search_and_filters_combine_and_survive_a_reload(open_page, mixed):
    page = open_page(*mixed)
    for words, found in {
        "RELU torch": ["relu"],
        "valueerror": ["sum"],
        "sum": ["sum", "relu", "relu"],
        "?(": [],
    }.items():
        page.get_by_label("Search").fill(words)
        assert ops(page) == found
    assert page.locator("#no-match").is_visible()
    page.get_by_label("Search").fill("")
    page.get_by_label("Status").select_option("passed")
    page.get_by_label("Backend").select_option("torch-cpu")
    page.get_by_label("Dtype").select_option("0-size")
    page.locator("#board .cell").click()
    page.reload()
    assert board(page) == {"relu torch-cpu 0-size": "passed ok"}
    assert page.locator("#details h2").text_content() == "relu 0-size · torch-cpu"


def test_a_known_issue_shows_its_cause_and_how_to_see_it_fail(open_page, mixed):
    page = open_page(*mixed)
    page.locator("#board .cell.known").click()
    assert "The sum is kept in 16 bits." in page.locator("#details .card.known").text_content()
    assert page.locator(".rerun").text_content() == "optest run relu --dtype float16 --case case4 --no-known"
    page.locator("#board .cell.skipped").click()
    assert "the layout was copied away" in page.locator("#details").text_content()


def test_a_real_failure_has_its_message_its_pictures_and_a_rerun_that_repeats_it(open_page, numpy_suite, run_optest):
    spec = """
        dims: {M: [3], N: [10]}
        inputs: {x: {shape: [M, N]}}
        dtypes: [float32]
        reference: x * 2
        kernels:
          numpy: x * 2 * (np.arange(N) < 8)
    """
    numpy_suite({"specs/double.yaml": spec})
    finished = run_optest("run", "--check", "forward", "--seed", "7", "--json", "results.json")
    assert finished.code == 1, finished.output
    page = open_page("results.json")
    message = page.locator(".message").text_content()
    blocks = page.locator(".map rect").evaluate_all("(all) => all.map((each) => each.classList.contains('wrong'))")
    assert blocks == ([False] * 8 + [True] * 2) * 3
    assert page.locator(".plot circle.wrong").count() and page.locator(".plot circle.right").count()
    assert "NaN" not in page.locator(".plot svg").inner_html()
    again = run_optest(*shlex.split(page.locator(".rerun").text_content())[1:])
    assert [each["message"] for each in again.results] == [message]


def test_each_failure_of_a_cause_can_be_reached(open_page, reports):
    replayed = reports.failed("third", line=12, rerun="optest replay calls.txt --line 12")
    page = open_page(reports.write([reports.failed("first"), reports.failed("second"), replayed]))
    page.get_by_label("Next case").click()
    assert page.locator(".message").text_content() == "second"
    page.get_by_label("Case", exact=True).select_option(label="line 12 · float32 · forward · case2")
    assert page.locator(".rerun").text_content() == "optest replay calls.txt --line 12"


def test_past_the_limit_a_few_failures_of_each_cause_are_kept_and_all_are_counted(open_page, reports, monkeypatch):
    monkeypatch.setattr("optest.report.html.evidence.MOST_FAILURES", 5)
    page = open_page(reports.write([reports.failed()] * 9 + [reports.failed(op="sum")] * 9))
    assert set(board(page).values()) == {"failed 9 FAIL"}
    assert "4 more cases like these" in page.locator("#details").text_content()
    page.locator("#board .cell").last.click()
    assert page.locator("#details option").count() == 3


def test_what_a_partial_run_did_not_reach_is_not_shown_as_passed(open_page, reports):
    done = [{}, {"dtype": "float16"}, {"dtype": "bfloat16"}]
    jobs = [*done, {"dtype": "float16", "check": "gradient"}, {"op": "sum"}]
    page = open_page(reports.write(done, jobs=jobs, planned=10))
    assert page.locator("h1").text_content() == "No verdict: 7 cases did not run"
    assert "Partial: in results.json" in page.get_by_role("note").text_content()
    assert list(board(page).values()) == ["passed 0.5", "partial partial", "partial partial", "partial not run"]


def test_text_from_results_stays_text(open_page, reports):
    picture = {"subject": HOSTILE, "shape": [], "unit": "ulp", "map": ["x"]}
    picture["plots"] = [{"against": HOSTILE, "right": [], "wrong": [[None, None]]}]
    named = dict.fromkeys(("op", "backend", "device", "kernel", "check", "case"), HOSTILE)
    named |= {"findings": [{"kind": HOSTILE, "subject": HOSTILE}], "properties": {HOSTILE: "kept"}}
    unread = {"dtype": "", "status": "skipped", "message": HOSTILE + "\ud800"}
    environment = {"seed": 0, "backends": {HOSTILE: {HOSTILE: HOSTILE}}}
    records = [reports.failed(HOSTILE, picture=picture, **named), unread]
    page = open_page(reports.write(records, environment=environment, other_flags=["--keeps", HOSTILE]))
    page.locator("#lead li button").click()
    page.reload()
    assert shlex.split(page.locator("#runs code").text_content()) == ["--keeps", HOSTILE]
    assert page.locator("#lead .title").text_content() == f"{HOSTILE}: {HOSTILE}"
    assert page.locator(".properties .cell").text_content() == f"{HOSTILE}: kept"
    assert ops(page) == [HOSTILE]
    assert page.locator(".message").text_content() == HOSTILE
    assert shlex.split(page.locator(".rerun").text_content())[2] == HOSTILE
    assert HOSTILE in page.locator("#unplaced").text_content()
    assert not page.locator("img").count()


def test_rows_are_drawn_as_they_are_scrolled_to_and_search_finds_the_rest(open_page, reports):
    page = open_page(reports.write([{"op": f"op{at:03}"} for at in range(500)]))
    drawn = len(ops(page))
    assert drawn < 200
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    page.locator("#board tbody tr").nth(drawn).wait_for()
    page.get_by_label("Search").fill("op499")
    assert ops(page) == ["op499"]


def test_the_page_does_not_grow_with_the_cases_that_passed_or_are_known(reports):
    sizes = [
        reports.made("--html", "report.html", [reports.write([{}, reports.known()] * count)]).stat().st_size
        for count in (1, 2000)
    ]
    assert sizes[1] - sizes[0] < 100


def test_on_a_narrow_window_nothing_sticks_out_and_the_details_close(open_page, reports):
    failure = reports.failed("x" * 300, op="a_very_long_name_" * 5)
    page = open_page(reports.write([failure, *({"dtype": f"int{bits}"} for bits in (8, 16, 32, 64))]), width=360)
    assert page.locator("#details").is_hidden()
    page.locator("#board .cell.failed").click()
    for part in ("html", "#details"):
        assert page.locator(part).evaluate("(each) => each.scrollWidth") <= 360
    page.keyboard.press("Escape")
    assert page.locator("#details").is_hidden()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_cells_are_readable_in_both_schemes(open_page, mixed, scheme):
    def luminance(colour):
        channels = [each / 255 for each in json.loads(colour.replace("rgb(", "[").replace(")", "]"))]
        linear = [each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    script = "(all) => all.map((each) => getComputedStyle(each)).map((each) => [each.color, each.backgroundColor])"
    pairs = open_page(*mixed, scheme=scheme).locator("body, .cell:not(.skipped)").evaluate_all(script)
    assert (luminance(pairs[0][1]) < 0.5) == (scheme == "dark")
    for pair in pairs:
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair


def test_results_with_no_case_give_no_verdict(open_page, reports):
    page = open_page(reports.write([]))
    assert page.locator("h1").text_content() == "No verdict: no case passed"
