"""The recurrences of fla and transformers. Those in plain torch take one sequence, so a packed batch is a loop."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor


def _sequences(cu_seqlens: Tensor) -> Iterator[tuple[int, slice]]:
    spans = enumerate(pairwise(cu_seqlens.tolist()))
    return ((n, slice(start, stop)) for n, (start, stop) in spans if start < stop)


def _each_sequence(
    scan: Callable[..., Any], tokens: tuple[Tensor, ...], initial_state: Tensor, cu_seqlens: Tensor, like: Tensor
) -> tuple[Tensor, Tensor]:
    outs, finals = [], list(initial_state.split(1))
    for n, span in _sequences(cu_seqlens):
        out, finals[n] = scan(*(each[None, span] for each in tokens), finals[n])
        outs.append(out[0])
    return torch.cat(outs).to(like.dtype), torch.cat(finals)


def transformers_causal_conv1d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor,
    cu_seqlens: Tensor,
    cache_indices: Tensor,
    has_initial_state: Tensor,
    conv_states: Tensor,
    activation: str | None,
) -> Tensor:
    from transformers.models.mamba2.modeling_mamba2 import causal_conv1d_fn, causal_conv1d_update

    out = torch.zeros_like(x)
    for n, span in _sequences(cu_seqlens):
        if (slot := int(cache_indices[n])) < 0:
            continue
        tokens, state = x[span].T[None], conv_states[slot : slot + 1]
        if has_initial_state[n]:
            out[span] = causal_conv1d_update(tokens, state, weight, bias, activation)[0].T
        else:
            out[span] = causal_conv1d_fn(tokens, weight, bias, activation)[0].T
            state.copy_(F.pad(tokens, (state.shape[2] - tokens.shape[2], 0)))
    return out


def transformers_causal_conv1d_update(
    x: Tensor, weight: Tensor, bias: Tensor, cache_indices: Tensor, conv_states: Tensor, activation: str | None
) -> Tensor:
    from transformers.models.mamba2.modeling_mamba2 import causal_conv1d_update

    slots = cache_indices.long()
    states = conv_states[slots]
    out: Tensor = causal_conv1d_update(x, states, weight, bias, activation)
    conv_states[slots[slots >= 0]] = states[slots >= 0]
    return out


def transformers_chunk_scan(
    x: Tensor, dt: Tensor, a: Tensor, b: Tensor, c: Tensor, initial_state: Tensor, cu_seqlens: Tensor, **options: Any
) -> tuple[Tensor, Tensor]:
    from transformers.models.mamba2.modeling_mamba2 import mamba2_chunk_scan

    def scan(x: Tensor, dt: Tensor, b: Tensor, c: Tensor, state: Tensor) -> Any:
        return mamba2_chunk_scan(x, dt, a, b, c, initial_states=state, return_final_states=True, **options)

    return _each_sequence(scan, (x, dt, b, c), initial_state, cu_seqlens, x)


def transformers_state_update(
    x: Tensor, dt: Tensor, matrices: tuple[Tensor, ...], z: Tensor, indices: Tensor, state: Tensor, **options: Any
) -> Tensor:
    from transformers.models.mamba2.modeling_mamba2 import mamba2_selective_state_update

    (a, b, c, d), slots = matrices, indices.long()
    states = state[slots]
    out: Tensor = mamba2_selective_state_update(states, x[:, 0], dt[:, 0], a, b[:, 0], c[:, 0], d, z=z[:, 0], **options)
    state[slots[slots >= 0]] = states[slots >= 0]
    return out[:, None]


def fla_gla(q: Tensor, k: Tensor, v: Tensor, g: Tensor, state: Tensor, cu_seqlens: Tensor) -> tuple[Tensor, Tensor]:
    from fla.ops.gla.naive import naive_recurrent_gla

    return _each_sequence(lambda *given: naive_recurrent_gla(*given, True), (q, k, v, g), state, cu_seqlens, v)


def fla_delta_rule(
    name: str, tokens: tuple[Tensor, ...], initial_state: Tensor, cu_seqlens: Tensor, scale: float | None
) -> tuple[Tensor, Tensor]:
    """`name` is that of a naive function, and `tokens` are q, k, v, g and beta."""
    from fla.ops.gated_delta_rule import naive as gated
    from fla.ops.kda import naive as kimi

    function = getattr(kimi if name.endswith("kda") else gated, name)

    def scan(q: Tensor, k: Tensor, v: Tensor, g: Tensor, beta: Tensor, state: Tensor) -> Any:
        return function(q, k, v, g=g, beta=beta, scale=scale, initial_state=state, output_final_state=True)

    return _each_sequence(scan, tokens, initial_state, cu_seqlens, tokens[2])


def fla_triton(name: str, tokens: tuple[Tensor, ...], cu_seqlens: Tensor, **options: Any) -> tuple[Tensor, Tensor]:
    """`name` is that of a function in `fla.ops`, and `tokens` are q, k, v, g and, for a delta rule, beta."""
    from fla import ops

    keywords = dict(zip(("gk" if name == "fused_recurrent_gla" else "g", "beta"), tokens[3:], strict=False))
    options |= {key: each[None] for key, each in keywords.items()}
    batch = (each[None] for each in tokens[:3])
    out, state = getattr(ops, name)(*batch, cu_seqlens=cu_seqlens.long(), output_final_state=True, **options)
    return out[0], state
