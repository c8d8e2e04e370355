"""`optest replay`."""

import tempfile
from argparse import Namespace
from collections.abc import Generator, Iterator
from contextlib import closing

from optest.doors.choices import selection
from optest.engine.jobs import Selection
from optest.engine.sessions import Sessions
from optest.errors import OptestError, Place
from optest.files import require_writable
from optest.replay.cases import case_dtype
from optest.replay.model import Call, Unmapped
from optest.replay.paddle_calls import PaddleReader
from optest.replay.recorded import read_recorded
from optest.replay.replaying import Replayer
from optest.replay.results_file import Spool
from optest.replay.sources import LINE_CHARACTERS, numbered_lines
from optest.replay.tally import Tally
from optest.reports.markup import show
from optest.reports.progress import with_progress
from optest.reports.records import Record
from optest.reports.runs import Run
from optest.specs.settings import read_settings
from optest.specs.suites import Suite, open_suite


def replay(arguments: Namespace) -> int:
    suite = open_suite(arguments.specs)
    chosen = selection(
        read_settings(suite.root),
        backends=arguments.backend,
        device=arguments.device,
        kernel=arguments.kernel,
        dtypes=arguments.dtype,
        seed=arguments.seed,
        timeout=arguments.timeout,
        known=not arguments.no_known,
    )
    if arguments.json:
        require_writable(arguments.json)
        if arguments.json.resolve() == arguments.calls.resolve():
            raise OptestError(f"--json would overwrite the calls in {arguments.calls}")
    source = _Source(arguments, suite, chosen)
    if arguments.kernel is not None:
        source.require_one_op()
    tally = Tally()
    with Sessions() as sessions, tempfile.TemporaryFile("w+", encoding="utf-8") as rows:
        spool, records = Spool(rows), source.records(Replayer(chosen, sessions, _command(arguments)))
        try:
            with closing(records), closing(with_progress(records, source.count(), live=True)) as shown:
                for each in shown:
                    tally.add(each)
                    if arguments.json:
                        spool.add(each)
                    if arguments.exit_first and tally.failures:
                        break
        finally:
            # Whatever ended the run, the results so far are kept.
            if done := tally.statuses.total():
                if arguments.json:
                    narrowed = ["ops", "cases", *["kernel"] * bool(arguments.kernel), *["dtypes"] * bool(chosen.dtypes)]
                    planned = done if source.finished else max(done, source.count())
                    spool.write(arguments.json, Run([], planned, sessions.environments(), chosen.seed, narrowed))
                show(tally.lines())
    if tally.failures:
        return 1
    if not tally.statuses:
        where = f" on line {arguments.line}" if arguments.line else " that fits these choices" * source.is_filtered
        raise Place(str(arguments.calls)).error(f"there is no call{where}")
    if not tally.statuses["passed"]:
        raise OptestError("no call passed, so there is no verdict")
    return 0


class _Source:
    """The chosen calls of the file."""

    def __init__(self, arguments: Namespace, suite: Suite, chosen: Selection) -> None:
        self.arguments, self.suite, self.chosen = arguments, suite, chosen
        self.ops = {suite.resolve(name).op for name in arguments.op}
        self.is_filtered = bool(self.ops or chosen.dtypes)
        self.finished = False
        self._paddle = PaddleReader(suite)

    def _lines(self) -> Iterator[tuple[int, str]]:
        wanted = self.arguments.line
        for line, text in numbered_lines(self.arguments.calls):
            if wanted in (None, line):
                yield line, text
            if wanted and line >= wanted:
                return

    def count(self) -> int:
        """At most this many results are due. A pipe can be read only once, so it counts as none."""
        lines = sum(1 for _ in self._lines()) if self.arguments.calls.is_file() else 0
        return lines * max(len(self.chosen.backends), 1)

    def _calls(self) -> Iterator[tuple[Call | Unmapped, str]]:
        for line, text in self._lines():
            call: Call | Unmapped | None
            if len(text) > LINE_CHARACTERS:
                call = Unmapped(line, "", f"too large: a line is limited to {LINE_CHARACTERS:,} characters")
            else:
                call = read_recorded(line, text, self.suite) if text.startswith("{") else self._paddle.read(line, text)
            if call and (not self.is_filtered or (isinstance(call, Call) and self._is_chosen(call))):
                yield call, text

    def _is_chosen(self, call: Call) -> bool:
        dtypes = self.chosen.dtypes
        return (not self.ops or call.spec.op in self.ops) and (not dtypes or case_dtype(call) in dtypes)

    def require_one_op(self) -> None:
        if self.ops:
            return
        calls = self._calls() if self.arguments.calls.is_file() or not self.arguments.calls.exists() else None
        ops = sorted({call.spec.op for call, _ in calls or () if isinstance(call, Call)})
        if calls is None or len(ops) > 1:
            among = f", one of {', '.join(ops[:20])}{', ...' * (len(ops) > 20)}" if ops else ""
            raise OptestError(f"--kernel needs the op that it stands in for: add --op OP{among}")

    def records(self, replayer: Replayer) -> Generator[Record, None, None]:
        for call, text in self._calls():
            if text.startswith("{"):
                backends = self.chosen.backends or ("torch",)
            else:
                backends = self.chosen.backends if self.arguments.backend else ("paddle",)
            yield from replayer.records(call, text, backends)
        self.finished = True


def _command(arguments: Namespace) -> list[str]:
    given = {name: getattr(arguments, name) for name in ("specs", "device", "kernel", "seed", "timeout")}
    flags = [word for name, value in given.items() if value is not None for word in (f"--{name}", str(value))]
    flags += [word for name in arguments.backend for word in ("--backend", name)]
    path = str(arguments.calls)
    return ["optest", "replay", "./" * path.startswith("-") + path, *flags, *["--no-known"] * arguments.no_known]
