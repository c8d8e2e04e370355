"""The kernel that stands for a solution. It is made by the judge, and called only in the solution's process."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Literal

import torch

from optest.backends.solutions import building
from optest.backends.solutions.tampering import plain
from optest.backends.threads import slow_threads
from optest.backends.torch.backend import TorchBackend
from optest.ops.examples.arguments import Template, mapped
from optest.ops.examples.callables import ExampleKernel
from optest.ops.problems.work import WorkCounter

Manner = Literal["plain", "worn", "counted", "timed"]
_WEAR = 256, 2.0  # calls, which are more than a benchmark makes; and the seconds after which fewer will do
_PIECE = 2**26  # elements


@dataclass(frozen=True)
class _Launch(Template):
    """Goes between the example's adapter and the solution, so that nothing of the adapter's is measured."""

    through: Callable[[Callable[..., Any]], Callable[..., Any]]

    def call(self, function: Callable[..., Any], values: Mapping[str, Any]) -> Any:
        return super().call(self.through(function), values)


@dataclass
class SolutionKernel:
    """`worn` is a call that follows many others on the same memory, and whose threads start late."""

    adapter: ExampleKernel
    destinations: tuple[str, ...]  # the outputs that the solution is handed
    manner: Manner = "plain"

    def __call__(self, **values: Any) -> Any:
        self._outputs, self._manner = [values.pop(name) for name in self.destinations], "plain"
        with torch.no_grad():
            if self.manner in ("worn", "timed"):
                self._rehearse(values)
            self._manner = self.manner
            returned = self._adapter(**values)
        return None if self.destinations else returned

    @property
    def _built(self) -> building.Built:
        assert building.current
        return building.current

    @cached_property
    def _adapter(self) -> ExampleKernel:
        launch = _Launch(self.adapter.template.args, self.adapter.template.kwargs, lambda _: self._launch)
        return replace(self.adapter, function=self._built.function, template=launch)

    def _rehearse(self, values: Mapping[str, Any]) -> None:
        """Call it on other values in the same memory. That also lets it pack its weights before it is timed."""
        state, written = {*self.adapter.state.values()}, {*self.adapter.written.values()}
        tensors = {name: each for name, each in values.items() if torch.is_tensor(each) and 0 not in each.stride()}
        floats = [name for name, each in tensors.items() if each.is_floating_point() and name not in state]
        if not floats and self.manner == "timed":
            return
        changed = floats if self.manner == "timed" else floats[:1]
        # The first changes without a new version, as when a kernel writes it. A later one may be a weight.
        targets = {name: values[name].data if name in floats[:1] else values[name] for name in {*changed, *written}}
        before = {name: each.clone() for name, each in targets.items()}
        for name in changed:
            _scramble(targets[name], before[name])
        deadline = time.monotonic() + _WEAR[1]
        with suppress(Exception):  # it may refuse these values, and the real call is judged
            for _ in range(_WEAR[0] if self.manner == "worn" else 1):
                self._adapter(**values)
                _backend(self.adapter.placement.device).wait(None)
                if time.monotonic() > deadline:
                    break
        for name, each in targets.items():
            each.copy_(before.pop(name))

    def _launch(self, *arguments: Any) -> Any:
        built, handed = self._built, [torch.empty_like(each) for each in self._outputs]

        def call() -> Any:
            returned = built.called(*arguments, *handed)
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


def _scramble(target: torch.Tensor, values: torch.Tensor) -> None:
    """In pieces, as there may be no room for another copy."""
    if not target.is_contiguous():
        target.copy_(values.float().roll(1) / 2)
        return
    for own, given in zip(target.view(-1).split(_PIECE), values.view(-1).split(_PIECE), strict=True):
        own.copy_(given.float().roll(1) / 2)


@cache
def _backend(device: str) -> TorchBackend:
    return TorchBackend(device)
