"""Poison and guard bands for the tensors that a torch kernel allocates itself."""

import math
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch

from optest.backends.calls import Margins, Request
from optest.backends.torch.factories import observed_factories
from optest.backends.torch.storages import inner_storage
from optest.backends.torch.transfers import fetched
from optest.formats.buffers import GUARD_BYTES
from optest.formats.elements import FORMATS, Format

# The blocks of freed tensors wait for their guards to be read, which takes a wait for the device.
_MOST_FREED_BYTES = 2**26
_MOST_FREED = 256
_MOST_DIRTIED_TWICE = 2**30  # bytes
_MOST_DAMAGED = 64  # one bug in a loop may overrun thousands of temporaries


@dataclass(frozen=True, eq=False)
class _Block:
    memory: torch.Tensor  # bytes, guard bands included
    dtype: str
    shape: tuple[int, ...]


class GuardedAllocations:
    """Those of one call."""

    def __init__(self, device: str) -> None:
        self._stream = torch.cuda.current_stream() if device == "cuda" else None
        self._live: dict[_Block, weakref.ref[torch.UntypedStorage]] = {}
        self._freed: list[_Block] = []
        self._damaged: list[Margins] = []

    @contextmanager
    def active(self) -> Iterator[None]:
        try:
            with observed_factories(self._allocate):
                yield
        finally:
            self._live.clear()
            self._freed.clear()

    def margins(self) -> list[Margins]:
        return [*self._damaged, *_margins([*self._freed, *self._live])]

    def _allocate(self, factory: str, keywords: dict[str, Any], make: Callable[[], Any]) -> Any:
        if keywords.get("out") is not None or keywords.get("pin_memory") or "names" in keywords or not self._is_eager():
            return make()
        with torch._C.DisableTorchFunction():
            if len(self._freed) > _MOST_FREED or sum(len(each.memory) for each in self._freed) > _MOST_FREED_BYTES:
                self._release()
        tensor = make()
        with torch._C.DisableTorchFunction():
            if _is_plain(tensor):
                self._guard(tensor, zeroed="zeros" in factory)
        return tensor

    def _is_eager(self) -> bool:
        """A trace would record the guards, and a CUDA graph, which runs on a stream of its own, counts its blocks."""
        traced = torch.jit.is_tracing() or torch._C._len_torch_dispatch_stack()
        transformed = torch._C._are_functorch_transforms_active()
        return not (traced or transformed) and (self._stream is None or self._stream == torch.cuda.current_stream())

    def _guard(self, tensor: torch.Tensor, zeroed: bool) -> None:
        fmt, size = FORMATS[str(tensor.dtype).removeprefix("torch.")], tensor.untyped_storage().nbytes()
        tensor.untyped_storage().resize_(0)  # or a large tensor would need its memory twice
        block = _Block(_poisoned(fmt, size + 2 * GUARD_BYTES, tensor.device), fmt.name, tuple(tensor.shape))
        if zeroed:
            block.memory[GUARD_BYTES:-GUARD_BYTES] = 0
        storage = inner_storage(block.memory, GUARD_BYTES, GUARD_BYTES + size)
        guarded = torch.ones(0, dtype=tensor.dtype, device=tensor.device)
        tensor.data = guarded.set_(storage, 0, tensor.shape, tensor.stride())  # `set_` would count as a version
        self._live[block] = weakref.ref(storage, lambda _: self._free(block))

    def _free(self, block: _Block) -> None:
        del self._live[block]
        self._freed.append(block)

    def _release(self) -> None:
        freed, self._freed = self._freed, []
        self._wait()  # another stream may still use them: torch ignores `record_stream` on an inner storage
        found = _margins(freed)
        self._wait()
        self._damaged = [*self._damaged, *(each for each in found if not _is_intact(each))][:_MOST_DAMAGED]

    def _wait(self) -> None:
        if self._stream:
            torch.cuda.synchronize()


def _margins(blocks: Sequence[_Block]) -> list[Margins]:
    found = []
    for device in {block.memory.device for block in blocks}:
        own = [block for block in blocks if block.memory.device == device]
        ends = [end for block in own for end in (block.memory[:GUARD_BYTES], block.memory[-GUARD_BYTES:])]
        bands = fetched(torch.cat(ends)).reshape(len(own), 2, GUARD_BYTES)
        found += [Margins(block.dtype, block.shape, *pair) for block, pair in zip(own, bands, strict=True)]
    return found


def _is_intact(margins: Margins) -> bool:
    fmt = FORMATS[margins.dtype]
    return margins.before.tobytes() == margins.after.tobytes() == fmt.poison * (GUARD_BYTES // fmt.itemsize)


def _is_plain(tensor: Any) -> bool:
    return (
        type(tensor) is torch.Tensor
        and tensor.layout == torch.strided
        and tensor.device.type in ("cpu", "cuda")
        and not (tensor.is_nested or tensor.is_conj() or tensor.is_neg())
        and tensor.numel() > 0
        and str(tensor.dtype).removeprefix("torch.") in FORMATS
    )


def _poisoned(fmt: Format, size: int, device: torch.device | str) -> torch.Tensor:
    """So many bytes of poison."""
    width = fmt.real.itemsize
    pattern = int.from_bytes(fmt.poison[:width], "little", signed=True)
    words = torch.full((size // width,), pattern, dtype=getattr(torch, f"int{8 * width}"), device=device)
    return words.view(torch.uint8)


def dirty_cache(request: Request) -> None:
    """Leave poison in the blocks that CUDA's caching allocator will hand to C++ code next."""
    wanted = [(FORMATS[dtype], math.prod(shape)) for dtype, shape in request.expected.values()]
    wanted += [(FORMATS[buffer.dtype], buffer.memory.size) for buffer in request.buffers().values()]
    wanted += [(fmt, count) for fmt, count in wanted if count * fmt.itemsize < _MOST_DIRTIED_TWICE]
    blocks = [_poisoned(fmt, count * fmt.itemsize, "cuda") for fmt, count in wanted if count]
    del blocks
