"""Storages that lie between guard bands, and that a kernel cannot tell from ordinary ones."""

import ctypes
from functools import cache

import torch

_STORAGE_BYTES = 96  # the part of c10::StorageImpl that holds its pointer, its size and its flags


def inner_storage(memory: torch.Tensor, start: int, stop: int | None = None) -> torch.UntypedStorage:
    """Some of the bytes of `memory` as a storage of their own, in which a tensor has the offset 0."""
    storage = memory.untyped_storage()[start:stop]
    # torch marks a slice as not resizable, though it has the allocator to grow with, and offers no setter.
    ctypes.c_bool.from_address(storage._cdata + _resizable_flag()).value = True
    return storage


@cache
def _resizable_flag() -> int:
    """Where this build of torch keeps that flag: in the one byte that changes when NumPy takes a storage."""
    tensor = torch.ones(1, dtype=torch.uint8, device="cpu")
    storage = tensor.untyped_storage()
    before = ctypes.string_at(storage._cdata, _STORAGE_BYTES)
    tensor.numpy()
    after = ctypes.string_at(storage._cdata, _STORAGE_BYTES)
    (place,) = (at for at, pair in enumerate(zip(before, after, strict=True)) if pair == (1, 0))
    return place
