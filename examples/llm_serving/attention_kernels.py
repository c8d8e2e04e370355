"""Windowed, packed and sparse attention as transformers and fla ship them.

Each function imports its own package, so that a run needs only those of the kernels that it names.
"""

from types import SimpleNamespace

import torch
from torch import Tensor


def transformers_eager(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    sinks: Tensor | None,
    window: int | None,
    softcap: float | None,
    scale: float | None,
) -> Tensor:
    """gpt-oss has the sinks, and Gemma 2 has the cap."""
    from transformers import masking_utils
    from transformers.models.gemma2 import modeling_gemma2
    from transformers.models.gpt_oss import modeling_gpt_oss

    queries, keys = query.shape[1], key.shape[1]
    places = torch.arange(keys - queries, keys, device=query.device)[:, None], torch.arange(keys, device=query.device)
    sees = masking_utils.sliding_window_causal_mask_function(window or keys)(0, 0, *places)
    mask = query.new_zeros(queries, keys).masked_fill(~sees, -torch.inf)
    layer = SimpleNamespace(num_key_value_groups=query.shape[2] // key.shape[2], sinks=sinks, training=False)
    model = modeling_gemma2 if sinks is None else modeling_gpt_oss
    operands = (each.transpose(1, 2) for each in (query, key, value))
    scaling = scale or query.shape[3] ** -0.5
    return model.eager_attention_forward(layer, *operands, mask, scaling=scaling, softcap=softcap)[0]


def fla_windowed(
    query: Tensor, key: Tensor, value: Tensor, sinks: Tensor | None, window: int | None, scale: float | None
) -> Tensor:
    from fla.ops.attn import parallel_attn

    sinks = None if sinks is None else sinks.float()
    return parallel_attn(query, key, value, scale=scale, window_size=window, sink_bias=sinks)


def fla_varlen(query: Tensor, key: Tensor, value: Tensor, cu_seqlens: Tensor, scale: float | None) -> Tensor:
    from fla.ops.attn import parallel_attn

    return parallel_attn(query[None], key[None], value[None], scale=scale, cu_seqlens=cu_seqlens.long())[0]


def fla_sparse(
    query: Tensor, key: Tensor, value: Tensor, indices: Tensor, block_size: int, scale: float | None
) -> Tensor:
    """The selected branch of native sparse attention."""
    from fla.ops.nsa import parallel_nsa

    lists = {"block_indices": indices[None].long(), "block_counts": indices.shape[2], "block_size": block_size}
    return parallel_nsa(query[None], key[None], value[None], scale=scale, **lists)[0]
