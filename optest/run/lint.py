"""Finding what is wrong with a spec or a known issue without running a kernel."""

from collections.abc import Collection
from itertools import product

import numpy as np

from optest.cases.footprints import is_too_large
from optest.cases.jobs import Job, every_option
from optest.cases.plan import plan
from optest.cases.splitting import shortened
from optest.cases.tiling import Stretched
from optest.errors import OptestError, Place, unknown
from optest.ops.known_issues import KnownIssue
from optest.ops.leaves import nested, owner
from optest.ops.marked import MARKS_NAME, UNMARKED, with_marks
from optest.ops.model import CHECKS, DEVICES, Kernel, Op
from optest.ops.specs.known_issues import known_issues
from optest.ops.specs.suites import Suite
from optest.oracle.expectations import Expectation
from optest.run.data_facts import selected
from optest.run.results import names_case
from optest.run.selection import require_where
from optest.run.trials import request_of

_CASES_PER_CHECK = 3
_SMALL_CHECKS = tuple(each for each in CHECKS if each not in ("large", "execution"))
_SUBJECTS = ("", "grad_", "grad2_", "tangent_")


def lint_spec(op: Op) -> None:
    """Plan every kernel's cases, and try the reference on the listed ones and the first few of each check."""
    place = Place(str(op.path), 1)
    every_attr = every_option(op)
    for kernel in op.kernels:
        _lint_kernel(op, kernel)
    for dtype in dict.fromkeys((op.dtypes[0], op.dtypes[-1])):
        cases = plan(op, every_attr, dtype, "cpu", checks=_SMALL_CHECKS).cases
        if not cases:
            raise place.error("the spec gives no case: look at its shapes, `dims` and `requires`")
        if op.large:
            plan(op, every_attr, dtype, "cuda", checks=["large"])  # which refuses one that is over the limit
        job = Job(op, every_attr, dtype, "cpu", cases, (), (), 0, 0)
        first = [
            each for check in CHECKS for each in [case for case in cases if case.check == check][:_CASES_PER_CHECK]
        ]
        for case in (
            *first,
            *(case for case in cases if case.factors.listed and case.check in ("forward", "zero_size")),
        ):
            try:
                _exercise(Expectation(job, shortened(op, case) or case if is_too_large(op, case) else case))
            except OptestError as error:
                raise OptestError(f"{error}\n  in the case {case.name}, in {dtype}") from error
    for (backend, device), issues in known_issues(op.root).items():
        for issue in issues:
            if op.name in issue.ops:
                _lint_issue(op, issue, backend, device)


def _lint_kernel(op: Op, kernel: Kernel) -> None:
    if kernel.where:
        require_where(op, kernel.where)
    runs = product(kernel.dtypes or op.dtypes, [kernel.device] if kernel.device else DEVICES)
    if (
        not any(plan(op, kernel, dtype, device, checks=[check]).cases for dtype, device in runs for check in CHECKS)
        and kernel.where
    ):
        raise kernel.where.place.error(f"no case satisfies `{kernel.where.text}`")


def _lint_issue(op: Op, issue: KnownIssue, backend: str, device: str) -> None:
    """An issue that names no case would never be reported as stale."""
    if issue.where:
        require_where(op, issue.where)
    if issue.data:
        require_where(op, issue.data, on_data=True)
    of_backend = [each for each in op.kernels if each.backend == backend]
    kernels = [each for each in of_backend if issue.covers(op, each)]
    if of_backend and not kernels and not issue.kernels:
        names = ", ".join(each.name for each in of_backend)
        raise issue.place.error(
            f"the known issue {issue.name} needs `kernels`, to choose among those of {op.name}: {names}"
        )
    for kernel, dtype in product(kernels, [each for each in op.dtypes if each in (issue.dtypes or op.dtypes)]):
        for checks in (_SMALL_CHECKS, ("large", "execution")):
            cases = plan(op, kernel, dtype, device, checks=checks).cases
            # Every one of them, as a `where` may raise only for some shapes.
            if named := [each for each in cases if names_case(issue, each, dtype, device)]:
                # An omitted input is None in `data`.
                small = (
                    each for each in reversed(named) if not (isinstance(each, Stretched) or is_too_large(op, each))
                )
                for case in {each.factors.omitted: each for each in small}.values() if issue.data else ():
                    selected(issue, Expectation(Job(op, kernel, dtype, device, (case,), (), (), 0, 0), case))
                return
    raise issue.place.error(f"the known issue {issue.name} names no case of {op.name} on {backend}")


def _exercise(expectation: Expectation) -> None:
    op, request = expectation.job.op, request_of(expectation)
    for leaf, array in () if expectation.case.raises else expectation.sample.outputs.items():
        output = op.outputs[owner(leaf)]
        expectation.ignored(leaf)
        for expression in filter(None, (output.invariant, output.cdf)):
            expression.evaluate({**expectation.scope, f"drawn_{leaf}": array})
        if not output.invariant:
            expectation.output_budget(leaf, expectation.formats[leaf], array.shape)
        target = request.inputs.get(output.in_place or "")
        if target and (target.dtype, target.shape) != request.expected[leaf]:
            found = f"{expectation.formats[leaf].name} of shape {list(array.shape)}"
            raise op.reference.place.error(f"{leaf} is {found}, so it cannot be written into {output.in_place}")
    if op.branch and request.wrt:
        with_marks(op.branch).evaluate({**expectation.scope, MARKS_NAME: UNMARKED})
    if op.reference_grad and request.wrt:
        upstream = {f"grad_{leaf}": np.ones_like(each) for leaf, each in expectation.sample.outputs.items()}
        op.reference_grad.evaluate({**expectation.scope, **nested(upstream)})


def lint_known_issues(suite: Suite) -> None:
    """Refuse a name that matches nothing: its issue would never apply, nor ever be reported as stale."""
    for (backend, _), issues in known_issues(suite.root).items():
        for issue in issues:
            if issue.error and not issue.can_match_error:
                raise issue.place.error(f"the known issue {issue.name} has an `error`, but no finding that has a text")
            _require(issue, "op", issue.ops, suite.paths)
            ops = [suite.load(op_name) for op_name in issue.ops]
            kernels = [kernel.name for op in ops for kernel in op.kernels if kernel.backend == backend]
            _require(issue, f"{backend} kernel", issue.kernels, kernels)
            tensors = [name for op in ops for name in (*op.outputs, *op.inputs)]
            _require(issue, "subject", issue.subjects, [each + name for each in _SUBJECTS for name in tensors])


def _require(issue: KnownIssue, what: str, names: Collection[str], choices: Collection[str]) -> None:
    if missing := [name for name in names if name not in choices]:
        raise issue.place.error(unknown(what, missing[0], choices))
