"""Writing to a paged cache. Slot s is place `s % page size` of page `s // page size`. A negative slot is skipped."""

import ml_dtypes
import numpy as np

from .arrays import Array

_FP8, _FP8_LARGEST = ml_dtypes.float8_e4m3fn, 448.0
_TILE = 128  # latent elements that share a scale in a packed row
_NEAR = 2.0**-21  # a few roundings in float32


def shape(pages: int, page_size: int, heads: int, width: int, kv_layout: str) -> tuple[int, ...]:
    return (pages, page_size, heads, width) if kv_layout == "NHD" else (pages, heads, page_size, width)


def slots_first(cache: Array, kv_layout: str) -> Array:
    """To NHD, or back from it."""
    return cache if kv_layout == "NHD" else cache.swapaxes(1, 2)


def _written(cache: Array, rows: Array, slots: Array) -> Array:
    slots, cache = np.asarray(slots), cache.copy()
    cache[np.divmod(slots[slots >= 0], cache.shape[1])] = rows[slots >= 0]
    return cache


def _stored(x: Array, scale: float, dtype: str) -> Array:
    """An fp8 cache holds x over its scale, which saturates. A NaN stays one."""
    return np.clip(x / scale, -_FP8_LARGEST, _FP8_LARGEST) if dtype == "float8_e4m3fn" else x


def append(cache: Array, new: Array, slots: Array, scale: float, kv_layout: str, dtype: str) -> Array:
    """Keys or values."""
    return slots_first(_written(slots_first(cache, kv_layout), _stored(new, scale, dtype), slots), kv_layout)


def mla_append(cache: Array, latent: Array, rope: Array, slots: Array, scale: float, dtype: str) -> Array:
    return _written(cache, _stored(np.concatenate([latent, rope], -1), scale, dtype), slots)


def _bytes(x: Array, dtype: type) -> Array:
    return np.ascontiguousarray(x, dtype).view(np.uint8).astype(np.int64)


def indexer_pages(keys: Array, scales: Array) -> Array:
    """The bytes of each page: all of its keys in fp8, and then all of their scales in float32."""
    codes = _bytes(keys, _FP8).reshape(len(keys), keys.shape[1] * keys.shape[2])
    return np.concatenate([codes, _bytes(scales, np.float32)], -1)


def packable(x: Array) -> Array:
    """Without NaN, infinities and subnormals, whose bytes the format leaves open."""
    return np.where(np.isfinite(x) & (np.abs(x) >= np.finfo(np.float32).smallest_normal), x, 0.0)


def _tile_scales(latent: Array, ue8m0: bool) -> Array:
    largest = np.abs(latent).reshape(len(latent), latent.shape[1] // _TILE, _TILE).max(-1) / _FP8_LARGEST
    if ue8m0:
        return 2.0 ** np.ceil(np.log2(np.maximum(largest, 1e-4)))
    return np.maximum(largest, np.finfo(np.float32).smallest_normal)


def _codes(latent: Array, scales: Array) -> Array:
    return _bytes(np.clip(latent / scales.repeat(_TILE, -1), -_FP8_LARGEST, _FP8_LARGEST), _FP8)


def mla_append_packed(cache: Array, latent: Array, rope: Array, slots: Array, ue8m0: bool) -> Array:
    """A row's bytes are the latent in fp8, a float32 scale for each 128 of that, and the rotary part in bfloat16.

    A scale is its tile's largest magnitude over 448, and at least float32's smallest normal number. With `ue8m0` it is
    at least 1e-4, and is rounded up to a power of two.
    """
    scales = _tile_scales(latent, ue8m0)
    parts = _codes(latent, scales), _bytes(scales, np.float32), _bytes(rope, ml_dtypes.bfloat16)
    return _written(cache, np.concatenate(parts, -1), slots)


def settled(cache: Array, latent: Array, slots: Array, ue8m0: bool) -> Array:
    """A packed cache, with the exact scale or code wherever float32's rounding explains the one that it has."""
    if ue8m0:  # nothing is rounded on the way to a code
        return cache
    latent, slots = latent[slots >= 0], slots[slots >= 0]
    rows, scales, width = cache[np.divmod(slots, cache.shape[1])], _tile_scales(latent, ue8m0), latent.shape[1]
    codes, scale_bytes, rope = np.split(rows, [width, width + 4 * scales.shape[1]], -1)
    is_near = (codes == _codes(latent, scales * (1 - _NEAR))) | (codes == _codes(latent, scales * (1 + _NEAR)))
    found = scale_bytes.astype(np.uint8, order="C").view(np.float32)
    is_zero = ~latent.reshape(*scales.shape, _TILE).any(-1)  # any finite scale will do for such a tile
    is_close = (np.abs(found - scales) <= scales * _NEAR / 2) | (is_zero & np.isfinite(found))
    codes = np.where(is_near, _codes(latent, scales), codes)
    scale_bytes = np.where(is_close.repeat(4, -1), _bytes(scales, np.float32), scale_bytes)
    return _written(cache, np.concatenate([codes, scale_bytes, rope], -1), slots)
