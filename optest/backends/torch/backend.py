"""PyTorch, and whatever takes its tensors: Triton kernels and C++ extensions."""

import importlib
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from typing import Any

import numpy as np
import torch

from optest.backends.base import CACHE_BYTES, Backend, Leaves, NoBackward
from optest.backends.calls import Margins, Request, Tensor
from optest.backends.cuda_driver import sleep_while_waiting, whole_context
from optest.backends.streams import Streams
from optest.backends.torch.allocations import GuardedAllocations, dirty_cache
from optest.backends.torch.compilation import retry_skipped_frames, unlimited_recompiles
from optest.backends.torch.refusals import refuses_dtype
from optest.backends.torch.registrations import misregistered
from optest.backends.torch.storages import inner_storage
from optest.backends.torch.streams import TorchStreams
from optest.backends.torch.transfers import LARGE_BYTES, fetched, sent
from optest.cases.model import Stretch
from optest.errors import UnavailableError
from optest.formats.buffers import GUARD_BYTES, Buffer
from optest.formats.elements import FORMATS, Array
from optest.ops.leaves import owner
from optest.ops.model import Kernel
from optest.ops.tracing.pieces import differences
from optest.ops.tracing.resident import LEAST_BYTES, resident

_MOST_CACHED = 2**30  # bytes that one worker may keep from the others on its GPU
_TF32_OVERRIDE = "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE"  # NVIDIA's containers set it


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
        self._stretched: dict[str, torch.Tensor] = {}  # the bytes of each
        self._destinations: set[str] = set()
        self._written: set[str] = set()
        self._request: Request | None = None
        self._allocations = GuardedAllocations(self.device)

    @classmethod
    def preload(cls) -> None:
        with suppress(ImportError):
            importlib.import_module("torch.fx.experimental.symbolic_shapes")  # for autograd, which then loads sympy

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
        return getattr(torch, FORMATS[name].passed_as)

    def place(self, name: str, buffer: Buffer) -> torch.Tensor:
        host = _bytes_of(buffer)
        # To the sanitizer, poison is a value that someone wrote.
        blank = self.sanitized and name in self._destinations
        memory = torch.empty_like(host, device=self.device) if blank else sent(host, self.device)
        self._placed[name] = memory, buffer
        # Not a view, so that autograd treats it as it would a user's tensor.
        tensor = memory.new_zeros(0, dtype=self.dtype(buffer.dtype))
        band = 0 if self.sanitized else GUARD_BYTES
        offset = buffer.offset - band // buffer.memory.itemsize
        return tensor.set_(inner_storage(memory, band), offset, buffer.shape, buffer.strides)

    def refill(self, name: str, tensor: torch.Tensor, buffer: Buffer) -> torch.Tensor:
        memory, _ = self._placed[name]
        self._placed[name] = memory.copy_(sent(_bytes_of(buffer), self.device)), buffer
        if not tensor.is_inference():
            torch.autograd.graph.increment_version(tensor)
        return tensor

    def place_stretched(self, name: str, buffer: Buffer, stretch: Stretch) -> torch.Tensor:
        small = torch.from_numpy(buffer.view().reshape(3, -1).view(np.uint8)).to(self.device)
        # Not `empty`, which is watched during a call.
        memory = small[1:2].expand(stretch.tiles, -1).contiguous()
        memory[0], memory[-1] = small[0], small[2]
        self._stretched[name] = memory.view(-1)
        return memory.view(-1).view(self.dtype(buffer.dtype)).view(stretch.shape(name, buffer.shape))

    def rows(self, value: Any, start: int, stop: int) -> Tensor:
        tensor = super().rows(value, start, stop)
        self.wait(None)  # completes what was fetched
        return tensor

    def read(self, value: Any) -> Tensor:
        if not isinstance(value, torch.Tensor):
            raise TypeError
        if value.dtype == torch.float4_e2m1fn_x2:  # two codes in a byte, as a block format packs them
            value = value.view(torch.uint8)
        name = str(value.dtype).removeprefix("torch.")
        if name not in FORMATS or value.is_meta:
            return Tensor(name, np.zeros(value.shape), value.device.type)
        value = value.detach().to_dense()
        start = value.untyped_storage().data_ptr() if value.numel() and not value._is_zerotensor() else 0
        blocks = {key: memory for key, (memory, _) in self._placed.items()} | self._stretched
        shares = tuple(key for key, memory in blocks.items() if 0 <= start - memory.data_ptr() < len(memory))
        if self._request and self._request.resident and value.nbytes >= LEAST_BYTES:
            own = value.clone() if self._request.wrt else value  # a backward may use an output as scratch
            return Tensor(name, resident(own.contiguous(), FORMATS[name]), value.device.type, shares)
        data = fetched(value.resolve_conj().resolve_neg()).view(FORMATS[name].carrier).reshape(value.shape)
        return Tensor(name, data, value.device.type, shares)

    def memory(self) -> dict[str, Array]:
        placed = {name: each for name, each in self._placed.items() if not self._is_large_and_unchanged(name)}
        staying = {
            name: resident(memory.view(self.dtype(buffer.dtype)), FORMATS[buffer.dtype])
            for name, (memory, buffer) in placed.items()
            if buffer.resident
        }
        if not (placed := {name: each for name, each in placed.items() if name not in staying}):
            return staying
        whole = fetched(torch.cat([memory for memory, _ in placed.values()]))
        parts = np.split(whole, np.cumsum([len(memory) for memory, _ in placed.values()])[:-1])
        return staying | {
            name: part.view(buffer.memory.dtype)
            for (name, (_, buffer)), part in zip(placed.items(), parts, strict=True)
        }

    def _is_large_and_unchanged(self, name: str) -> bool:
        memory, buffer = self._placed[name]
        is_large = buffer.resident or len(memory) >= LARGE_BYTES
        return is_large and name not in self._written and not differences(memory, _bytes_of(buffer))

    def margins(self) -> list[Margins]:
        return self._allocations.margins()

    @contextmanager
    def call(self, request: Request) -> Iterator[None]:
        self._destinations, self._written = set(request.destinations), set(request.in_place.values())
        self._allocations, self._request = GuardedAllocations(self.device), request
        try:
            with ExitStack() as stack:
                stack.enter_context(self._seeded(request.seed))
                stack.enter_context(unlimited_recompiles())
                if request.wrt:  # whatever mode the caller of `optest.check` is in
                    stack.enter_context(torch.inference_mode(False))
                    stack.enter_context(torch.enable_grad())
                if self.device == "cuda" and not self.sanitized:
                    dirty_cache(request)
                if not request.timed:
                    retry_skipped_frames()
                if not (request.timed or self.sanitized):
                    stack.enter_context(self._allocations.active())
                yield
            self.wait(None)  # completes what was fetched; after an error, `fault` does
        finally:
            self._placed.clear()
            self._stretched.clear()
            self._request = None
            self.release()

    def release(self) -> None:
        if self.device == "cuda" and _reserved_bytes() > _MOST_CACHED:
            with suppress(RuntimeError):  # a ruined context, which `fault` reports
                torch.cuda.empty_cache()

    @contextmanager
    def _seeded(self, seed: int) -> Iterator[None]:
        """The generator is put back afterwards, as this process may be the user's."""
        on_gpu = self.device == "cuda"
        generator = torch.cuda.default_generators[torch.cuda.current_device()] if on_gpu else torch.default_generator
        state = generator.get_state()
        generator.manual_seed(seed)
        try:
            yield
        finally:
            generator.set_state(state)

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
        if request.backward_twice:
            before = [(memory, memory.clone()) for memory, _ in self._placed.values()]  # they may be its scratch
            _pull_back(outputs, upstream, wrt, keep_graph=False, retain=True)
            for memory, contents in before:
                memory.copy_(contents)
        gradients = _pull_back(outputs, upstream, wrt, keep_graph=bool(tangents))
        yield gradients
        yield _pull_back(gradients, tangents, wrt | upstream, keep_graph=False)

    def timed(self, call: Callable[[], Any]) -> tuple[Any, float]:
        if self.device == "cpu" or not (context := whole_context()):
            return super().timed(call)
        start, stop, done = (torch.cuda.Event(enable_timing=is_timed) for is_timed in (True, True, False))
        done.record()  # which creates it
        # This also keeps the device busy while Python launches the kernel.
        for _ in range(4):
            _flush_cache()
        start.record()
        context.wait_for(start.cuda_event)
        returned = call()
        context.record(done.cuda_event)  # whose own time can be earlier than that of the work which it stands for
        done.wait()
        stop.record()
        stop.synchronize()
        return returned, start.elapsed_time(stop) / 1000

    def evict(self) -> None:
        if self.device == "cpu":
            super().evict()
        else:
            self.wait(_flush_cache())

    def wait(self, results: Any) -> None:
        if self.device == "cuda":
            torch.cuda.synchronize()

    def streams(self, kernel: Kernel) -> Streams | None:
        return self._streams if self.device == "cuda" and torch.version.cuda else None

    @cached_property
    def _streams(self) -> Streams:
        return TorchStreams(self._placed)

    def stream(self) -> int:
        return torch.cuda.current_stream().cuda_stream if self.device == "cuda" else 0

    def misregistered(self, call: Callable[[], object]) -> list[tuple[str, str, str]]:
        return misregistered(call)

    def tf32_switch(self) -> str:
        if self.device == "cpu" or torch.backends.cuda.matmul.fp32_precision != "tf32":
            return ""
        overridden = os.environ.get(_TF32_OVERRIDE) == "1"
        return f"{_TF32_OVERRIDE}=1 in the environment" if overridden else "torch's float32 matmul precision"

    def refuses_dtype(self, error: Exception) -> bool:
        return refuses_dtype(str(error))

    def fault(self) -> str | None:
        if self.device == "cuda":
            try:
                torch.cuda.synchronize()
            except RuntimeError as error:
                return str(error).splitlines()[0]
        return None


def _bytes_of(buffer: Buffer) -> torch.Tensor:
    if buffer.resident:
        return buffer.resident.bits.view(torch.uint8)
    return torch.from_numpy(buffer.memory.view(np.uint8))


def _reserved_bytes() -> int:
    """`memory_reserved` flattens and sorts every statistic first, which takes longer than a small case's kernel."""
    return int(torch.cuda.memory_stats_as_nested_dict()["reserved_bytes"]["all"]["current"])


def _flush_cache() -> torch.Tensor:
    return torch.zeros(CACHE_BYTES // 4, dtype=torch.int32, device="cuda")


def _fitted(weight: torch.Tensor, result: torch.Tensor) -> torch.Tensor:
    """A result of the wrong shape, dtype or device still has a backward to judge."""
    if (weight.shape, weight.dtype, weight.device) == (result.shape, result.dtype, result.device):
        return weight
    return weight.reshape(result.shape).to(result.device, result.dtype)


def _pull_back(outputs: Leaves, weights: Leaves, wrt: Leaves, keep_graph: bool, retain: bool = False) -> Leaves:
    connected = [leaf for leaf in weights if outputs[leaf] is not None and outputs[leaf].requires_grad]
    if not connected:
        raise NoBackward("the result does not require grad")
    gradients = torch.autograd.grad(
        [outputs[leaf] for leaf in connected],
        list(wrt.values()),
        [_fitted(weights[leaf], outputs[leaf]) for leaf in connected],
        retain_graph=keep_graph or retain,
        create_graph=keep_graph,
        allow_unused=True,
    )
    return dict(zip(wrt, gradients, strict=True))
