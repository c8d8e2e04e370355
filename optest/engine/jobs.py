"""A job is one kernel in one dtype on one device, with the cases that it will get."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from optest.cases.layouts import LAYOUTS
from optest.cases.levels import quick
from optest.cases.model import Case
from optest.cases.plan import plan
from optest.cases.values import ORDINARY
from optest.engine.sessions import Sessions
from optest.engine.substitution import substitute
from optest.errors import OptestError, Place, unknown
from optest.formats import FORMATS, format_named
from optest.specs.expressions import Expression
from optest.specs.imports import LIBRARY
from optest.specs.kernels import where_names
from optest.specs.known_issues import KnownIssue, issues_on
from optest.specs.model import CHECKS, DEVICES, OPT_INS, Kernel, Spec

POOLED = "pooled"
_FACTS = {"dtype": tuple(FORMATS), "device": DEVICES, "check": CHECKS, "layout": ("contiguous", *LAYOUTS)}
Untried = Counter[tuple[str, str, str]]  # cases left out by (op, rule, detail); 0 where they were never planned


@dataclass(frozen=True)
class Selection:
    """What to run. An empty field leaves the choice to the spec."""

    backends: tuple[str, ...] = ()
    device: str | None = None
    kernel: Callable[..., Any] | str | None = None  # a substitute, or the name of one of the spec's
    dtypes: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    case: str | None = None
    where: Expression | None = None
    seed: int = 0
    timeout: float = 60.0
    known: bool = True
    level: str = "full"


@dataclass(frozen=True)
class Job:
    """All cases are of one check."""

    spec: Spec
    kernel: Kernel
    dtype: str
    device: str
    cases: tuple[Case, ...]
    pooled: tuple[Case, ...]  # those whose errors the case named `pooled` averages
    issues: tuple[KnownIssue, ...]
    seed: int
    timeout: float

    def id(self, case: Case) -> str:
        return "/".join((self.spec.op, self.kernel.name, self.dtype, case.check, case.name))

    def timeout_of(self, case: Case) -> float:
        return self.timeout * (10 if case.is_slow else 1)


def default_backends(spec: Spec) -> tuple[str, ...]:
    """All of a user's. The library has kernels for frameworks that a user need not have installed."""
    return ("torch",) if (spec.root == LIBRARY and "torch" in spec.backends) or not spec.backends else spec.backends


def every_option(spec: Spec) -> Kernel:
    """A kernel that is never called, and that gets every case."""
    names = Expression(f"[{', '.join((*spec.inputs, *spec.attrs))}]", Place(str(spec.path), 1), spec.root)
    return Kernel("reference", "none", names, accepts=OPT_INS)


def select(specs: Sequence[Spec], selection: Selection, sessions: Sessions) -> tuple[list[Job], Untried]:
    jobs: list[Job] = []
    untried = Untried()
    for spec in specs:
        if selection.where:
            require_where(spec, selection.where)
        for kernel, device in placed_kernels(spec, selection, sessions, untried):
            jobs += jobs_of(spec, kernel, device, selection, untried)
    return _with_case(jobs, selection.case) if selection.case is not None and jobs else jobs, untried


def placed_kernels(
    spec: Spec, selection: Selection, sessions: Sessions, untried: Untried
) -> Iterator[tuple[Kernel, str]]:
    """The chosen kernels, each with its device."""
    for kernel in _kernels(spec, selection, sessions, untried):
        if device := _device(spec, kernel, selection, sessions, untried):
            yield kernel, device


def require_where(spec: Spec, where: Expression) -> None:
    """Refuse a misspelt name or text, with which a condition would silently hold always or never."""
    where.require_names(where_names(spec))
    for name, text in sorted(where.comparisons):
        if name in _FACTS and name not in (*spec.inputs, *spec.attrs, *spec.dims) and text not in _FACTS[name]:
            fmt = format_named(text) if name == "dtype" else None
            raise where.place.error(f"write {fmt.name!r} for {text!r}" if fmt else unknown(name, text, _FACTS[name]))


def _kernels(spec: Spec, selection: Selection, sessions: Sessions, untried: Untried) -> list[Kernel]:
    backends = selection.backends or default_backends(spec)
    if named := [kernel for kernel in spec.kernels if kernel.name == selection.kernel]:
        return named
    if selection.kernel is not None:
        backend = selection.backends[0] if selection.backends else "torch"
        return [substitute(spec, backend, selection.kernel, sessions.get(backend, selection.device))]
    chosen = [kernel for kernel in spec.kernels if kernel.backend in backends]
    if not chosen:
        untried[spec.op, "no_kernel", " or ".join(backends)] = 0
    untried.update({(spec.op, "backend", each): 0 for each in spec.backends if each not in backends})
    return chosen


def _device(spec: Spec, kernel: Kernel, selection: Selection, sessions: Sessions, untried: Untried) -> str | None:
    """None for a kernel that was written for a device which this run lacks."""
    usual = sessions.environment(kernel.backend, selection.device or ("cpu" if kernel.device == "cpu" else None))
    if kernel.device in (None, usual["device"]):
        return usual["device"]
    untried[spec.op, "device", f"{kernel.name} needs {kernel.device}"] = 0
    return None


def issues_of(spec: Spec, kernel: Kernel, device: str, selection: Selection) -> tuple[KnownIssue, ...]:
    """The known issues that may excuse this kernel. None excuses a user's substitute."""
    issues = issues_on(spec.root, kernel.backend, device) if selection.known and not kernel.substitute else ()
    return tuple(issue for issue in issues if spec.op in issue.ops and issue.covers(spec, kernel))


def jobs_of(spec: Spec, kernel: Kernel, device: str, selection: Selection, untried: Untried) -> Iterator[Job]:
    issues = issues_of(spec, kernel, device, selection)
    for where in filter(None, (kernel.where, *(issue.where for issue in issues))):
        require_where(spec, where)
    untried.update({(spec.op, "attr", name): 0 for name in spec.attrs if name not in kernel.names})
    unnamed = (name for name, each in spec.inputs.items() if each.optional and name not in kernel.names)
    untried.update({(spec.op, "input", name): 0 for name in unnamed})
    for dtype in spec.dtypes:
        if selection.dtypes and dtype not in selection.dtypes:
            continue
        if kernel.dtypes and dtype not in kernel.dtypes:
            untried[spec.op, "dtype", dtype] = 0
            continue
        planned = plan(spec, kernel, dtype, device, [selection.where] if selection.where else [])
        for (check, rule, detail), count in planned.untried.items():
            if check in (selection.checks or CHECKS):
                untried[spec.op, rule, detail] += count
        for check in selection.checks or CHECKS:
            if cases := tuple(case for case in planned.cases if case.check == check):
                if selection.level == "quick":
                    every, cases = len(cases), quick(cases)
                    untried[spec.op, "where", "--level quick"] += every - len(cases)
                pooled = _poolable(spec, dtype, cases)
                cases += (_pooled_case(pooled[0]),) if pooled else ()
                yield Job(spec, kernel, dtype, device, cases, pooled, issues, selection.seed, selection.timeout)


def _poolable(spec: Spec, dtype: str, cases: Sequence[Case]) -> tuple[Case, ...]:
    """A small bias shows only where storage is narrower than arithmetic, and only over many ordinary values."""
    check, tolerance = cases[0].check, spec.tolerance
    if check not in ("forward", "gradient", "double_gradient") or not FORMATS[dtype].computed_in:
        return ()
    plain = [name for name, output in spec.outputs.items() if output.is_unique and not output.dtype]
    rules = [tolerance.for_output(dtype, name) for name in plain]
    rules = rules if check == "forward" else [tolerance.for_gradients(dtype)]
    if all(rule.manual or rule.accuracy == "exact" for rule in rules):
        return ()
    return tuple(case for case in cases if is_ordinary(case))


def admits(job: Job, case: Case, where: Expression | None) -> bool:
    """Whether a case that the sweep did not plan is a valid call, and one that the kernel takes."""
    facts, raises = case.facts(job.dtype, job.device), job.spec.raises
    conditions = filter(None, (job.spec.requires, job.kernel.where, where))
    return all(each.holds(facts) for each in conditions) and not (raises and raises.holds(facts))


def is_ordinary(case: Case) -> bool:
    return (
        case.recipe.values in ORDINARY and not case.raises and not (case.recipe.listed and case.recipe.listed.literals)
    )


def measured(case: Case) -> str | None:
    """Which error is recorded. On unusual values its size would say more about them than about the kernel."""
    if case.check in ("forward", "gradient", "layout") and is_ordinary(case) and case.recipe.layout != "expanded":
        return "backward" if case.recipe.order else "forward"
    return None


def _pooled_case(first: Case) -> Case:
    name = POOLED + ("", "-grad", "-grad2")[first.recipe.order]
    return replace(first, name=name, recipe=replace(first.recipe, values=POOLED))


def _with_case(jobs: Sequence[Job], wanted: str) -> list[Job]:
    narrowed = (
        replace(job, cases=tuple(each for each in job.cases if wanted in (each.name, job.id(each)))) for job in jobs
    )
    if found := [job for job in narrowed if job.cases]:
        return found
    name, names = wanted.rpartition("/")[2], sorted({case.name for job in jobs for case in job.cases})
    if name in names:
        raise OptestError(f"{wanted} is not among the ops, kernels and dtypes chosen; name its kernel with --kernel")
    raise OptestError(unknown("case", name, names))
