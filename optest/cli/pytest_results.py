"""Summing up a suite's tests in pytest's own process: the results file, the summary and the exit status."""

import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pytest

from optest.cli.pytest_choices import narrowing
from optest.errors import OptestError, shortened
from optest.ops.specs.suites import Suite
from optest.report import summary
from optest.report.ledger import Entry, JobKey, Ledger, job_key
from optest.report.manifests import this_boot
from optest.report.markup import harmless
from optest.report.records import Record, is_failure
from optest.report.runs import Run
from optest.report.unjudged import require_verdict
from optest.run.selection import Selection, Untried

Share = dict[str, Any]  # what a test hands to the summary, in the built-in types that xdist can send
Kept = Mapping[JobKey, bytes]


def kept_records(kept: Kept, key: JobKey) -> list[Record]:
    return json.loads(zlib.decompress(kept[key])) if key in kept else []


class RunResults:
    ledger: Ledger
    whole: Run  # as far as it is known before any test

    def __init__(self, config: pytest.Config, suite: Suite) -> None:
        self.config, self.suite = config, suite
        self.shares: dict[str, Share] = {}  # without their records
        self.left_out: list[tuple[str, str]] = []
        self.errors: dict[str, None] = {}
        self.finished: set[str] = set()
        self.unfinished = self.lost_workers = 0
        self.briefs: list[Record] = []
        self.some_cases = False  # an entry was run without some of its checks
        self.remark = self.no_verdict = ""

    def begin(
        self, session: pytest.Session, whole: Run, chosen: Selection, named: Sequence[str], ledger: Ledger, remark: str
    ) -> None:
        """`named` are the ops whose tests pytest was given by their path."""
        self.chosen, self.named = chosen, named
        self.session, self.whole, self.ledger, self.remark = session, whole, ledger, remark
        self.config.add_cleanup(ledger.close)
        self.config.pluginmanager.register(self)

    def kept(self) -> Kept:
        """For each job of a resumed run, enough to give its test the same outcome and message."""

        def packed(entries: list[Entry]) -> bytes:
            briefs = self.ledger.briefs(entries)
            records = self.ledger.records(entries) if any(map(is_failure, briefs)) else briefs
            return zlib.compress(json.dumps(records).encode())

        return {key: packed(self.ledger.entries([key])) for key in self.ledger.jobs()}

    def stop(self, cause: str) -> None:
        self.errors[f"optest: {cause}"] = None
        (self.config.pluginmanager.get_plugin("dsession") or self.session).shouldstop = "optest could reach no verdict"

    def take(self, test: str, share: Share) -> None:
        try:
            self.ledger.add_backends(share.pop("backends"))
            files, is_local = share.pop("files"), share.pop("machine") == this_boot()
            # What another machine compiled or installed cannot be compared with ours.
            self.ledger.add_files(
                files
                if is_local
                else {name: file and [file[0], "", file[2]] for name, file in files.items() if not file or file[0]}
            )
            for each in share.pop("records"):
                self.ledger.add(each)
        except OptestError as error:
            self.stop(str(error))
        for job in share["jobs"]:  # a worker's folder may not be ours
            job["file"] = shortened(self.suite.paths.get(job["op"], job["file"]))
        self.errors |= dict.fromkeys(filter(None, [share["error"]]))
        self.shares[test] = share

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.when == "teardown" or (report.when == "???" and report.failed):  # the latter of a lost worker
            self.finished.add(report.nodeid)
        if share := getattr(report, "optest", None):
            self.take(report.nodeid, share)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        quiet = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
        self.unfinished = max(session.testscollected - len(self.finished), 0)
        shares = [share for _, share in sorted(self.shares.items())]
        jobs = [each for share in shares for each in share["jobs"]]
        reached = dict.fromkeys(map(job_key, jobs))
        # A resumed run that ends early must not lose the results of the tests that it did not get to.
        waiting = [] if quiet and not self.unfinished else [key for key in self.ledger.jobs() if key not in reached]
        done = self.ledger.entries([*reached, *waiting])
        self.briefs = self.ledger.briefs(done)
        self.whole = replace(
            self.whole,
            planned=sum(share["planned"] for share in shares) + len(self.ledger.entries(waiting)),
            jobs=jobs,
            devices={name: device for share in shares for name, device in share["devices"].items()},
        )
        tests = {tuple(share["test"]) for share in shares}
        if not self.unfinished and not self.errors and (tests or self.whole.shard):
            left = narrowing(self.suite.specs(), self.chosen, self.whole.shard, tests, jobs)
            self.some_cases = "cases" in left
            caseless = [] if self.whole.shard else [op for op in self.named if all(job["op"] != op for job in jobs)]
            self.whole = replace(self.whole, narrowed=sorted({*self.whole.narrowed, *left}), caseless=caseless)
        self.no_verdict = self._why_no_verdict()
        if done or (self.whole.shard and quiet):  # the gate needs an empty shard's file too
            # What never started has at least one case, so `planned` shows that the results are partial.
            unplanned = self.unfinished + sum(bool(share["error"]) and not share["planned"] for share in shares)
            try:
                self.ledger.write(replace(self.whole, planned=self.whole.planned + unplanned), done)
            except OptestError as error:
                pytest.exit(f"optest: {error}", returncode=2)
        if self.errors or (quiet and (self.no_verdict or (self.unfinished and self.lost_workers))):
            session.exitstatus = 2

    def _why_no_verdict(self) -> str:
        """Where generated tests were asked for, and no case failed."""
        asked = bool(self.shares or self.left_out) and not self.config.option.collectonly
        if not asked or any(map(is_failure, self.briefs)):
            return ""
        named = () if self.whole.shard or self.unfinished else self.named
        try:
            require_verdict(self.briefs, named, self.some_cases or self.unfinished > 0, bool(self.whole.shard))
        except OptestError as error:
            return str(error)
        return ""

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.shares or self.left_out or self.errors or self.lost_workers:
            terminalreporter.section("optest")
            for line in self._summary():
                terminalreporter.write_line(harmless(line))

    def _summary(self) -> Iterator[str]:
        briefs, whole = self.briefs, self.whole
        untried = Untried({(op, "pytest_backend", backend): 0 for op, backend in self.left_out})
        for _, share in sorted(self.shares.items()):
            untried.update({(op, rule, detail): count for op, rule, detail, count in share["untried"]})
        yield from filter(None, [self.remark])
        yield from summary.table(briefs) if briefs else ()
        yield from summary.properties(briefs)
        yield from summary.untried(untried, briefs)
        partial = set(whole.narrowed) - {"ops"} or whole.shard or self.unfinished
        yield from () if partial else summary.stale_issues(briefs)
        yield from self.errors
        yield from summary.whose_kernels(self.suite.specs(), briefs)
        if briefs or self.lost_workers:
            totals = f"shard {whole.shard}, " * bool(whole.shard) + summary.totals(briefs, whole.planned)
            yield totals + f"; {self.unfinished:,} more tests not run" * bool(self.unfinished)
        yield from filter(None, [self.no_verdict])
