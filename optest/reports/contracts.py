"""What a job's kernel was held to, as plain JSON data, so that a gate can tell when that is loosened."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from optest.cases.plan import plan
from optest.engine.jobs import POOLED, Job
from optest.engine.results import naming
from optest.errors import shortened
from optest.reports.scopes import scope_of
from optest.specs.expressions import Expression
from optest.specs.marked import marks_of
from optest.specs.model import CHECKS, Kernel, Spec
from optest.specs.tolerances import Rule

Contract = dict[str, Any]


def contract(job: Job, version: str) -> Contract:
    spec, kernel = job.spec, job.kernel
    every, check = _every_case(spec, kernel, job.dtype, job.device), job.cases[0].check
    return {
        "op": spec.op,
        "backend": kernel.backend,
        "kernel": kernel.name,
        "device": job.device,
        "dtype": job.dtype,
        "check": check,
        "whole": every.get(check) == {case.name for case in job.cases if case.recipe.values != POOLED},
        "checks": list(every),
        "substitute": kernel.substitute,
        "file": shortened(spec.path),
        "lines": {
            "kernel": 1 if kernel.substitute else kernel.forward.place.line,
            **{key: spec.lines.get(key, 1) for key in ("dtypes", "tolerance")},
        },
        "tolerance": _tolerance(job),
        "scope": plainly(scope_of(spec, kernel)),
        "known_issues": _known_issues(job, version),
    }


@lru_cache(maxsize=64)
def _every_case(spec: Spec, kernel: Kernel, dtype: str, device: str) -> dict[str, set[str]]:
    """The names of the cases that a run with no choices plans, by check."""
    cases = plan(spec, kernel, dtype, device).cases
    return {check: names for check in CHECKS if (names := {case.name for case in cases if case.check == check})}


def _tolerance(job: Job) -> dict[str, Any]:
    """Only what differs from the defaults, with keys such as `out.floor`."""
    spec, kernel = job.spec, job.kernel
    rules = {name: spec.tolerance.for_output(job.dtype, name) for name in spec.outputs}
    if spec.grad:
        rules["grad"] = spec.tolerance.for_gradients(job.dtype)
    found: dict[str, Any] = {"accumulates": spec.accumulates, "compute": kernel.compute, "branch": spec.branch}
    found |= {"marks": marks_of(spec.reference), "reference_grad": bool(spec.reference_grad)}
    for name, rule in rules.items():
        found |= {f"{name}.{key}": value for key, value in _settings(rule, kernel.accuracy).items()}
    for name, output in spec.outputs.items():
        found |= {f"{name}.{key}": getattr(output, key) for key in ("ignore", "invariant", "cdf", "may_alias")}
    return plainly({key: value for key, value in found.items() if value})


def _settings(rule: Rule, accuracy: str | None) -> dict[str, Any]:
    if rule.manual:
        return {"accuracy": "manual", "rtol": rule.rtol, "atol": rule.atol, "keeps": rule.keeps}
    return {"accuracy": accuracy or rule.accuracy, "floor": rule.floor, "normwise": rule.normwise, "keeps": rule.keeps}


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
            **({"subjects": sorted(issue.subjects)} if issue.subjects else {}),
            **({"error": issue.error} if issue.error else {}),
            **({"ceiling": issue.ceiling} if issue.ceiling < float("inf") else {}),
        }
        for issue in job.issues
        if named[issue.name]
    }
