"""Scatters into a paged cache."""

import torch
from torch import Tensor

_FP8 = torch.finfo(torch.float8_e4m3fn)


def _to_fp8(x: Tensor) -> Tensor:
    return x.clamp(_FP8.min, _FP8.max).to(torch.float8_e4m3fn)


def _scatter(cache: Tensor, rows: Tensor, slots: Tensor, scale: float = 1.0) -> None:
    if cache.dtype == torch.float8_e4m3fn:
        cache, rows = cache.view(torch.uint8), _to_fp8(rows.float() * (1 / scale)).view(torch.uint8)
    tokens = (slots >= 0).nonzero().squeeze(1)
    cache.index_put_((slots[tokens] // cache.shape[1], slots[tokens] % cache.shape[1]), rows[tokens])


def append(
    key: Tensor,
    value: Tensor,
    k_cache: Tensor,
    v_cache: Tensor,
    slots: Tensor,
    k_scale: float,
    v_scale: float,
    kv_layout: str,
) -> None:
    for cache, rows, scale in ((k_cache, key, k_scale), (v_cache, value, v_scale)):
        _scatter(cache.transpose(1, 2) if kv_layout == "HND" else cache, rows, slots, scale)


def mla_append(latent: Tensor, rope: Tensor, cache: Tensor, slots: Tensor, scale: float) -> None:
    _scatter(cache[..., : latent.shape[1]], latent, slots, scale)
    _scatter(cache[..., latent.shape[1] :], rope, slots, scale)


def mla_append_packed(latent: Tensor, rope: Tensor, cache: Tensor, slots: Tensor, ue8m0: bool) -> None:
    tiles = latent.float().unflatten(1, (-1, 128))
    scales = (tiles.abs().amax(2) / _FP8.max).clamp(min=1e-4 if ue8m0 else torch.finfo(torch.float32).tiny)
    if ue8m0:  # any bit of the significand carries into the exponent
        scales = ((scales.view(torch.int32) + 0x7FFFFF) & 0x7F800000).view(torch.float32)
    parts = _to_fp8(tiles * scales.reciprocal().unsqueeze(2)).flatten(1), scales, rope
    dense = (each.clone(memory_format=torch.contiguous_format) for each in parts)
    _scatter(cache, torch.cat([each.view(torch.uint8) for each in dense], 1), slots)
