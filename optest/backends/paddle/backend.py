"""Paddle in dynamic mode, and whatever takes its tensors: custom C++ and CUDA operators."""

import importlib
import importlib.metadata
import os
import platform
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from optest.backends.base import CACHE_BYTES, Backend, LayoutUnavailable, Leaves, NoBackward
from optest.backends.calls import Request, Tensor
from optest.cases.model import Stretch
from optest.errors import UnavailableError
from optest.formats.buffers import Buffer
from optest.formats.elements import FORMATS, Array
from optest.ops.expressions import Expression
from optest.ops.leaves import owner

_TYPES = r"(b?float\d*|float8\w+|double|half|complex\d*|u?int\d*|bool)"
_REFUSALS = re.compile(
    r"Selected wrong DataType"  # the kernel registry
    rf"|is not implemented for data type `?(\w+::)*{_TYPES}"  # PD_DISPATCH_* and PD_VISIT_*
    # An op that only a GPU build has.
    r"|The kernel `\w+` is not registered|only supports GPU|not support \w+ for cpu"
    r"|no kernels which are registered in the \w+ operator|eager\.ops\.legacy' has no attribute"
    r"|The data type of '[^']+' in \S+ must be"  # check_dtype
    rf"|(unsupported|not supported?|does not support|only supports?) (the )?((data ?|d)type|{_TYPES})\b",
    re.IGNORECASE,
)
_NO_RULE = re.compile(r"doesn't have any grad op|Cannot find grad operator|has no (double )?grad")
# Paddle has no `as_strided` for these, so their views are made as the signed type of that size.
_SIGNED = {"uint16": "int16", "uint32": "int32", "uint64": "int64"}
_GPU_BUILD = "pip install 'paddlepaddle-gpu>=3.3.1' -i https://www.paddlepaddle.org.cn/packages/stable/cu129/"
_FLAGS = {
    # Else an op that lacks a GPU kernel runs on the CPU, and its result is copied back without a word.
    "FLAGS_enable_api_kernel_fallback": False,
    "FLAGS_use_stride_kernel": True,
}


@cache
def _imported() -> Any:
    paddle = importlib.import_module("paddle")
    paddle.disable_signal_handler()  # it allocates, so after heap corruption a crash would become a hang
    return paddle


# A GPU build starts the CUDA driver as it is imported, and the driver does not survive a fork.
if not any(importlib.metadata.distributions(name="paddlepaddle-gpu")):
    _imported()


@dataclass(frozen=True)
class _Placed:
    buffer: Buffer
    memory: Any  # a tensor of bytes
    tensor: Any

    @property
    def moved(self) -> bool:
        """Whether Paddle has since given the tensor other memory."""
        start = self.memory.data_ptr() + self.buffer.offset * self.buffer.memory.itemsize
        return 0 not in self.buffer.shape and self.tensor.data_ptr() != start


class PaddleBackend(Backend):
    def __init__(self, device: str | None) -> None:
        self._paddle = paddle = _imported()
        has_gpu = device != "cpu" and paddle.is_compiled_with_cuda() and paddle.device.cuda.device_count() > 0
        if device == "cuda" and not has_gpu:
            raise UnavailableError(
                f"paddle {paddle.__version__} sees no GPU: uninstall paddlepaddle and run `{_GPU_BUILD}`, "
                "or use --device cpu"
            )
        self.device = "cuda" if has_gpu else "cpu"
        self._place = paddle.CUDAPlace(0) if has_gpu else paddle.CPUPlace()
        paddle.set_device("gpu:0" if has_gpu else "cpu")
        paddle.set_flags(_FLAGS)
        if has_gpu:
            # The pool would hand back an earlier result. Bytes of 255 are a NaN in every float type.
            paddle.set_flags({"FLAGS_alloc_fill_value": 255})
            paddle.zeros([1]).numpy()  # creating the context is no case's time
        self._placed: dict[str, _Placed] = {}
        self._written: set[str] = set()
        self._strided: list[str] = []

    def environment(self) -> dict[str, Any]:
        paddle = self._paddle
        found = {"version": paddle.__version__, **paddle.get_flags([*_FLAGS, "FLAGS_use_onednn"])}
        if self.device == "cpu":
            return {**found, "hardware": platform.machine()}
        return {
            **found,
            "hardware": paddle.device.cuda.get_device_name(),
            "cuda": paddle.version.cuda(),
            "cudnn": paddle.version.cudnn(),
            "tf32_override": os.environ.get("NVIDIA_TF32_OVERRIDE", ""),
        }

    def dtype(self, name: str) -> Any:
        return getattr(self._paddle, FORMATS[name].passed_as)

    def place(self, name: str, buffer: Buffer) -> Any:
        memory = self._paddle.to_tensor(buffer.memory.view(np.uint8), place=self._place)
        offset = buffer.offset * buffer.memory.itemsize  # Paddle counts it in bytes
        strided_as = _SIGNED.get(buffer.dtype, buffer.dtype)
        tensor = memory.view(self.dtype(strided_as)).as_strided(list(buffer.shape), list(buffer.strides), offset)
        if strided_as != buffer.dtype:
            tensor = tensor.view(self.dtype(buffer.dtype))
        self._placed[name] = _Placed(buffer, memory, tensor)
        return tensor

    def refill(self, name: str, tensor: Any, buffer: Buffer) -> Any:
        placed = self._placed[name]
        if placed.moved:
            return self.place(name, buffer)
        placed.memory[:] = self._paddle.to_tensor(buffer.memory.view(np.uint8), place=self._place)
        tensor._bump_inplace_version()
        self._placed[name] = _Placed(buffer, placed.memory, tensor)
        return tensor

    def place_stretched(self, name: str, buffer: Buffer, stretch: Stretch) -> Any:
        tiles = [
            self._paddle.to_tensor(each.view(np.uint8), place=self._place) for each in buffer.view().reshape(3, -1)
        ]
        memory = self._paddle.concat([tiles[each] for each in stretch.order()])
        shaped_as = _SIGNED.get(buffer.dtype, buffer.dtype)
        tensor = memory.view(self.dtype(shaped_as)).reshape(stretch.shape(name, buffer.shape))
        return tensor if shaped_as == buffer.dtype else tensor.view(self.dtype(buffer.dtype))

    def evaluate(self, expression: Expression, scope: Mapping[str, Any]) -> Any:
        """Paddle hands a custom operator a contiguous copy of each strided input, so watch for that."""
        if not self._strided:
            return expression.run(scope)
        operators = self._paddle._C_ops
        copied: set[str] = set()
        run_custom_op = operators._run_custom_op

        def watched(*arguments: Any) -> Any:
            for each in (member for one in arguments for member in (one if isinstance(one, list | tuple) else [one])):
                copied.update(leaf for leaf in self._strided if each is self._placed[leaf].tensor)
            return run_custom_op(*arguments)

        operators._run_custom_op = watched
        try:
            returned = expression.run(scope)
        finally:
            operators._run_custom_op = run_custom_op
        if all(leaf in copied and not self._placed[leaf].tensor.is_contiguous() for leaf in self._strided):
            raise LayoutUnavailable("Paddle makes the inputs of a custom operator contiguous")
        return returned

    def read(self, value: Any) -> Tensor:
        if not isinstance(value, self._paddle.Tensor):
            raise TypeError
        # Paddle prints uint16 as bfloat16.
        name = "uint16" if value.dtype == self._paddle.uint16 else str(value.dtype).removeprefix("paddle.")
        shape = tuple(value.shape)
        if name not in FORMATS:
            return Tensor(name, np.zeros(shape), self._device_of(value))
        if 0 in shape:
            return Tensor(name, np.zeros(shape, FORMATS[name].carrier), self._device_of(value))
        if not value._is_initialized():
            raise TypeError
        start = value.data_ptr()
        shares = tuple(
            key for key, each in self._placed.items() if 0 <= start - each.memory.data_ptr() < each.buffer.memory.nbytes
        )
        return Tensor(name, _bits(value, FORMATS[name].carrier), self._device_of(value), shares)

    def _device_of(self, value: Any) -> str:
        place = value.place
        return "cuda" if place.is_gpu_place() else "cpu" if place.is_cpu_place() else str(place)

    def memory(self) -> dict[str, Array]:
        found = {}
        for name, each in self._placed.items():
            found[name] = memory = each.memory.numpy().view(each.buffer.memory.dtype)
            # An input that was rebound has changed for its holder, but that is no write in place.
            if each.moved and owner(name) not in self._written and tuple(each.tensor.shape) == each.buffer.shape:
                each.buffer.view(memory)[...] = _bits(each.tensor, memory.dtype)
        return found

    @contextmanager
    def call(self, request: Request) -> Iterator[None]:
        strided = [name for name, buffer in request.buffers().items() if buffer.layout != "contiguous"]
        if strided and request.inputs.keys().isdisjoint(strided):
            raise LayoutUnavailable("Paddle makes an upstream gradient contiguous")
        self._paddle.seed(request.seed)
        self._written = set(request.in_place.values())
        self._strided = [leaf for leaf in strided if leaf in request.inputs and owner(leaf) not in self._written]
        try:
            yield
        finally:
            self._placed.clear()

    def differentiate(
        self, forward: Callable[[Leaves], Leaves], inputs: Leaves, request: Request, upstream: Leaves, tangents: Leaves
    ) -> Iterator[Mapping[str, Any]]:
        wrt = {leaf: inputs[leaf] for leaf in request.wrt}
        for each in (*wrt.values(), *(upstream.values() if tangents else ())):
            each.stop_gradient = False
        # Autograd refuses to write into a leaf.
        written = {leaf: each.clone() for leaf, each in wrt.items() if owner(leaf) in request.in_place.values()}
        outputs = forward(inputs | written)
        yield outputs
        if request.backward_twice:
            self._pull_back(outputs, upstream, wrt, keep_graph=False, retain=True)
        try:
            gradients = self._pull_back(outputs, upstream, wrt, keep_graph=bool(tangents))
        except NoBackward:
            if tangents:  # Paddle reports a missing second derivative while it works out the first
                yield self._pull_back(forward(inputs | written), upstream, wrt, keep_graph=False)
            raise
        yield gradients
        yield self._pull_back(gradients, tangents, wrt | upstream, keep_graph=False)

    def _pull_back(
        self, outputs: Leaves, weights: Leaves, wrt: Leaves, keep_graph: bool, retain: bool = False
    ) -> Leaves:
        connected = [leaf for leaf in weights if outputs[leaf] is not None and not outputs[leaf].stop_gradient]
        if not connected:
            raise NoBackward("the result has stop_gradient set")
        try:
            gradients = self._paddle.grad(
                [outputs[leaf] for leaf in connected],
                list(wrt.values()),
                [_fitted(weights[leaf], outputs[leaf]) for leaf in connected],
                retain_graph=keep_graph or retain,
                create_graph=keep_graph,
                allow_unused=True,
            )
        except (RuntimeError, ValueError, OSError) as error:
            if _NO_RULE.search(str(error)):
                raise NoBackward(str(error).partition(". ")[0]) from None
            raise
        finally:
            self._paddle.set_grad_enabled(True)  # a backward that raises leaves it off, for every later case
        return dict(zip(wrt, gradients, strict=True))

    def evict(self) -> None:
        if self.device == "cpu":
            super().evict()
        else:
            self.wait(self._paddle.zeros([CACHE_BYTES], "uint8"))

    def wait(self, results: Any) -> None:
        if self.device == "cuda":
            self._paddle.device.synchronize()

    def refuses_dtype(self, error: Exception) -> bool:
        return bool(_REFUSALS.search(str(error)))

    def fault(self) -> str | None:
        if self.device == "cuda":
            try:
                self._paddle.device.synchronize()
            except (OSError, RuntimeError, SystemError) as error:
                return str(error).strip().partition("\n")[0]
        return None


def _fitted(weight: Any, result: Any) -> Any:
    """A result of the wrong dtype or shape still has a backward to judge."""
    if weight.shape != result.shape and weight.size == result.size:
        weight = weight.reshape(result.shape)
    return weight if weight.dtype == result.dtype else weight.astype(result.dtype)


def _bits(tensor: Any, carrier: Any) -> Array:
    """`numpy()` copies bytes, and gives bfloat16 as uint16."""
    return np.array(tensor.numpy(), order="C").view(carrier)
