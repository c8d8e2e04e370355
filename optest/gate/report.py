"""What the gate prints: text, and for GitHub Actions a job summary and annotations."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from optest.gate.changes import Change
from optest.gate.entries import Key
from optest.gate.wording import describe, target
from optest.reports.contracts import Contract
from optest.reports.markup import annotation, escaped, markdown_table, one_line

_MOST_IMPROVEMENTS = 50
_MOST_ROWS = 1000  # GitHub drops a summary of over 1 MiB
_LINES = {"tolerance": "tolerance", "values": "tolerance", "status": "dtypes", "thin": "dtypes"}


@dataclass(frozen=True)
class Section:
    title: str
    level: str  # error, warning or notice
    items: Sequence[tuple[Change, str]]  # with the reason given for each

    def sentences(self) -> Iterator[tuple[Change, str]]:
        most = _MOST_IMPROVEMENTS if self.level == "notice" else None
        for change, reason in self.items[:most]:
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
        rows = [(target(change.key), sentence) for change, sentence in section.sentences()][:_MOST_ROWS]
        shown = f"{len(rows):,} of " * (len(rows) < len(section.items))
        yield from (f"### {escaped(section.title)} ({shown}{len(section.items):,})", "")
        yield from (*markdown_table(("Kernel", "Change"), rows), "")


def annotations(sections: Sequence[Section], jobs: Mapping[Key, Sequence[Contract]], lock: str) -> Iterator[str]:
    """On the spec's line. An op whose spec is gone has only the lock."""
    by_op = {key.op: each[0] for key, each in jobs.items()}
    for section in sections:
        for change, sentence in section.sentences() if section.level != "notice" else ():
            job = jobs[change.key][0] if change.key in jobs else by_op.get(change.key.op)
            file, line = (job["file"], job["lines"][_LINES.get(change.kind, "kernel")]) if job else (lock, 1)
            yield annotation(section.level, file, line, f"{target(change.key)}: {sentence}")
