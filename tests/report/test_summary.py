import shlex

from optest.report import summary


def record(status="passed", kind="inaccurate", **fields):
    found = {"op": "softmax", "backend": "torch", "kernel": "torch", "device": "cpu", "dtype": "float32"}
    found |= {"check": "forward", "case": "3x5-normal", "status": status, "message": "what\nwhere", "ulp": None}
    if status not in ("passed", "skipped"):
        found["findings"] = [{"kind": kind, "subject": "out", "excess": None}]
    return found | fields


def test_the_table_shows_the_worst_passing_error_and_never_a_figure_for_a_failure():
    records = [
        record(ulp=0.5),
        record(ulp=1.25e3),
        record(dtype="bfloat16", ulp=0.5),
        record("failed", dtype="bfloat16", ulp=180),
        record(op="sum", ulp=2),
        record("known", op="sum", ulp=900, known_issues=["slip"]),
        record("unsupported", op="sum", dtype="bfloat16"),
        record("skipped", op="max"),
        record("unsupported", op="max", dtype="bfloat16", known_issues=["absent"]),
    ]
    assert list(summary.table(records))[:4] == [
        "worst ulp  float32  bfloat16",
        "softmax      1,250    1 FAIL",
        "sum             2*   REFUSED",
        "max              -       n/a",
    ]


def test_a_wide_miss_speaks_for_its_group():
    misses = {"2-x300": 3.8, "1031-normal": 1100, "4099-normal": 2e14}
    findings = {case: [{"kind": "inaccurate", "subject": "out", "excess": by}] for case, by in misses.items()}
    records = [record("failed", case=case, findings=each) for case, each in findings.items()]
    assert list(summary.failures(records, []))[1].endswith("1031-normal")


def test_failures_are_grouped_by_cause():
    records = [record("failed"), record("failed", dtype="float16", case="9-x8"), record("failed", "modified"), record()]
    lines = list(summary.failures(records, []))
    assert lines[:6] == [
        "",
        "softmax  float32  forward  3x5-normal",
        "  what",
        "  where",
        "  and 1 more case like it (float16; forward), such as 9-x8",
        "  rerun: optest run softmax --dtype float32 --case 3x5-normal",
    ]
    assert sum("rerun" in line for line in lines) == 2


def test_a_rerun_line_survives_the_shell():
    flags = ["--kernel", "f(x, 'a b') $HOME"]
    *_, line = summary.failures([record("failed", kernel="expression")], flags)
    assert shlex.split(line)[3:6] == ["softmax", *flags]


def test_a_rerun_line_names_a_kernel_other_than_torch():
    *_, line = summary.failures([record("failed", kernel="flash")], [])
    assert "--kernel flash" in line


def test_what_was_left_untried_or_skipped_is_listed():
    counts = {("sum", "where", "contiguous"): 3, ("max", "where", "contiguous"): 4, ("sum", "backend", "jax"): 0}
    assert list(summary.untried(counts, [record("skipped", message="it copies"), record()]))[2:] == [
        "  outside `contiguous` (sum, max: 7 cases)",
        "  the jax kernel: choose it with --backend jax (sum)",
        "  skipped, as it copies (softmax: 1 case)",
    ]


def test_an_issue_is_stale_for_each_op_that_it_no_longer_excuses():
    named = {"named_by": ["slip"], "named_in": ["torch.yaml"]}
    records = [record(**named), record("known", **named, known_issues=["slip"]), record(op="sum", **named)]
    assert list(summary.stale_issues(records))[2:] == ["  slip for sum, in known_issues/torch.yaml"]


def test_only_a_run_with_failures_points_to_reproduce_and_does_so_once():
    records = [record("failed"), record("failed", "modified"), record()]
    assert "\n".join([*summary.table(records), *summary.failures(records, [])]).count("--reproduce") == 1
    assert "--reproduce" not in "\n".join(summary.table([record()]))


def test_totals_own_up_to_what_did_not_run():
    assert summary.totals([record(), record("crashed")], 1002) == "1,002 cases: 1 passed, 1 crashed, 1,000 not run"
