"""What the page says first, and that it makes no kernel look safer than it is."""

import json
import shlex

import pytest

SCRATCH, ROUNDED = ("modified", "x"), ("inaccurate", "out", 3)
SPEC = """
    dims: {N: [3, 10]}
    inputs: {x: {shape: [N]}}
    dtypes: [float32, float64]
    reference: x * 2
    kernels:
      numpy: x * 2 * (np.arange(N) < 8)
"""


def lead(page):
    script = "(all) => all.map((each) => [each.closest('section').dataset.section, each.textContent])"
    return [tuple(each) for each in page.locator("#lead li").evaluate_all(script)]


def cells(page):
    return page.locator("#board .cell").all_text_contents()


def test_the_page_leads_with_what_is_wrong_on_the_most_ordinary_input(open_page, reports):
    changes = [reports.graded("imprecise", SCRATCH, ROUNDED, op="loss", case="3-normal")] * 9
    changes += [reports.graded("wrong", ("crashed", ""), op="abs", case="3-nan_body")]
    gradient = ("inaccurate", "grad_x", 900)
    changes += [reports.graded("wrong", SCRATCH, ROUNDED, gradient, op="loss", case="3x5-normal-transposed.x")]
    page = open_page(reports.write(changes))
    assert [(section, text.partition(" torch-cpu ")[2].split(" · ")) for section, text in lead(page)] == [
        (
            "wrong",
            [
                "grad_x is over budget 1 case in float32",
                "up to 900× the budget",  # noqa: RUF001
                "most ordinary input: normal values, with x not contiguous (transposed)",
            ],
        ),
        ("wrong", ["the kernel's process crashed 1 case in float32", "most ordinary input: values with NaN"]),
        (
            "imprecise",
            [
                "out is over budget 10 cases in float32",
                "up to 3× the budget",  # noqa: RUF001
                "most ordinary input: normal contiguous values",
            ],
        ),
        (
            "limit",
            ["the kernel changed its input x 10 cases in float32", "most ordinary input: normal contiguous values"],
        ),
        ("accuracy", ["has wrong values in 1 case, and otherwise meets native accuracy but not strict in float32"]),
    ]
    assert cells(page) == ["10 FAIL 1 wrong", "1 FAIL wrong"]
    assert page.locator("#details h3").all_text_contents()[:3] == ["Wrong", "Imprecise", "Limits"]
    page.locator("#lead [data-section=limit] li button").click()
    assert page.locator(".card[open] summary b").text_content() == "the kernel changed its input x"


def test_a_long_list_of_causes_shows_the_rest_on_request(open_page, reports):
    page = open_page(reports.write([reports.failed(op=f"op{at}") for at in range(9)]))
    assert [section for section, _ in lead(page)] == ["failed"] * 4
    page.get_by_role("button", name="Show 5 more").click()
    assert len(lead(page)) == 9


def test_the_limits_of_an_example_are_listed_and_its_cell_is_not_plain_green(open_page, reports):
    refusal = {"status": "skipped", "message": "the kernel raised ValueError: odd", "case": "3-normal"}
    page = open_page(reports.write([{}, refusal | {"limits": [{"kind": "raised", "subject": ""}]}]))
    assert page.locator("h1").text_content() == "No case failed, apart from limits"
    (section, text), _ = lead(page)
    assert section == "limit" and "raised ValueError: odd" in text and "does not fail the run" in text
    assert page.locator("#board .cell.limited").text_content() == "0.5 1 limited"


def test_a_known_issue_shows_its_worst_case_and_how_many_are_affected(open_page, reports):
    excesses = [1.7] * 18 + [40] * 12 + [1175] + [11] * 13
    changes = [{"ulp": 1.8}, *(reports.known(each, case=f"{at}-x300") for at, each in enumerate(excesses))]
    changes[1]["case"] = "3-normal"
    page = open_page(reports.write(changes))
    assert cells(page) == ["1,175x* 44 known"]
    page.locator("#board .cell").click()
    assert page.locator(".message").text_content() == "1175x the budget"
    extent = page.locator(".extent").text_content()
    assert "26 of 44 cases are over 10 times the budget. The worst is 1,175 times" in extent
    page.get_by_role("button", name="Show the most ordinary case").click()
    assert "--case 3-normal" in page.locator(".rerun").text_content()


def test_a_known_issue_is_not_charged_with_what_another_excuses(open_page, reports):
    findings = [{"kind": "dtype", "subject": "out"}, {"kind": "inaccurate", "subject": "out", "excess": 50}]
    issues = {"wide": {"cases": 1, "findings": ["dtype"]}, "narrow-sum": {"cases": 1, "findings": ["inaccurate"]}}
    both = reports.known(findings=findings, known_issues=list(issues))
    page = open_page(reports.write([both], jobs=[{"known_issues": issues}]), link="row=relu/torch-cpu")
    assert page.locator(".card summary b").all_text_contents() == ["narrow-sum", "wide"]
    assert ["50" in each for each in page.locator(".card summary span").all_text_contents()] == [True, False]


@pytest.mark.parametrize("most", [10_000, 0])
def test_a_failure_opens_on_its_worst_case_whichever_shard_has_it(open_page, reports, monkeypatch, most):
    monkeypatch.setattr("optest.report.html.evidence.MOST_FAILURES", most)
    names = []
    for index, excesses in ((1, (2, 3, 4, 5)), (2, (6, 7, 8, 800, 9))):
        changes = [
            reports.graded("wrong", ("inaccurate", "out", each), message=f"{each}x", id=str(each)) for each in excesses
        ]
        names.append(reports.write(changes, f"{index}.json", shard={"index": index, "count": 2, "devices": {}}))
    page = open_page(*names)
    assert page.locator(".message").text_content() == "800x"
    assert "1 of 9 cases is over 10 times" in page.locator(".extent").text_content()


def test_a_cell_whose_check_is_in_a_missing_shard_is_not_green(open_page, reports):
    done = [{}, {"dtype": "float16"}]
    jobs = [{"checks": ["forward", "gradient"]}, {"dtype": "float16", "checks": ["forward"]}]
    shard = {"index": 1, "count": 2, "devices": {}}
    page = open_page(reports.write(done, jobs=jobs, shard=shard, rerun_flags=["--level", "quick"]))
    assert cells(page) == ["partial", "0.5"]
    assert page.locator("#runs").inner_text() == "the sharded run on torch-cpu --level quick"
    page.get_by_label("Status").select_option("partial")
    page.locator("#board .cell.partial").click()
    assert "gradientnot run" in page.locator(".tallies").text_content()


def test_a_partial_cell_still_shows_its_worst_known_case(open_page, reports):
    page = open_page(reports.write([{}, reports.known(1175)], planned=5))
    assert cells(page) == ["partial 1,175x* in 1 known"]


def test_a_replayed_call_that_may_be_wrong_leaves_no_verdict(open_page, reports):
    command = {"line": 1, "rerun": "optest replay calls.txt --no-known --line 1"}
    page = open_page(reports.write([command, command | {"status": "skipped", "undecided": True}]))
    assert page.locator("h1").text_content() == "No verdict: 1 replayed call may be wrong"
    assert cells(page) == ["undecided"]
    assert page.locator("#runs code").text_content() == "--no-known"


def test_a_run_that_ignored_known_issues_says_so_beside_its_cells(open_page, reports):
    amber = reports.write([reports.known()], "amber.json")
    red = reports.write([reports.failed(backend="jax")], "red.json", rerun_flags=["--seed", "3", "--no-known"])
    page = open_page(amber, red)
    assert page.locator("#board .target").all_text_contents() == ["jax-cpu --no-known", "torch-cpu"]
    assert "known issues count as failures in red.json" in page.get_by_role("note").text_content()
    assert page.locator(".card .run").text_content() == "From red.json, run with --seed 3 --no-known"


def test_a_real_run_and_a_real_replay_store_the_flags_that_the_page_shows(open_page, numpy_suite, run_optest, tmp_path):
    numpy_suite({"specs/double.yaml": SPEC})
    flags = ["--no-known", "--dtype", "float32", "--check", "forward"]
    assert run_optest("run", *flags, "--json", "run.json").code == 1
    (tmp_path / "calls.txt").write_text('paddle.nn.functional.relu(Tensor([2, 3],"float32"), )\n')
    replay_flags = ["--kernel", "abs(x)", "--backend", "numpy", "--no-known", "--dtype", "float32"]
    replayed = run_optest("replay", "calls.txt", *replay_flags, "--json", "replay.json")
    assert replayed.code == 1, replayed.output
    page = open_page("run.json", "replay.json")
    assert list(map(shlex.split, page.locator("#runs code").all_text_contents())) == [flags, replay_flags]
    page.locator("#lead li button", has_text="relu").first.click()
    record = json.loads((tmp_path / "replay.json").read_text())["results"][0]
    assert page.locator(".card[open] .rerun").text_content() == record["rerun"]


def test_properties_are_in_the_panel_and_found_by_search(open_page, reports):
    def measured(op, dtype, **properties):
        return {"op": op, "dtype": dtype, "check": "execution", "properties": properties}

    changes = [measured("sum", "float32", deterministic="kept", batch_invariant=each) for each in ("broken", "kept")]
    changes += [measured("sum", "float16", batch_invariant="kept", capturable="kept")]
    changes += [measured("scatter", "float32", deterministic="rarely broken", batch_invariant="kept")]
    page = open_page(reports.write(changes), link="row=sum/torch-cpu&cell=float32")
    assert page.locator(".properties .cell").all_text_contents() == ["batch_invariant: broken", "deterministic: kept"]
    for words, found in {"batch invariant broken": ["sum"], "rarely": ["scatter"], "capturable float32": []}.items():
        page.get_by_label("Search").fill(words)
        assert page.locator("#board tbody th b").all_text_contents() == found


def test_the_legend_explains_every_kind_of_cell_and_the_budget(open_page, reports):
    legend = open_page(reports.write([{}])).locator("#legend")
    assert {"12 FAIL", "REFUSED", "ok", "12x*", "partial", "n/a", "-"} < set(legend.locator(".cell").all_inner_texts())
    assert "budget: the largest error" in legend.inner_text()
