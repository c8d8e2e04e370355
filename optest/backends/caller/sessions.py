"""Choosing the process that a caller's kernel runs in."""

from collections.abc import Callable, Collection
from typing import Any

from optest.backends.caller import held
from optest.backends.caller.forking import ForkedSession, can_fork
from optest.backends.caller.reachability import Unsendable
from optest.backends.caller.snapshots import SnapshotSession, set_switches, switches
from optest.backends.isolation.session import Session
from optest.backends.sessions import Sessions


class CallerSessions(Sessions):
    """A fork of the caller, or else a fresh process that is sent its state, or else the caller itself."""

    def __init__(self, kernel: Callable[..., Any] | None, calls: Collection[str], in_process: bool) -> None:
        """`calls` are the expressions that name the kernel, where it is no callable."""
        super().__init__(in_process)
        self._kernel, self._calls = kernel, calls
        self._switches: dict[str, Any] = {}  # the caller's, to put back
        self.obstacle = ""  # why the kernel runs in the caller's process, if that was not asked for

    def _start(self, backend: str, device: str | None) -> Session:
        if not self.in_process:
            try:
                return self._forked(backend, device) if can_fork() else self._sent(backend, device)
            except Unsendable as error:
                self.obstacle = str(error)
        self._switches = self._switches or switches()
        return Session(backend, device, debug=self.in_process)

    def _forked(self, backend: str, device: str | None) -> Session:
        held.kernel = self._kernel
        try:
            return ForkedSession(backend, device)
        finally:
            held.kernel = None

    def _sent(self, backend: str, device: str | None) -> Session:
        session = SnapshotSession(backend, device)
        try:
            session.take(self._kernel, self._calls)
        except BaseException:
            session.close()
            raise
        return session

    def close(self) -> None:
        super().close()
        set_switches(self._switches)
