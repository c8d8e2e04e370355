"""Scans by chunks, and the steps of decoding. All arithmetic is in float32."""

import torch
import torch.nn.functional as F
from torch import Tensor

_CHUNK = 64
_CHANNEL_CHUNK = 16  # with a decay for each channel, a chunk's weights have a third axis


def _activated(out: Tensor, bias: Tensor | None, activation: str | None) -> Tensor:
    out = out if bias is None else out + bias.float()
    return F.silu(out) if activation == "silu" else out


def causal_conv1d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    cu_seqlens: Tensor,
    cache_indices: Tensor,
    has_initial_state: Tensor,
    conv_states: Tensor,
    activation: str | None,
) -> Tensor:
    """Each tap gathers its token from the sequence itself, or from the state if it lies before the start."""
    tokens, kept, width = len(x), conv_states.shape[2], weight.shape[1]
    starts, lengths, slots = cu_seqlens[:-1].long(), cu_seqlens.diff().long(), cache_indices.long()
    is_real = slots >= 0
    past = conv_states[slots.clamp(min=0)].where((has_initial_state & is_real)[:, None, None], 0)
    rows = torch.cat([x, past.mT.flatten(0, 1)])

    def row_of(sequence: Tensor, position: Tensor) -> Tensor:
        return position + torch.where(position >= 0, starts[sequence], tokens + (sequence + 1) * kept)

    every = torch.arange(tokens, device=x.device)
    sequence = torch.searchsorted(starts, every, right=True) - 1
    wide, taps = rows.float(), weight.float().flip(1).unbind(1)
    terms = [wide[row_of(sequence, every - starts[sequence] - lag)] * taps[lag] for lag in range(width)]
    written = (is_real & (lengths > 0)).nonzero()
    latest = row_of(written, lengths[written] + torch.arange(-kept, 0, device=x.device))
    conv_states[slots[written[:, 0]]] = rows.detach()[latest].mT
    return _activated(sum(terms[1:], terms[0]), bias, activation).to(x.dtype)


def causal_conv1d_update(
    x: Tensor, weight: Tensor, bias: Tensor | None, cache_indices: Tensor, conv_states: Tensor, activation: str | None
) -> Tensor:
    slots, outs = cache_indices.long(), []
    state, taps = conv_states[slots.clamp(min=0)], weight.float()
    for token in x.split(1, 2):
        window = torch.cat([state, token], 2)
        outs.append(_activated((window[..., -taps.shape[1] :].float() * taps).sum(2), bias, activation))
        state = window[..., 1:]
    conv_states[slots[slots >= 0]] = state[slots >= 0]
    return torch.stack(outs, 2).to(x.dtype)


def _fading(g: Tensor) -> Tensor:
    """At [i, j], what is left of token j at token i. Each sum is taken anew, as a difference of two cancels."""
    size = g.shape[-2]
    later = torch.ones(size, size, dtype=torch.bool, device=g.device).tril(-1)
    return g.unsqueeze(-2).where(later[..., None], 0).cumsum(-3).exp()


def _scores(left: Tensor, right: Tensor, fading: Tensor) -> Tensor:
    if fading.shape[-1] == 1:
        return (left @ right.mT * fading[..., 0]).tril()
    return (left.unsqueeze(-2) * right.unsqueeze(-3) * fading).sum(-1).tril()


def _chunk(q: Tensor, k: Tensor, v: Tensor, g: Tensor, beta: Tensor | None, state: Tensor) -> tuple[Tensor, Tensor]:
    fading, from_start = _fading(g), g.cumsum(-2).exp()
    if beta is not None:  # each correction depends on those before it, so together they solve a triangular system
        misses = beta * (v - (k * from_start) @ state)
        v = torch.linalg.solve_triangular(beta * _scores(k, k, fading), misses, upper=False, unitriangular=True)
    out = (q * from_start) @ state + _scores(q, k, fading) @ v
    return out, from_start[..., -1, :, None] * state + (k * fading[..., -1, :, :]).mT @ v


def _chunked_scan(
    q: Tensor, k: Tensor, v: Tensor, g: Tensor, beta: Tensor | None, state: Tensor | None, cu_seqlens: Tensor, size: int
) -> tuple[Tensor, Tensor]:
    """Each tensor is [tokens, heads, channels]. Sequences are padded with zeros, which leave a state as it is."""
    lengths = cu_seqlens.diff()
    is_token = torch.arange(max(int(lengths.max()), 1), device=v.device) < lengths[:, None]

    def chunks(packed: Tensor) -> tuple[Tensor, ...]:
        padded = packed.new_zeros(*is_token.shape, *packed.shape[1:]).index_put((is_token,), packed)
        return padded.repeat_interleave(v.shape[1] // packed.shape[1], 2).transpose(1, 2).split(size, 2)

    state = v.new_zeros(len(lengths), v.shape[1], k.shape[2], v.shape[2]) if state is None else state.float()
    outs, betas = [], None if beta is None else chunks(beta)
    for at, (queries, keys, values, gates) in enumerate(zip(*map(chunks, (q, k, v, g)), strict=True)):
        out, state = _chunk(queries, keys, values, gates, betas[at] if betas else None, state)
        outs.append(out)
    return torch.cat(outs, 2).transpose(1, 2)[is_token], state


def linear_attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    g: Tensor,
    beta: Tensor | None,
    initial_state: Tensor | None,
    cu_seqlens: Tensor,
    scale: float | None,
    use_qk_l2norm: bool,
    state_v_first: bool,
) -> tuple[Tensor, Tensor]:
    """With `beta`, by the delta rule."""
    q, k = q.float(), k.float()
    if use_qk_l2norm:
        q, k = (each * (each.square().sum(-1, keepdim=True) + 1e-6).rsqrt() for each in (q, k))
    q = q * (q.shape[2] ** -0.5 if scale is None else scale)
    gates, size = (g[..., None], _CHUNK) if g.ndim == 2 else (g, _CHANNEL_CHUNK)
    state = initial_state.mT if state_v_first and initial_state is not None else initial_state
    strengths = None if beta is None else beta.float()[..., None]
    out, state = _chunked_scan(q, k, v.float(), gates.float(), strengths, state, cu_seqlens, size)
    return out.to(v.dtype), state.mT if state_v_first else state


def _time_steps(dt: Tensor, dt_bias: Tensor | None, dt_softplus: bool) -> Tensor:
    dt = dt.float() if dt_bias is None else dt.float() + dt_bias.float()
    return F.softplus(dt) if dt_softplus else dt


def _finished(out: Tensor, x: Tensor, d: Tensor | None, z: Tensor | None) -> Tensor:
    out = out if d is None else torch.addcmul(out, x, d.float().reshape(len(d), -1))
    return out if z is None else out * F.silu(z.float())


def mamba2_chunk_scan(
    x: Tensor,
    dt: Tensor,
    matrices: tuple[Tensor, Tensor, Tensor, Tensor | None],
    z: Tensor | None,
    dt_bias: Tensor | None,
    initial_state: Tensor | None,
    cu_seqlens: Tensor,
    chunk_size: int,
    dt_softplus: bool,
    dt_limit: tuple[float, float],
) -> tuple[Tensor, Tensor]:
    """It is linear attention, with C as the queries and B as the keys."""
    (a, b, c, d), wide = matrices, x.float()
    dt = _time_steps(dt, dt_bias, dt_softplus).clamp(*dt_limit)[..., None]
    state = None if initial_state is None else initial_state.mT
    out, state = _chunked_scan(c.float(), b.float(), dt * wide, dt * a[:, None], None, state, cu_seqlens, chunk_size)
    return _finished(out, wide, d, z).to(x.dtype), state.mT


def selective_state_update(
    x: Tensor,
    dt: Tensor,
    matrices: tuple[Tensor, Tensor, Tensor, Tensor | None],
    z: Tensor | None,
    dt_bias: Tensor | None,
    state_indices: Tensor,
    state: Tensor,
    dt_softplus: bool,
) -> Tensor:
    (a, b, c, d), wide, slots = matrices, x.float(), state_indices.long()
    dt, groups, outs = _time_steps(dt, dt_bias, dt_softplus), (b.shape[2], x.shape[2] // b.shape[2]), []
    decays, inputs = (dt[..., None] * a).exp().unflatten(2, groups), (dt * wide).unflatten(2, groups)
    h = state[slots.clamp(min=0)].float().unflatten(1, groups)
    for t in range(x.shape[1]):
        h = torch.addcmul(h * decays[:, t], inputs[:, t, ..., None], b[:, t, :, None, None].float())
        outs.append((h * c[:, t, :, None, None].float()).sum(-1).flatten(1, 2))
    state[slots[slots >= 0]] = h.flatten(1, 2)[slots >= 0].to(state.dtype)
    return _finished(torch.stack(outs, 1), wide, d, z).to(x.dtype)
