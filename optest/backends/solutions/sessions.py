"""The judge's side of a solution's process. Each solution gets a fresh fork of a server that has imported none."""

from collections.abc import Mapping
from typing import Any

import torch

from optest.backends.isolation.session import LOAD_SECONDS, IsolatedSession, Session
from optest.backends.sessions import Sessions
from optest.backends.solutions import building
from optest.errors import OptestError
from optest.ops.problems.model import Program
from optest.ops.problems.pairing import Entry
from optest.ops.tracing.tensors import format_of, to_carrier

_BUILD_TIMEOUTS = 10  # as for a first call. The time in a compiler is not counted


class SolutionSession(IsolatedSession):
    _recipe: tuple[Any, ...] | None = None
    _held: Mapping[int, torch.Tensor] = {}

    def build(self, program: Program, seed: int, timeout: float, compiles: bool = False) -> list[Entry]:
        """Raises BuildError if the solution is at fault."""
        recipe = program, seed, self.forget(), compiles
        self.load_limits = _BUILD_TIMEOUTS * timeout, LOAD_SECONDS
        try:
            entries = self._ask("call", building.build, *recipe)
        except OptestError as error:
            raise building.BuildError(str(error)) from None
        self._recipe = recipe
        return entries

    def hold(self, weights: Mapping[int, torch.Tensor]) -> None:
        """Give it the arguments that are the same in each call."""
        if any(each.is_cuda for each in weights.values()):
            torch.cuda.empty_cache()  # of what drawing them took
        for at, each in weights.items():  # one at a time, as there may be no room for another copy of all
            self._ask("call", building.hold, at, to_carrier(each), format_of(each.dtype), self.environment()["device"])
        self._ask("call", building.keep_only, {*weights})
        self._held = weights

    def forget(self) -> str:
        """Go on in a fresh process, with no solution. Returns its device."""
        self._kernel = self._recipe = None
        self._held = {}
        self.load_limits = LOAD_SECONDS, 0
        self.restart()
        return self.environment()["device"]

    def measured(self) -> float | None:
        return self._ask("call", building.measured)

    def _set_up(self) -> None:
        if self._recipe:
            self._ask("call", building.build, *self._recipe)
            self.hold(self._held)
        super()._set_up()


class SolutionSessions(Sessions):
    def _start(self, backend: str, device: str | None) -> Session:
        return SolutionSession(backend, device)

    def on(self, device: str) -> SolutionSession:
        session = self.get("torch", device)
        assert isinstance(session, SolutionSession)
        return session

    def recover(self, device: str) -> None:
        """After an error. If the solution has ended its fork server too, the next one gets another."""
        try:
            self.on(device).forget()
        except OptestError:
            self.close()
