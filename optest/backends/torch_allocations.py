"""Poison and guard bands for the tensors that a torch kernel allocates itself."""

import functools
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch

from optest.backends.torch_transfers import fetched
from optest.calls import GUARD_BYTES, Margins, Request
from optest.formats import FORMATS, Format

_FACTORIES = (
    *((torch, name) for name in ("empty", "empty_like", "empty_strided", "zeros", "zeros_like")),
    *((torch.Tensor, name) for name in ("new_empty", "new_empty_strided", "new_zeros")),
)
_MOST_WATCHED = 64  # a kernel written as a Python loop may allocate thousands of temporaries


class GuardedAllocations:
    """Wraps torch's factories during a call.

    A dispatch mode would see more of them, but autograd picks other formulas under one.
    """

    def __init__(self) -> None:
        self._watched: list[tuple[torch.Tensor, torch.Tensor, int]] = []
        self._active = False
        self._wrapped = [(home, name, getattr(home, name)) for home, name in _FACTORIES]
        self._wrappers = [self._wrapper(factory, "zeros" in name) for _, name, factory in self._wrapped]

    @contextmanager
    def active(self) -> Iterator[None]:
        for (home, name, _), wrapper in zip(self._wrapped, self._wrappers, strict=True):
            setattr(home, name, wrapper)
        self._active = True
        try:
            yield
        finally:
            self._active = False
            self._watched.clear()
            for home, name, factory in self._wrapped:
                setattr(home, name, factory)

    def _wrapper(self, factory: Callable[..., Any], zeroed: bool) -> Callable[..., Any]:
        @functools.wraps(factory)
        def allocate(*args: Any, **kwargs: Any) -> Any:
            tensor = factory(*args, **kwargs)
            if torch.compiler.is_compiling() or not self._active or "out" in kwargs or not _is_plain(tensor):
                return tensor
            return self._guarded(tensor, zeroed)

        return allocate

    def _guarded(self, tensor: torch.Tensor, zeroed: bool) -> torch.Tensor:
        fmt, size = FORMATS[str(tensor.dtype).removeprefix("torch.")], tensor.untyped_storage().nbytes()
        memory = _poisoned(fmt, size + 2 * GUARD_BYTES, tensor.device)
        if zeroed:
            memory[GUARD_BYTES:-GUARD_BYTES] = 0
        with torch.no_grad():
            tensor.set_(memory.untyped_storage(), GUARD_BYTES // fmt.itemsize, tensor.shape, tensor.stride())
        if len(self._watched) < _MOST_WATCHED:
            self._watched.append((tensor, memory, tensor.numel()))
        return tensor

    def margins(self) -> list[Margins]:
        found = []
        for tensor, memory, count in self._watched:
            if tensor.numel() == count:  # else it was resized, and may rightly cover its old guard
                bands = fetched(torch.cat([memory[:GUARD_BYTES], memory[-GUARD_BYTES:]]))
                found.append(
                    Margins(str(tensor.dtype).removeprefix("torch."), tuple(tensor.shape), *bands.reshape(2, -1))
                )
        return found


def _is_plain(tensor: Any) -> bool:
    return (
        type(tensor) is torch.Tensor
        and tensor.layout == torch.strided
        and tensor.device.type in ("cpu", "cuda")
        and tensor.numel() > 0
        and str(tensor.dtype).removeprefix("torch.") in FORMATS
        and not torch._C._functorch.is_functorch_wrapped_tensor(tensor)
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
    blocks = [_poisoned(fmt, count * fmt.itemsize, "cuda") for fmt, count in wanted * 2 if count]
    del blocks
