"""The results file: one run's records, with what it was asked to do and held to."""

import json
import platform
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from itertools import chain, takewhile
from pathlib import Path
from typing import Any

from optest.errors import OptestError, Place
from optest.files import opened, write_pieces
from optest.formats.elements import FORMATS
from optest.ops.model import Op
from optest.report.contracts import Contract
from optest.report.manifests import Manifest
from optest.report.records import STATUSES, Record
from optest.report.stored import (
    Optional,
    Values,
    count,
    number,
    one_of,
    parse_json,
    read_json,
    require,
    rows,
    scalar,
    text,
)
from optest.run.shards import MOST_SHARDS, Shard

_WHAT = "results file"
_RESULTS_OPEN = b'], "results": [\n'

TARGET = {"backend": text, "kernel": text, "device": text, "op": text, "dtype": one_of(FORMATS)}
TOLERANCE = Values(lambda value: isinstance(value, str | list) or value is True or number(value))
SCOPE = Values(lambda value: all(map(scalar, value if isinstance(value, list) else [value])))
KNOWN_ISSUES = Values(
    {
        "cases": count,
        "findings": [text],
        "where": Optional(text),
        "checks": Optional([text]),
        "data": Optional(text),
        "subjects": Optional([text]),
        "error": Optional(text),
        "ceiling": Optional(number),
        "accuracy": Optional(text),
    }
)
BACKENDS = Values(Values(lambda _: True))


def _file(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 3 and all(text(each) and "\0" not in each for each in value)


def _folder(value: Any) -> bool:
    return text(value) and value.startswith("/") and "\0" not in value


FILES = Values(lambda value: value is None or _file(value))
MANIFEST: dict[str, Any] = {"root": _folder, "folder": _folder, "machine": text, "files": Values(_file)}
MANIFEST |= dict.fromkeys(("named", "outputs"), Optional([lambda value: text(value) and "\0" not in value]))
RECORD = TARGET | {
    **dict.fromkeys(("id", "check", "case", "message"), text),
    "dtype": one_of(("", *FORMATS)),  # empty for a replayed line that could not be read
    "status": one_of(STATUSES),
    "judged": count,
    "bits": Optional(text),
    **dict.fromkeys(("known_issues", "named_by"), Optional([text])),
    "error": Optional({"worst": number, "mean": number}),
    "layout_error": Optional(Values(number)),
    "worst": Optional({"ulp": lambda value: value is None or number(value)}),
}
_CONTRACT = TARGET | {
    "substitute": one_of((True, False)),
    "check": text,
    "whole": Optional(one_of((True, False))),
    "checks": Optional([text]),
    "file": text,
    "lines": dict.fromkeys(("kernel", "dtypes", "tolerance"), count),
    "tolerance": TOLERANCE,
    "scope": Optional(SCOPE),
    "known_issues": KNOWN_ISSUES,
}
_RUN = {
    "environment": {"seed": lambda value: type(value) is int, "backends": BACKENDS},
    "planned": count,
    "narrowed": Optional([text]),
    "rerun_flags": Optional([text]),
    "other_flags": Optional([text]),
    "fingerprint": Optional(Values(text)),
    "manifest": Optional(MANIFEST),
    "caseless": Optional([text]),
    "chosen_device": Optional(text),
    "shard": Optional({"index": count, "count": count, "devices": Values(text)}),
    "claimed": Optional(Values([text])),
    "jobs": Optional([_CONTRACT]),
    "solutions": Optional([Values(lambda _: True)]),
    "results": [RECORD],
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
    fingerprint: Mapping[str, str] = field(default_factory=dict)
    shard: Shard | None = None
    devices: Mapping[str, str] = field(default_factory=dict)  # of a shard: where each backend ran
    claimed: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the backends in each chosen op's spec
    manifest: Manifest | None = None
    caseless: Sequence[str] = ()  # the ops that were asked for by name, and have no case
    chosen_device: str | None = None  # by a flag or a setting. Without one, a run takes what the machine has
    other_flags: Sequence[str] = ()  # those beside `rerun_flags`, such as --dtype, which only a report shows
    lacks_shards: bool = False  # of shards that were put together
    solutions: Sequence[Mapping[str, Any]] = ()  # of `optest judge`: the verdict on each

    @property
    def missing(self) -> int:
        return max(self.planned - len({(each["id"], each["backend"], each["device"]) for each in self.records}), 0)


def claims(ops: Iterable[Op]) -> dict[str, list[str]]:
    return {op.name: sorted(op.backends) for op in ops}


def write_run(path: Path, run: Run, lines: Iterable[str] | None = None) -> None:
    """`lines` are the records as JSON, where `run` does not hold them."""
    environment = {
        **{name: version(name) for name in ("optest", "numpy", "scipy")},
        "python": platform.python_version(),
        "platform": platform.platform(),
        "seed": run.seed,
        "backends": run.backends,
    }
    head = {"version": 1, "environment": environment, "planned": run.planned, "narrowed": list(run.narrowed)}
    head["rerun_flags"] = list(run.rerun_flags)
    if run.other_flags:
        head["other_flags"] = list(run.other_flags)
    if run.fingerprint:
        head["fingerprint"] = run.fingerprint
    if run.manifest:
        head["manifest"] = asdict(run.manifest)
    if run.caseless:
        head["caseless"] = list(run.caseless)
    if run.chosen_device:
        head["chosen_device"] = run.chosen_device
    if run.claimed:
        head["claimed"] = run.claimed
    if run.solutions:
        head["solutions"] = list(run.solutions)
    if run.shard:
        head["shard"] = {**asdict(run.shard), "devices": run.devices}
    opening = f'{json.dumps(head, allow_nan=False)[:-1]}, "jobs": {rows(run.jobs)}, "results": [\n'
    lines = (json.dumps(each, allow_nan=False) for each in run.records) if lines is None else lines
    write_pieces(path, chain([opening], (",\n" * bool(at) + line for at, line in enumerate(lines)), ["\n]}\n"]))


def read_run(path: Path) -> Run:
    return _run(read_json(path, _WHAT), path)


def stream_run(path: Path) -> tuple[Run, Iterable[Record]]:
    """A run and its records, which are read one at a time if the file is still as `write_run` laid it out."""
    with suppress(OSError, ValueError, OptestError), opened(path) as file:
        head = b"".join(takewhile(lambda line: line != _RESULTS_OPEN, file))
        run, start = _run(parse_json(head + _RESULTS_OPEN + b"]}", str(path), _WHAT), path), file.tell()
        for each in _records(path, start):
            require(each, RECORD, Place(str(path)), _WHAT)
        return run, _records(path, start)
    run = read_run(path)  # which also says what is wrong with it
    return run, run.records


def _records(path: Path, start: int) -> Iterator[Record]:
    with opened(path) as file:
        file.seek(start)
        while (line := file.readline()) != b"]}\n":
            yield json.loads(line.rstrip(b",\n"))


def _run(found: Any, path: Path) -> Run:
    require(found, _RUN, Place(str(path)), _WHAT)
    environment, shard = found["environment"], found.get("shard")
    if shard and not 1 <= shard["index"] <= shard["count"] <= MOST_SHARDS:
        raise Place(str(path)).error(f"the {_WHAT} is damaged: there is no shard {shard['index']}/{shard['count']}")
    return Run(
        found["results"],
        found["planned"],
        environment["backends"],
        environment["seed"],
        found.get("narrowed", ()),
        found.get("jobs", ()),
        found.get("rerun_flags", ()),
        found.get("fingerprint", {}),
        shard and Shard(shard["index"], shard["count"]),
        shard["devices"] if shard else {},
        found.get("claimed", {}),
        manifest_in(found),
        found.get("caseless", ()),
        found.get("chosen_device"),
        found.get("other_flags", ()),
        solutions=found.get("solutions", ()),
    )


def manifest_in(found: Mapping[str, Any]) -> Manifest | None:
    own = found.get("manifest")
    return Manifest(**{key: own[key] for key in MANIFEST if key in own}) if own else None
