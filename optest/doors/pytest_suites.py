"""Running a suite under pytest: generating its tests, serving them, and summing them up."""

import os
import traceback
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial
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
from optest.reports.contracts import contract
from optest.reports.records import Record, is_failure, record
from optest.reports.runs import Run, write_run
from optest.specs.known_issues import known_issues
from optest.specs.settings import read_settings
from optest.specs.suites import open_suite

# What a test hands to the summary. It travels on the report, in the built-in types that xdist can send.
_SHARE = pytest.StashKey[dict[str, Any]]()


class SuiteRun:
    def __init__(self, config: pytest.Config, roots: Sequence[Path]) -> None:
        self.config, self.option = config, config.option
        self.is_worker = hasattr(config, "workerinput")
        self.roots, self.folder, self.suite = roots, roots[0] / FOLDER, open_suite(roots[0] / "specs")
        self.sessions = Sessions(self.option.optest_in_process)
        self.shares: dict[str, dict[str, Any]] = {}
        self.selection = Selection()
        self.left_out: list[tuple[str, str]] = []
        self.finished = self.unfinished = 0

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        option = self.option
        try:
            if len(self.roots) > 1:  # their modules and their cases' ids would collide
                raise OptestError(f"one run takes one suite: run {' and '.join(map(shortened, self.roots))} apart")
            self.selection = selection(
                read_settings(self.suite.root),
                backends=option.optest_backend,
                device=option.optest_device,
                seed=option.optest_seed,
                known=not option.optest_no_known,
            )
            known_issues(self.suite.root)
            if not self.is_worker:
                generate_tests(self.suite)
            if option.optest_json:
                require_writable(option.optest_json)
        except OptestError as error:
            self.config.pluginmanager.unregister(name="terminalreporter")  # or it would repeat the message
            pytest.exit(f"optest: {error}", returncode=2)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # for xdist's workers, which would spin against each other

    @pytest.hookimpl(trylast=True)  # after -k, so that only wanted kernels are listed as untried
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        others = {item: found for item in items if (found := self._other_backend(item))}
        self.config.hook.pytest_deselected(items=list(others))
        items[:] = [item for item in items if item not in others]
        self.left_out = list(dict.fromkeys(others.values()))
        getattr(self.config, "workeroutput", {})["optest_left_out"] = self.left_out

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """Under xdist only the workers collect."""
        self.left_out = getattr(node, "workeroutput", {}).get("optest_left_out", self.left_out)

    def _other_backend(self, item: pytest.Item) -> tuple[str, str] | None:
        """The op and backend of a generated test whose backend was not chosen."""
        if item.path.resolve().parent != self.folder or not isinstance(item, pytest.Function):
            return None
        op = getattr(item.module, "OP", None)
        if op not in self.suite.paths or not hasattr(item, "callspec"):
            return None
        spec = self.suite.load(op)
        chosen = self.selection.backends or default_backends(spec)
        others = {kernel.name: (spec.op, kernel.backend) for kernel in spec.kernels if kernel.backend not in chosen}
        return others.get(str(item.callspec.params.get("kernel")))

    def serve(self, item: pytest.Item) -> Iterator[Callable[[str, str, str, str], None]]:
        """The body of the `optest_cases` fixture."""
        share = item.stash[_SHARE] = {"records": [], "planned": 0, "untried": [], "error": ""}
        yield partial(self._run, item)
        if share["error"]:  # raised here, it is an error to pytest and JUnit, and not a kernel's failure
            item.session.shouldstop = "optest could reach no verdict"
            pytest.fail(share["error"], pytrace=False)

    def _run(self, item: pytest.Item, op: str, kernel: str, dtype: str, check: str) -> None:
        share = item.stash[_SHARE]
        chosen = replace(self.selection, kernel=kernel, dtypes=(dtype,), checks=(check,))
        records: list[Record] = share["records"]
        try:
            jobs, untried = select([self.suite.resolve(op)], chosen, self.sessions)
            share["planned"] += sum(len(job.cases) for job in jobs)
            share["untried"] += [[*key, count] for key, count in untried.items()]
            share["backends"] = self.sessions.environments()
            share["jobs"] = [contract(job, self.sessions.version(job.kernel.backend, job.device)) for job in jobs]
            records.extend(record(result) for job in jobs for result in run_job(job, self.sessions))
        except OptestError as error:
            share["error"] = f"optest: {error}"
        except Exception:
            share["error"] = f"{traceback.format_exc()}optest: this is a fault in optest, and no verdict on a kernel"
        except KeyboardInterrupt:
            self.shares[item.nodeid] = share  # no report will carry it
            raise
        if share["error"]:
            pytest.skip("no verdict")
        totals = summary.totals(records, share["planned"])
        item.user_properties.append(("cases", totals))
        if any(map(is_failure, records)):
            pytest.fail("\n".join([totals, *summary.failures(records, self._rerun_flags())]), pytrace=False)
        if not any(each["status"] == "passed" for each in records):
            if known := [name for each in records for name in each.get("known_issues", ())]:
                pytest.xfail(f"known issue {known[0]}")
            pytest.skip("; ".join(line.strip() for line in list(summary.untried(untried, records))[2:]) or "no cases")

    def _rerun_flags(self) -> list[str]:
        specs = None if self.suite.root == Path.cwd() else shortened(self.suite.folder)
        # The suite's own `backends` may lack torch, which a rerun takes for granted.
        backend = "torch" if "torch" in self.option.optest_backend else None
        given = {"--specs": specs, "--backend": backend}
        given |= {"--device": self.option.optest_device, "--seed": self.option.optest_seed}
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
        if self.option.optest_json and records and not self.is_worker:
            backends = {
                name: each for share in self.shares.values() for name, each in share.get("backends", {}).items()
            }
            jobs = [each for _, share in sorted(self.shares.items()) for each in share.get("jobs", ())]
            narrowed = ["cases"] * self._is_narrowed() + ["ops"] * any(
                each.endswith(".py") for each in self.config.args
            )
            # A test that never started has at least one case, so `planned` shows that the results are partial.
            run = Run(records, self._planned() + self.unfinished, backends, self.selection.seed, narrowed, jobs)
            try:
                write_run(self.option.optest_json, replace(run, rerun_flags=self._rerun_flags()))
            except OptestError as error:
                pytest.exit(f"optest: {error}", returncode=2)
        quiet = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
        if any(share["error"] for share in self.shares.values()) or (quiet and self._is_unjudged()):
            session.exitstatus = 2

    def _is_narrowed(self) -> bool:
        """Whether some of an op's tests may have been left out."""
        chosen = (self.option.keyword, self.option.deselect, getattr(self.option, "lf", False))
        return any(chosen) or "::" in "".join(self.config.args)

    def _is_unjudged(self) -> bool:
        """Whether generated tests were asked for, and yet no case passed or failed."""
        asked = bool(self.shares or self.left_out) and not self.option.collectonly
        return asked and not any(each["status"] == "passed" or is_failure(each) for each in self._records())

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self.shares or self.left_out:
            terminalreporter.section("optest")
            for line in self._summary():
                terminalreporter.write_line(line)

    def _summary(self) -> Iterator[str]:
        records = self._records()
        untried = Untried({(op, "pytest_backend", backend): 0 for op, backend in self.left_out})
        for share in self.shares.values():
            untried.update({(op, rule, detail): count for op, rule, detail, count in share["untried"]})
        yield from summary.table(records) if records else ()
        yield from summary.untried(untried, records)
        yield from () if self._is_narrowed() or self.unfinished else summary.stale_issues(records)
        yield from dict.fromkeys(share["error"] for share in self.shares.values() if share["error"])
        if records:
            yield summary.totals(records, self._planned()) + f"; {self.unfinished:,} more tests not run" * bool(
                self.unfinished
            )
        if self._is_unjudged():
            yield "no case passed, so there is no verdict"
