"""Whether a kernel computes the op at another value of an attr, as a gelu in its tanh form does."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from optest.errors import OptestError
from optest.formats.elements import Shape
from optest.ops.model import MEASURED_FINDINGS
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Verdict

_MOST_TRIED = 8


def explaining_attr(expectation: Expectation, judged: Callable[[Expectation], Verdict]) -> str:
    """The first setting under which the values of a failed case would pass, if there is one."""
    case, attrs = expectation.case, expectation.job.op.attrs.items()
    others = ((name, each) for name, attr in attrs if attr.kind == "listed" for each in attr.listed)
    for name, value in islice((each for each in others if repr(each[1]) != repr(case.attrs[each[0]])), _MOST_TRIED):
        other = replace(expectation, case=replace(case, attrs={**case.attrs, name: value}), given=expectation.inputs)
        with suppress(OptestError):  # the setting need not suit these shapes
            if case.factors.order and _shapes(other) != _shapes(expectation):
                continue  # the kernel's upstream gradient would not fit
            verdict = judged(other)
            if verdict.judged and not any(
                each.kind in (*MEASURED_FINDINGS, "non_finite", "shape") for each in verdict.findings
            ):
                return f"{name}={value!r}"
    return ""


def _shapes(expectation: Expectation) -> dict[str, Shape]:
    return {leaf: each.shape for leaf, each in expectation.sample.outputs.items()}
