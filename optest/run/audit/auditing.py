"""Putting the rounded reference and its mutants through the same cases and oracle as any kernel."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from optest.cases.jobs import POOLED, Job, every_option, is_ordinary
from optest.cases.model import Case, Pooled
from optest.checks.judging import judge
from optest.errors import OptestError
from optest.ops.model import CHECKS, Op
from optest.oracle.drift import Drifts, judge_drifts
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Finding, Verdict
from optest.run.audit.answers import Answer, Trial, differs
from optest.run.audit.mutants import Mutant, mutants
from optest.run.selection import Selection, Untried, jobs_of
from optest.run.trials import naming_case

# A whole gradient costs several evaluations for each element, so only the smallest cases get one, and
# others only while a mutant survives.
_GRADIENT_ELEMENTS = 300
_LARGEST_GRADIENT = 5000
Fate = Literal["equivalent", "untried", "survived", "rejected"]


@dataclass
class Audit:
    op: str
    dtype: str
    fates: dict[str, Fate]
    passed: int = 0  # cases that the rounded reference passed
    false_alarms: list[tuple[str, Finding]] = field(default_factory=list)  # and the names of those that it failed

    @property
    def survivors(self) -> list[str]:
        return [name for name, fate in self.fates.items() if fate in ("survived", "untried")]


def audit(op: Op, dtype: str, seed: int) -> Audit:
    every = list(mutants(op, dtype))
    found = Audit(op.name, dtype, {each.name: "untried" if each.backward else "equivalent" for each in every})
    jobs = _jobs(op, dtype, seed, tuple(each for each in CHECKS if each not in ("large", "execution")))
    if not any(job.cases[0].check == "gradient" for job in jobs):
        found.fates = dict.fromkeys(found.fates, "equivalent")
    with np.errstate(all="ignore"):
        for job in jobs:
            _audit_job(job, [each for each in every if each.backward == (job.cases[0].check == "gradient")], found)
        # Those two checks add no budget, but a test of a distribution gains power with the number of draws.
        for job in _jobs(op, dtype, seed, ("large",)) if op.is_random and found.survivors else ():
            _audit_job(job, [each for each in every if not each.backward and each.name in found.survivors], found)
    return found


def _jobs(op: Op, dtype: str, seed: int, checks: tuple[str, ...]) -> list[Job]:
    selection = Selection(dtypes=(dtype,), checks=checks, seed=seed, known=False)
    # The reference need not take an option that no kernel does.
    accepted = tuple({option: None for kernel in op.kernels for option in kernel.accepts})
    return list(jobs_of(op, replace(every_option(op), accepts=accepted), "cpu", selection, Untried()))


def _audit_job(job: Job, candidates: Sequence[Mutant], found: Audit) -> None:
    pools = {name: list[Drifts]() for name in (None, *(each.name for each in candidates))}

    def pooled_findings(name: str | None) -> tuple[Finding, ...]:
        return judge_drifts(pools[name], one_case=False)[0]

    def is_open(name: str) -> bool:
        return found.fates[name] in ("untried", "survived") and not pooled_findings(name)

    for case in _affordable(job.cases, lambda: any(is_open(each.name) for each in candidates)):
        with naming_case(job, case):
            for name, verdict in _verdicts(Trial(Expectation(job, case)), candidates, found):
                if job.pooled and is_ordinary(case):
                    pools[name].append(dict(verdict.drifts))
    found.false_alarms += [(POOLED, each) for each in pooled_findings(None)[:1]]
    found.fates.update({each.name: "rejected" for each in candidates if pooled_findings(each.name)})


def _verdicts(trial: Trial, candidates: Sequence[Mutant], found: Audit) -> Iterator[tuple[str | None, Verdict]]:
    """For the reference, as None, and for each mutant that is still alive. Their fates go into `found`."""
    if (right := trial.right) is None:
        return
    sound = _judged(trial, right)
    yield None, sound
    if sound.findings:
        found.false_alarms.append((trial.expectation.case.name, sound.findings[0]))
        return  # a case that fails every kernel tells none apart
    found.passed += bool(sound.judged)
    for mutant in (each for each in candidates if found.fates[each.name] != "rejected"):
        if found.fates[mutant.name] == "untried":
            found.fates[mutant.name] = "equivalent"
        try:
            wrong = mutant.fault(trial, right)
        except OptestError:  # the call that it makes instead is not a valid one
            found.fates[mutant.name] = "rejected"
            continue
        if wrong is None or not differs(wrong, right, 0):
            yield mutant.name, sound
            continue
        verdict = _judged(trial, wrong)
        if verdict.findings or differs(wrong, right, mutant.ulps):
            found.fates[mutant.name] = "rejected" if verdict.findings else "survived"
        yield mutant.name, verdict


def _judged(trial: Trial, answer: Answer) -> Verdict:
    return judge(trial.expectation, trial.request, answer.outcome())


def _affordable(cases: Sequence[Case], any_survives: Callable[[], bool]) -> Iterator[Case]:
    valid = [case for case in cases if not case.raises and not isinstance(case, Pooled)]
    yield from (case for case in valid if not case.factors.order)
    whole = (case for case in valid if case.check == "gradient" and is_ordinary(case) and not case.factors.frozen)
    spent = 0
    # Some ops are constant on a single element, so the tiniest go last.
    for number, case in enumerate(sorted(whole, key=lambda each: (each.largest < 12, _elements(each)))):
        if (spent < _GRADIENT_ELEMENTS or number < 4 or any_survives()) and _elements(case) <= _LARGEST_GRADIENT:
            spent += _elements(case)
            yield case


def _elements(case: Case) -> int:
    return sum(map(math.prod, case.shapes.values()))
