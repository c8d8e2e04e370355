"""PyTorch, and whatever takes its tensors: Triton kernels and C++ extensions."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import numpy as np
import torch

from optest.backends.base import CACHE_BYTES, Backend, Leaves, NoBackward
from optest.backends.cuda_driver import sleep_while_waiting
from optest.backends.torch_allocations import GuardedAllocations, dirty_cache
from optest.backends.torch_transfers import fetched, sent
from optest.calls import Buffer, Margins, Request, Stretch, Tensor, owner
from optest.errors import UnavailableError
from optest.formats import FORMATS, Array

_MOST_CACHED = 2**30  # bytes that one worker may keep from the others on its GPU
_TYPES = (
    r"(?-i:Half|BFloat16|Float|[Ff]loat8_\w+|Double|Complex\w+|Bool|Byte|Char|Short|Int|Long|UInt\d+"
    r"|b?float\d+|complex\d+|u?int\d+|[bf][fp]\d+)"
)
_REFUSALS = re.compile(
    rf"not implemented for '{_TYPES}'"
    rf"|(unsupported|not supported?|does not support|only supports?|expected dtype)\b.{{0,60}}"
    rf"\b({_TYPES}|dtypes?|scalar ?type|complex|floating)\b"
    rf"|\b({_TYPES}|dtypes?)\b.{{0,60}}(not supported|unsupported)",
    re.IGNORECASE,
)
_ABOUT_SHAPES = re.compile(
    r"\b(\d-?d|shapes?|sizes?|lengths?|dim(ension)?s?|ranks?|strides?|contiguous)\b", re.IGNORECASE
)


class TorchBackend(Backend):
    def __init__(self, device: str | None) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise UnavailableError(f"torch {torch.__version__} sees no GPU: install a CUDA build, or use --device cpu")
        self.device = device or ("cuda" if torch.cuda.is_available() else "cpu")
        if self.device == "cuda":
            sleep_while_waiting()
            torch.set_num_threads(1)  # the host only copies, and other workers need its cores
            torch.zeros(1, device="cuda")  # creating the context is no case's time
        self._placed: dict[str, tuple[torch.Tensor, Buffer]] = {}
        self._destinations: set[str] = set()
        self._allocations = GuardedAllocations()

    def environment(self) -> dict[str, Any]:
        found = {"version": str(torch.__version__), "cpu_capability": torch.backends.cpu.get_cpu_capability()}
        if self.device == "cpu":
            return {**found, "hardware": found["cpu_capability"]}
        matmul = torch.backends.cuda.matmul
        switches = {
            "matmul_precision": matmul.fp32_precision,
            "conv_precision": torch.backends.cudnn.conv.fp32_precision,
            "fp16_reduced_precision_reduction": matmul.allow_fp16_reduced_precision_reduction,
            "bf16_reduced_precision_reduction": matmul.allow_bf16_reduced_precision_reduction,
        }
        versions = {"cuda": torch.version.cuda, "cudnn": torch.backends.cudnn.version()}
        return {**found, "hardware": torch.cuda.get_device_name(), **versions, **switches}

    def dtype(self, name: str) -> torch.dtype:
        return getattr(torch, name)

    def place(self, name: str, buffer: Buffer) -> torch.Tensor:
        host = torch.from_numpy(buffer.memory.view(np.uint8))
        # To the sanitizer, poison is a value that someone wrote.
        blank = self.sanitized and name in self._destinations
        memory = torch.empty_like(host, device=self.device) if blank else sent(host, self.device)
        self._placed[name] = memory, buffer
        # Not a view, so that autograd treats it as it would a user's tensor.
        tensor = memory.new_zeros(0, dtype=self.dtype(buffer.dtype))
        return tensor.set_(memory.untyped_storage(), buffer.offset, buffer.shape, buffer.strides)

    def place_stretched(self, name: str, buffer: Buffer, stretch: Stretch) -> torch.Tensor:
        small = torch.from_numpy(buffer.view().reshape(3, -1).view(np.uint8)).to(self.device)
        # Not `empty`, which is watched during a call.
        memory = small[1:2].expand(stretch.tiles, -1).contiguous()
        memory[0], memory[-1] = small[0], small[2]
        return memory.view(-1).view(self.dtype(buffer.dtype)).view(stretch.shape(name, buffer.shape))

    def rows(self, value: Any, start: int, stop: int) -> Tensor:
        tensor = super().rows(value, start, stop)
        if self.device == "cuda":
            torch.cuda.synchronize()  # completes what was fetched
        return tensor

    def read(self, value: Any) -> Tensor:
        if not isinstance(value, torch.Tensor):
            raise TypeError
        name = str(value.dtype).removeprefix("torch.")
        if name not in FORMATS or value.is_meta:
            return Tensor(name, np.zeros(value.shape), value.device.type)
        value = value.detach().to_dense()
        start = value.untyped_storage().data_ptr() if value.numel() and not value._is_zerotensor() else None
        shares = tuple(key for key, (memory, _) in self._placed.items() if memory.data_ptr() == start)
        data = fetched(value.resolve_conj().resolve_neg()).view(FORMATS[name].carrier).reshape(value.shape)
        return Tensor(name, data, value.device.type, shares)

    def memory(self) -> dict[str, Array]:
        if not self._placed:
            return {}
        whole = fetched(torch.cat([memory for memory, _ in self._placed.values()]))
        parts = np.split(whole, np.cumsum([len(memory) for memory, _ in self._placed.values()])[:-1])
        return {
            name: part.view(buffer.memory.dtype)
            for (name, (_, buffer)), part in zip(self._placed.items(), parts, strict=True)
        }

    def margins(self) -> list[Margins]:
        return self._allocations.margins()

    @contextmanager
    def call(self, request: Request) -> Iterator[None]:
        generator = (
            torch.cuda.default_generators[torch.cuda.current_device()]
            if self.device == "cuda"
            else torch.default_generator
        )
        generator.manual_seed(request.seed)
        self._destinations = set(request.destinations)
        if self.device == "cuda" and not self.sanitized:
            dirty_cache(request)
        try:
            with nullcontext() if self.sanitized else self._allocations.active():
                yield
            if self.device == "cuda":
                torch.cuda.synchronize()  # completes what was fetched; after an error, `fault` does
        finally:
            self._placed.clear()
            if self.device == "cuda" and torch.cuda.memory_reserved() > _MOST_CACHED:
                with suppress(RuntimeError):  # a ruined context, which `fault` reports
                    torch.cuda.empty_cache()

    def differentiate(
        self, forward: Callable[[Leaves], Leaves], inputs: Leaves, request: Request, upstream: Leaves, tangents: Leaves
    ) -> Iterator[Mapping[str, Any]]:
        wrt = {leaf: inputs[leaf].requires_grad_() for leaf in request.wrt}
        # Autograd refuses to write into a leaf.
        written = {leaf: each.clone() for leaf, each in wrt.items() if owner(leaf) in request.in_place.values()}
        outputs = forward(inputs | written)
        yield outputs
        if tangents:
            upstream = {leaf: each.requires_grad_() for leaf, each in upstream.items()}
        gradients = _pull_back(outputs, upstream, wrt, keep_graph=bool(tangents))
        yield gradients
        yield _pull_back(gradients, tangents, wrt | upstream, keep_graph=False)

    def seconds(self, request: Request, run: Callable[[], Any]) -> float:
        if self.device == "cpu":
            return super().seconds(request, run)
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        # This also keeps the device busy while Python launches the kernel.
        for _ in range(4):
            torch.zeros(CACHE_BYTES // 4, dtype=torch.int32, device="cuda")
        start.record()
        run()
        stop.record()
        stop.synchronize()
        return start.elapsed_time(stop) / 1000

    def refuses_dtype(self, error: Exception) -> bool:
        return bool(_REFUSALS.search(str(error))) and not _ABOUT_SHAPES.search(str(error))

    def fault(self) -> str | None:
        if self.device == "cuda":
            try:
                torch.cuda.synchronize()
            except RuntimeError as error:
                return str(error).splitlines()[0]
        return None


def _pull_back(outputs: Leaves, weights: Leaves, wrt: Leaves, keep_graph: bool) -> Leaves:
    connected = [leaf for leaf in weights if outputs[leaf] is not None and outputs[leaf].requires_grad]
    if not connected:
        raise NoBackward("the result does not require grad")
    gradients = torch.autograd.grad(
        [outputs[leaf] for leaf in connected],
        list(wrt.values()),
        [weights[leaf] for leaf in connected],
        create_graph=keep_graph,
        allow_unused=True,
    )
    return dict(zip(wrt, gradients, strict=True))
