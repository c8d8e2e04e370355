"""From what a user chose to the jobs that run."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from optest.backends.sessions import Sessions
from optest.cases.arrays import require_size
from optest.cases.footprints import is_too_large
from optest.cases.jobs import POOLED, Job, admits, is_ordinary
from optest.cases.layouts import FAMILIES
from optest.cases.model import Case, Pooled
from optest.cases.parsing import case_named
from optest.cases.plan import plan
from optest.cases.space import space_of
from optest.errors import OptestError, unknown
from optest.formats.elements import FORMATS, format_named
from optest.ops import limits
from optest.ops.expressions import Expression
from optest.ops.imports import LIBRARY
from optest.ops.known_issues import KnownIssue
from optest.ops.model import CHECKS, DEVICES, Kernel, Op
from optest.ops.scopes import data_names, where_names
from optest.ops.specs.known_issues import issues_on
from optest.run.substitution import substitute

_FACTS = {"dtype": tuple(FORMATS), "device": DEVICES, "check": CHECKS, "layout": FAMILIES}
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
    accuracy: str | None = None  # these two take the place of each kernel's own
    compute: str | None = None
    keeps: tuple[str, ...] = ()

    def of_kernel(self, kernel: Callable[..., Any] | str) -> "Selection":
        return replace(self, kernel=kernel)

    @property
    def chooses_cases(self) -> bool:
        return bool(self.checks or self.case or self.where)

    @property
    def chosen_checks(self) -> tuple[str, ...]:
        return tuple(each for each in self.checks or CHECKS if each != "large" or self.level == "full")


def default_backends(op: Op) -> tuple[str, ...]:
    """All of a user's. The library has kernels for frameworks that a user need not have installed."""
    return ("torch",) if (op.root == LIBRARY and "torch" in op.backends) or not op.backends else op.backends


def select(ops: Sequence[Op], selection: Selection, sessions: Sessions) -> tuple[list[Job], Untried]:
    jobs: list[Job] = []
    untried, placed = Untried(), list[tuple[Op, Kernel, str]]()
    for op in ops:
        if selection.where:
            require_where(op, selection.where)
        for kernel, device in placed_kernels(op, selection, sessions, untried):
            placed.append((op, kernel, device))
            jobs += jobs_of(op, kernel, device, selection, untried)
    return jobs if selection.case is None else _with_case(jobs, placed, selection), untried


def placed_kernels(op: Op, selection: Selection, sessions: Sessions, untried: Untried) -> Iterator[tuple[Kernel, str]]:
    """The chosen kernels, each with its device."""
    for kernel in _kernels(op, selection, sessions, untried):
        if device := _device(op, kernel, selection, sessions, untried):
            accuracy, compute = selection.accuracy or kernel.accuracy, selection.compute or kernel.compute
            yield replace(kernel, accuracy=accuracy, compute=compute), device


def require_where(op: Op, where: Expression, on_data: bool = False) -> None:
    """Refuse a misspelt name or text, with which a condition would silently hold always or never."""
    where.require_names(data_names(op) if on_data else where_names(op))
    for name, text in sorted(where.comparisons):
        if name in _FACTS and name not in (*op.inputs, *op.attrs, *op.dims) and text not in _FACTS[name]:
            fmt = format_named(text) if name == "dtype" else None
            raise where.place.error(f"write {fmt.name!r} for {text!r}" if fmt else unknown(name, text, _FACTS[name]))


def _kernels(op: Op, selection: Selection, sessions: Sessions, untried: Untried) -> list[Kernel]:
    backends = selection.backends or default_backends(op)
    if named := [kernel for kernel in op.kernels if kernel.name == selection.kernel]:
        return named
    if selection.kernel is not None:
        backend = selection.backends[0] if selection.backends else "torch"
        return [substitute(op, backend, selection.kernel, sessions.get(backend, selection.device))]
    chosen = [kernel for kernel in op.kernels if kernel.backend in backends]
    if not chosen:
        untried[op.name, "no_kernel", " or ".join(backends)] = 0
    untried.update({(op.name, "backend", each): 0 for each in op.backends if each not in backends})
    return chosen


def _device(op: Op, kernel: Kernel, selection: Selection, sessions: Sessions, untried: Untried) -> str | None:
    """None for a kernel that was written for a device which this run lacks."""
    usual = sessions.environment(kernel.backend, selection.device or ("cpu" if kernel.device == "cpu" else None))
    if kernel.device in (None, usual["device"]):
        return usual["device"]
    untried[op.name, "device", f"{kernel.name} needs {kernel.device}"] = 0
    return None


def issues_of(op: Op, kernel: Kernel, device: str, selection: Selection) -> tuple[KnownIssue, ...]:
    """The known issues that may excuse this kernel. None excuses a user's substitute."""
    issues = issues_on(op.root, kernel.backend, device) if selection.known and not kernel.substitute else ()
    return tuple(issue for issue in issues if op.name in issue.ops and issue.covers(op, kernel))


def jobs_of(op: Op, kernel: Kernel, device: str, selection: Selection, untried: Untried) -> Iterator[Job]:
    issues = issues_of(op, kernel, device, selection)
    for where in filter(None, (kernel.where, *(issue.where for issue in issues))):
        require_where(op, where)
    for data in filter(None, (issue.data for issue in issues)):
        require_where(op, data, on_data=True)
    untried.update({(op.name, "attr", name): 0 for name in op.attrs if name not in kernel.names})
    unnamed = (name for name, each in op.inputs.items() if each.optional and name not in kernel.names)
    untried.update({(op.name, "input", name): 0 for name in unnamed})
    checks = selection.chosen_checks
    if kernel.sources and device == "cuda" and "execution" in checks and "stream" not in kernel.names:
        untried[op.name, "stream", ""] = 0
    for dtype in op.dtypes:
        if selection.dtypes and dtype not in selection.dtypes:
            continue
        if kernel.dtypes and dtype not in kernel.dtypes:
            untried[op.name, "dtype", dtype] = 0
            continue
        planned = plan(op, kernel, dtype, device, [selection.where] if selection.where else [], checks)
        for (_, rule, detail), count in planned.untried.items():
            untried[op.name, rule, detail] += count
        for check in checks:
            if cases := tuple(case for case in planned.cases if case.check == check):
                if selection.level == "quick":
                    every, cases = len(cases), tuple(case for case in cases if case.quick) or cases[:1]
                    untried[op.name, "where", "--level quick"] += every - len(cases)
                pooled = _poolable(op, dtype, cases)
                cases += (_pooled_case(pooled[0]),) if pooled else ()
                yield Job(op, kernel, dtype, device, cases, pooled, issues, selection.seed, selection.timeout)


def _poolable(op: Op, dtype: str, cases: Sequence[Case]) -> tuple[Case, ...]:
    """A small bias shows only where storage is narrower than arithmetic, and only over many ordinary values."""
    check, tolerance = cases[0].check, op.tolerance
    declared = {each.declared_in(dtype) for each in op.outputs.values() if each.is_unique} & {"float16", "bfloat16"}
    narrows = check == "forward" and (declared or (op.example and op.example.narrows))
    if check not in ("forward", "gradient", "double_gradient") or not (FORMATS[dtype].computed_in or narrows):
        return ()
    followed = {None, *(each.dtype_in.get(dtype) for each in op.inputs.values())}  # as by the queries of an fp8 cache
    followed |= declared
    plain = [name for name, output in op.outputs.items() if output.is_unique and output.declared_in(dtype) in followed]
    rules = [tolerance.for_output(dtype, name) for name in plain]
    rules = rules if check == "forward" else [tolerance.for_gradients(dtype)]
    if all(rule.manual or rule.accuracy == "exact" for rule in rules):
        return ()
    return tuple(case for case in cases if is_ordinary(case) and not is_too_large(op, case))


def _pooled_case(first: Case) -> Case:
    name = POOLED + ("", "-grad", "-grad2")[first.factors.order]
    return Pooled(**vars(replace(first, name=name, factors=replace(first.factors, values=POOLED))))


def _with_case(jobs: Sequence[Job], placed: Sequence[tuple[Op, Kernel, str]], selection: Selection) -> list[Job]:
    wanted = str(selection.case)
    name = wanted.rpartition("/")[2]

    def narrowed(among: Iterable[Job]) -> list[Job]:
        found = (replace(job, cases=tuple(c for c in job.cases if wanted in (c.name, job.id(c)))) for job in among)
        return [job for job in found if job.cases]

    unplanned = (job for op, kernel, device in placed for job in _unplanned(op, kernel, device, name, selection))
    if (found := narrowed(jobs) or narrowed(unplanned)) or not jobs:
        return found
    names = sorted({case.name for job in jobs for case in job.cases})
    if name in names:
        raise OptestError(f"{wanted} is not among the ops, kernels and dtypes chosen; name its kernel with --kernel")
    raise OptestError(unknown("case", name, names))


def _unplanned(op: Op, kernel: Kernel, device: str, name: str, selection: Selection) -> Iterator[Job]:
    """The case that this name spells, in each dtype in which the kernel takes it. Its check may have no other."""
    issues = issues_of(op, kernel, device, selection)
    for dtype in (each for each in op.dtypes if each in (kernel.dtypes or op.dtypes)):
        case = case_named(space_of(op, kernel, dtype), name) if dtype in (selection.dtypes or op.dtypes) else None
        if case and case.check in selection.chosen_checks and case.factors.order <= kernel.derivatives:
            require_size(op, case, limits.LISTED_ELEMENTS)
            job = Job(op, kernel, dtype, device, (case,), (), issues, selection.seed, selection.timeout)
            if admits(job, case, selection.where):
                yield job
