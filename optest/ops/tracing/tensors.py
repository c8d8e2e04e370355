"""Between torch's tensors and dtypes, and optest's wide arrays and formats."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import torch

from optest.errors import OptestError
from optest.formats.elements import FORMATS, Array, Format
from optest.ops.traces import ordered_strides
from optest.ops.tracing.resident import LEAST_BYTES, Resident, resident

PACKED = torch.float4_e2m1fn_x2  # two codes in a byte. torch only moves them, so they are traced as bytes


@cache
def format_of(dtype: torch.dtype) -> Format:
    name = str(dtype).removeprefix("torch.")
    if name not in FORMATS:
        raise OptestError(f"optest has no format for the dtype {name}")
    return FORMATS[name]


def dtype_of(fmt: Format) -> torch.dtype:
    return getattr(torch, fmt.name)


def is_inexact(tensor: torch.Tensor) -> bool:
    return (tensor.dtype.is_floating_point or tensor.dtype.is_complex) and tensor.dtype != PACKED


def widened(dtype: torch.dtype) -> torch.dtype:
    if dtype == PACKED:
        return torch.uint8
    return torch.float64 if dtype.is_floating_point else torch.complex128 if dtype.is_complex else dtype


def _wide_dtype(tensor: torch.Tensor) -> torch.dtype:
    return widened(tensor.dtype) if is_inexact(tensor) or tensor.dtype in (torch.bool, torch.uint64) else torch.int64


def to_array(tensor: torch.Tensor) -> Array:
    """A wide copy."""
    return tensor.detach().to_dense().to("cpu", _wide_dtype(tensor), copy=True).resolve_conj().resolve_neg().numpy()


def to_wide(tensor: torch.Tensor) -> torch.Tensor:
    """As `to_array`, but it stays on its device."""
    return tensor.detach().to(_wide_dtype(tensor), copy=True).resolve_conj().resolve_neg()


def to_carrier(tensor: torch.Tensor) -> Array:
    """Its bits, perhaps in its own memory. Those of a large one stay on its device."""
    if tensor.nbytes >= LEAST_BYTES:
        return resident(tensor, format_of(tensor.dtype))
    flat = tensor.detach().resolve_conj().resolve_neg().contiguous().view(-1).view(torch.uint8)
    return flat.cpu().numpy().view(format_of(tensor.dtype).carrier).reshape(tensor.shape)


def from_carrier(carried: Array, fmt: Format, device: torch.device | str) -> torch.Tensor:
    if isinstance(carried, Resident):
        return carried.bits.to(device).view(dtype_of(fmt))
    flat = torch.from_numpy(np.require(carried, requirements=["C", "W"]).reshape(-1).view(np.uint8))
    return flat.to(device).view(dtype_of(fmt)).view(carried.shape)


def _from_host(array: Array) -> torch.Tensor:
    host = np.require(array, array.dtype if array.dtype != np.longdouble else float, ["C", "W", "E"])
    is_dense = host.strides == tuple(host.itemsize * each for each in ordered_strides(host.shape, range(host.ndim)))
    return torch.from_numpy(host if is_dense else host.copy())


def to_tensor(
    array: Array | torch.Tensor, dtype: torch.dtype, device: str, strides: Sequence[int] | None = None
) -> torch.Tensor:
    """A copy."""
    given = array.detach().contiguous() if isinstance(array, torch.Tensor) else _from_host(array)
    values = given.to(device, dtype, copy=True)
    if strides is None or not values.numel() or tuple(strides) == values.stride():
        return values
    held = values[tuple(slice(None if stride else 1) for stride in strides)]
    return torch.empty_strided(held.shape, strides, dtype=dtype, device=device).copy_(held).expand(values.shape)


def as_bytes(value: Any) -> Any:
    """If it is a tensor of float4."""
    return value.view(torch.uint8) if getattr(value, "dtype", None) == PACKED else value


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
