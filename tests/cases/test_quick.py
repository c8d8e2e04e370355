import pytest

from optest.cases.jobs import every_option
from optest.cases.layouts import family_of
from optest.ops.specs.suites import library
from optest.run.selection import Selection, Untried, jobs_of


def cases(op, dtype, level, untried):
    spec = library().load(op)
    jobs = jobs_of(spec, every_option(spec), "cpu", Selection(dtypes=(dtype,), level=level), untried)
    return {job.id(case): case for job in jobs for case in job.cases}


@pytest.mark.parametrize("op", ["softmax", "add", "matmul"])
def test_quick_is_a_part_of_full_that_meets_every_check_layout_and_attr(op):
    untried = Untried()
    quick, full = cases(op, "bfloat16", "quick", untried), cases(op, "bfloat16", "full", Untried())
    assert quick.keys() < full.keys()
    assert len(quick) < len(full) / 3
    full = {name: case for name, case in full.items() if case.check != "large"}
    assert untried[op, "where", "--level quick"] == len(full) - len(quick)
    for feature in (lambda case: {case.check, family_of(case.factors.layout)}, lambda case: case.changed):
        found, due = ({each for case in level.values() for each in feature(case)} for level in (quick, full))
        assert found == due


def test_low_precision_gets_every_quick_case_that_float32_gets():
    wide, narrow = (
        {each.name for each in cases("softmax", dtype, "quick", Untried()).values()} for dtype in ("float32", "float16")
    )
    assert wide <= narrow
