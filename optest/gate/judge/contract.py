"""Which cases decide a verdict, and which are only reported."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from optest.backends.solutions.calling import Manner, SolutionKernel
from optest.cases.jobs import Job
from optest.cases.model import GROWN, SHRUNK, Case, Factors, Pooled, Whole
from optest.cases.nearby import whole_cases
from optest.cases.sizing import with_sizes
from optest.cases.space import space_of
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

_BREACHES = ("modified", "dtype")  # limits of an example's kernel, which a solution may not have
_WHOLE_VALUES = ("x8", "x300", "small")  # beside the usual ones, against a path that is chosen by magnitude
_CHECKS = {"forward": "shapes", "zero_size": "shapes", "large": "shapes", "layout": "layouts"}
_CHECKS["special_values"] = "special_values"
_SAME = 1e-9, 1e-12  # relative and absolute, between two float64 results that differ only by rounding


def at_own_shapes(op: Op) -> Op:
    """An example's cases mostly run at smaller lengths. A problem's run at its own."""
    return replace(with_sizes(op, lambda dims: True), dims=op.dims)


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

    def _whole(self, check: str) -> list[Case]:
        return [*whole_cases(space_of(self.op, self.kernel(), self.example.dtype), check)]

    def _small(self, values: str) -> Case:
        space = space_of(self.op, self.kernel(), self.example.dtype)
        case = space.case(Factors(dims=self.example.given.dims, values=values))
        assert case
        return case

    @cached_property
    def plain(self) -> Case:
        """Normal values at the problem's own shapes."""
        return self._whole("large")[0] if self.example.whole else self._small("normal")

    def deciding(self) -> Iterator[Job]:
        """The benchmark's own draw comes first."""
        if self.example.whole:
            scaled = (
                replace(self.plain, name=self.plain.name.replace("-normal", f"-{kind}"), factors=factors)
                for kind in _WHOLE_VALUES
                for factors in [replace(self.plain.factors, values=kind)]
            )
            cases = {each.name: each for each in (*self._whole("forward"), *self._whole("large")[1:], *scaled)}
            yield from map(self.job, cases.values())
        else:
            own = " and ".join(f"{name} == {length}" for name, length in self.example.given.dims.items())
            yield from self._planned(
                replace(self.kernel(), where=self._expression(own or "True")), ["forward", "execution"]
            )
        yield self.job(replace(self.plain, name=f"{self.plain.name}-after_many_calls"), "worn")

    def beyond(self, kind: str) -> Iterator[Job]:
        """A kind that is only reported gets its most telling cases."""
        checks = [check for check, each in _CHECKS.items() if each == kind]
        for job in self._planned(self.kernel(), checks, "full" if kind in self.options.required else "quick"):
            if cases := tuple(each for each in job.cases if self._is_beyond(each)):
                yield replace(job, cases=cases, pooled=())

    def _is_beyond(self, case: Case) -> bool:
        if isinstance(case, Whole | Pooled):
            return False
        is_resized = case.dims != self.example.given.dims or case.factors.history in (GROWN, SHRUNK)
        return case.check != "forward" or is_resized or bool(self.example.whole)

    def has_constant_output(self) -> bool:
        """Whatever its inputs and its parameters are."""
        try:
            first, *others = (
                Expectation(self.job(case), case).sample.outputs
                for case in map(self._small, ("normal", "x8", "positive"))
            )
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
