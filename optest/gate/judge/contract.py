"""Which cases decide a verdict, and which are only reported."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from optest.backends.solutions.calling import Manner, SolutionKernel
from optest.cases.jobs import Job
from optest.cases.model import GROWN, SHRUNK, Case, Factors, Pooled, Whole
from optest.cases.nearby import whole_cases
from optest.cases.sizing import with_sizes
from optest.cases.space import Space, space_of
from optest.checks.severity import REFUSALS
from optest.errors import Place
from optest.gate.judge.model import Options
from optest.ops.expressions import Expression
from optest.ops.model import Example, Kernel, Op
from optest.ops.problems.pairing import Pairing
from optest.ops.problems.reading import ProblemReader
from optest.ops.traces import OutsideDomain
from optest.oracle.expectations import Expectation
from optest.run.results import Result
from optest.run.selection import Selection, Untried, jobs_of

WORN = "after_many_calls"
_BREACHES = ("modified", "dtype")  # limits of an example's kernel, which a solution may not have
_MOST_WORK = 4_000_000  # in elements. Past this, a problem gets only the few cases that tell the most
_FEWEST_BEYOND, _MOST_BEYOND = 2, 200_000_000  # a check that is only reported has so many cases, of up to so much work
_FEW_VALUES = ("x8", "positive", "x300", "small")  # the worn case has normal ones
_CHECKS = {"shapes": ("forward", "zero_size", "large"), "layouts": ("layout",), "special_values": ("special_values",)}
_SAME = 1e-9, 1e-12  # relative and absolute, between two float64 results that differ only by rounding


def _is_heavy(example: Example) -> bool:
    return bool(example.whole) or example.work(example.given.dims, 0) > _MOST_WORK


def at_own_shapes(op: Op) -> Op:
    """An example's cases mostly run at smaller lengths. A problem's run at its own, unless that is too much work."""
    assert op.example
    smaller = with_sizes(op, lambda dims: True)
    return smaller if _is_heavy(op.example) else replace(smaller, dims=op.dims)


class Contract:
    """The jobs of one solution in one workload."""

    def __init__(
        self, reader: ProblemReader, op: Op, name: str, pairing: Pairing, is_handed: bool, options: Options
    ) -> None:
        """`is_handed` says that the solution takes its outputs as arguments."""
        assert op.example
        self.reader, self.op, self.name, self.pairing, self.options = reader, op, name, pairing, options
        self.example: Example = op.example
        self.destinations = reader.returned if is_handed else ()

    def _expression(self, text: str) -> Expression:
        return Expression(text, Place(str(self.op.path), 1), self.op.root)

    def kernel(self, manner: Manner = "plain", as_built: bool = False) -> Kernel:
        """`as_built` leaves it the parameters that it has."""
        names = ", ".join(f"{name}={name}" for name in (*self.op.inputs, *self.op.attrs, *self.destinations))
        adapter = replace(self.reader.adapter, sources={} if as_built else self.pairing.sources)
        return Kernel(
            self.name,
            "torch",
            self._expression(f"kernel({names})"),
            derivatives=0,
            compute=self.options.compute,
            accuracy="native",
            function=SolutionKernel(adapter, self.destinations, manner),
            substitute=True,
            is_deployed=False,
        )

    def job(self, case: Case, manner: Manner = "plain") -> Job:
        options = self.options
        return Job(
            self.op,
            self.kernel(manner),
            self.example.dtype,
            options.device,
            (case,),
            (),
            (),
            options.seed,
            options.timeout,
        )

    def _planned(self, kernel: Kernel, checks: Collection[str], level: str = "full") -> Iterator[Job]:
        chosen = Selection(checks=(*checks,), seed=self.options.seed, timeout=self.options.timeout, level=level)
        return jobs_of(self.op, kernel, self.options.device, chosen, Untried())

    @cached_property
    def _space(self) -> Space:
        return space_of(self.op, self.kernel(), self.example.dtype)

    def _case(self, factors: Factors) -> Case:
        case = self._space.case(factors)
        assert case
        return case

    @cached_property
    def listed(self) -> Case:
        """The benchmark's own draw."""
        example = self.example
        if example.whole:
            return next(whole_cases(self._space, "forward"))
        return self._case(Factors(dims=example.given.dims, listed=example.given, strides=example.strides or None))

    def redrawn(self, values: str = "normal", label: str = "") -> Case:
        """At the problem's own shapes. Each label gives other values."""
        if self.example.whole:
            case = next(whole_cases(self._space, "large"))
            name = case.name.replace("-normal", f"-{values}")
            case = replace(case, name=name, factors=replace(case.factors, values=values))
        else:
            case = self._case(Factors(dims=self.example.given.dims, values=values))
        return replace(case, name=f"{case.name}-{label}") if label else case

    def deciding(self, few: bool) -> Iterator[Job]:
        """After the `listed` case, and before the `worn` one."""
        if few or _is_heavy(self.example):
            yield from map(self.job, map(self.redrawn, _FEW_VALUES))
        else:
            own = " and ".join(f"{name} == {length}" for name, length in self.example.given.dims.items())
            kernel = replace(self.kernel(), where=self._expression(own or "True"))
            for job in self._planned(kernel, ["forward", "execution"]):
                yield replace(job, cases=tuple(each for each in job.cases if each.name != self.listed.name))

    def worn(self) -> Job:
        return self.job(self.redrawn(label=WORN), "worn")

    def beyond(self, kind: str) -> Iterator[Job]:
        """A kind that is only reported gets its most telling cases."""
        is_required = kind in self.options.required
        for job in self._planned(self.kernel(), _CHECKS[kind], "full" if is_required else "quick"):
            if cases := [each for each in job.cases if self._is_beyond(each)]:
                yield replace(job, cases=tuple(cases if is_required else self._affordable(cases)), pooled=())

    def _affordable(self, cases: Sequence[Case]) -> Iterator[Case]:
        spent = 0.0
        for at, case in enumerate(sorted(cases, key=lambda each: self.example.work(each.dims, 0))):
            spent += (work := self.example.work(case.dims, 0))
            if spent <= _MOST_WORK or (at < _FEWEST_BEYOND and work <= _MOST_BEYOND):
                yield case

    def _is_beyond(self, case: Case) -> bool:
        if isinstance(case, Whole | Pooled):
            return False
        is_resized = case.dims != self.example.given.dims or case.factors.history in (GROWN, SHRUNK)
        return case.check != "forward" or is_resized or bool(self.example.whole)

    def has_constant_output(self) -> bool:
        """Whatever its inputs and its parameters are."""
        usual = self._space.free.base()
        cases = (self._case(replace(usual, values=each)) for each in ("normal", "x8", "positive"))
        try:
            first, *others = (Expectation(self.job(case), case).sample.outputs for case in cases)
        except OutsideDomain:
            return False
        pairs = ((first[leaf], other[leaf]) for other in others for leaf in first)
        return all(a.shape == b.shape and np.allclose(a, b, *_SAME, equal_nan=True) for a, b in pairs)


def enforced(result: Result, refusals: bool = False) -> Result:
    """Of a case that decides. With `refusals`, a solution has to take the call too."""
    kinds = (*_BREACHES, *REFUSALS) if refusals else _BREACHES
    excused = (each for each in result.verdict.findings if not any(each is other for other in result.findings))
    if not (breaches := tuple(each for each in excused if each.kind in kinds)):
        return result
    return replace(
        result,
        status=result.status if result.findings else "failed",
        findings=(*breaches, *result.findings),
        severity="wrong",
        severities=(*["wrong"] * len(breaches), *result.severities),
        limits=(),
    )


def reported(result: Result) -> Result:
    """Of a case that does not decide. What went wrong is listed as a limit, and the case does not count as passed."""
    if not (result := enforced(result)).findings:
        return result
    return replace(result, status="skipped", findings=(), severity="limit", severities=(), limits=result.findings)


def standing(result: Result) -> str:
    """One of `passed`, `wrong`, `refused` and `skipped`."""
    found = (*result.findings, *result.limits)
    if result.status == "passed" or not found:
        return result.status
    return "refused" if all(each.kind in REFUSALS for each in found) else "wrong"
