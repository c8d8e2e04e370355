"""JAX, and whatever takes its arrays: Pallas kernels and FFI calls."""

import os
import platform
import re
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from optest.backends.base import CACHE_BYTES, Backend, LayoutUnavailable, Leaves, NoBackward
from optest.backends.calls import Request, Tensor
from optest.backends.jax.modes import INDEX_TYPES, NARROWED, StandIn, needs_64_bits
from optest.cases.model import Stretch
from optest.errors import UnavailableError
from optest.formats.buffers import Buffer
from optest.formats.elements import FORMATS, Array
from optest.ops.expressions import Expression
from optest.ops.leaves import owner
from optest.ops.model import Kernel

Function = Callable[[Leaves], Leaves]

_TYPES = r"(b?float\d+|float8\w+|complex\d+|u?int\d+|bool|b?f\d+|c\d+)"
_REFUSALS = re.compile(
    rf"does not accept dtype {_TYPES}\b"
    rf"|(unsupported|unimplemented) ((input )?(d|data )type|(element|primitive) type|type:? {_TYPES})\b"
    rf"|(not supported|not implemented|does not support|only supports?)( for)?( the)?( dtypes?| inputs? of type)?"
    rf" '?({_TYPES}|complex|integer|floating)\b"
    rf"|\b({_TYPES}|dtype)'?( inputs?)? (is |are )?(not supported|unsupported|not implemented)",
    re.IGNORECASE,
)
_NO_RULE = re.compile(r"(differentiation|transpose|jvp) rule .*not implemented|not support JVP|be differentiated", re.I)
_ALIGNMENT = 64  # XLA's CPU client copies an array that is aligned less
_MOST_CALLS = 500  # between clearings of the caches: programs hold memory maps, and a process may have only 65,530


class JaxBackend(Backend):
    """Runs each request as one jitted program, since compiling op by op costs several times as much."""

    mutable = False

    def __init__(self, device: str | None) -> None:
        # Several workers share a card, and by default each would take three quarters of it.
        os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
        # For a user who has set JAX_COMPILATION_CACHE_DIR: these programs compile in less than its usual threshold.
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        self._gpu = None if device == "cpu" else _first_gpu()
        if device == "cuda" and self._gpu is None:
            raise UnavailableError(
                f"jax {jax.__version__} sees no GPU: run `pip install 'jax[cuda13]'`, or use --device cpu"
            )
        self.device = "cpu" if self._gpu is None else "cuda"
        self._target = jax.devices("cpu")[0] if self._gpu is None else self._gpu
        self._kernel: Hashable = None
        self._named: frozenset[str] = frozenset()
        self._programs: dict[Hashable, Any] = {}  # None where the kernel cannot be traced
        self._placed: dict[str, tuple[jax.Array, Buffer, Array]] = {}
        self._written: set[str] = set()
        self._signature: Hashable = None
        self._calls = 0
        self._narrow = False  # during a call in 32-bit mode

    def environment(self) -> dict[str, Any]:
        return {
            "version": jax.__version__,
            "hardware": platform.machine() if self._gpu is None else self._gpu.device_kind,
            "matmul_precision": str(jax.config.jax_default_matmul_precision or "default"),
            "x64": "always" if jax.config.jax_enable_x64 else "in 64-bit cases",
            "xla_flags": os.environ.get("XLA_FLAGS", ""),
        }

    def load(self, kernel: Kernel, expression: Expression, bound: set[str]) -> dict[str, Any]:
        identity = (kernel.forward.root, kernel.forward.text, kernel.function)
        if identity != self._kernel:
            self._kernel = identity
            self._forget_programs()
        self._named = kernel.names | expression.names
        with jax.default_device(self._target):
            return super().load(kernel, expression, bound)

    def dtype(self, name: str) -> Any:
        return jnp.dtype(FORMATS[name].passed_as)

    def place(self, name: str, buffer: Buffer) -> jax.Array:
        if buffer.layout != "contiguous":
            raise LayoutUnavailable("JAX arrays have no strides or offsets")
        # On the CPU the array lies in this memory, so the guards see what a foreign call writes around it.
        memory = _aligned_copy(self._carried(buffer))
        array = jax.device_put(buffer.view(memory).view(self._held(buffer)), self._target)
        self._placed[name] = array, buffer, memory
        return array

    def _held(self, buffer: Buffer) -> Any:
        return self.dtype(NARROWED.get(buffer.dtype, buffer.dtype) if self._narrow else buffer.dtype)

    def _carried(self, buffer: Buffer) -> Array:
        narrowed = self._narrow and buffer.dtype in NARROWED
        return buffer.memory.astype(NARROWED[buffer.dtype]) if narrowed else buffer.memory

    def place_stretched(self, name: str, buffer: Buffer, stretch: Stretch) -> jax.Array:
        small = buffer.view(self._carried(buffer)).reshape(3, -1).view(self._held(buffer))
        shape = stretch.shape(name, buffer.shape)
        return jax.jit(lambda tiles, order: tiles[order].reshape(shape))(small, stretch.order())

    def read(self, value: Any) -> Tensor:
        if not isinstance(value, jax.Array):
            raise TypeError
        name, kinds = value.dtype.name, sorted({each.platform for each in value.devices()})
        device = " and ".join("cuda" if kind == "gpu" else kind for kind in kinds)
        if name not in FORMATS:
            return Tensor(name, np.zeros(value.shape), device)
        # No `shares`: an immutable array may be returned as it came.
        data = np.array(value, order="C").view(FORMATS[name].carrier)
        wider = [each for each in INDEX_TYPES if self._narrow and NARROWED[each] == name]
        return StandIn(name, data, device, stands_for=wider[0]) if wider else Tensor(name, data, device)

    def memory(self) -> dict[str, Array]:
        found = {}
        for name, (array, buffer, memory) in self._placed.items():
            # An update in place is a new array here, so its target has nothing to show.
            if owner(name) not in self._written and not array.is_deleted():
                buffer.view(memory)[...] = np.asarray(array).view(memory.dtype)
                narrowed = memory.dtype != buffer.memory.dtype
                found[name] = np.where(memory == self._carried(buffer), buffer.memory, memory) if narrowed else memory
        return found

    @contextmanager
    def call(self, request: Request) -> Iterator[None]:
        self._calls = 0 if request.timed else self._calls + 1  # or a timed call might have to compile again
        if self._calls > _MOST_CALLS:
            self._forget_programs()
        np.random.seed(request.seed)  # JAX has no global generator, so a kernel draws its keys from NumPy's
        self._written = set(request.in_place.values())
        wide = needs_64_bits(request, self._named)
        self._narrow = not (wide or jax.config.jax_enable_x64)
        # A trace would keep a random op's first key for good, and a destination from an earlier request.
        traceable = request.draws == 1 and not request.destinations
        signature = _signature(request, self._named)
        # An earlier call with other shapes or attrs would leave its program to this one.
        traceable = traceable and _signature(request.earlier or request, self._named) == signature
        self._signature = (signature, self._narrow) if traceable else None
        try:
            with jax.default_device(self._target), _in_64_bits(wide):
                yield
        finally:
            self._placed.clear()
            self._narrow = False

    def evaluate(self, expression: Expression, scope: Mapping[str, Any]) -> Any:
        def run(arrays: Leaves) -> Any:
            return expression.run({**scope, **arrays})

        arrays = {name: scope[name] for name in expression.names & scope.keys() if _holds_arrays(scope[name])}
        return (self._program(expression.text, self._signature, run, arrays) or run)(arrays)

    def differentiate(
        self, forward: Function, inputs: Leaves, request: Request, upstream: Leaves, tangents: Leaves
    ) -> Iterator[Mapping[str, Any]]:
        def stages(inputs: Leaves, upstream: Leaves, tangents: Leaves) -> list[Leaves]:
            return _derivatives(forward, request.wrt, inputs, upstream, tangents)

        signature, self._signature = self._signature, None  # `forward` gets no program of its own
        arguments = OrderedDict(inputs), upstream, tangents  # JAX sorts a dict, and so xs[10] before xs[2]
        if program := self._program("derivatives", signature, stages, *arguments):
            yield from program(*arguments)
            return
        # Stage by stage, so that an error is laid at the right one.
        yield forward(inputs)
        with _missing_rules():
            yield stages(inputs, upstream, {})[1]
            yield stages(inputs, upstream, tangents)[2]

    def _program(self, name: str, signature: Hashable, function: Callable[..., Any], *arguments: Any) -> Any:
        """`function` compiled, or None if it has to run eagerly."""
        if signature is None:
            return None
        if (name, signature) not in self._programs:
            self._programs[name, signature] = _compiled(function, arguments)
        return self._programs[name, signature]

    def _forget_programs(self) -> None:
        self._calls = 0
        self._programs.clear()
        jax.clear_caches()

    def evict(self) -> None:
        if self._gpu is None:
            super().evict()
        else:
            self.wait(jnp.zeros(CACHE_BYTES, jnp.uint8))

    def wait(self, results: Any) -> None:
        jax.block_until_ready(results)

    def refuses_dtype(self, error: Exception) -> bool:
        return bool(_REFUSALS.search(str(error)))

    def fault(self) -> str | None:
        if self._gpu is not None:
            try:
                np.asarray(jax.device_put(np.zeros(1), self._gpu) + 1)
            except RuntimeError as error:
                return str(error).partition("\n")[0]
        return None


@contextmanager
def _in_64_bits(wanted: bool) -> Iterator[None]:
    """Otherwise the mode stays as the user has it. JAX's own context manager would not reach a callback's thread."""
    if not wanted or jax.config.jax_enable_x64:
        yield
        return
    jax.config.update("jax_enable_x64", True)
    try:
        yield
    finally:
        jax.config.update("jax_enable_x64", False)


def _first_gpu() -> Any:
    try:
        return jax.devices("cuda")[0]
    except RuntimeError:
        return None


def _aligned_copy(memory: Array) -> Array:
    room = np.empty(memory.nbytes + _ALIGNMENT, np.uint8)
    copy = room[-room.ctypes.data % _ALIGNMENT :][: memory.nbytes].view(memory.dtype)
    copy[...] = memory
    return copy


def _holds_arrays(value: Any) -> bool:
    return any(isinstance(each, jax.Array) for each in (value if isinstance(value, list) else [value]))


def _signature(request: Request, named: Collection[str]) -> Hashable:
    """All that a trace can depend on."""
    buffers = tuple((name, each.dtype, each.shape) for name, each in request.buffers().items())
    constants = {**request.scalars, **request.python_numbers()}
    scalars = repr([(name, each) for name, each in constants.items() if name in named])
    return request.dtype, buffers, scalars, tuple(request.inputs), request.output_names, request.wrt


def _compiled(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """None if tracing fails: the kernel needs concrete values, or has an error that an eager call will show."""

    def traced(*arguments: Any) -> Any:
        results = function(*arguments)
        if not all(isinstance(each, jax.Array) for each in jax.tree.leaves(results)):
            raise TypeError("jit would make an array of what is none")
        return results

    try:
        lowered = jax.jit(traced).lower(*arguments)
    except Exception:
        return None
    return lowered.compile()


def _derivatives(
    forward: Function, wrt: tuple[str, ...], inputs: Leaves, upstream: Leaves, tangents: Leaves
) -> list[Leaves]:
    """The outputs, the gradients and, given tangents, the second derivatives."""

    def first(leaves: Leaves) -> tuple[Leaves, Leaves]:
        def outputs(varied: Leaves) -> tuple[Leaves, Leaves]:
            results = OrderedDict(forward({**inputs, **varied}))
            return results, results

        return _pull_back(outputs, {leaf: leaves[leaf] for leaf in wrt}, {leaf: leaves[leaf] for leaf in upstream})

    leaves = {**{leaf: inputs[leaf] for leaf in wrt}, **upstream}
    if not tangents:
        gradients, outputs = first(leaves)
        return [outputs, gradients]

    def gradients_with_outputs(leaves: Leaves) -> tuple[Leaves, list[Leaves]]:
        gradients, outputs = first(leaves)
        return gradients, [outputs, gradients]

    second, earlier = _pull_back(gradients_with_outputs, leaves, tangents)
    return [*earlier, second]


def _pull_back(function: Callable[[Leaves], tuple[Leaves, Any]], leaves: Leaves, weights: Leaves) -> tuple[Leaves, Any]:
    """The gradients of Re<weights, results>, and what `function` gives beside its results."""

    def weighted(leaves: Leaves) -> tuple[Leaves, Any]:
        results, beside = function(leaves)
        return {leaf: _fitted(results[leaf], weight) for leaf, weight in weights.items()}, beside

    _, transposed, beside = jax.vjp(weighted, leaves, has_aux=True)
    # JAX's complex gradient is the conjugate of dL/dRe + i dL/dIm.
    return _conjugated(transposed(_conjugated(weights))[0]), beside


def _fitted(result: Any, weight: jax.Array) -> Any:
    """A result of the wrong dtype or shape still has a backward to judge."""
    if not isinstance(result, jax.Array) or result.size != weight.size:
        return result
    return (result if jnp.iscomplexobj(weight) else result.real).astype(weight.dtype).reshape(weight.shape)


def _conjugated(leaves: Leaves) -> Leaves:
    return {leaf: jnp.conj(each) if jnp.iscomplexobj(each) else each for leaf, each in leaves.items()}


@contextmanager
def _missing_rules() -> Iterator[None]:
    try:
        yield
    except jax.errors.TracerArrayConversionError:
        raise NoBackward("the kernel leaves JAX for NumPy") from None
    except (NotImplementedError, ValueError) as error:
        if _NO_RULE.search(str(error)):
            raise NoBackward(str(error).partition("\n")[0]) from None
        raise
