"""The kernel that stands for a solution. It is made by the judge, and called only in the solution's process."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Literal

import torch

from optest.backends.cuda_driver import delay_stream
from optest.backends.solutions import building
from optest.backends.solutions.tampering import Cheat, plain
from optest.backends.threads import slow_threads
from optest.backends.torch.backend import TorchBackend
from optest.ops.examples.arguments import Template, mapped
from optest.ops.examples.callables import ExampleKernel
from optest.ops.problems.weights import with_held
from optest.ops.problems.work import WorkCounter
from optest.ops.recording.describing import tensors_in
from optest.ops.tracing.pieces import pieces_of

Manner = Literal["plain", "worn", "counted", "timed"]
_WEAR = (0, 2.0), (128, 0.5), (256, 0.0)  # so many calls do after so many seconds. A benchmark makes about 110
_DELAY = 0.05, 0.5  # seconds: the least and the most, in which Python has to launch all of a call


@dataclass(frozen=True)
class _Launch(Template):
    """Goes between the example's adapter and the solution, so that nothing of the adapter's is measured."""

    through: Callable[[Callable[..., Any]], Callable[..., Any]]

    def call(self, function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
        return super().call(self.through(function), values)


@dataclass
class SolutionKernel:
    """`worn` is a call that follows many others on the same memory, and whose threads and stream start late."""

    adapter: ExampleKernel
    destinations: tuple[str, ...]  # the outputs that the solution is handed
    manner: Manner = "plain"

    def __call__(self, **values: Any) -> Any:
        self._outputs, self._manner = [values.pop(name) for name in self.destinations], "plain"
        with torch.no_grad():
            earlier = self._rehearse(values) if self.manner in ("worn", "timed") else []
            starts = [_start(each).clone() for each in earlier]
            self._manner = self.manner
            returned = self._adapter(**values)
            if not all(map(torch.equal, starts, map(_start, earlier))):
                raise Cheat("it has overwritten the result of an earlier call, which its caller still holds")
        self._built.require_held_unchanged()
        return None if self.destinations else returned

    @property
    def _built(self) -> building.Built:
        assert building.current
        return building.current

    @cached_property
    def _adapter(self) -> ExampleKernel:
        launch = _Launch(self.adapter.template.args, self.adapter.template.kwargs, lambda _: self._launch)
        return replace(self.adapter, function=self._built.function, template=launch)

    def _rehearse(self, values: Mapping[str, Any]) -> list[torch.Tensor]:
        """Call it on other values in the same memory. That also lets it pack its weights before it is timed.

        Returns the results of the last call, if no later one may change them.
        """
        state, written = {*self.adapter.state.values()}, {*self.adapter.written.values()}
        tensors = {name: each for name, each in values.items() if torch.is_tensor(each) and 0 not in each.stride()}
        changed = _changeable({name: each for name, each in tensors.items() if name not in state})
        if not changed and self.manner == "timed":
            return []
        # The first changes without a new version, as when a kernel writes it. A later one may be a weight.
        targets = {name: values[name].data if name in changed[:1] else values[name] for name in {*changed, *written}}
        before = {name: each.clone() for name, each in targets.items()}
        for name in changed:
            _scramble(targets[name], before[name])
        returned, seconds = self._wear(values, _WEAR[-1][0] if self.manner == "worn" else 1)
        if self.manner == "worn" and changed[1:]:  # their new versions must not empty a cache just before the real call
            for name in changed[1:]:
                (targets[name] if name in written else targets.pop(name)).copy_(before[name])
            del returned
            returned, seconds = self._wear(values, 1)
        if self.manner == "worn" and self.adapter.placement.device == "cuda" and torch.version.cuda:
            torch.empty(1, device="cuda")  # the guards of freed tensors are read now, and not in a wait during the call
            # The real values then arrive late, and the result is copied before any other stream has had time for it.
            delay_stream(torch.cuda.current_stream().cuda_stream, min(_DELAY[0] + 2 * seconds, _DELAY[1]))
        for name, each in targets.items():
            each.copy_(before[name])
        return [*tensors_in(returned)] if self.manner == "worn" and not (written or self.destinations) else []

    def _wear(self, values: Mapping[str, Any], most: int) -> tuple[Any, float]:
        """What the last call returned, and its seconds."""
        first, returned, seconds = time.monotonic(), None, 0.0
        with suppress(Exception):  # it may refuse these values, and the real call is judged
            for count in range(most):
                start, returned = time.monotonic(), None
                returned = self._adapter(**values)
                _backend(self.adapter.placement.device).wait(None)
                seconds = time.monotonic() - start
                if any(count >= calls and start + seconds - first > limit for calls, limit in _WEAR):
                    break
        return returned, seconds

    def _launch(self, *arguments: Any) -> Any:
        built, handed = self._built, [torch.empty_like(each) for each in self._outputs]

        given = with_held(arguments, built.held)

        def call() -> Any:
            returned = built.called(*given, *handed)
            built.originals.require_untouched()
            return handed or returned

        if self._manner == "timed":
            returned, built.measured = _backend(self.adapter.placement.device).timed(call)
            return self._taken(returned, copies=True)
        if self._manner == "worn":
            with slow_threads():
                return self._taken(call(), copies=True)
        if self._manner == "counted":
            with WorkCounter() as counter:
                returned = call()
            built.measured = counter.work
            return self._taken(returned, copies=False)
        return self._taken(call(), copies=False)

    def _taken(self, returned: Any, copies: bool) -> Any:
        """A copy has none of what another thread or stream writes afterwards."""
        if self._outputs:
            return [output.copy_(plain(each)) for output, each in zip(self._outputs, returned, strict=True)]
        return mapped(
            returned, lambda _, each: plain(each).clone() if copies and torch.is_tensor(each) else plain(each)
        )


def _start(tensor: torch.Tensor) -> torch.Tensor:
    """The bytes of some of its first elements."""
    return tensor.flatten()[:4096].contiguous().view(torch.uint8)


def _changeable(tensors: Mapping[str, torch.Tensor]) -> list[str]:
    """Integers may be offsets, or depend on each other. Only a lone unsorted tensor of them stays valid when rolled."""
    floats = [name for name, each in tensors.items() if each.is_floating_point()]
    others = [name for name in tensors if name not in floats]
    if len(others) != 1 or (only := tensors[others[0]]).is_complex():
        return floats
    return floats + others * bool((only.flatten()[:4096].long().diff() < 0).any())


def _scramble(target: torch.Tensor, values: torch.Tensor) -> None:
    """In pieces, as there may be no room for another copy."""
    if not target.is_floating_point():
        target.copy_(torch.cat([values[-1:], values[:-1]]))
        return
    if not target.is_contiguous():
        target.copy_(values.float().roll(1) / 2)
        return
    for own, given in pieces_of(target, values):
        own.copy_(given.float().roll(1) / 2)


@cache
def _backend(device: str) -> TorchBackend:
    return TorchBackend(device)
