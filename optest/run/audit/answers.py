"""What a kernel made from the reference returns for one case."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from optest.backends.calls import Outcome, Request, Tensor
from optest.checks.evidence import values_of
from optest.checks.gradients import analytic_sample, derivative_of
from optest.formats.elements import Array, Format
from optest.ops.marks import Marks
from optest.ops.references import as_reference
from optest.oracle.expectations import Expectation
from optest.run.audit.whole_gradients import whole_gradient
from optest.run.trials import request_of

_RESOLUTION = 2.0**-20  # of differences, for outputs of the usual size


@dataclass(frozen=True)
class Answer:
    """Wide and not yet rounded."""

    draws: tuple[Mapping[str, Array], ...]  # the outputs; twice over for a random op
    formats: Mapping[str, Format]  # of the outputs and, by input, of the gradients
    gradients: Mapping[str, Array | None] = field(default_factory=dict)

    def outcome(self) -> Outcome:
        def tensor(leaf: str, array: Array) -> Tensor:
            return Tensor(self.formats[leaf].name, self.formats[leaf].encode(array), "cpu")

        first, *others = ({leaf: tensor(leaf, each) for leaf, each in draw.items()} for draw in self.draws)
        gradients = {leaf: None if each is None else tensor(leaf, each) for leaf, each in self.gradients.items()}
        return Outcome(first, others, gradients=gradients)


def answer(expectation: Expectation) -> Answer:
    op, draws = expectation.job.op, [expectation.sample.outputs]
    if op.is_random:
        again = as_reference(op.reference, list(op.outputs), expectation.scalars, seed=1)
        draws.append(again(expectation.inputs, Marks()))
    return Answer(tuple(draws), expectation.formats)


@dataclass(frozen=True)
class Trial:
    expectation: Expectation

    @cached_property
    def request(self) -> Request:
        return request_of(self.expectation)

    @cached_property
    def right(self) -> Answer | None:
        """None for a gradient that differences cannot pin down."""
        found = answer(self.expectation)
        if not self.expectation.case.factors.order:
            return found
        if not self.request.wrt:
            return None
        derivative = derivative_of(self.expectation, self.request, found.outcome())
        gradients: dict[str, Array] | None
        if analytic := self.expectation.job.op.reference_grad:
            exact = analytic_sample(analytic, derivative, self.expectation).outputs
            gradients = {leaf: exact[f"grad_{leaf}"] for leaf in self.request.wrt}
        else:
            gradients = self._with_tails(whole_gradient(derivative))
        formats = {leaf: self.expectation.input_format(leaf) for leaf in self.request.wrt}
        return Answer(found.draws[:1], {**found.formats, **formats}, gradients) if gradients else None

    def _with_tails(self, gradients: dict[str, Array] | None) -> dict[str, Array] | None:
        """Differences lose what is far below the output's rounding. A tape has it, where it agrees with them."""
        if not (gradients and (tape := self.expectation.tape)):
            return gradients
        tape.differentiate(values_of(self.request.upstream), {})
        traced = {leaf: tape.truth[f"grad_{leaf}"] for leaf in gradients}
        return {
            leaf: np.where(np.abs(traced[leaf] - each) < _RESOLUTION, traced[leaf], each)
            for leaf, each in gradients.items()
        }

    def given(self, inputs: Mapping[str, Array | None] | None = None, **attrs: object) -> Answer:
        """The reference's answer to another question. An input of None is omitted."""
        own, changed = self.expectation, inputs or {}
        omitted = (*own.case.factors.omitted, *(name for name, each in changed.items() if each is None))
        case = replace(own.case, attrs={**own.case.attrs, **attrs}, factors=replace(own.case.factors, omitted=omitted))
        arrays = {leaf: each for leaf, each in {**own.inputs, **changed}.items() if each is not None}
        return answer(Expectation(own.job, case, arrays))


def differs(wrong: Answer, right: Answer, ulps: float) -> bool:
    """Whether the dtype can tell them apart by more than so many ulp."""
    for found, due in ((wrong.draws[0], right.draws[0]), (wrong.gradients, right.gradients)):
        if found.keys() != due.keys():
            return True
        for leaf, expected in due.items():
            got, fmt = found[leaf], right.formats[leaf]
            if got is expected or expected is None:
                continue
            got = np.zeros_like(expected) if got is None else got
            if got.shape != expected.shape or wrong.formats[leaf] != fmt or _apart(got, expected, fmt, ulps):
                return True
    return False


def _apart(got: Array, expected: Array, fmt: Format, ulps: float) -> bool:
    got, expected = fmt.round(got), fmt.round(expected)
    same = (got == expected) | ((got != got) & (expected != expected))
    if not same.all() and fmt.inexact:
        same |= np.abs(got - expected) <= np.maximum(ulps * fmt.ulp(expected), fmt.compute.smallest_normal)
    return not same.all()
