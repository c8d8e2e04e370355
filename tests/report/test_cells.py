import pytest

from optest.ops.tolerances import worst_standings
from optest.report.cells import cell_of

PASSED = {"check": "forward", "status": "passed", "ulp": 1.8}
REFUSED = PASSED | {"status": "unsupported", "known_issues": ["no-half"], "findings": [{"kind": "unsupported"}]}


def known(kind, excess=None):
    return PASSED | {"status": "known", "known_issues": ["old"], "findings": [{"kind": kind, "excess": excess}]}


def failed(**fields):
    return PASSED | {"status": "failed"} | fields


@pytest.mark.parametrize(
    ("records", "state", "text"),
    [
        ([PASSED, PASSED | {"ulp": 0.5}], "passed", "1.8"),
        ([PASSED | {"ulp": None}], "passed", "ok"),
        ([PASSED | {"status": "skipped"}], "skipped", "-"),
        ([PASSED, known("inaccurate", 1.1), known("inaccurate", 1175)], "known", "1,175x* (2 known)"),
        ([PASSED, known("inaccurate", 3), known("raised"), known("non_finite")], "known", "3x, NaN* (3 known)"),
        ([PASSED, known("inaccurate", 1.01)], "known", ">1x* (1 known)"),
        ([PASSED, known("crashed"), known("zero_sign")], "known", "crash* (2 known)"),
        ([PASSED, REFUSED | {"check": "gradient"}], "known", "refuses* (1 known)"),
        ([REFUSED, REFUSED, known("raised")], "unsupported", "n/a"),
        ([REFUSED, REFUSED, known("unwritten")], "known", "unwritten* (3 known)"),
        ([PASSED, PASSED | {"status": "skipped", "limits": []}], "limited", "1.8 (1 limited)"),
        ([PASSED, PASSED | {"status": "skipped", "undecided": True}], "partial", "undecided"),
        ([known("bias", 2), PASSED | {"undecided": True}], "partial", "undecided (2x* in 1 known)"),
        ([PASSED, failed()], "failed", "1 FAIL"),
        ([failed(severity="imprecise"), failed(severity="limit")], "failed", "2 FAIL (1 imprecise)"),
        ([failed(severity="wrong")], "failed", "1 FAIL (wrong)"),
        ([failed(severity="limit"), failed()], "failed", "2 FAIL"),
        ([failed(status="unsupported")], "failed", "REFUSED"),
    ],
)
def test_a_cell_shows_the_worst_of_its_cases_in_any_order(records, state, text):
    for cell in (cell_of(records), cell_of(reversed(records))):
        assert (cell.state, cell.text) == (state, text)


def test_a_property_is_kept_only_if_every_case_that_measured_it_kept_it():
    measured = [{"a": "kept", "b": "rarely broken", "c": "broken"}, {"b": "kept", "c": "rarely broken"}, {"a": "kept"}]
    records = [PASSED, *(PASSED | {"properties": each} for each in measured)]
    seen = [each.get("properties", {}) for each in records]
    assert worst_standings(seen) == worst_standings(seen[::-1]) == {"a": "kept", "b": "rarely broken", "c": "broken"}
