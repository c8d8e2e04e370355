def test_the_support_table_says_yes_only_where_cases_passed_and_nothing_was_wrong(reports):
    changes = [{}, {"dtype": "float16"}, reports.known(dtype="float16"), {"dtype": "int64", "status": "skipped"}]
    changes += [reports.known(dtype="bfloat16", status="unsupported"), {"dtype": "bfloat16", "check": "layout"}]
    changes += [{"dtype": "int8", "status": "unsupported"}, {"check": "zero_size", "status": "crashed"}, {"op": "abs"}]
    text = reports.markdown(reports.write(changes))
    assert (
        "### torch-cpu 2.13.0\n\n"
        "| Op | float32 | float16 | bfloat16 | int64 | int8 | 0-size |\n"
        "|---|---|---|---|---|---|---|\n"
        "| abs | yes |  |  |  |  |  |\n"
        "| relu | yes | known issues: 3x (1 known) | no | untested | fails | fails |\n"
    ) in text


def test_the_results_have_the_totals_the_errors_and_one_failure_for_each_cause(reports):
    changes = [{}, {"check": "zero_size"}, reports.failed(dtype="float16"), reports.failed(dtype="float16")]
    text = reports.markdown(reports.write(changes, rerun_flags=["--seed", "3"]))
    assert "**2 cases failed, with 1 cause.**" in text
    assert "| torch-cpu 2.13.0 | 2 | 2 | 0 | 0 | 0 |" in text
    assert "| relu | torch-cpu | 0.5 | 2 FAIL | ok |" in text
    assert text.count("rerun: ") == 1
    assert "rerun: optest run relu --seed 3 --dtype float16 --case case2\n" in text


def test_a_case_that_fails_in_any_file_fails(reports):
    names = reports.write([reports.failed()], "a.json"), reports.write([{}], "b.json")
    assert "| relu | fails |" in reports.markdown(*names)
    assert "**1 case failed" in reports.markdown("a.json", "./a.json")


def test_both_tables_say_that_a_run_was_partial_or_narrowed(reports):
    text = reports.markdown(reports.write([{}], planned=3, narrowed=["ops", "cases"]))
    for part in text.split("## Supported dtypes"):
        assert "Partial: in results.json, 2 of 3 planned cases" in part
        assert "Only some of the cases were run for results.json." in part
    assert "| relu | untested |" in text


def test_a_missing_shard_gives_no_verdict(reports):
    names = [
        reports.write([{"id": f"id{index}"}], f"{index}.json", shard={"index": index, "count": 2, "devices": {}})
        for index in (1, 2)
    ]
    assert "**No case failed.**\n\n### Cases" in reports.markdown(*names)
    alone = reports.markdown(names[0])
    assert "**No verdict" in alone and "Shard 2/2 is missing" in alone


def test_a_pattern_is_shown_with_its_cause(reports):
    passed = [{"case": f"{length}x5-normal"} for length in range(2, 20)]
    failed = [reports.failed(check="layout", case=f"{length}x5-normal-transposed") for length in range(2, 8)]
    assert "\npattern: fails only in the layout transposed" in reports.markdown(reports.write(passed + failed))


def test_the_results_of_a_large_run_fit_a_comment_and_begin_with_failures(reports):
    changes = [{"op": f"a{at}"} for at in range(900)] + [reports.failed("!" * 9000, op=f"z{at}") for at in range(900)]
    results, support = reports.markdown(reports.write(changes)).split("## Supported dtypes")
    assert len(results) < 65_536
    assert "| z0 |" in results and "And 1,740 more rows." in results and "And 880 more causes." in results
    assert support.count("| yes |") == support.count("| fails |") == 900


def test_text_from_results_stays_text(reports):
    text = reports.markdown(reports.write([reports.failed("a\n```\n# b", op="x|<b>\n@y")]))
    assert r"| x\|\<b\> \@y | fails |" in text
    assert "\n````\na\n```\n# b\n" in text


def test_what_is_wrong_leads_and_each_limit_and_the_accuracy_have_a_line(reports):
    scratch, rounded = ("modified", "x"), ("inaccurate", "out", 3)
    changes = [reports.graded("limit", scratch), reports.graded("imprecise", scratch, rounded)]
    changes += [reports.graded("wrong", ("non_finite", "out"), case="3-nan_body"), reports.failed(op="old")]
    changes += [
        reports.graded("wrong", scratch, ("inaccurate", "grad_x", each), case=f"{each}-normal") for each in (20, 900)
    ]
    changes += [{"op": "mine", "limits": [{"kind": "aliased", "subject": "out"}]}]
    text = reports.markdown(reports.write(changes))
    expected = [
        "### Wrong",
        "grad_x is over budget: 2 cases (float32), by up to 900x. The most ordinary input: normal contiguous values.",
        "--case 900-normal",
        "The most ordinary input: values with NaN.",
        "### Failed",
        "### Imprecise",
        "### Limits\n\n- In relu on torch-cpu, the kernel changed its input x: 4 cases",
        "It fails the run.\n- In mine on torch-cpu, out shares memory with an input: 1 case",
        "It does not fail the run.\n\n### Accuracy",
        "otherwise meets native accuracy but not strict in float32.",
        "| relu | torch-cpu | 5 FAIL (3 wrong) |",
        "| mine | with limits |",
    ]
    places = [text.index(each) for each in expected]
    assert places == sorted(places)


def test_a_cell_has_the_worst_known_case_and_a_row_has_the_flags_that_change_its_verdict(reports):
    known = reports.write([{}, reports.known(1.1), reports.known(1175)], "a.json")
    bare = reports.write([reports.failed(backend="jax")], "b.json", rerun_flags=["--seed", "3", "--no-known"])
    results, support = reports.markdown(known, bare).split("## Supported dtypes")
    assert r"| relu | torch-cpu | 1,175x\* (2 known) |" in results
    assert "| relu | jax-cpu --no-known | 1 FAIL |" in results
    assert "| a.json | 3 | 0 | none |\n| b.json | 1 | 0 | --seed 3 --no-known |" in results
    assert "| relu | known issues: 1,175x (2 known) |" in support
    assert "known issues count as failures in b.json" in support


def test_both_sections_have_the_properties_of_each_dtype(reports):
    def measured(dtype, **properties):
        return {"check": "execution", "dtype": dtype, "properties": properties}

    kept = [measured(dtype, deterministic="kept") for dtype in ("float32", "float16", "bfloat16")]
    broken = [measured("bfloat16", deterministic="rarely broken", **{"a|b": "broken"})]
    text = reports.markdown(reports.write(broken, "a.json"), reports.write(kept, "b.json"))
    for part in text.split("## Supported dtypes"):
        assert (
            "| Op | Backend | Dtypes | a\\|b | deterministic |\n|---|---|---|---|---|\n"
            "| relu | torch-cpu | bfloat16 | broken | rarely broken |\n"
            "| relu | torch-cpu | float32, float16 |  | kept |\n"
        ) in part
    path = reports.folder / "report.md"
    path.write_text(text[: text.rindex("<!--")])  # without its checksum, it is still known by its lines
    assert reports.markdown("a.json", "b.json") == text
