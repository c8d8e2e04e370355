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

from optest.calls import GUARD_BYTES
from optest.cases.model import Case
from optest.engine.expectations import Expectation
from optest.engine.jobs import POOLED, Job
from optest.engine.sessions import Sessions
from optest.errors import OptestError, shortened
from optest.files import write_atomically
from optest.formats import FORMATS
from optest.reports.findings import counted
from optest.reports.records import Record, by_cause
from optest.shrink.assertions import STOPPING, require_scriptable
from optest.shrink.attempts import Bench, Failure, Search, Variant
from optest.shrink.dialects import Unscriptable
from optest.shrink.literals import array_source
from optest.shrink.scripts import script, synopsis
from optest.shrink.shrinking import shrink
from optest.specs.expressions import Expression

MOST_CAUSES = 20
SECONDS_EACH = 30.0  # of shrinking
SECONDS_IN_ALL = 600.0  # after which no further cause is begun
_SCRIPT_SECONDS = 300.0
_FEW_TO_PRINT = 4
_HANG_SECONDS = 5.0  # the timeout while a hang is being shrunk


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
        # One case that fails by itself is a better start than an average over many.
        found = min(group, key=lambda each: each["case"].startswith(POOLED))
        path = folder / _file_name(found, names)
        head, *details = _reproduced(found, jobs, sessions, path, where)
        lines += [f"  {head}", *(f"    {line}" for line in details)]
    return lines


def _file_name(found: Record, taken: set[str]) -> str:
    finding = found["findings"][0]
    kernel = found["kernel"].rpartition(":")[2]
    subject = finding["subject"] * (finding["subject"] != "out")
    words = (found["op"] * (found["op"] not in kernel), kernel, found["dtype"], subject, finding["kind"])
    stem = name = re.sub(r"[\W_]+", "_", "_".join(words)).strip("_").encode()[:150].decode(errors="ignore")
    while name in taken:
        name = f"{stem}_{len(taken)}" if name == stem else f"{name}_"
    taken.add(name)
    return f"{name}.py"


def _reproduced(
    found: Record, jobs: Sequence[Job], sessions: Sessions, path: Path, where: Expression | None
) -> list[str]:
    """A heading, and the lines under it."""
    details: list[str] = []
    try:
        require_scriptable(found["findings"][0]["kind"])
        job, case = _case_of(found, jobs)
        session = sessions.get(job.kernel.backend, job.device)
        session.restart()  # an earlier case may have damaged its memory
        session.load(job.kernel, job.spec)
        if found["status"] == "timeout":
            job = replace(job, timeout=min(job.timeout, _HANG_SECONDS))
        bench = Bench(job, session, sessions.version(job.kernel.backend, job.device), case.recipe.values == POOLED)
        first = _failed_again(bench, case, found)
        small = shrink(Search(bench, first, SECONDS_EACH), [each for each in (job.kernel.where, where) if each])
        details = [_outline(small), *synopsis(small.finding)]
        text = _shown(bench, small, first)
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
        if (job.spec.op, job.kernel.backend, job.device) == (found["op"], found["backend"], found["device"]):
            for case in job.cases:
                if job.id(case) == found["id"]:
                    return job, case
    raise Unscriptable("it is not one of this run's cases")


def _failed_again(bench: Bench, case: Case, found: Record) -> Failure:
    """A pooled case stands for many, of which one of middling size is likeliest to show a bias alone."""
    wanted = found["findings"][0]
    for each in sorted(bench.job.pooled, key=lambda each: abs(each.largest - 500)) if bench.pooled else [case]:
        for failure in bench.failures(Variant(each, Expectation(bench.job, each).inputs)):
            if (failure.finding.kind, failure.finding.subject) == (wanted["kind"], wanted["subject"]):
                return failure
    if bench.pooled:
        raise Unscriptable("no single case shows it, only their average")
    raise Unscriptable("it did not fail so when run alone; it may depend on earlier calls, or on chance")


def _outline(failure: Failure) -> str:
    """The inputs, and all that is not at its default."""
    case, parts = failure.variant.case, []
    for leaf, array in failure.variant.inputs.items():
        buffer = failure.request.buffers()[leaf]
        values = array_source(array, FORMATS[buffer.dtype]) if 0 < array.size <= _FEW_TO_PRINT else ""
        words = f"{leaf} = {values}" if values and "\n" not in values else f"{leaf} of shape {list(array.shape)}"
        parts.append(words + f" ({buffer.layout})" * (buffer.layout != "contiguous"))
    return ", ".join([*parts, *(f"{name} = {case.attrs[name]!r}" for name in case.changed)]) or "no inputs"


def _shown(bench: Bench, small: Failure, first: Failure) -> str:
    """The text of the first script that does show the fault when it is run."""
    reasons = []
    for failure in (small, first)[: 1 + (small is not first)]:
        for closely in (True,) if _depends_on_margins(bench, failure) else (False, True):
            try:
                text = script(failure, bench.version, closely)
                _require_failing(text, failure)
            except Unscriptable as reason:
                reasons.append(reason)
            else:
                return text
    raise reasons[0]


def _depends_on_margins(bench: Bench, failure: Failure) -> bool:
    """Whether the kernel reaches outside its tensors, where a plain script would leave it whatever lies there."""
    finding, request = failure.finding, failure.request
    if finding.kind == "out_of_bounds" or finding.elements is None:
        return finding.kind == "out_of_bounds"
    inputs = {leaf: each and replace(each, memory=each.memory.copy()) for leaf, each in request.inputs.items()}
    for buffer in filter(None, inputs.values()):
        guard = GUARD_BYTES // buffer.memory.itemsize
        buffer.memory[:guard] = buffer.memory[-guard:] = 0
    before, after = failure.outcome, bench.session.run(replace(request, inputs=inputs), bench.job.timeout)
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
