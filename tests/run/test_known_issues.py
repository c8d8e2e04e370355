import math

import pytest

from optest.checks.judging import judge_case
from optest.errors import OptestError
from optest.ops.specs.suites import Suite
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Finding, Verdict, failure
from optest.report.records import is_failure, record
from optest.run.audit.answers import Answer
from optest.run.lint import lint_known_issues, lint_spec
from optest.run.results import conclude
from optest.run.selection import Selection, select
from optest.run.trials import request_of

ISSUE = {"ops": "[op]", "findings": "[inaccurate]", "ceiling": "10", "versions": "'>=2.11,<2.14'", "cause": "Slips."}
TWO_OF_MY_OWN = "{a: {backend: torch, forward: x}, b: {backend: torch, forward: x}}"


class OnTheCpu:
    def environment(self, backend, device):
        return {"device": "cpu"}

    def get(self, backend, device):
        return None


def inaccurate(excess=5.0, subject="out"):
    return Finding("inaccurate", subject, excess)


@pytest.fixture
def spec_with(make_spec):
    def make(
        file="torch-cpu", of="{torch: x, other: {backend: torch, forward: x}}", reference="np.maximum(x, 0)", **keys
    ):
        lines = "".join(f"    {key}: {value}\n" for key, value in (ISSUE | keys).items())
        files = {f"known_issues/{file}.yaml": f"issues:\n  slip:\n{lines}"}
        return make_spec(files=files, kernels=of, grad="[x]", reference=reference)

    return make


def result(spec, *findings, version="2.13.0+cpu", **choices):
    (job,), _ = select([spec], Selection(**{"kernel": "torch", "case": "3x5-normal"} | choices), OnTheCpu())
    return conclude(job, job.cases[0], Verdict(findings, judged=1), version)


@pytest.mark.parametrize(
    ("keys", "status"),
    [
        ({}, "known"),
        (
            {"dtypes": "fp32", "checks": "forward", "kernels": "torch", "subjects": "out", "where": "size == 15"},
            "known",
        ),
        ({"ops": "[another]"}, "failed"),
        ({"dtypes": "[float16]"}, "failed"),
        ({"checks": "[layout]"}, "failed"),
        ({"kernels": "[other]"}, "failed"),
        ({"subjects": "[grad_x]"}, "failed"),
        ({"where": "size > 15"}, "failed"),
        ({"findings": "[non_finite]"}, "failed"),
        ({"file": "torch-cuda"}, "failed"),
        ({"file": "jax-cpu"}, "failed"),
    ],
    ids=str,
)
def test_every_selector_must_match(spec_with, keys, status):
    assert result(spec_with(**keys), inaccurate()).status == status


def test_past_the_ceiling_it_fails_again(spec_with):
    spec = spec_with()
    statuses = [result(spec, inaccurate(excess)).status for excess in (10, 10.1, math.inf, math.nan)]
    assert statuses == ["known", "failed", "failed", "failed"]


@pytest.mark.parametrize(("error", "status"), [(2**-8, "known"), (2**-2, "failed")])
def test_a_native_ceiling_excuses_a_rounding_that_cancels_and_no_larger_error(spec_with, make_spec, error, status):
    spec_with(ceiling=2, accuracy="native")
    spec = make_spec(dtypes="[bfloat16]", reference="x * 1.01 - x", kernels="{torch: x}")
    (job,), _ = select([spec], Selection(kernel="torch", case="3x5-normal"), OnTheCpu())
    expectation = Expectation(job, job.cases[0])
    outcome = Answer(({"out": expectation.inputs["x"] * (0.01 + error)},), expectation.formats).outcome()
    verdict = judge_case(expectation, request_of(expectation), outcome)
    assert verdict.findings[0].excess > 10
    assert conclude(job, job.cases[0], verdict, "2.13.0", expectation).status == status


def test_versions(spec_with):
    spec = spec_with()
    expected = {
        "2.11.0+cu128": "known",
        "2.12.0a0+git1": "known",
        "2.10.9": "failed",
        "2.14.0": "failed",
        "?": "failed",
    }
    assert {each: result(spec, inaccurate(), version=each).status for each in expected} == expected


@pytest.mark.parametrize(
    ("versions", "installed", "other"),
    [
        ("2.13.*", "2.13.1+cpu", "2.14.0"),
        ("2.13.x", "2.13.1", "2.1.3"),
        ("v2.13", "2.13.0", "2.12.0"),
        ("2.13.0+cpu", "2.13.0+cpu", "2.13.1+cpu"),
        ("2.13.0+cpu", "2.13.0+cu130", "2.12.0+cpu"),
        ("==2.13.0+cpu", "2.13.0+cpu", "2.13.1+cpu"),
        (">=2.11.0+cu128, <2.14", "2.13.0+cpu", "2.14.0"),
        ("2.12.0a0+git1.nv26", "2.12.0a0+git1.nv26", "2.12.0"),
        ("2.14.0.dev20260101+cpu", "2.14.0.dev20260101+cpu", "2.13.0"),
        ("3.0.0rc1", "3.0.0rc1", "3.0.0"),
    ],
)
def test_the_usual_spellings_of_a_version(spec_with, versions, installed, other):
    spec = spec_with(versions=repr(versions))
    assert [result(spec, inaccurate(), version=each).status for each in (installed, other)] == ["known", "failed"]


@pytest.mark.parametrize(
    ("keys", "statuses"),
    [
        ({}, {"torch": "known", "other": "failed"}),
        ({"kernels": "[torch, other]"}, {"torch": "known", "other": "known"}),
        ({"of": "{mine: {backend: torch, forward: x}, jax: x}"}, {"mine": "known"}),
        ({"of": TWO_OF_MY_OWN}, {"a": "failed", "b": "failed"}),
    ],
)
def test_without_kernels_it_covers_the_backends_own_or_the_only_one(spec_with, keys, statuses):
    spec = spec_with(**keys)
    found = {name: result(spec, inaccurate(), kernel=name) for name in statuses}
    assert {name: each.status for name, each in found.items()} == statuses
    assert all(bool(each.watching) == (each.status == "known") for each in found.values())  # or it would seem stale


@pytest.mark.parametrize(
    ("subject", "own"),
    [("out", "forward"), ("x", "forward"), ("grad_x", "backward"), ("grad2_x", "double_backward")],
)
@pytest.mark.parametrize("kind", ["raised", "crashed", "timeout", "malformed", "unsupported"])
def test_subjects_excuse_trouble_only_in_their_own_stage(spec_with, subject, own, kind):
    spec = spec_with(findings=kind, subjects=subject)
    stages = ("forward", "backward", "double_backward")
    aborts = {stage: Finding(kind, facts={"text": "no", "stage": stage}) for stage in stages}
    assert [stage for stage, each in aborts.items() if result(spec, each, case="3x5-normal-grad2").known] == [own]


def test_a_stray_write_of_no_known_stage_needs_the_subjects_of_them_all(spec_with):
    spec, stray = spec_with(findings="out_of_bounds", subjects="out"), Finding("out_of_bounds")
    assert [result(spec, stray, case=case).status for case in ("3x5-normal", "3x5-normal-grad")] == ["known", "failed"]


def test_error_matches_only_the_text(spec_with):
    spec = spec_with(findings="[raised, sanitizer, shape]", error="kernels")
    statuses = {
        "failed": [
            Finding("raised", facts={"text": "a typo", "origin": "at kernels.py:3"}),
            Finding("sanitizer", facts={"reports": ("Invalid read",)}),
        ],
        "known": [Finding("sanitizer", facts={"reports": ("Invalid read in kernels",)}), Finding("shape", "out")],
    }
    for status, findings in statuses.items():
        assert [result(spec, each).status for each in findings] == [status] * 2


def test_an_error_that_no_finding_can_have_excuses_nothing(spec_with):
    assert result(spec_with(error="empty tensor"), inaccurate()).status == "failed"


def test_a_second_fault_in_a_known_case_fails_and_is_the_one_shown(spec_with):
    found = result(spec_with(), inaccurate(), Finding("modified", "x"))
    assert (found.status, [each.kind for each in found.findings]) == ("failed", ["modified"])


def test_an_exception_must_have_the_text(spec_with):
    spec = spec_with(findings="[raised]", error="empty tensor")
    raised = [failure("raised", text=text).findings[0] for text in ("an empty tensor!", "something else")]
    assert [result(spec, each).status for each in raised] == ["known", "failed"]


def test_no_issue_applies_when_switched_off_or_to_a_substitute(spec_with):
    spec = spec_with()
    assert result(spec, inaccurate(), known=False).status == "failed"
    assert result(spec, inaccurate(), kernel="x + 0").status == "failed"


def test_unsupported_keeps_its_status_and_fails_unless_listed(spec_with):
    spec, refusal = spec_with(findings="[unsupported]"), failure("unsupported", text="no half").findings[0]
    listed, unlisted = (record(result(spec, refusal, known=known)) for known in (True, False))
    assert (listed["status"], is_failure(listed)) == ("unsupported", False)
    assert (unlisted["status"], is_failure(unlisted)) == ("unsupported", True)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"ops": "[opp]"}, "2: unknown op 'opp'; did you mean 'op'"),
        ({"kernels": "[othr]"}, "2: unknown torch kernel 'othr'; did you mean 'other'"),
        ({"subjects": "[output]"}, "2: unknown subject 'output'; did you mean 'out'"),
        ({"of": TWO_OF_MY_OWN}, "2: the known issue slip needs `kernels`, to choose among those of op: a, b"),
        ({"error": "empty"}, "2: the known issue slip has an `error`, but no finding that has a text"),
        ({"where": "size < 0"}, "2: the known issue slip names no case of op on torch"),
        ({"dtypes": "[float16]"}, "2: the known issue slip names no case"),
        ({"where": "sise > 1"}, "8: unknown name 'sise'"),
        ({"where": "dtype != 'half'"}, "8: write 'float16' for 'half'"),
        ({"where": "x.shape[1] > 1"}, "8: .* raised IndexError"),
        ({"data": "has_nans"}, "8: unknown name 'has_nans'; did you mean 'has_nan'"),
        ({"data": "dtype == 'fp32'"}, "8: write 'float32' for 'fp32'"),
        ({"data": "x >"}, "8: .* is not a Python expression"),
        ({"data": "x + 1"}, "8: x \\+ 1 gave float64, where true, false or a mask was expected"),
        ({"data": "x > 0 and has_nan"}, "8: .* raised ValueError"),
    ],
)
def test_lint_finds_an_issue_that_cannot_work(spec_with, keys, message):
    with pytest.raises(OptestError, match=f"^known_issues/torch-cpu.yaml:{message}"):
        spec = spec_with(**keys)
        lint_known_issues(Suite(spec.root / "specs"))
        lint_spec(spec)


def test_a_run_is_green_with_a_known_issue_and_reports_a_stale_one(numpy_suite, run_optest):
    numpy_suite(
        {
            "specs/op.yaml": """
                inputs: {x: {shape: [N], range: [1, 2]}}
                dims: {N: [3, 4]}
                dtypes: [float32]
                reference: x
                kernels: {numpy: x * (1.01 if N == 4 else 1)}
            """,
            "known_issues/numpy-cpu.yaml": """
                issues:
                  four: &four {ops: op, where: N == 4, findings: inaccurate, ceiling: 1e6, versions: 1.5, cause: Slips.}
                  three: {<<: *four, where: N == 3}
                  rare: {<<: *four, where: N == 3, sometimes: true}
            """,
        }
    )
    run = run_optest("run")
    assert (run.code, run.statuses) == (0, {"passed", "known"}), run.output
    assert run.output.partition("no longer fail:\n")[2].startswith("  three for op, in known_issues/numpy-cpu.yaml\n\n")
    assert "no longer" not in run_optest("run", "--check", "forward").output
    assert run_optest("run", "--no-known").code == 1


@pytest.mark.parametrize(
    ("data", "named", "other"),
    [
        ("has_nan", "3x5-nan_body", "3x5-inf_body"),
        ("has_inf", "3x5--inf_body", "3x5-nan_body"),
        ("has_zero", "3x5-zeros", "3x5-normal"),
        ("has_ties", "3x5-ties", "3x5-normal"),
        ("largest > 100", "3x5-x300", "3x5-inf_body"),
        ("smallest < 1e-38", "3x5-subnormal", "3x5-zeros"),
        ("(out < 0).all() and size > 9", "3x5-negative", "3-negative"),
    ],
)
def test_data_selects_whole_cases_by_facts_of_their_arrays(spec_with, data, named, other):
    spec = spec_with(data=data, reference="x")
    assert [result(spec, inaccurate(), case=case).status for case in (named, other)] == ["known", "failed"]
    assert not result(spec, case=other).watching  # or it would seem stale


@pytest.mark.parametrize(("ceiling", "status"), [(1e9, "known"), (2, "failed")])
def test_two_issues_share_a_tensor_each_within_its_own_ceiling(numpy_suite, run_optest, ceiling, status):
    common = "ops: op, findings: inaccurate, versions: 1.5, cause: Scales them."
    numpy_suite(
        {
            "specs/op.yaml": "inputs: {x: {shape: [N]}}\ndtypes: [float32]\nreference: x\nkernels: {numpy: 2 * x}",
            "known_issues/numpy-cpu.yaml": f"""
                issues:
                  negative: {{data: x < 0, ceiling: 1e9, {common}}}
                  positive: {{data: x > 0, ceiling: {ceiling}, {common}}}
            """,
        }
    )
    assert run_optest("run", "--case", "67-normal").statuses == {status}


def test_a_gross_error_inside_a_mask_puts_no_blame_on_the_others(numpy_suite, run_optest):
    """Two noisy runs show that the tensor is wrong, and leave some sound elements with too small a budget."""
    numpy_suite(
        {
            "specs/op.yaml": """
                inputs: {x: {shape: [N]}}
                dtypes: [float32]
                reference: np.sin(1000.1 * x)
                cases: [{N: 4099}]
                kernels: {numpy: "np.sin(np.float32(1000.1) * x) + 1e4 * (x < 0).astype(x.dtype)"}
            """,
            "known_issues/numpy-cpu.yaml": """
                issues:
                  negative: {ops: op, data: x < 0, findings: inaccurate, ceiling: 1e30, versions: 1.5, cause: Adds.}
            """,
        }
    )
    run = run_optest("run", "--case", "4099-normal")
    assert run.statuses == {"known"}, run.output


def test_a_mask_excuses_only_its_elements(numpy_suite, run_optest):
    numpy_suite(
        {
            "specs/op.yaml": """
                inputs: {x: {shape: [N]}}
                dtypes: [float32]
                reference: x
                kernels:
                  within: {backend: numpy, forward: "np.where(x < 0, 2 * x, x)"}
                  beyond: {backend: numpy, forward: "np.where(x < 0.5, 2 * x, x)"}
            """,
            "known_issues/numpy-cpu.yaml": """
                issues:
                  negative: {ops: op, kernels: [within, beyond], data: x < 0, findings: inaccurate, ceiling: 1e9,
                    versions: 1.5, cause: Doubles them.}
            """,
        }
    )
    run = run_optest("run", "--check", "forward,large", "--where", "values == 'normal' and N > 100")
    statuses = {(each["kernel"], each["check"], each["status"]) for each in run.results}
    due = {"within": "known", "beyond": "failed"}
    assert statuses == {(kernel, check, due[kernel]) for kernel in due for check in ("forward", "large")}, run.output
