"""Finding what is wrong with a spec or a known issue without running a kernel."""

from collections.abc import Collection
from pathlib import Path

from optest.cases.plan import plan
from optest.engine.expectations import Expectation
from optest.engine.jobs import Job
from optest.engine.requests import build_request
from optest.errors import OptestError, Place, unknown
from optest.specs.expressions import Expression
from optest.specs.kernels import where_names
from optest.specs.known_issues import known_issues
from optest.specs.model import CHECKS, Kernel, Spec

_CASES_PER_CHECK = 3


def lint_spec(spec: Spec) -> None:
    """Plan every kernel's cases, and try the reference on the listed ones and the first few of each check."""
    place = Place(str(spec.path), 1)
    every_attr = Kernel("lint", "torch", Expression(f"[{', '.join(spec.attrs)}]", place, spec.root))
    for kernel in spec.kernels:
        if not plan(spec, kernel, (kernel.dtypes or spec.dtypes)[0], kernel.device or "cpu").cases and kernel.where:
            raise kernel.where.place.error(f"no case satisfies `{kernel.where.text}`")
    for dtype in dict.fromkeys((spec.dtypes[0], spec.dtypes[-1])):
        cases = plan(spec, every_attr, dtype, "cpu").cases
        if not cases:
            raise place.error("the spec gives no case: look at its shapes, `dims` and `requires`")
        job = Job(spec, every_attr, dtype, "cpu", cases, (), (), 0, 0)
        first = [
            each for check in CHECKS for each in [case for case in cases if case.check == check][:_CASES_PER_CHECK]
        ]
        for case in (*first, *(case for case in cases if case.recipe.listed)):
            try:
                _exercise(Expectation(job, case))
            except OptestError as error:
                raise OptestError(f"{error}\n  in the case {case.name}, in {dtype}") from error
    for issues in known_issues(spec.root).values():
        for issue in issues:
            if spec.op in issue.ops and issue.where:
                issue.where.require_names(where_names(spec)).evaluate(cases[0].facts(dtype, "cpu"))


def _exercise(expectation: Expectation) -> None:
    build_request(expectation)
    for leaf, array in () if expectation.case.raises else expectation.point.outputs.items():
        expectation.ignored(leaf)
        if not expectation.job.spec.outputs[leaf.partition("[")[0]].invariant:
            expectation.output_budget(leaf, expectation.formats[leaf], array.shape)


def lint_known_issues(root: Path, ops: Collection[str]) -> None:
    for issues in known_issues(root).values():
        for issue in issues:
            if missing := [op for op in issue.ops if op not in ops]:
                raise issue.place.error(unknown("op", missing[0], ops))
