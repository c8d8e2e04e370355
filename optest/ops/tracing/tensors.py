"""Between torch's tensors and dtypes, and optest's wide arrays and formats."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import torch

from optest.errors import OptestError
from optest.formats.elements import FORMATS, Array, Format
from optest.ops.traces import ordered_strides


@cache
def format_of(dtype: torch.dtype) -> Format:
    name = str(dtype).removeprefix("torch.")
    if name not in FORMATS:
        raise OptestError(f"optest has no format for the dtype {name}")
    return FORMATS[name]


def dtype_of(fmt: Format) -> torch.dtype:
    return getattr(torch, fmt.name)


def is_inexact(tensor: torch.Tensor) -> bool:
    return tensor.dtype.is_floating_point or tensor.dtype.is_complex


def widened(dtype: torch.dtype) -> torch.dtype:
    return torch.float64 if dtype.is_floating_point else torch.complex128 if dtype.is_complex else dtype


def to_array(tensor: torch.Tensor) -> Array:
    """A wide copy."""
    wide = widened(tensor.dtype) if is_inexact(tensor) or tensor.dtype in (torch.bool, torch.uint64) else torch.int64
    return tensor.detach().to_dense().to("cpu", wide, copy=True).resolve_conj().resolve_neg().numpy()


def to_tensor(array: Array, dtype: torch.dtype, device: str, strides: Sequence[int] | None = None) -> torch.Tensor:
    """A copy."""
    host = np.require(array, array.dtype if array.dtype != np.longdouble else float, ["C", "W", "E"])
    is_dense = host.strides == tuple(host.itemsize * each for each in ordered_strides(host.shape, range(host.ndim)))
    values = torch.from_numpy(host if is_dense else host.copy()).to(device, dtype, copy=True)
    if strides is None or not values.numel() or tuple(strides) == values.stride():
        return values
    held = values[tuple(slice(None if stride else 1) for stride in strides)]
    return torch.empty_strided(held.shape, strides, dtype=dtype, device=device).copy_(held).expand(values.shape)


def with_tensors(values: Any, change: Callable[[torch.Tensor], Any]) -> Any:
    if isinstance(values, torch.Tensor):
        return change(values)
    return [with_tensors(each, change) for each in values] if isinstance(values, list | tuple) else values


def whole(tensor: torch.Tensor) -> torch.Tensor:
    """All of its storage, flat."""
    storage = tensor.untyped_storage()
    return tensor.new_empty(0).set_(storage, 0, (storage.nbytes() // tensor.element_size(),))


def window(
    base: torch.Tensor, dtype: torch.dtype, shape: Sequence[int], strides: Sequence[int], offset: int
) -> torch.Tensor:
    """Of the storage of `base`, which complex and real tensors may share."""
    if base.dtype == dtype:
        return base.as_strided(shape, strides, offset)
    return base.new_empty(0, dtype=dtype).set_(base.untyped_storage(), offset, shape, strides)
