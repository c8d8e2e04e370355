"""What a job's kernel was held to, as plain JSON data, so that a gate can tell when that is loosened."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from optest.cases.jobs import Job
from optest.cases.model import Pooled
from optest.cases.plan import plan
from optest.errors import shortened
from optest.ops.expressions import Expression
from optest.ops.marked import marks_of
from optest.ops.model import CHECKS, Kernel, Op
from optest.ops.tolerances import Rule
from optest.report.scopes import scope_of
from optest.run.results import naming

Contract = dict[str, Any]


def contract(job: Job, version: str) -> Contract:
    op, kernel = job.op, job.kernel
    every, check = _every_case(op, kernel, job.dtype, job.device), job.cases[0].check
    return {
        "op": op.name,
        "backend": kernel.backend,
        "kernel": kernel.name,
        "device": job.device,
        "dtype": job.dtype,
        "check": check,
        "whole": every.get(check) == {case.name for case in job.cases if not isinstance(case, Pooled)},
        "checks": list(every),
        "substitute": kernel.substitute,
        "file": shortened(op.path),
        "lines": {
            "kernel": 1 if kernel.substitute else kernel.forward.place.line,
            **{key: op.lines.get(key, 1) for key in ("dtypes", "tolerance")},
        },
        "tolerance": _tolerance(job),
        "scope": plainly(scope_of(op, kernel)),
        "known_issues": _known_issues(job, version),
    }


@lru_cache(maxsize=64)
def _every_case(op: Op, kernel: Kernel, dtype: str, device: str) -> dict[str, set[str]]:
    """The names of the cases that a run with no choices plans, by check."""
    cases = plan(op, kernel, dtype, device).cases
    return {check: names for check in CHECKS if (names := {case.name for case in cases if case.check == check})}


def _tolerance(job: Job) -> dict[str, Any]:
    """Only what differs from the defaults, with keys such as `out.floor`."""
    op, kernel = job.op, job.kernel
    rules = {name: op.tolerance.for_output(job.dtype, name) for name in op.outputs}
    if op.grad:
        rules["grad"] = op.tolerance.for_gradients(job.dtype)
    found: dict[str, Any] = {"accumulates": op.accumulates, "compute": kernel.compute, "branch": op.branch}
    found |= {"marks": marks_of(op.reference), "reference_grad": bool(op.reference_grad)}
    found |= {"scratch": kernel.scratch, "wider": kernel.wider}
    for name, rule in rules.items():
        found |= {f"{name}.{key}": value for key, value in _settings(rule, kernel.accuracy).items()}
    for name, output in op.outputs.items():
        found |= {f"{name}.{key}": getattr(output, key) for key in ("ignore", "invariant", "cdf", "may_alias")}
    return plainly({key: value for key, value in found.items() if value})


def _settings(rule: Rule, accuracy: str | None) -> dict[str, Any]:
    if rule.manual:
        return {"accuracy": "manual", "rtol": rule.rtol, "atol": rule.atol, "keeps": rule.keeps}
    derived = {"exact_if": rule.exact_if, "floor": rule.floor, "normwise": rule.normwise}
    return {"accuracy": accuracy or rule.accuracy, **derived, "keeps": rule.keeps}


def plainly(settings: Mapping[str, object]) -> dict[str, Any]:
    return {key: _plain(value) for key, value in sorted(settings.items()) if value is not None}


def _plain(value: object) -> object:
    if isinstance(value, Expression):
        return value.canonical
    return sorted(value) if isinstance(value, tuple) else value


def _known_issues(job: Job, version: str) -> dict[str, Any]:
    named = Counter(issue.name for case in job.cases for issue in naming(job, case, version))
    return {
        issue.name: {
            "cases": named[issue.name],
            "findings": sorted(issue.findings),
            "where": issue.where.canonical if issue.where else "",
            "checks": sorted(issue.checks),
            **({"data": issue.data.canonical} if issue.data else {}),
            **({"subjects": sorted(issue.subjects)} if issue.subjects else {}),
            **({"error": issue.error} if issue.error else {}),
            **({"ceiling": issue.ceiling} if issue.ceiling < float("inf") else {}),
            **({"accuracy": issue.accuracy} if issue.accuracy else {}),
        }
        for issue in job.issues
        if named[issue.name]
    }
