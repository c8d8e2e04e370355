"""Running suites under pytest: generating their tests, serving them, and summing them up."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from optest.doors.choices import selection
from optest.doors.generation import FOLDER, generate_tests
from optest.engine.jobs import Selection, Untried, default_backends, select
from optest.engine.runner import run_job
from optest.engine.sessions import Sessions
from optest.errors import OptestError, shortened
from optest.files import require_writable
from optest.reports import summary
from optest.reports.records import Record, is_failure, record, write_results
from optest.specs.known_issues import known_issues
from optest.specs.settings import read_settings
from optest.specs.suites import Suite, open_suite

# What a test hands to the summary. It travels on the report, in the built-in types that xdist can send.
_SHARE = pytest.StashKey[dict[str, Any]]()


class SuiteRun:
    def __init__(self, config: pytest.Config, roots: Sequence[Path]) -> None:
        self.config, self.option = config, config.option
        self.is_worker = hasattr(config, "workerinput")
        self.suites: dict[Path, Suite] = {root / FOLDER: open_suite(root / "specs") for root in roots}
        self.sessions = Sessions(self.option.optest_in_process)
        self.shares: dict[str, dict[str, Any]] = {}
        self.selections: dict[Path, Selection] = {}
        self.finished = self.unfinished = 0

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        option = self.option
        try:
            for folder, suite in self.suites.items():
                self.selections[folder] = selection(
                    read_settings(suite.root),
                    backends=option.optest_backend,
                    device=option.optest_device,
                    seed=option.optest_seed,
                    known=not option.optest_no_known,
                )
                known_issues(suite.root)
                if not self.is_worker:
                    generate_tests(suite)
            if option.optest_json:
                require_writable(option.optest_json)
        except OptestError as error:
            pytest.exit(f"optest: {error}", returncode=2)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for xdist's workers, which would spin against each other

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        others = [item for item in items if self._is_for_another_backend(item)]
        self.config.hook.pytest_deselected(items=others)
        dropped = set(others)
        items[:] = [item for item in items if item not in dropped]

    def _is_for_another_backend(self, item: pytest.Item) -> bool:
        suite = self.suites.get(item.path.resolve().parent)
        if suite is None or not isinstance(item, pytest.Function) or "optest_cases" not in item.fixturenames:
            return False
        spec = suite.load(item.module.OP)
        kernel = next(each for each in spec.kernels if each.name == item.callspec.params["kernel"])
        return kernel.backend not in (self.selections[suite.root / FOLDER].backends or default_backends(spec))

    @pytest.fixture
    def optest_cases(self, request: pytest.FixtureRequest) -> Callable[[str, str, str, str], None]:
        """Runs the cases of one op, kernel, dtype and check."""
        return lambda *choice: self._run(request.node, *choice)

    def _run(self, item: pytest.Item, op: str, kernel: str, dtype: str, check: str) -> None:
        folder = item.path.resolve().parent
        chosen = replace(self.selections[folder], kernel=kernel, dtypes=(dtype,), checks=(check,))
        share = item.stash[_SHARE] = {"records": [], "planned": 0, "untried": [], "error": ""}
        records: list[Record] = share["records"]
        try:
            jobs, untried = select([self.suites[folder].load(op)], chosen, self.sessions)
            share["planned"] = sum(len(job.cases) for job in jobs)
            share["untried"] = [[*key, count] for key, count in untried.items()]
            share["backends"] = self.sessions.environments()
            records.extend(record(result) for job in jobs for result in run_job(job, self.sessions))
        except OptestError as error:
            share["error"] = f"optest: {error}"
        except KeyboardInterrupt:
            self.shares[item.nodeid] = share  # no report will carry it
            raise
        if share["error"]:
            item.session.shouldstop = "optest could reach no verdict"
            pytest.fail(share["error"], pytrace=False)
        totals = summary.totals(records, share["planned"])
        item.user_properties.append(("cases", totals))
        if any(map(is_failure, records)):
            pytest.fail("\n".join([totals, *summary.failures(records, self._rerun_flags(folder))]), pytrace=False)
        if not any(each["status"] == "passed" for each in records):
            if known := [name for each in records for name in each.get("known_issues", ())]:
                pytest.xfail(f"known issue {known[0]}")
            pytest.skip("; ".join(line.strip() for line in list(summary.untried(untried, records))[2:]) or "no cases")

    def _rerun_flags(self, folder: Path) -> list[str]:
        specs = None if folder.parent == Path.cwd() else shortened(self.suites[folder].folder)
        given = {"--specs": specs, "--device": self.option.optest_device, "--seed": self.option.optest_seed}
        flags = [word for flag, value in given.items() if value is not None for word in (flag, str(value))]
        return flags + ["--no-known"] * self.option.optest_no_known

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report = yield
        if report.when == "call" and _SHARE in item.stash:
            report.optest = item.stash[_SHARE]
            del item.stash[_SHARE]
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.finished += report.when == "teardown"
        if not self.is_worker and hasattr(report, "optest"):
            self.shares[report.nodeid] = report.optest

    def _records(self) -> list[Record]:
        return [each for _, share in sorted(self.shares.items()) for each in share["records"]]

    def _planned(self) -> int:
        return sum(share["planned"] for share in self.shares.values())

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self.sessions.close()
        records = self._records()
        self.unfinished = max(session.testscollected - self.finished, 0)
        if self.option.optest_json and records:
            backends = {
                name: each for share in self.shares.values() for name, each in share.get("backends", {}).items()
            }
            seed = next(iter(self.selections.values())).seed
            # A test that never started has at least one case, so `planned` shows that the results are partial.
            write_results(self.option.optest_json, records, self._planned() + self.unfinished, backends, seed)
        unjudged = self.shares and not any(each["status"] == "passed" for each in records)
        if any(share["error"] for share in self.shares.values()) or (unjudged and session.exitstatus == 0):
            session.exitstatus = 2

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.shares:
            terminalreporter.section("optest")
            for line in self._summary():
                terminalreporter.write_line(line)

    def _summary(self) -> Iterator[str]:
        records, untried = self._records(), Untried()
        for share in self.shares.values():
            untried.update({(op, rule, detail): count for op, rule, detail, count in share["untried"]})
        narrowed = (
            self.option.keyword
            or self.option.deselect
            or getattr(self.option, "lf", False)
            or "::" in "".join(self.config.args)
        )
        yield from summary.table(records) if records else ()
        yield from summary.untried(untried, records)
        yield from () if narrowed or self.unfinished else summary.stale_issues(records)
        yield from dict.fromkeys(share["error"] for share in self.shares.values() if share["error"])
        yield summary.totals(records, self._planned()) if records else "no case ran, so there is no verdict"
