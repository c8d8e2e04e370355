import shlex

from optest.report import summary
from optest.report.failures import failures


def record(status="passed", kind="inaccurate", **fields):
    found = {"op": "softmax", "backend": "torch", "kernel": "torch", "device": "cpu", "dtype": "float32"}
    found |= {"check": "forward", "case": "3x5-normal", "status": status, "message": "what\nwhere", "ulp": None}
    if status not in ("passed", "skipped"):
        found["findings"] = [{"kind": kind, "subject": "out", "excess": None}]
    found |= fields
    return {"id": "/".join(found[key] for key in ("op", "dtype", "check", "case")), **found}


def said(records, flags=()):
    return list(filter(None, failures([records], flags)))


def fault(case, *findings, **fields):
    graded = [
        {"kind": kind, "subject": subject, "severity": severity, "text": f"{kind} {subject}"}
        for kind, subject, severity in findings
    ]
    return record("failed", case=case, findings=graded, severity=findings[-1][2], **fields)


def test_what_is_wrong_on_ordinary_values_leads_and_no_finding_hides_behind_another():
    scratch, lost, off = ("modified", "x", "limit"), ("non_finite", "grad_x", "wrong"), ("inaccurate", "out", "wrong")
    records = [fault(f"{n}-normal-grad", scratch) for n in range(30)]
    records += [fault("4-nan_body-grad", scratch, lost), *(fault(f"{n}x3-normal-transposed.x", off) for n in (2, 3, 4))]
    lines = said(records)
    assert lines[:5] == [
        "Wrong:",
        "  softmax: out is over budget (3 cases in float32)",
        "    on normal values, with x not contiguous (transposed); only when x is not contiguous",
        "  softmax: grad_x has a wrong or missing NaN or infinity (1 case in float32)",
        "    on values with NaN; only when an input has a NaN",
    ]
    assert [line for line in lines if "modified x" in line] == [
        "  softmax: modified x (31 cases in float32, such as 0-normal-grad)"
    ]
    assert "  non_finite grad_x" in lines


def test_a_factor_that_most_passes_have_too_is_not_named():
    records = [record(case=f"{n}x3-x8") for n in range(20)] + [record(case=f"{n}-normal") for n in range(6)]
    assert "only when" not in "".join(said([*records, fault("9x9-x8", ("inaccurate", "out", "wrong"))]))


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
        record("unsupported", "unsupported", op="max", dtype="bfloat16", known_issues=["absent"]),
    ]
    assert [" ".join(line.split()) for line in summary.table(records)][:4] == [
        "worst ulp float32 bfloat16",
        "softmax 1,250 1 FAIL",
        "sum wrong* (1 known) REFUSED",
        "max - n/a",
    ]


def test_a_wide_miss_speaks_for_its_group():
    misses = {"2-x300": 3.8, "1031-normal": 1100, "4099-normal": 2e14}
    findings = {case: [{"kind": "inaccurate", "subject": "out", "excess": by}] for case, by in misses.items()}
    records = [record("failed", case=case, findings=each) for case, each in findings.items()]
    assert "softmax  float32  forward  4099-normal" in said(records)


def test_failures_are_grouped_by_cause():
    records = [record("failed"), record("failed", dtype="float16", case="9-x8"), record("failed", "modified"), record()]
    lines = said(records)
    assert lines[lines.index("softmax  float32  forward  3x5-normal") :][:5] == [
        "softmax  float32  forward  3x5-normal",
        "  what",
        "  where",
        "  and 1 more case like it (float16; forward), such as 9-x8",
        "  rerun: optest run softmax --dtype float32 --case 3x5-normal",
    ]
    assert sum("rerun" in line for line in lines) == 2


def test_a_rerun_line_survives_the_shell():
    flags = ["--kernel", "f(x, 'a b') $HOME"]
    *_, line = said([record("failed", kernel="expression")], flags)
    assert shlex.split(line)[3:6] == ["softmax", *flags]


def test_a_rerun_line_names_a_kernel_other_than_torch():
    *_, line = said([record("failed", kernel="flash")], [])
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
    assert "\n".join([*summary.table(records), *said(records, [])]).count("--reproduce") == 1
    assert "--reproduce" not in "\n".join(summary.table([record()]))


def test_totals_own_up_to_what_did_not_run():
    assert summary.totals([record(), record("crashed")], 1002) == "1,002 cases: 1 passed, 1 crashed, 1,000 not run"


def test_a_long_summary_names_its_failures_again_at_the_end():
    records = [record(), record("failed", case="1x5-ties")]
    assert list(summary.failed_cases(records, ops=300)) == [
        "Failed, as shown at the top: softmax float32 forward 1x5-ties"
    ]
    assert not list(summary.failed_cases(records, ops=3)) and not list(summary.failed_cases(records[:1], ops=300))
