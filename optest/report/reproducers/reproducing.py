"""`--reproduce`: one small script for each cause of failure."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from optest.backends.sessions import Sessions
from optest.cases.jobs import POOLED, Job
from optest.cases.model import GROWN, RECONFIGURED, REFILLED, SHRUNK, Case, Pooled
from optest.errors import OptestError, shortened
from optest.files import write_atomically
from optest.formats.buffers import GUARD_BYTES
from optest.formats.elements import FORMATS
from optest.ops.expressions import Expression
from optest.oracle.expectations import Expectation
from optest.report.findings import counted
from optest.report.ranking import by_cause
from optest.report.records import Record
from optest.report.reproducers.assertions import STOPPING, require_scriptable
from optest.report.reproducers.dialects import Unscriptable
from optest.report.reproducers.literals import array_source
from optest.report.reproducers.scripts import script, synopsis
from optest.run.shrinking.attempts import Failure, Harness, Shrinker, Variant
from optest.run.shrinking.shrinking import shrink
from optest.run.shrinking.smaller_cases import Reshaper

MOST_CAUSES = 20
SECONDS_EACH = 30.0  # of shrinking
SECONDS_IN_ALL = 600.0  # after which no further cause is begun
_SCRIPT_SECONDS = 300.0
_FEW_TO_PRINT = 4
_HANG_SECONDS = 5.0  # the timeout while a hang is being shrunk
_MOST_HISTORIES = 12
_EARLIER = re.compile(rf"-({REFILLED}|{GROWN}|{SHRUNK}|{RECONFIGURED})\b(\.\w+)?")
_NOT_ALONE = "it did not fail so when run alone; it may depend on earlier calls, or on chance"


def reproduce(
    records: Sequence[Record], jobs: Sequence[Job], sessions: Sessions, folder: Path, where: Expression | None = None
) -> list[str]:
    """Write the scripts, and return the lines that say so. A smaller case stays inside the run's `where`."""
    groups = by_cause(records)
    if not groups:
        return ["", "Nothing failed, so there is nothing to reproduce."]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise OptestError(f"cannot make the folder {folder}: {error.strerror}") from None
    lines, names = ["", "Reproducers:"], set[str]()
    deadline = time.monotonic() + SECONDS_IN_ALL
    for done, group in enumerate(groups):
        if done == MOST_CAUSES or time.monotonic() > deadline:
            left = counted(len(groups) - done, "more cause")
            return [*lines, f"  {left} not tried: narrow the run to one op, --dtype or --case"]
        for found in _starts(group):
            path = folder / _file_name(found, names)
            head, *details = _reproduced(found, jobs, sessions, path, where)
            if not head.endswith(_NOT_ALONE):
                break
        names.add(path.stem)
        lines += [f"  {head}", *(f"    {line}" for line in details)]
    return lines


def _starts(group: Sequence[Record]) -> list[Record]:
    """The best case to shrink, and then those that bring their own earlier call, in case it needs one."""
    # One small case that fails by itself is a better start than an average over many.
    first = min(
        group, key=lambda each: (each["check"] == "large" or "coverage" in each, each["case"].startswith(POOLED))
    )
    by_history = {match[0]: each for each in reversed(group) if (match := _EARLIER.search(each["case"]))}
    return [first, *[each for each in by_history.values() if each is not first][:_MOST_HISTORIES]]


def _file_name(found: Record, taken: set[str]) -> str:
    finding = found["findings"][0]
    kernel = found["kernel"].rpartition(":")[2]
    subject = finding["subject"] * (finding["subject"] != "out")
    words = (found["op"] * (found["op"] not in kernel), kernel, found["dtype"], subject, finding["kind"])
    stem = name = re.sub(r"[\W_]+", "_", "_".join(words)).strip("_").encode()[:150].decode(errors="ignore")
    while name in taken:
        name = f"{stem}_{len(taken)}" if name == stem else f"{name}_"
    return f"{name}.py"


def _reproduced(
    found: Record, jobs: Sequence[Job], sessions: Sessions, path: Path, where: Expression | None
) -> list[str]:
    """A heading, and the lines under it."""
    details: list[str] = []
    try:
        require_scriptable(found["findings"][0]["kind"])
        if "trial" in found["findings"][0]:
            raise Unscriptable("a plain call does not show it, but only the way in which optest made this one")
        job, case = _case_of(found, jobs)
        session = sessions.get(job.kernel.backend, job.device)
        session.restart()  # an earlier case may have damaged its memory
        session.load(job.kernel, job.op)
        if found["status"] == "timeout":
            job = replace(job, timeout=min(job.timeout, _HANG_SECONDS))
        version = sessions.version(job.kernel.backend, job.device)
        harness = Harness(job, session, version, pooled=isinstance(case, Pooled), stateful=bool(case.earlier))
        wheres = [each for each in (job.kernel.where, where) if each]
        first = _failed_again(harness, case, found, wheres)
        small = shrink(Shrinker(harness, first, SECONDS_EACH), wheres)
        details = [_outline(small), *synopsis(small.finding)]
        text = _shown(harness, small, first)
    except (Unscriptable, OptestError) as reason:  # the run's verdict stands
        return [f"no script for {found['op']} {found['dtype']} {found['case']}: {reason}", *details]
    path = _free_path(path, text)
    if not os.path.isfile(path) or not path.stat().st_size:
        write_atomically(path, text)
    return [shortened(path), *details]


def _free_path(path: Path, text: str) -> Path:
    """Any other script may have been edited, or be all that is left of another fault, so it stays."""

    def is_free(each: Path) -> bool:
        with suppress(OSError):
            return each.is_file() and each.read_bytes() in (b"", text.encode()) if os.path.lexists(each) else True
        return False

    return next(filter(is_free, chain([path], (path.with_stem(f"{path.stem}_{number}") for number in count(2)))))


def _case_of(found: Record, jobs: Sequence[Job]) -> tuple[Job, Case]:
    for job in jobs:
        if (job.op.name, job.kernel.backend, job.device) == (found["op"], found["backend"], found["device"]):
            for case in job.cases:
                if job.id(case) == found["id"]:
                    return job, case
    raise Unscriptable("it is not one of this run's cases")


def _failed_again(harness: Harness, case: Case, found: Record, wheres: Sequence[Expression]) -> Failure:
    """A pooled case stands for many, of which one of middling size is likeliest to show a bias alone."""
    wanted, cases, reason = found["findings"][0], [case], _NOT_ALONE
    if harness.pooled:
        cases = sorted(harness.job.pooled, key=lambda each: abs(each.largest - 500))
        reason = "no single case shows it, only their average"
    elif case.check == "large" or "coverage" in found:
        cases = list(Reshaper(harness.job, wheres).scaled_down(case))
        reason = "it shows only in tensors that are too large to write into a script"
    for each in cases:
        for failure in harness.failures(Variant(each, Expectation(harness.job, each).inputs)):
            if (failure.finding.kind, failure.finding.subject) == (wanted["kind"], wanted["subject"]):
                return failure
    raise Unscriptable(reason)


def _outline(failure: Failure) -> str:
    """The inputs, and all that is not at its default."""
    case, parts = failure.variant.case, []
    for leaf, array in failure.variant.inputs.items():
        buffer = failure.request.buffers()[leaf]
        values = array_source(array, FORMATS[buffer.dtype]) if 0 < array.size <= _FEW_TO_PRINT else ""
        words = f"{leaf} = {values}" if values and "\n" not in values else f"{leaf} of shape {list(array.shape)}"
        form = "a Python number" if leaf in failure.request.numbers else buffer.layout
        parts.append(words + f" ({form})" * (form != "contiguous"))
    inputs = ", ".join([*parts, *(f"{name} = {case.attrs[name]!r}" for name in case.changed)]) or "no inputs"
    return (
        inputs
        + ", after an earlier call" * bool(case.earlier)
        + ", in a second backward" * failure.request.backward_twice
    )


def _shown(harness: Harness, small: Failure, first: Failure) -> str:
    """The text of the first script that does show the fault when it is run."""
    reasons = []
    for failure in (small, first)[: 1 + (small is not first)]:
        for closely in (True,) if _depends_on_margins(harness, failure) else (False, True):
            try:
                text = script(failure, harness.version, closely)
                _require_failing(text, failure)
            except Unscriptable as reason:
                reasons.append(reason)
            else:
                return text
    raise reasons[0]


def _depends_on_margins(harness: Harness, failure: Failure) -> bool:
    """Whether the kernel reaches outside its tensors, where a plain script would leave it whatever lies there."""
    finding, request = failure.finding, failure.request
    if finding.kind == "out_of_bounds" or finding.elements is None:
        return finding.kind == "out_of_bounds"
    inputs = {leaf: each and replace(each, memory=each.memory.copy()) for leaf, each in request.inputs.items()}
    for buffer in filter(None, inputs.values()):
        guard = GUARD_BYTES // buffer.memory.itemsize
        buffer.memory[:guard] = buffer.memory[-guard:] = 0
    if harness.stateful:
        harness.session.restart()
    before, after = failure.outcome, harness.session.run(replace(request, inputs=inputs), harness.job.timeout)
    results = (
        [each.data.tobytes() for each in (*one.outputs.values(), *one.gradients.values()) if each]
        for one in (before, after)
    )
    return next(results) != next(results)


def _require_failing(text: str, failure: Failure) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "reproducer.py")
        write_atomically(path, text)
        try:
            command = [sys.executable, str(path)]
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SCRIPT_SECONDS)
        except subprocess.TimeoutExpired:
            raise Unscriptable("the script did not end") from None
    errors, finding = done.stderr.decode(errors="replace"), failure.finding
    if not done.returncode:
        raise Unscriptable("the fault did not show outside optest")
    raised = re.findall(r"^(?:[\w.]+\.)?(\w*(?:Error|Exception))\b.*", errors, re.MULTILINE)
    if finding.kind in ("crashed", "timeout"):
        shown = done.returncode != 1 or not raised or "CUDA" in errors
    elif finding.kind in ("raised", "unsupported") and not failure.expectation.job.kernel.sources:
        shown = str(finding.facts["text"]).splitlines()[0].partition(":")[0] in errors
    else:
        shown = "AssertionError" in raised or (finding.kind in STOPPING and "in main" in errors)
    if not shown:
        last = (errors.strip().splitlines() or [f"exit status {done.returncode}"])[-1]
        raise Unscriptable(f"the script stopped for another reason ({last[:200]})")
