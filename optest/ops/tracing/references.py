"""A torch function as a reference that can be traced."""

import gc
import math
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from optest.errors import OptestError, Place, described
from optest.formats.buffers import Buffer
from optest.formats.elements import Array, Format, Shape
from optest.ops import deadlines
from optest.ops.recording.describing import tensors_in
from optest.ops.traces import Arithmetic, Call, Decided, Decisions, OutsideDomain, Tensor, Undefined, ordered_strides
from optest.ops.tracing.resident import LEAST_BYTES, guarded
from optest.ops.tracing.shadows import Shadows
from optest.ops.tracing.tensors import (
    dtype_of,
    format_of,
    from_carrier,
    to_array,
    to_carrier,
    to_tensor,
    to_wide,
    widened,
)
from optest.ops.tracing.threads import threads_for
from optest.ops.tracing.watching import Watcher

_OUT_OF_MEMORY = "the reference ran out of memory in float64"
Leaves = dict[str, torch.Tensor]
Weights = tuple[Mapping[str, Array], Mapping[str, Array]]  # the upstream gradients and the tangents


@dataclass(frozen=True)
class TorchReference:
    function: Callable[[Leaves, Mapping[str, Any]], Leaves]  # of the tensors and the other arguments
    device: str = "cpu"
    on_host: frozenset[str] = frozenset()  # the inputs that stay on the CPU
    branches: bool = False  # Python sees its values in a way that no operator shows, as through `tolist`
    patience: deadlines.Patience | None = None  # with it, a call that takes too long is only left out

    def trace(self, call: Call) -> "TorchTrace":
        return TorchTrace(self, call, Arithmetic())

    def survey(self, call: Call, most_bytes: float) -> tuple[dict[str, Shape], float]:
        with unfused():
            _, found, watcher = self.watched(call, most_bytes=most_bytes)
        return {leaf: tuple(each.shape) for leaf, each in found.items()}, watcher.bytes

    def unhurried(self) -> "TorchReference":
        return replace(self, patience=None)

    def free_bytes(self) -> int | None:
        if self.device == "cpu":
            return None
        gc.collect()  # a trace is in a cycle with its recorder
        torch.cuda.empty_cache()
        return torch.cuda.mem_get_info()[0]

    def wide(self, carried: Array, fmt: Format, like: Tensor = None) -> Tensor:
        return to_wide(from_carrier(carried, fmt, self.device if like is None else like.device))

    def normal(self, shape: Shape, fmt: Format, seed: int, scale: float, positive: bool) -> Array:
        generator = torch.Generator(self.device).manual_seed(seed % 2**63)
        drawn = torch.empty(shape, dtype=dtype_of(fmt if fmt.itemsize > 1 else fmt.compute), device=self.device)
        drawn.normal_(0.0, scale, generator=generator)
        return to_carrier((drawn.abs_() if positive and fmt.kind == "float" else drawn).to(dtype_of(fmt)))

    def buffer(self, shape: Shape, fmt: Format, carried: Array | None) -> Buffer | None:
        if math.prod(shape) * fmt.itemsize < LEAST_BYTES:
            return None
        made = guarded(shape, fmt, fmt.poison if carried is None else fmt.guard, self.device)
        if carried is not None:
            from_carrier(made.view(), fmt, self.device).copy_(from_carrier(carried, fmt, self.device))
        return made

    def watched(
        self, call: Call, weights: Weights | None = None, most_work: float = math.inf, most_bytes: float = math.inf
    ) -> tuple[Leaves, Leaves, Watcher]:
        """The inputs and results of a plain call, and what it did. Given weights, the results have the derivatives."""
        with _with_autograd(), threads_for(_size(call)):
            inputs = _inputs(call, self)
            watcher = Watcher(list(inputs.values()), most_work, most_bytes, checks_indices=not call.resident)
            with self.running(watcher):
                found = self.function(_writable(inputs), call.scalars)
            if weights:
                given = _weights(weights[0], found), _weights(weights[1], inputs)
                with self.running(watcher):
                    found |= _derivatives(found, {leaf: inputs[leaf] for leaf in call.wrt}, *given)
        return inputs, found, watcher

    def first_watched(self, call: Call) -> tuple[Leaves, Leaves, Watcher]:
        """A reference may load Dynamo as it runs, and only a later call can then be kept from compiling."""
        had_dynamo = "torch._dynamo" in sys.modules
        try:
            return self.watched(call)
        except OutsideDomain:
            if had_dynamo or "torch._dynamo" not in sys.modules:
                raise
        return self.watched(call)

    @contextmanager
    def running(self, watcher: Watcher) -> Iterator[None]:
        """Around the user's code. What that raises is the fault of the call."""
        try:
            with watcher.watching(), deadlines.deadline(self.patience.seconds if self.patience else deadlines.limit()):
                yield
        except OptestError:
            raise
        except deadlines.Overdue as error:
            cause = f"the reference gave no result in time{_origin(error)}"
            if self.patience is None:
                raise deadlines.Overdue(cause) from None
            self.patience.missed += 1
            raise Undefined(cause) from None
        except (Exception, SystemExit) as error:
            traceback.clear_frames(error.__traceback__)  # whose tensors would stay until the next collection
            raise OutsideDomain(f"the reference raised {described(error)[:500]}{_origin(error)}") from error


class TorchTrace:
    xp, has_dtypes = torch, True

    def __init__(self, reference: TorchReference, call: Call, arithmetic: Arithmetic) -> None:
        self._reference, self._call, self._shadows = (
            reference,
            call,
            Shadows(arithmetic, checks_indices=not call.resident),
        )
        self._result: Callable[[torch.Tensor], Any] = to_wide if call.resident else to_array
        self.recorder = self._shadows.recorder
        self._weights: Weights | None = None
        self.truth: dict[str, Array] = {}
        self.formats: dict[str, Format] = {}
        self._own: Leaves = {}
        with _with_autograd(), threads_for(_size(call)):
            self._inputs = _inputs(call, reference)
            for leaf, tensor in self._inputs.items():
                self._add_input(tensor, call.inputs[leaf])
        with self._tracing():
            self._outputs = reference.function(_writable(self._inputs), call.scalars)
        if self._shadows.clashes:
            raise Undefined("the reference writes twice to one element, in an order that is not defined")
        self._read(self._outputs)

    @property
    def has_steps(self) -> bool:
        return self.recorder.has_steps

    @property
    def selects(self) -> bool:
        return self.recorder.selects

    def _add_input(self, tensor: torch.Tensor, values: Array) -> None:
        wide = to_tensor(values, widened(tensor.dtype), str(tensor.device), tensor.stride())
        self._shadows.add_input(tensor, wide)

    @contextmanager
    def _tracing(self) -> Iterator[None]:
        with _with_autograd(), threads_for(_size(self._call)), unfused(), self._reference.running(self._shadows):
            yield

    def _read(self, results: Leaves) -> None:
        for subject, tensor in results.items():
            self.recorder.read(subject, wide := self._shadows.shadow(tensor))
            self.truth[subject], self.formats[subject] = self._result(wide), format_of(tensor.dtype)
            self._own[subject] = tensor.detach()

    def differentiate(self, upstream: Mapping[str, Array], tangents: Mapping[str, Array]) -> None:
        if self._weights:
            return
        self._weights = upstream, tangents
        with _with_autograd(), threads_for(_size(self._call)):
            weights = _weights(upstream, self._outputs), _weights(tangents, self._inputs)
            for tensors, arrays in zip(weights, (upstream, tangents), strict=True):
                for leaf, tensor in tensors.items():
                    self._add_input(tensor, arrays[leaf])
        with threads_for(_size(self._call)):
            self._shadows.begin_backward()
        with self._tracing():
            found = _derivatives(self._outputs, {leaf: self._inputs[leaf] for leaf in self._call.wrt}, *weights)
        self._read(found)

    def _again(self, arithmetic: Arithmetic) -> "TorchTrace | None":
        """Traced anew, as other arithmetic may take the reference down another path."""
        try:
            other = TorchTrace(self._reference, self._call, arithmetic)
            if self._weights:
                other.differentiate(*self._weights)
        except OutsideDomain as error:
            if isinstance(error.__cause__, torch.OutOfMemoryError):
                raise OptestError(_OUT_OF_MEMORY) from None
            return None
        return other

    def _alike(self, found: dict[str, Array]) -> dict[str, Array]:
        return {name: each for name, each in found.items() if each.shape == self.truth[name].shape}

    def run(self, arithmetic: Arithmetic) -> dict[str, Array]:
        if self._shadows.reads_floats:
            return self._alike(other.truth) if (other := self._again(arithmetic)) else {}
        return self.replay(arithmetic)

    def replay(self, arithmetic: Arithmetic) -> dict[str, Array]:
        try:
            with threads_for(_size(self._call)):
                return self.recorder.graph.run(arithmetic, self._result)
        except torch.OutOfMemoryError:
            raise OptestError(_OUT_OF_MEMORY) from None
        except (RuntimeError, IndexError):  # such as a matrix that is no longer positive definite
            return {}

    def other_side(self, arithmetic: Arithmetic) -> dict[str, Array]:
        if self.recorder.is_dynamic or self._reference.branches:
            return self._alike(other.replay(Arithmetic())) if (other := self._again(arithmetic)) else {}
        decisions = Decisions(arithmetic, _are_equal)
        self.replay(decisions)
        return self.replay(Decided(decisions.changed)) if decisions.changed else {}

    def as_traced(self, subject: str) -> Array:
        return self._result(self._own[subject])

    def as_written(self, strides: Mapping[str, tuple[int, ...]]) -> dict[str, Array]:
        if any(0 in each.shape for each in self._call.inputs.values()):
            return {}  # some of torch's fused operators crash on an empty tensor
        try:
            _, found, _ = self._reference.watched(
                replace(self._call, strides=strides or self._call.strides), self._weights
            )
        except OutsideDomain:
            return {}
        return self._alike({name: self._result(each) for name, each in found.items()})

    def array(self, values: Tensor) -> Array:
        return to_array(values)

    def tensor(self, array: Array, like: Tensor) -> Tensor:
        return torch.from_numpy(array).to(like.device)

    def cast(self, values: Tensor, fmt: Format) -> Tensor:
        return values.to(dtype_of(fmt)).double()

    def window(self, pool: Tensor, start: int, shape: Shape) -> Tensor:
        return pool.as_strided(shape, _dense(shape), start)


def _size(call: Call) -> int:
    return sum(math.prod(each.shape) for each in call.inputs.values())


def _are_equal(first: Any, second: Any) -> bool:
    return all(map(torch.equal, tensors_in(first), tensors_in(second)))


@lru_cache(maxsize=1024)
def _dense(shape: Shape) -> tuple[int, ...]:
    return ordered_strides(shape, range(len(shape)))


def _inputs(call: Call, reference: TorchReference) -> Leaves:
    devices = {leaf: "cpu" if leaf in reference.on_host else reference.device for leaf in call.inputs}
    made = {
        leaf: to_tensor(array, dtype_of(call.formats[leaf]), devices[leaf], call.strides.get(leaf))
        for leaf, array in call.inputs.items()
    }
    return {leaf: each.detach().requires_grad_(leaf in call.wrt) for leaf, each in made.items()}


def _writable(inputs: Leaves) -> Leaves:
    """Autograd refuses to write into a leaf."""
    return {leaf: _Alias.apply(each) if each.requires_grad else each for leaf, each in inputs.items()}


class _Alias(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, tensor: torch.Tensor) -> torch.Tensor:
        return tensor.detach()

    @staticmethod
    def backward(context: Any, gradient: torch.Tensor) -> torch.Tensor:
        return gradient


def _weights(arrays: Mapping[str, Array], like: Leaves) -> Leaves:
    return {
        leaf: to_tensor(each, like[leaf].dtype, str(like[leaf].device)).expand(like[leaf].shape).contiguous()
        for leaf, each in arrays.items()
    }


def _derivatives(outputs: Leaves, wrt: Leaves, upstream: Leaves, tangents: Leaves) -> Leaves:
    def pulled_back(results: Leaves, weights: Leaves, by: Leaves, keep_graph: bool) -> Leaves:
        # An empty result adds nothing, and some of torch's backwards crash on one.
        live = [leaf for leaf in weights if results[leaf].requires_grad and results[leaf].numel()]
        if not live:
            return {leaf: torch.zeros_like(each) for leaf, each in by.items()}
        ends, seeds = ([each[leaf] for leaf in live] for each in (results, weights))
        found = torch.autograd.grad(ends, [*by.values()], seeds, create_graph=keep_graph, materialize_grads=True)
        return dict(zip(by, found, strict=True))

    upstream = {leaf: each.requires_grad_(bool(tangents)) for leaf, each in upstream.items()}
    first = pulled_back(outputs, upstream, wrt, bool(tangents))
    second = pulled_back(first, tangents, wrt | upstream, False) if tangents else {}
    return {
        f"{prefix}_{leaf}": each for prefix, of in (("grad", first), ("grad2", second)) for leaf, each in of.items()
    }


@contextmanager
def _with_autograd() -> Iterator[None]:
    with torch.inference_mode(False), torch.enable_grad():
        yield


@contextmanager
def unfused() -> Iterator[None]:
    """Have torch spell out attention, transformer layers and recurrent ones, which it would hide in one operator."""
    with ExitStack() as stack:
        stack.enter_context(sdpa_kernel(SDPBackend.MATH))
        switches = [
            (getattr(torch._C, f"_get_{of}_enabled"), getattr(torch._C, f"_set_{of}_enabled"))
            for of in ("mkldnn", "cudnn")
        ]
        for getter, setter in (
            *switches,
            (torch.backends.mha.get_fastpath_enabled, torch.backends.mha.set_fastpath_enabled),
        ):
            stack.callback(setter, getter())
            setter(False)
        yield


def _origin(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [each for each in frames if not {"site-packages", "optest", "lib"} & set(each.filename.split("/"))]
    return f" (at {Place(own[-1].filename, own[-1].lineno or 0)})" if own else ""
