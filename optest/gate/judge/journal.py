"""The verdicts so far. They are kept in a file beside the results, which outlives a run that is killed."""

import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import IO, Any

from optest.errors import OptestError, Place
from optest.files import is_stream, write_pieces
from optest.gate.judge.model import Judged, Judgement
from optest.report.destination import journal_of, release
from optest.report.records import Record
from optest.report.runs import RECORD, Run, read_run, write_run
from optest.report.stored import Optional, Values, count, number, one_of, parse_json, require, text

Key = tuple[str, str]  # a problem and a solution
_WHAT = "journal of an interrupted run"
_INTERVAL = dict.fromkeys(("low", "median", "high"), number)
_BASELINE = {"fault": Optional(text), "speedup": Optional(_INTERVAL)}
_JUDGEMENT = {
    **dict.fromkeys(("problem", "solution", "path", "digest", "cause", "benchmark"), text),
    "verdict": one_of(("passed", "failed", "none")),
    "benchmark_accepts": lambda value: value is None or type(value) is bool,
    "torch_share": lambda value: value is None or number(value),
    "notes": [text],
    "beyond": Values(Values(count)),
    "timings": [{"seconds": _INTERVAL, "bytes": count, "flops": count, "eager": _BASELINE, "compiled": _BASELINE}],
}


@dataclass(frozen=True)
class Earlier:
    """What a run has left behind."""

    fingerprint: Mapping[str, str]
    judged: Mapping[Key, Judged]


def read_earlier(results: Path) -> Earlier | None:
    if (journal := journal_of(results)).is_file() and journal.stat().st_size:  # it is the newer of the two
        head, *lines = journal.read_bytes().splitlines()
        require(
            found := parse_json(head, str(journal), _WHAT), {"fingerprint": Values(text)}, Place(str(journal)), _WHAT
        )
        rows = []
        for line in lines:
            with suppress(ValueError):  # one that was cut short is judged again
                rows.append(json.loads(line))
        return Earlier(found["fingerprint"], dict(_sound(rows)))
    if not results.is_file() or not results.stat().st_size:
        return None
    run, records = read_run(results), dict[Key, list[Record]]()
    if not run.solutions and run.records:
        raise OptestError(f"cannot resume {results}: it is not from `optest judge`")
    for each in run.records:
        records.setdefault((each["op"], each["kernel"]), []).append(each)
    rows = [[each, records.get((str(each.get("problem")), str(each.get("solution"))))] for each in run.solutions]
    return Earlier(run.fingerprint, dict(_sound(rows)))


def _sound(rows: Sequence[Any]) -> Iterator[tuple[Key, Judged]]:
    for row in rows:
        with suppress(OptestError, TypeError, ValueError):
            found, records = row
            require([found], [_JUDGEMENT], Place(""), _WHAT)
            require({"results": records}, {"results": [RECORD]}, Place(""), _WHAT)
            yield (found["problem"], found["solution"]), (Judgement(**found), records)


class Journal:
    """The records stay on disk, as a large run has millions."""

    def __init__(self, results: Path | None, fingerprint: Mapping[str, str], kept: Sequence[Judged]) -> None:
        self.results, self.judgements, self.cases = (
            results,
            [each for each, _ in kept],
            sum(len(each) for _, each in kept),
        )
        self._path = journal_of(results) if results and not is_stream(results) else None
        lines = [json.dumps({"version": 1, "fingerprint": fingerprint}) + "\n", *map(_line, kept)]
        if self._path:
            write_pieces(self._path, lines)
        self._file: IO[str] = self._path.open("a+") if self._path else tempfile.TemporaryFile("w+")  # noqa: SIM115
        self._file.writelines([] if self._path else lines)

    def add(self, judged: Judged) -> None:
        try:
            self._file.write(_line(judged))
            self._file.flush()
        except OSError as error:
            raise OptestError(f"cannot write {self._path or 'a temporary file'}: {error.strerror}") from None
        self.judgements.append(judged[0])
        self.cases += len(judged[1])

    def judged(self) -> Iterator[Judged]:
        self._file.seek(0)
        self._file.readline()
        for judgement, line in zip(self.judgements, self._file, strict=False):
            yield judgement, json.loads(line)[1]

    def write(self, run: Run) -> None:
        """The results file then takes the journal's place."""
        if self.results:
            lines = (json.dumps(each) for _, records in self.judged() for each in records)
            write_run(self.results, replace(run, solutions=[asdict(each) for each in self.judgements]), lines)
            release(self.results)
        if self._path:
            self._path.unlink(missing_ok=True)

    def close(self) -> None:
        with suppress(OSError):  # a full disk has been reported
            self._file.close()


def _line(judged: Judged) -> str:
    return json.dumps([asdict(judged[0]), judged[1]], allow_nan=False) + "\n"
