"""From a call to its record: the choice of a kernel, and the process that it runs in."""

import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from optest.backends.sessions import Sessions
from optest.cases.jobs import Job
from optest.errors import OptestError, described
from optest.ops.imports import LIBRARY
from optest.ops.leaves import owner
from optest.ops.model import Kernel, Op
from optest.ops.specs.suites import library
from optest.report.findings import describe
from optest.report.markup import harmless
from optest.report.records import Record, record
from optest.run.replay.cases import Staged, scalar_accuracy, stage
from optest.run.replay.judging import Judged, Trial, Unjudgeable, judge_call
from optest.run.replay.model import Call, Skip, Unmapped
from optest.run.replay.second_opinions import outcome_of, settled
from optest.run.selection import Selection, Untried, issues_of, placed_kernels

_CALLS_PER_PROCESS = 1000  # a framework keeps something for each shape that it has seen
_SHOWN = 1000  # characters of a line


@dataclass
class Replayer:
    selection: Selection
    sessions: Sessions
    _calls: int = 0
    _loaded: dict[tuple[str, str], Kernel] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._kernels = lru_cache(maxsize=1024)(self._placed)

    def record(self, call: Call | Unmapped, backend: str) -> Record:
        """It does not depend on the line's number, which `located` adds."""
        found = _skipped(call, backend, call.reason) if isinstance(call, Unmapped) else self._record(call, backend)
        return found | {"api": call.name or found["op"]}

    def _record(self, call: Call, backend: str) -> Record:
        if call.kernel and call.kernel.backend == backend and self.selection.kernel is None:
            call = replace(call, op=call.returning or call.op)
        else:
            call = replace(call, kernel=None)
        # What goes wrong in choosing or loading a kernel would go wrong on every line, so it ends the run.
        kernels = self._candidates(call, backend)
        try:
            staged = stage(call)
            kernel, device = _chosen(staged, kernels, backend)
        except Exception as error:
            return _skipped(call, backend, _reason(error)) | _undecided(_is_our_fault(error))
        trial = self._trial(staged, kernel, device)
        # Where a framework and the library's reference part outside the spec, the framework defines the op.
        is_frameworks = bool(call.kernel) or (self.selection.kernel is None and call.op.root == LIBRARY)
        try:
            judged = _confirmed(trial)
        except Exception as error:
            undecided = _is_our_fault(error) or (isinstance(error, Unjudgeable) and not is_frameworks)
            place = {"dtype": staged.dtype, "device": device}
            return _skipped(call, backend, _reason(error)) | place | _undecided(undecided)
        if judged.dispute and not is_frameworks:
            judged = self._with_second_opinion(judged, trial)
        found = record(judged.result) | _undecided(bool(judged.dispute) and not is_frameworks)
        seen = f": {harmless(describe(judged.seen).splitlines()[0])}" if judged.seen else ""
        message = "\n".join(filter(None, (found["message"] + seen, judged.note)))
        return found | {"message": message, "gradients": judged.gradients}

    def _with_second_opinion(self, judged: Judged, trial: Trial) -> Judged:
        """That of the library's kernel for the op, where the spec is the library's or extends it."""
        source = Path(trial.job.op.reference.place.file)
        if not judged.dispute or library().paths.get(source.stem) != source:
            return judged
        original, own = library().load(source.stem), trial.job.kernel.backend
        backend = own if own in original.backends else "torch"
        try:
            outcome = outcome_of(trial, judged.dispute[1])
            kernels = placed_kernels(original, Selection((backend,), trial.job.device), self.sessions, Untried())
            return settled(judged, outcome, self._trial(trial.staged, *_chosen(trial.staged, list(kernels), backend)))
        except (OptestError, Skip):
            return judged

    def _candidates(self, call: Call, backend: str) -> list[tuple[Kernel, str]]:
        if call.kernel:
            return [(call.kernel, self.sessions.environment(backend, self.selection.device)["device"])]
        return self._kernels(call.op, backend)

    def _placed(self, op: Op, backend: str) -> list[tuple[Kernel, str]]:
        chosen = Selection((backend,), self.selection.device, self.selection.kernel)
        return list(placed_kernels(op, chosen, self.sessions, Untried()))

    def _trial(self, staged: Staged, kernel: Kernel, device: str) -> Trial:
        op, chosen, place = staged.call.op, self.selection, (kernel.backend, device)
        session = self.sessions.get(*place)
        self._calls += 1
        if self._calls % _CALLS_PER_PROCESS == 0:
            session.restart()
        if self._loaded.get(place) is not kernel:
            session.load(kernel, op)
            self._loaded[place] = kernel
        issues = issues_of(op, kernel, device, chosen)
        kernel = replace(kernel, accuracy=kernel.accuracy or scalar_accuracy(staged))
        job = Job(op, kernel, staged.dtype, device, (staged.case,), (), issues, chosen.seed, chosen.timeout)
        return Trial(staged, job, session, self.sessions.version(*place))


def located(found: Record, line: int, text: str, command: Sequence[str]) -> Record:
    rerun = shlex.join([*command, "--line", str(line)])
    return found | {"id": f"{found['id']}/line-{line}", "line": line, "call": text[:_SHOWN], "rerun": rerun}


def _confirmed(trial: Trial) -> Judged:
    """A crash may come of what an earlier call did to the heap, so it is tried again in the fresh process."""
    judged = judge_call(trial)
    with suppress(OptestError, Skip):  # the crash stands, whatever becomes of the second try
        if judged.result.status == "crashed" and judge_call(trial).result.status != "crashed":
            note = "it did not crash again in a fresh process, so an earlier line may be the cause"
            return replace(judged, note=note)
    return judged


def _is_our_fault(error: Exception) -> bool:
    return not isinstance(error, Skip | OptestError)


def _undecided(applies: bool) -> Record:
    """Marks a skip that may hide a wrong result, so that the replay cannot pass."""
    return {"undecided": True} if applies else {}


def _chosen(staged: Staged, kernels: Sequence[tuple[Kernel, str]], backend: str) -> tuple[Kernel, str]:
    """The first kernel that takes the call."""
    refusals = []
    for kernel, device in kernels:
        if kernel is staged.call.kernel or not (refusal := _refusal(staged, kernel, device)):
            return kernel, device
        refusals.append(refusal)
    raise Skip(refusals[0] if refusals else f"{staged.call.op.name} has no {backend} kernel for this device")


def _refusal(staged: Staged, kernel: Kernel, device: str) -> str:
    call, case = staged.call, staged.case
    optional = [owner(leaf) for leaf in call.operands if call.op.inputs[owner(leaf)].optional]
    if unnamed := [name for name in (*case.changed, *optional) if name not in kernel.names]:
        return f"the kernel does not name {unnamed[0]}"
    if kernel.dtypes and staged.dtype not in kernel.dtypes:
        return f"the kernel does not claim {staged.dtype}"
    try:
        admitted = not kernel.where or kernel.where.holds(case.facts(staged.dtype, device))
    except OptestError:
        admitted = False
    return "" if admitted or not kernel.where else f"the call is outside `{kernel.where.text}`"


def _reason(error: Exception) -> str:
    """A spec and the oracle were written for the planned calls, so one that breaks them is no kernel's fault."""
    if isinstance(error, Skip):
        return str(error)
    if isinstance(error, OptestError):
        return f"the spec does not cover this call: {str(error).splitlines()[0]}"
    return f"a fault in optest, and no verdict on the kernel: {described(error).splitlines()[0]}"


def _skipped(call: Call | Unmapped, backend: str, reason: str) -> Record:
    op = call.op.name if isinstance(call, Call) else call.name
    names = {"id": f"{op}/{backend}", "op": op, "backend": backend, "kernel": backend}
    unknown = dict.fromkeys(("device", "dtype", "check", "case"), "")
    return {**names, **unknown, "status": "skipped", "message": reason, "ulp": None, "judged": 0, "left_out": 0}
