"""What a report says of each run that it was given."""

import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from optest.report.failures import rerun_command
from optest.report.records import Record
from optest.report.runs import Run

# With these flags the same kernel gets another verdict. Each is followed by this many words.
_JUDGING = {"--no-known": 0, "--accuracy": 1, "--keeps": 1, "--sanitize": 0, "--exhaustive": 0, "--huge": 0}


@dataclass(frozen=True)
class Source:
    """One results file, or the shards of one run."""

    number: int
    name: str
    planned: int
    missing: int
    seed: int
    narrowed: tuple[str, ...]
    backends: Mapping[str, Mapping[str, Any]]
    flags: tuple[str, ...]
    rerun_flags: tuple[str, ...]

    @property
    def shown_flags(self) -> str:
        return shlex.join(self.flags)

    @property
    def ignores_known(self) -> bool:
        return "--no-known" in self.flags

    @property
    def judging_flags(self) -> list[str]:
        places = ((at, _JUDGING[word]) for at, word in enumerate(self.flags) if word in _JUDGING)
        return [" ".join(self.flags[at : at + 1 + more]) for at, more in places]

    def rerun(self, found: Record) -> str:
        return found.get("rerun") or rerun_command(found, self.rerun_flags)


def source_of(run: Run, name: str, number: int) -> Source:
    flags, narrowed = (*run.rerun_flags, *run.other_flags) or _replay_flags(run), tuple(run.narrowed)
    return Source(number, name, run.planned, run.missing, run.seed, narrowed, run.backends, flags, (*run.rerun_flags,))


def _replay_flags(run: Run) -> tuple[str, ...]:
    """Older results of a replay have them only in each `optest replay FILE FLAGS --line N`."""
    command = run.records[0].get("rerun") if run.records else None
    with suppress(ValueError):
        return tuple(shlex.split(command)[3:-2]) if isinstance(command, str) else ()
    return ()
