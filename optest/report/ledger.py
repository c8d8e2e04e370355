"""A run's records so far. They are kept on disk, where they cost no memory and outlive a killed run."""

import json
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import IO, Any

from optest.cases.jobs import POOLED, Job
from optest.errors import OptestError
from optest.files import is_stream
from optest.report.destination import journal_of, release, scratch_of
from optest.report.harms import harm_of
from optest.report.manifests import File, News, joined
from optest.report.records import Record, is_failure
from optest.report.runs import Run, write_run

JobKey = tuple[str, ...]
Entry = tuple[JobKey, str]  # with the name of a case
_KEY = ("op", "backend", "kernel", "device", "dtype", "check")


def job_key(row: Mapping[str, Any]) -> JobKey:
    """Of a record or a contract."""
    return tuple(row[name] for name in _KEY)


def key_of(job: Job) -> JobKey:
    return job.op.name, job.kernel.backend, job.kernel.name, job.device, job.dtype, job.cases[0].check


class Ledger:
    """With a results file, the records go to a journal beside it: `head`, then lines of files, backends or records."""

    def __init__(self, results: Path | None, head: Mapping[str, Any]) -> None:
        self.results, self.backends = results, dict[str, Any]()
        self._journal = journal_of(results) if results and not is_stream(results) else None
        self._files: dict[str, File] = {}
        self._outputs: set[str] = set()
        self._rows: dict[JobKey, dict[str, tuple[int, Record]]] = {}  # each case's offset and brief
        self._briefs: dict[tuple[Any, ...], Record] = {}
        self._written = False
        self._scratch = scratch_of(results) if results and self._journal else None
        with self._writing():
            self._file: IO[bytes] = self._scratch.open("w+b") if self._scratch else tempfile.TemporaryFile()  # noqa: SIM115
        self._append({"version": 1, **head})

    def begin(self) -> None:
        """Replace the journal of an earlier run, once all that is wanted of it has been added."""
        with self._writing():
            if self._scratch and self._journal:
                self._scratch.replace(self._journal)
        self._scratch = None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OptestError(f"cannot write {self._journal or 'a temporary file'}: {error.strerror}") from None

    def _append(self, row: Mapping[str, Any]) -> int:
        with self._writing():
            offset = self._file.seek(0, os.SEEK_END)
            self._file.write(f"{json.dumps(row, allow_nan=False)}\n".encode())
            self._file.flush()
        return offset

    def add_backends(self, backends: Mapping[str, Any]) -> None:
        for name, environment in backends.items():
            if name not in self.backends:
                self.backends[name] = environment
                self._append({"backends": {name: environment}})
            elif (earlier := self.backends[name].get("version")) != (now := environment.get("version")):
                raise OptestError(f"{name} is {now} here, but other results of this run came from {earlier}")

    def add_files(self, news: News) -> None:
        """Before the records that came from them, so that a killed run's journal says what it judged."""
        for name, file in news.items():
            if file is None:
                self._files.pop(name, None)
                self._outputs.add(name)
            elif name not in self._outputs:  # another worker may not know that the run wrote it
                self._files[name] = joined(self._files.get(name), file)
        if news:
            self._append({"files": {name: self._files.get(name) for name in news}})

    def add(self, record: Record) -> None:
        row = self._append(record), self._brief(record)
        self._rows.setdefault(job_key(record), {})[sys.intern(record["case"])] = row

    def _brief(self, record: Record) -> Record:
        """One record stands for all of its job that a summary cannot tell apart, with the largest of their errors."""
        reason = record["message"] if record["status"] == "skipped" else ""
        issues = (tuple(record.get(name, ())) for name in ("known_issues", "named_by"))
        kind: tuple[Any, ...] = record.get("empty"), record.get("raises"), record["case"].startswith(POOLED)
        # A cell shows the worst that is excused, and the worst severity.
        kind += record.get("severity"), "limits" in record, max(map(harm_of, record.get("findings", ())), default=None)
        kind += (
            record.get("meets_strict"),
            "coverage" in record and record["case"],
            *record.get("properties", {}).items(),
        )
        brief = self._briefs.setdefault((*job_key(record), record["status"], reason, *issues, *kind), dict(record))
        brief["ulp"] = max((each for each in (brief.get("ulp"), record.get("ulp")) if each is not None), default=None)
        return brief

    def __contains__(self, entry: Entry) -> bool:
        return entry[1] in self._rows.get(entry[0], ())

    def jobs(self) -> list[JobKey]:
        return list(self._rows)

    def entries(self, jobs: Iterable[JobKey]) -> list[Entry]:
        return [(key, name) for key in jobs for name in self._rows.get(key, ())]

    def briefs(self, entries: Iterable[Entry]) -> list[Record]:
        """A record for each entry that is good for tables and totals, but may be another case's."""
        return [self._rows[key][name][1] for key, name in entries]

    def records(self, entries: Iterable[Entry]) -> list[Record]:
        return list(map(json.loads, self._lines(entries)))

    def of_failed_ops(self, entries: Iterable[Entry]) -> Iterator[list[Record]]:
        """All the records of each op that has a failure."""
        for _, group in groupby(entries, lambda entry: entry[0][0]):
            if any(map(is_failure, self.briefs(own := list(group)))):
                yield self.records(own)

    def write(self, run: Run, entries: Iterable[Entry]) -> None:
        """Write the results file, which then takes the journal's place."""
        if self.results:
            files, outputs = dict(sorted(self._files.items())), sorted(self._outputs)
            manifest = run.manifest and replace(run.manifest, files=files, outputs=outputs)
            run = replace(run, backends=dict(sorted(self.backends.items())), manifest=manifest)
            write_run(self.results, run, self._lines(entries))
            release(self.results)
            self._written = True

    def _lines(self, entries: Iterable[Entry]) -> Iterator[str]:
        for key, name in entries:
            self._file.seek(self._rows[key][name][0])
            yield self._file.readline().decode().rstrip("\n")

    def close(self) -> None:
        with suppress(OSError):  # a full disk has been reported
            self._file.close()
        if leftover := self._scratch or (self._journal if self._written or not self._rows else None):
            leftover.unlink(missing_ok=True)
