"""Finding what is wrong with a spec or a known issue without running a kernel."""

from collections.abc import Collection
from itertools import product

import numpy as np

from optest.calls import nested, owner
from optest.cases.plan import plan
from optest.engine.expectations import Expectation
from optest.engine.jobs import Job, every_option, require_where
from optest.engine.requests import build_request
from optest.errors import OptestError, Place, unknown
from optest.specs.known_issues import KnownIssue, known_issues
from optest.specs.marked import MARKS_NAME, UNMARKED, with_marks
from optest.specs.model import CHECKS, DEVICES, Kernel, Spec
from optest.specs.suites import Suite

_CASES_PER_CHECK = 3
_SUBJECTS = ("", "grad_", "grad2_", "tangent_")


def lint_spec(spec: Spec) -> None:
    """Plan every kernel's cases, and try the reference on the listed ones and the first few of each check."""
    place = Place(str(spec.path), 1)
    every_attr = every_option(spec)
    for kernel in spec.kernels:
        _lint_kernel(spec, kernel)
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
    for (backend, device), issues in known_issues(spec.root).items():
        for issue in issues:
            if spec.op in issue.ops:
                _lint_issue(spec, issue, backend, device)


def _lint_kernel(spec: Spec, kernel: Kernel) -> None:
    if kernel.where:
        require_where(spec, kernel.where)
    runs = product(kernel.dtypes or spec.dtypes, [kernel.device] if kernel.device else DEVICES)
    if not any(plan(spec, kernel, dtype, device).cases for dtype, device in runs) and kernel.where:
        raise kernel.where.place.error(f"no case satisfies `{kernel.where.text}`")


def _lint_issue(spec: Spec, issue: KnownIssue, backend: str, device: str) -> None:
    """An issue that names no case would never be reported as stale."""
    if issue.where:
        require_where(spec, issue.where)
    of_backend = [each for each in spec.kernels if each.backend == backend]
    kernels = [each for each in of_backend if issue.covers(spec, each)]
    if of_backend and not kernels and not issue.kernels:
        names = ", ".join(each.name for each in of_backend)
        raise issue.place.error(
            f"the known issue {issue.name} needs `kernels`, to choose among those of {spec.op}: {names}"
        )
    for kernel, dtype in product(kernels, [each for each in spec.dtypes if each in (issue.dtypes or spec.dtypes)]):
        cases = [case for case in plan(spec, kernel, dtype, device).cases if case.check in (issue.checks or CHECKS)]
        if sum(not issue.where or issue.where.holds(case.facts(dtype, device)) for case in cases):
            return
    raise issue.place.error(f"the known issue {issue.name} names no case of {spec.op} on {backend}")


def _exercise(expectation: Expectation) -> None:
    spec, request = expectation.job.spec, build_request(expectation)
    for leaf, array in () if expectation.case.raises else expectation.point.outputs.items():
        output = spec.outputs[owner(leaf)]
        expectation.ignored(leaf)
        for expression in filter(None, (output.invariant, output.cdf)):
            expression.evaluate({**expectation.scope, f"drawn_{leaf}": array})
        if not output.invariant:
            expectation.output_budget(leaf, expectation.formats[leaf], array.shape)
        target = request.inputs.get(output.in_place or "")
        if target and (target.dtype, target.shape) != request.expected[leaf]:
            found = f"{expectation.formats[leaf].name} of shape {list(array.shape)}"
            raise spec.reference.place.error(f"{leaf} is {found}, so it cannot be written into {output.in_place}")
    if spec.branch and request.wrt:
        with_marks(spec.branch).evaluate({**expectation.scope, MARKS_NAME: UNMARKED})
    if spec.reference_grad and request.wrt:
        upstream = {f"grad_{leaf}": np.ones_like(each) for leaf, each in expectation.point.outputs.items()}
        spec.reference_grad.evaluate({**expectation.scope, **nested(upstream)})


def lint_known_issues(suite: Suite) -> None:
    """Refuse a name that matches nothing: its issue would never apply, nor ever be reported as stale."""
    for (backend, _), issues in known_issues(suite.root).items():
        for issue in issues:
            if issue.error and not issue.can_match_error:
                raise issue.place.error(f"the known issue {issue.name} has an `error`, but no finding that has a text")
            _require(issue, "op", issue.ops, suite.paths)
            specs = [suite.load(op) for op in issue.ops]
            kernels = [kernel.name for spec in specs for kernel in spec.kernels if kernel.backend == backend]
            _require(issue, f"{backend} kernel", issue.kernels, kernels)
            tensors = [name for spec in specs for name in (*spec.outputs, *spec.inputs)]
            _require(issue, "subject", issue.subjects, [each + name for each in _SUBJECTS for name in tensors])


def _require(issue: KnownIssue, what: str, names: Collection[str], choices: Collection[str]) -> None:
    if missing := [name for name in names if name not in choices]:
        raise issue.place.error(unknown(what, missing[0], choices))
