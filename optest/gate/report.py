"""What the gate prints: text, and for GitHub Actions a job summary and annotations."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from optest.gate.changes import Change
from optest.gate.entries import Key
from optest.gate.wording import describe, target
from optest.report.contracts import Contract
from optest.report.markup import annotation, escaped, markdown_table, one_line
from optest.report.sources import installed_package

_MOST_ROWS, _LONGEST_CELL = 1000, 500  # in a job summary, so that each section has room
_LINES = {"tolerance": "tolerance", "values": "tolerance", "status": "dtypes", "thin": "dtypes"}


@dataclass(frozen=True)
class Section:
    title: str
    level: str  # error, warning or notice
    items: Sequence[tuple[Change, str]]  # with the reason given for each
    most: int | None = None  # to list

    def sentences(self) -> Iterator[tuple[Change, str]]:
        for change, reason in self.items[: self.most]:
            yield change, describe(change) + f" (reason: {one_line(reason)})" * bool(reason)


def text(sections: Sequence[Section], closing: Sequence[str]) -> Iterator[str]:
    for section in sections:
        lines = [f"  {target(change.key)}: {sentence}" for change, sentence in section.sentences()]
        rest = len(section.items) - len(lines)
        yield from (f"{section.title}:", *lines, *[f"  and {rest:,} more"] * bool(rest), "")
    yield from closing


def job_summary(sections: Sequence[Section], closing: Sequence[str]) -> Iterator[str]:
    yield from ("## optest gate", "")
    yield from (f"{escaped(line)}\n" for line in closing)
    for section in sections:
        rows = [(target(change.key), sentence[:_LONGEST_CELL]) for change, sentence in section.sentences()][:_MOST_ROWS]
        shown = f"{len(rows):,} of " * (len(rows) < len(section.items))
        yield from (f"### {escaped(section.title)} ({shown}{len(section.items):,})", "")
        yield from (*markdown_table(("Kernel", "Change"), rows), "")


def annotations(
    sections: Sequence[Section], jobs: Mapping[Key, Sequence[Contract]], spec_of: Callable[[Contract], Path], lock: Path
) -> Iterator[str]:
    """On the spec's line. An op whose spec is gone, or is not in the repository, has only the lock."""
    by_op, top = {key.op: each[0] for key, each in jobs.items()}, _repository(lock)
    for section in sections:
        for change, sentence in section.sentences() if section.level != "notice" else ():
            job = jobs[change.key][0] if change.key in jobs else by_op.get(change.key.op)
            file, line = lock.resolve(), 1
            if job and (op := spec_of(job)).is_relative_to(top) and not installed_package(op):
                file, line = op, job["lines"][_LINES.get(change.kind, "kernel")]
            yield annotation(section.level, os.path.relpath(file, top), line, f"{target(change.key)}: {sentence}")


def _repository(lock: Path) -> Path:
    """GitHub takes paths from here. A checkout may lie below the workspace."""
    workspace = Path(os.environ.get("GITHUB_WORKSPACE") or "/").resolve()
    inside = (folder for folder in lock.resolve().parents if folder.is_relative_to(workspace))
    fallback = workspace if os.environ.get("GITHUB_WORKSPACE") else Path.cwd()
    return next((folder for folder in inside if (folder / ".git").exists()), fallback)
