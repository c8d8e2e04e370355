"""The results file: one run's records, with what it was asked to do and held to."""

import json
import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from optest.errors import Place
from optest.files import write_atomically
from optest.formats import FORMATS
from optest.reports.contracts import Contract
from optest.reports.records import STATUSES, Record
from optest.reports.stored import Optional, Values, count, number, one_of, read_json, require, rows, text

TARGET = {"backend": text, "kernel": text, "device": text, "op": text, "dtype": one_of(FORMATS)}
TOLERANCE = Values(lambda value: isinstance(value, str | list) or value is True or number(value))
KNOWN_ISSUES = Values(
    {
        "cases": count,
        "findings": [text],
        "subjects": Optional([text]),
        "error": Optional(text),
        "ceiling": Optional(number),
    }
)
_RECORD = TARGET | {
    **dict.fromkeys(("id", "check", "case", "message"), text),
    "dtype": one_of(("", *FORMATS)),  # empty for a replayed line that could not be read
    "status": one_of(STATUSES),
    "judged": count,
    "bits": Optional(text),
    "error": Optional({"worst": number, "mean": number}),
}
_CONTRACT = TARGET | {
    "substitute": one_of((True, False)),
    "check": text,
    "file": text,
    "lines": dict.fromkeys(("kernel", "dtypes", "tolerance"), count),
    "tolerance": TOLERANCE,
    "known_issues": KNOWN_ISSUES,
}
_RUN = {
    "environment": {"seed": lambda value: type(value) is int, "backends": Values(Values(lambda _: True))},
    "planned": count,
    "narrowed": Optional([text]),
    "rerun_flags": Optional([text]),
    "jobs": Optional([_CONTRACT]),
    "results": [_RECORD],
}


@dataclass(frozen=True)
class Run:
    records: Sequence[Record]
    planned: int
    backends: Mapping[str, Any]
    seed: int
    narrowed: Sequence[str] = ()  # what was chosen, of: ops, kernel, dtypes, cases
    jobs: Sequence[Contract] = ()
    rerun_flags: Sequence[str] = ()  # what `optest run OP --dtype ... --case ...` needs to repeat one of its cases

    @property
    def missing(self) -> int:
        return max(self.planned - len({(each["id"], each["backend"], each["device"]) for each in self.records}), 0)


def write_run(path: Path, run: Run) -> None:
    environment = {
        **{name: version(name) for name in ("optest", "numpy", "scipy")},
        "python": platform.python_version(),
        "platform": platform.platform(),
        "seed": run.seed,
        "backends": run.backends,
    }
    head = {"version": 1, "environment": environment, "planned": run.planned, "narrowed": list(run.narrowed)}
    head["rerun_flags"] = list(run.rerun_flags)
    opening = json.dumps(head, allow_nan=False)[:-1]
    write_atomically(path, f'{opening}, "jobs": {rows(run.jobs)}, "results": {rows(run.records)}}}\n')


def read_run(path: Path) -> Run:
    found = read_json(path, "results file")
    require(found, _RUN, Place(str(path)), "results file")
    environment = found["environment"]
    return Run(
        found["results"],
        found["planned"],
        environment["backends"],
        environment["seed"],
        found.get("narrowed", ()),
        found.get("jobs", ()),
        found.get("rerun_flags", ()),
    )
