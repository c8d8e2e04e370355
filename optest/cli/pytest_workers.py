"""What a suite's run needs of pytest-xdist's controller: whole ops to a worker, and a second try after a lost one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pytest

from optest.cli.pytest_results import RunResults

_TRIES = 3  # of one test
_RESTARTS = 100  # xdist's own limit, of four for each worker, leaves the rest of a long run unrun
_OPS_PER_WORKER = 4


class Workers:
    def __init__(self, config: pytest.Config, results: RunResults, folder: Path) -> None:
        """To be made before xdist's own session, which reads the limit. `folder` has the generated tests."""
        self.config, self.results, self.folder = config, results, folder
        self.briefing: Mapping[str, Any] = {}
        self.losses = Counter[str]()
        self.seats: dict[str, list[Any]] = {}  # the workers of each machine
        if config.option.maxworkerrestart is None:
            config.option.maxworkerrestart = str(_RESTARTS)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self, specs: Sequence[Any]) -> None:
        """Each worker that gets a test of an op plans all of that op, so where there are ops enough, one gets all."""
        config, given = self.config, self.config.known_args_namespace
        paths = {(config.invocation_params.dir / each).resolve() for each in config.args}
        modules = {each for path in paths for each in (path.glob("test_*.py") if path.is_dir() else [path])}
        # With --dist loadfile, xdist would try a hand-written test that kills its worker again and again.
        ours = all(path.is_relative_to(self.folder) for path in paths)
        plenty = len(modules) >= _OPS_PER_WORKER * len(specs) and not config.option.keyword
        if ours and plenty and given.dist == "no" and not given.distload:
            config.option.dist = "loadfile"

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """A worker's number, on its machine, chooses its GPU. One that replaces another has the same `spec`."""
        spec = node.gateway.spec
        seats = self.seats.setdefault(spec.ssh or spec.via or "", [])
        seats += [] if any(each is spec for each in seats) else [spec]
        number = next(at for at, each in enumerate(seats) if each is spec)
        node.workerinput["optest"] = {**self.briefing, "number": number, "elsewhere": bool(spec.chdir)}

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        """Only the workers collect."""
        self.results.left_out = getattr(node, "workeroutput", {}).get("optest_left_out", self.results.left_out)
        self.results.lost_workers += error is not None

    @pytest.hookimpl(optionalhook=True)
    def pytest_handlecrashitem(self, crashitem: str, report: Any, sched: Any) -> None:
        """A kernel has a process of its own, so a lost worker is no verdict on it."""
        if Path(crashitem.partition("::")[0]).parent.name != self.folder.name:
            return
        self.losses[crashitem] += 1
        report.outcome = "rerun"
        if self.losses[crashitem] >= _TRIES:
            self.results.stop(f"every worker that ran {crashitem} was killed, perhaps for lack of memory")
        elif self.config.option.dist in ("load", "worksteal"):  # the others put it back themselves
            sched.mark_test_pending(crashitem)

    def pytest_report_teststatus(self, report: Any) -> tuple[str, str, str] | None:
        return ("rerun", "R", "RERUN") if report.outcome == "rerun" else None
