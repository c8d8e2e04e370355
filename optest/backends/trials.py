"""The other ways to make a call, for the check `execution`."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

from optest.backends.autotuning import autotuners
from optest.backends.base import Backend, Leaves
from optest.backends.calls import Abort, Outcome, Request, Stage
from optest.backends.streams import Streams, Uncapturable
from optest.backends.threads import slow_threads
from optest.formats.buffers import Buffer

REPEATS, _FEWEST_REPEATS = 12, 2
_REPEAT_SECONDS = 5.0  # after which a slow kernel gets only the fewest
_REPEAT_BYTES = 2**30  # of the buffers that all repeats hold, beside their results
_DELAY = 0.002, 0.5  # the least and the most seconds; in between, twice what the call takes
Launch = Callable[[Callable[[], Any]], Any]  # makes the forward call


class Fill(Protocol):
    def __call__(
        self, outcome: Outcome, request: Request, placed: Leaves, enter: Callable[[Stage], None], launch: Launch = ...
    ) -> None: ...


@dataclass(frozen=True)
class Trials:
    backend: Backend
    streams: Streams | None
    fill: Fill
    request: Request
    enter: Callable[[Stage], None]

    def run(self, outcome: Outcome) -> None:
        assert self.request.trial
        getattr(self, self.request.trial)(outcome)

    def _placed(self, buffers: Mapping[str, Buffer] | None = None) -> Leaves:
        return {name: self.backend.place(name, each) for name, each in (buffers or self.request.buffers()).items()}

    def _call(self, outcome: Outcome | None = None) -> None:
        self.fill(outcome or Outcome(), self.request, self._placed(), self.enter)

    def threads(self, outcome: Outcome) -> None:
        """It also finds out which further trials the kernel can have."""
        with slow_threads(), autotuners() as outcome.configurations:
            self._call(outcome)
        outcome.misregistered = self.backend.misregistered(self._call)
        outcome.has_streams = self.streams is not None

    def autotune(self, outcome: Outcome) -> None:
        with autotuners(self.request.configuration):
            self._call(outcome)

    def repeats(self, outcome: Outcome) -> None:
        def beside_load(call: Callable[[], Any]) -> Any:
            if self.streams and len(outcome.repeats) % 2:
                self.streams.load()
            return call()

        held, repeats = [], outcome.repeats  # the tensors of each call stay, so that the next gets other addresses
        deadline = time.monotonic() + _REPEAT_SECONDS
        size = sum(each.memory.nbytes for each in self.request.buffers().values())
        most = min(max(_REPEAT_BYTES // max(size, 1), _FEWEST_REPEATS), REPEATS)
        while len(repeats) < (most if time.monotonic() < deadline else _FEWEST_REPEATS):
            held.append(self._placed())
            self.fill(repeat := Outcome(), self.request, held[-1], self.enter, beside_load)
            repeats.append(repeat)
        self.backend.wait(None)
        distinct: dict[str, Outcome] = {}
        repeats[:] = [distinct.setdefault(each.digest(), each) for each in repeats]  # equal ones are sent once

    def stream(self, outcome: Outcome) -> None:
        streams, request = self.streams, self.request
        assert streams

        def enter(stage: Stage) -> None:
            self.enter(stage)
            streams.arrive_late([f"grad_{leaf}" for leaf in request.upstream], seconds)

        with streams.other():
            self._call()  # an allocation on a new stream would wait for the device
            start = time.monotonic()
            self._call()
            seconds = min(max(2 * (time.monotonic() - start), _DELAY[0]), _DELAY[1])
            placed = self._placed()
            streams.arrive_late(request.inputs, seconds)
            self.fill(outcome, request, placed, enter)

    def graph(self, outcome: Outcome) -> None:
        """Captured on the decoys, and replayed on the inputs."""
        streams, request = self.streams, replace(self.request, decoys={})
        assert streams
        right = request.buffers()
        first = right | dict(self.request.decoys)

        def refill(buffers: Mapping[str, Buffer]) -> None:
            for name, buffer in buffers.items():
                # A weight that seems unchanged need not be packed again.
                if name in self.request.decoys or name in (*request.destinations, *request.in_place.values()):
                    self.backend.refill(name, placed[name], buffer)

        def replayed(call: Callable[[], Any]) -> Any:
            call()
            refill(first)
            returned, replay = streams.capture(call, lambda: refill(first))
            refill(right)
            replay()
            return returned

        try:
            with streams.other():
                self.fill(outcome, request, placed := self._placed(first), self.enter, replayed)
        except Uncapturable as error:
            outcome.abort = Abort("broken_capture" if error.began else "uncapturable", str(error))
