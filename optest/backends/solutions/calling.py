"""The kernel that stands for a solution. It is made by the judge, and called only in the solution's process."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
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
from optest.ops.examples.modules import state_of
from optest.ops.problems.decoys import NEAR_MISSES, may_be_shuffled, reversed_integers, scramble
from optest.ops.problems.weights import with_held
from optest.ops.problems.work import WorkCounter
from optest.ops.recording.describing import tensors_in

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
            self._manner = self.manner
            returned = self._adapter(**values)
            if not all(torch.equal(_start(each), start) for each, start in earlier):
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

    def _rehearse(self, values: Mapping[str, Any]) -> list[tuple[torch.Tensor, torch.Tensor]]:
        """Call it on other values in the same memory. That also lets it pack its weights before it is timed.

        Returns the results of one such call, each with a copy of its start, if no later call may change them.
        """
        state, written = {*self.adapter.state.values()}, {*self.adapter.written.values()}
        tensors = {name: each for name, each in values.items() if torch.is_tensor(each) and 0 not in each.stride()}
        weights = [at for at, each in tensors.items() if at in state and each.is_floating_point()]
        arguments = {name: each for name, each in tensors.items() if name not in state}
        inputs = _Inputs(values, arguments, weights if self.manner == "worn" else (), written)
        if not inputs.first and self.manner == "timed":
            return []
        inputs.scramble([*inputs.first, *inputs.later])
        returned, seconds = self._wear(values, _WEAR[-1][0] if self.manner == "worn" else 1)
        is_kept = self.manner == "worn" and not (written or self.destinations)
        earlier = [(each, _start(each).clone()) for each in self._owned(returned, values)] if is_kept else []
        del returned
        for _ in inputs.approach() if self.manner == "worn" else ():
            seconds = self._wear(values, 1)[1]
        if self.manner == "worn" and self.adapter.placement.device == "cuda" and torch.version.cuda:
            _backend("cuda").wait(None)
            torch.empty(1, device="cuda")  # the guards of freed tensors are read now, and not in a wait during the call
            # The real values then arrive late, and the result is copied before any other stream has had time for it.
            delay_stream(torch.cuda.current_stream().cuda_stream, min(_DELAY[0] + 2 * seconds, _DELAY[1]))
        inputs.restore()
        return earlier

    def _owned(self, returned: Any, values: Mapping[str, Any]) -> list[torch.Tensor]:
        """The results in memory of their own. A view of an input or of a parameter changes with that."""
        loaded = (each for name, each in state_of(self._built.function).items() if name in self.adapter.sources)
        given = {each.untyped_storage().data_ptr() for each in tensors_in([*values.values(), *loaded])}
        return [each for each in tensors_in(returned) if each.untyped_storage().data_ptr() not in given]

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


class _Inputs:
    """The memory of a call's inputs, while it has other values."""

    def __init__(
        self,
        values: Mapping[str, Any],
        arguments: Mapping[str, torch.Tensor],
        weights: Sequence[str],
        written: Set[str],
    ) -> None:
        floats = [name for name, each in arguments.items() if each.is_floating_point()]
        self._reversed = integers = reversed_integers(arguments)
        # The first changes without a new version, as when a kernel writes it. A later one may be a weight.
        self.first = floats[:1] or [*integers]
        self.later = [name for name in (*floats, *integers, *weights) if name not in self.first]
        names = {*self.first, *self.later, *written}
        self._targets = {name: values[name].data if name in self.first else values[name] for name in names}
        self._real, self._written = {name: each.clone() for name, each in self._targets.items()}, written
        is_free = may_be_shuffled({name: arguments[name] for name in integers})
        self._nearing = {*floats, *weights, *(integers if is_free else ())}

    def scramble(self, names: Iterable[str]) -> None:
        for name in names:
            if name in self._reversed:
                self._targets[name].copy_(self._reversed[name])
            else:
                scramble(self._targets[name], self._real[name])

    def approach(self) -> Iterator[None]:
        """It pauses for a call at ever nearer values. A cache keeps the result of the first that its key misses."""
        for group in (self.later, self.first):
            for change in NEAR_MISSES if (names := self._nearing.intersection(group)) else ():
                for name in names:
                    change(self._targets[name], self._real[name])
                yield
            if group and group is self.later:  # their new versions must not empty a cache just before the real call
                for name in group:
                    (self._targets[name] if name in self._written else self._targets.pop(name)).copy_(self._real[name])
                yield
        self.scramble(self.first)  # for what reads them too early

    def restore(self) -> None:
        for name, each in self._targets.items():
            each.copy_(self._real[name])


@cache
def _backend(device: str) -> TorchBackend:
    return TorchBackend(device)
