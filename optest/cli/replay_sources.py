"""The chosen calls of a file, without holding more than one."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from optest.cli.replayer import Replayer, located
from optest.errors import OptestError, Place
from optest.files import decoded
from optest.ops.specs.suites import Suite
from optest.report.records import Record
from optest.run.replay.cases import case_dtype
from optest.run.replay.model import Call, Unmapped
from optest.run.replay.paddle_calls import PaddleReader
from optest.run.replay.recorded import read_recorded

LINE_CHARACTERS = 2**16
_REMEMBERED = 1024  # distinct lines, whose repeats share their results
_MOST_NAMED = 20


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Those that are not blank or comments. One over the limit is cut just past it."""
    try:
        with path.open(encoding="utf-8-sig", errors="surrogateescape") as file:
            for number, start in enumerate(iter(lambda: file.readline(LINE_CHARACTERS + 1), ""), 1):
                rest = start
                while rest and not rest.endswith("\n"):
                    rest = file.readline(LINE_CHARACTERS)
                text = start.strip() if len(start.removesuffix("\n")) <= LINE_CHARACTERS else start
                if text and not text.startswith("#"):
                    decoded(text.encode(errors="surrogateescape"), str(path), number)  # raises unless it was UTF-8
                    yield number, text
    except OSError as error:
        raise Place(str(path)).error(f"cannot read the calls: {error.strerror}") from None


@dataclass
class Source:
    path: Path
    suite: Suite
    recorded_on: Sequence[str]  # the backends for lines from `optest record`
    paddle_on: Sequence[str]  # and for PaddleAPITest's
    ops: frozenset[str] = frozenset()
    dtypes: Sequence[str] = ()
    line: int | None = None
    finished: bool = False

    @property
    def is_filtered(self) -> bool:
        return bool(self.ops or self.dtypes)

    @cached_property
    def most_results(self) -> int:
        """A pipe can be read only once, so it counts as none."""
        return sum(len(self._backends(text)) for _, text in self._lines()) if self.path.is_file() else 0

    def require_one_op(self) -> None:
        is_pipe = self.path.exists() and not self.path.is_file() and not self.path.is_dir()
        calls = () if is_pipe else (self._call(*each) for each in self._lines())
        ops = sorted({call.op.name for call in calls if isinstance(call, Call)})
        if is_pipe or len(ops) > 1:
            among = f", one of {', '.join(ops[:_MOST_NAMED])}{', ...' * (len(ops) > _MOST_NAMED)}" if ops else ""
            raise OptestError(f"--kernel needs the op that it stands in for: add --op OP{among}")

    def records(self, replayer: Replayer, command: Sequence[str]) -> Generator[Record, None, None]:
        """One for each call and backend. `command` reruns a line, given its number."""
        line = 0

        @lru_cache(_REMEMBERED)
        def judged(text: str) -> list[Record]:
            call = self._call(line, text)
            return [replayer.record(call, backend) for backend in self._backends(text)] if call else []

        for line, text in self._lines():
            yield from (located(each, line, text, command) for each in judged(text))
        self.finished = True

    @cached_property
    def _paddle(self) -> PaddleReader:
        return PaddleReader(self.suite)

    def _lines(self) -> Iterator[tuple[int, str]]:
        for line, text in numbered_lines(self.path):
            if self.line in (None, line):
                yield line, text
            if self.line and line >= self.line:
                return

    def _backends(self, text: str) -> Sequence[str]:
        return self.recorded_on if text.startswith("{") else self.paddle_on

    def _call(self, line: int, text: str) -> Call | Unmapped | None:
        """None for a header, and for a call that is not chosen."""
        call: Call | Unmapped | None
        if len(text) > LINE_CHARACTERS:
            call = Unmapped(line, "", f"too large: a line is limited to {LINE_CHARACTERS:,} characters")
        else:
            call = read_recorded(line, text, self.suite) if text.startswith("{") else self._paddle.read(line, text)
        if not isinstance(call, Call):
            return None if self.is_filtered else call
        chosen = (not self.ops or call.op.name in self.ops) and (not self.dtypes or case_dtype(call) in self.dtypes)
        return call if chosen else None
