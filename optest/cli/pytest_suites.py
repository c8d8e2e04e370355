"""Running a suite under pytest: generating its tests, choosing among them, and serving them."""

import traceback
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pytest

from optest.backends.sessions import Sessions
from optest.cases.plan import PLANNED
from optest.cli.choices import as_flags, selection
from optest.cli.generation import FOLDER, generate_tests
from optest.cli.pytest_choices import named_ops
from optest.cli.pytest_results import RunResults, Share, kept_records
from optest.cli.pytest_workers import Workers
from optest.errors import OptestError, shortened
from optest.ops.deadlines import time_limit
from optest.ops.specs.known_issues import known_issues
from optest.ops.specs.settings import read_settings
from optest.ops.specs.suites import open_suite
from optest.report import summary
from optest.report.contracts import contract
from optest.report.destination import claim
from optest.report.failures import failures
from optest.report.fingerprints import FACETS, differing, fingerprint, named_files
from optest.report.inventory import Inventory
from optest.report.ledger import key_of
from optest.report.manifests import this_boot
from optest.report.markup import harmless
from optest.report.records import Record, is_failure, record
from optest.report.resuming import open_ledger
from optest.report.runs import Run, claims
from optest.run.gpus import gpu_variables, visible_gpus
from optest.run.scheduler import run_jobs
from optest.run.selection import Selection, default_backends, select
from optest.run.shards import Shard, parse_shard, slots_of, usual_devices

_SHARE = pytest.StashKey[Share]()


class SuiteRun:
    def __init__(self, config: pytest.Config, roots: Sequence[Path]) -> None:
        self.config, self.option = config, config.option
        self.roots, self.folder, self.suite = roots, roots[0] / FOLDER, open_suite(roots[0] / "specs")
        self.sessions = Sessions(self.option.optest_in_process)
        self.selection, self.results = Selection(), RunResults(config, self.suite)
        self.shard: Shard | None = None
        self.briefing: Mapping[str, Any] = {}  # from pytest's own process, for whichever runs the tests
        self.refusal = self.last_op = ""
        self.inventory: Inventory | None = None  # where results are written
        self.workers: Workers | None = None
        if getattr(self.option, "tx", None) and self.option.dist != "no" and not self._is_worker:
            self.workers = Workers(config, self.results, self.folder)
            config.pluginmanager.register(self.workers)

    @property
    def _is_worker(self) -> bool:
        return "optest" in getattr(self.config, "workerinput", ())

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session: pytest.Session) -> None:
        option = self.option
        try:
            if results := self._results():
                claim(results)
            if len(self.roots) > 1:  # their modules and their cases' ids would collide
                raise OptestError(f"one run takes one suite: run {' and '.join(map(shortened, self.roots))} apart")
            self.selection = selection(
                read_settings(self.suite.root),
                backends=option.optest_backend,
                device=option.optest_device,
                seed=option.optest_seed,
                known=not option.optest_no_known,
                level=option.optest_level,
            )
            self.shard = parse_shard(option.optest_shard, "--optest-shard")
            known_issues(self.suite.root)
            self._join() if self._is_worker else self._lead(session)
        except OptestError as error:
            self.config.pluginmanager.unregister(name="terminalreporter")  # or it would repeat the message
            pytest.exit(harmless(f"optest: {error}"), returncode=2)

    def _results(self) -> Path | None:
        """The file that this process will write. It is absolute, as a test may change the folder."""
        given = None if self.option.collectonly or self._is_worker else self.option.optest_json
        return given and self.config.invocation_params.dir / given

    def _take_inventory(self) -> Inventory:
        files = named_files(self.suite, self.suite.specs(), self.selection, whole=True)
        self.inventory = Inventory(self.suite.root, files)
        self.config.add_cleanup(self.inventory.close)
        return self.inventory

    def _lead(self, session: pytest.Session) -> None:
        """In pytest's own process."""
        option = self.option
        generate_tests(self.suite)
        if option.optest_resume and not option.optest_json:
            raise OptestError("--optest-resume needs --optest-json=FILE, as the interrupted run had")
        results = self._results()
        named = [each.rpartition("/")[2] for each in self.config.args if each.endswith(".py") or "::" in each]
        picks = [*filter(None, [option.keyword]), *(option.deselect or ()), *["--lf"] * getattr(option, "lf", False)]
        narrowed = ["cases"] * (self.selection.level == "quick")  # the tests that run will show the rest
        made = fingerprint(self.suite.specs(), self.selection, [*named, *picks]) if results or self.workers else {}
        whole = Run((), 0, {}, self.selection.seed, narrowed, (), self._rerun_flags(), made, self.shard)
        whole = replace(whole, chosen_device=self.selection.device)
        if results:
            whole = replace(whole, claimed=claims(self.suite.specs()), manifest=self._take_inventory().manifest())
        ops = named_ops(
            (self.config.invocation_params.dir / each.partition("::")[0] for each in self.config.args), self.folder
        )
        self.results.begin(session, whole, self.selection, ops, *open_ledger(results, whole, option.optest_resume))
        self.results.ledger.add_files(self.inventory.news() if self.inventory else {})
        self.briefing = {"kept": self.results.kept(), "rerun_flags": whole.rerun_flags, "fingerprint": dict(made)}
        self.briefing = {**self.briefing, "has_results": bool(results)}
        if self.workers:
            self.workers.briefing = self.briefing

    def _join(self) -> None:
        """In one of xdist's workers. Elsewhere it has a copy of the suite, which may be stale."""
        self.briefing = self.config.workerinput["optest"]  # type: ignore[attr-defined]
        if self.briefing["has_results"]:
            self._take_inventory()
        if self.briefing["elsewhere"]:
            generate_tests(self.suite)
            own = fingerprint(self.suite.specs(), self.selection)
            if stale := [each for each in differing(self.briefing["fingerprint"], own) if each != "choice"]:
                self.refusal = f"{FACETS[stale[0]]} differs on the worker in {self.suite.root}; copy the suite again"

    @pytest.hookimpl(trylast=True)  # after -k, so that only wanted kernels are listed as untried
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        ops = {item: op_name for item in items if (op_name := self._op(item))}
        own = self._in_shard(items, ops, self.shard) if self.shard else items
        others = {item: found for item in own if item in ops and (found := self._other_backend(item, ops[item]))}
        chosen = dict.fromkeys(item for item in own if item not in others)
        self.config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
        items[:] = chosen
        self.results.left_out = list(dict.fromkeys(others.values()))
        getattr(self.config, "workeroutput", {})["optest_left_out"] = self.results.left_out

    def _op(self, item: pytest.Item) -> str | None:
        """Of a generated test that runs cases."""
        if not isinstance(item, pytest.Function) or not hasattr(item, "callspec"):
            return None
        op_name = getattr(item.module, "OP", None)
        return (
            op_name
            if isinstance(op_name, str) and op_name in self.suite.paths and item.path.resolve().parent == self.folder
            else None
        )

    def _in_shard(self, items: Sequence[pytest.Item], ops: Mapping[Any, str], shard: Shard) -> list[pytest.Item]:
        """The first shard also has all the tests that are not ours."""
        slots = slots_of(shard, [self.suite.load(op_name) for op_name in set(ops.values())], self.selection)

        def is_own(item: Any) -> bool:
            if item not in ops:
                return shard.index == 1
            return (ops[item], item.callspec.params["dtype"], item.originalname.removeprefix("test_")) in slots

        return list(filter(is_own, items))

    def _other_backend(self, item: Any, op_name: str) -> tuple[str, str] | None:
        """The op and backend of a generated test whose backend was not chosen."""
        op = self.suite.load(op_name)
        chosen = self.selection.backends or default_backends(op)
        others = {kernel.name: (op.name, kernel.backend) for kernel in op.kernels if kernel.backend not in chosen}
        return others.get(str(item.callspec.params.get("kernel")))

    @cached_property
    def _own_gpu(self) -> dict[str, str]:
        if not self._is_worker or self.selection.device == "cpu":
            return {}
        return gpu_variables(self.briefing["number"], visible_gpus())

    def serve(self, item: pytest.Item) -> Iterator[Callable[[str, str, str, str], None]]:
        """The body of the `optest_cases` fixture."""
        lists: Share = {name: [] for name in ("records", "untried", "jobs")}
        share = item.stash[_SHARE] = lists | {"planned": 0, "backends": {}, "devices": {}, "error": ""}
        share |= {"test": [], "files": {}, "machine": this_boot()}
        with pytest.MonkeyPatch.context() as patch:  # the project's own tests keep every GPU
            for name, value in self._own_gpu.items():
                patch.setenv(name, value)
            yield partial(self._run, item)
        if share["error"]:  # raised here, it is an error to pytest and JUnit, and not a kernel's failure
            item.session.shouldstop = "optest could reach no verdict"
            pytest.fail(harmless(share["error"]), pytrace=False)

    def _run(self, item: pytest.Item, op_name: str, kernel: str, dtype: str, check: str) -> None:
        share = item.stash[_SHARE]
        share["test"] = [op_name, kernel, dtype, check]
        try:
            records = self._judge(
                share, op_name, replace(self.selection, kernel=kernel, dtypes=(dtype,), checks=(check,))
            )
        except OptestError as error:
            share["error"] = f"optest: {error}"
        except Exception:
            share["error"] = f"{traceback.format_exc()}optest: this is a fault in optest, and no verdict on a kernel"
        except KeyboardInterrupt:
            if not self._is_worker:
                self.results.take(item.nodeid, share)  # no report will carry it
            raise
        if share["error"]:
            pytest.skip("no verdict")
        totals = summary.totals(records, share["planned"])
        item.user_properties.append(("cases", totals))
        if any(map(is_failure, records)):
            pytest.fail("\n".join([totals, "", *failures([records], self.briefing["rerun_flags"])]), pytrace=False)
        if not any(each["status"] == "passed" for each in records):
            if known := [name for each in records for name in each.get("known_issues", ())]:
                pytest.xfail(f"known issue {known[0]}")
            reasons = summary.untried_reasons({tuple(key): count for *key, count in share["untried"]}, records)
            pytest.skip("; ".join(reasons) or "no cases")

    def _judge(self, share: Share, op_name: str, chosen: Selection) -> list[Record]:
        """The share gets only the new records, and not those that a resumed run has kept."""
        if self.refusal:
            raise OptestError(self.refusal)
        if op_name != self.last_op:
            PLANNED.clear()  # the plans of a whole library would fill memory
            self.last_op = op_name
        limit = nullcontext() if self.sessions.in_process else time_limit(chosen.timeout)
        try:
            with limit, self.inventory.log.listening() if self.inventory else nullcontext():
                return self._records(share, op_name, chosen)
        finally:
            share["files"] = self.inventory.news() if self.inventory else {}

    def _records(self, share: Share, op_name: str, chosen: Selection) -> list[Record]:
        jobs, untried = select([self.suite.resolve(op_name)], chosen, self.sessions)
        share["planned"] += sum(len(job.cases) for job in jobs)
        share["untried"] += [[*key, count] for key, count in untried.items()]
        share["backends"], share["devices"] = self.sessions.environments(), usual_devices(jobs)
        share["jobs"] += [contract(job, self.sessions.version(job.kernel.backend, job.device)) for job in jobs]
        kept = []
        for job in jobs:
            if len(earlier := kept_records(self.briefing["kept"], key_of(job))) == len(job.cases):
                kept += earlier
            else:
                share["records"].extend(run_jobs([job], self.sessions, record, log_libraries=bool(self.inventory)))
        return [*kept, *share["records"]]

    def _rerun_flags(self) -> list[str]:
        specs = None if self.suite.root == Path.cwd() else shortened(self.suite.folder)
        # The suite's own `backends` may lack torch, which a rerun takes for granted.
        backend = "torch" if "torch" in self.option.optest_backend else None
        chosen = {name: getattr(self.option, f"optest_{name}") for name in ("device", "seed", "level")}
        return as_flags({"specs": specs, "backend": backend, **chosen}) + ["--no-known"] * self.option.optest_no_known

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, Any, Any]:
        report = yield
        if report.when == "call" and _SHARE in item.stash:
            report.optest = item.stash[_SHARE]
            del item.stash[_SHARE]
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> Generator[None, None, None]:
        yield
        vars(report).pop("optest", None)  # once it is counted or sent on, as pytest keeps every report

    def pytest_sessionfinish(self) -> None:
        self.sessions.close()
