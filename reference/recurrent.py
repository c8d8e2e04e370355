"""Ops that carry a state from token to token.

Sequences are packed end to end along the first axis, and `cu_seqlens` has their offsets.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator
from scipy.special import expit

from .activation import softplus
from .arrays import Array

MILD, STRONG, NO_DECAY, RESETS = range(4)
_NORM_EPSILON = 1e-6
_NEAR_OVERFLOW = 2.0**120  # of float32, in which states are kept


def _spans(cu_seqlens: Array) -> Iterator[tuple[int, slice]]:
    return enumerate(slice(start, stop) for start, stop in pairwise(np.asarray(cu_seqlens).tolist()))


def _silu(x: Array) -> Array:
    return x * expit(x)


# Inputs, and what is left open.


def drawn_gates(rng: Generator, drawn: Array, kind: int) -> Array:
    """MILD lets a token be seen several chunks later. STRONG overflows exp(-cumsum) within a few tokens."""
    if kind == NO_DECAY:
        return np.zeros_like(drawn)
    if kind == STRONG:
        return np.maximum(drawn, -1e30) * rng.choice([1.0, 30.0], drawn.shape)
    return np.where((rng.random(drawn.shape) < 0.1) & (kind == RESETS), -np.inf, drawn / 32)


def unit(x: Array) -> Array:
    return x / np.sqrt((x * x).sum(-1, keepdims=True) + _NORM_EPSILON)


def drawn_keys(rng: Generator, drawn: Array, repeated: bool, is_normalised_later: bool) -> Array:
    """The delta rule diverges on keys longer than sqrt(2). Repeated ones make each token undo an earlier one."""
    chosen = drawn[rng.integers(0, min(len(drawn), 2), len(drawn))] if repeated and len(drawn) else drawn
    return chosen if is_normalised_later else unit(chosen)


def drawn_betas(rng: Generator, drawn: Array) -> Array:
    """Some tokens write nothing, and some replace all that their key had."""
    return np.where(rng.random(drawn.shape) < 0.25, np.round(drawn), drawn)


def with_garbage(states: Array, slots: Array, has_initial_state: Array) -> Array:
    """A new sequence's slot holds whatever its last owner left."""
    is_new = np.isin(np.arange(len(states)), slots[~has_initial_state])
    return np.where(is_new[:, None, None], np.nan, states)


def spoiled(final_state: Array) -> Array:
    """For each sequence and head: whether its state has met a NaN, an infinity or an overflow.

    A chunked kernel multiplies later tokens by zero, so these may reach all of that head, but nothing else.
    """
    return np.asarray(~(np.abs(final_state) < _NEAR_OVERFLOW).all((2, 3), keepdims=True))


def spoiled_tokens(final_state: Array, cu_seqlens: Array) -> Array:
    return spoiled(final_state)[..., 0].repeat(np.diff(cu_seqlens), 0)


def due_nans(result: Array, *written: Array | None) -> Array:
    """Those that any kernel gives. An infinity in the state becomes one only where its decay happens to underflow."""
    return np.isnan(result) & (not any(each is not None and np.isinf(each).any() for each in written))


# Convolution.


def _convolved(past: Array, x: Array, weight: Array, bias: Array | None, activation: str | None) -> tuple[Array, Array]:
    """Time is the last axis, and the last tap weighs the current token. The state is the latest inputs."""
    history, kept, width = np.concatenate([past, x], -1), past.shape[-1], weight.shape[-1]
    windows = sliding_window_view(history[..., kept - width + 1 :], width, -1)
    out = (windows * weight[:, None]).sum(-1)
    out = out if bias is None else out + bias[:, None]
    return _silu(out) if activation == "silu" else out, history[..., x.shape[-1] :]


def causal_conv1d(
    x: Array,
    weight: Array,
    bias: Array | None,
    cu_seqlens: Array,
    cache_indices: Array,
    has_initial_state: Array,
    conv_states: Array,
    activation: str | None,
) -> tuple[Array, Array]:
    """Without an initial state, zeros come before a sequence. One that is empty or has slot -1 changes no state."""
    out, states = np.zeros_like(x), conv_states.copy()
    for n, span in _spans(cu_seqlens):
        if (slot := int(np.asarray(cache_indices)[n])) >= 0 and span.start < span.stop:
            past = conv_states[slot] if np.asarray(has_initial_state)[n] else np.zeros(conv_states.shape[1:])
            tokens, states[slot] = _convolved(past, x[span].T, weight, bias, activation)
            out[span] = tokens.T
    return out, states


def causal_conv1d_update(
    x: Array, weight: Array, bias: Array | None, cache_indices: Array, conv_states: Array, activation: str | None
) -> tuple[Array, Array]:
    """A row with slot -1 changes no state, and its output means nothing."""
    slots, states = np.asarray(cache_indices), conv_states.copy()
    out, latest = _convolved(conv_states[slots], x, weight, bias, activation)
    states[slots[slots >= 0]] = latest[slots >= 0]
    return out, states


# Linear recurrences.


def _recurrence(initial: Array | None, decays: Array, updates: Array, cu_seqlens: Array) -> tuple[Array, Array]:
    """Each state[t] = decays[t] * state[t - 1] + updates[t], and the last state of each sequence.

    It doubles the reach of every sum in turn (Hillis and Steele), which takes far fewer operations than a loop.
    """
    edges, states, decays = np.asarray(cu_seqlens), updates.copy(), decays.copy()
    lengths, final = np.diff(edges), np.zeros_like(updates, shape=(len(edges) - 1, *updates.shape[1:]))
    has_tokens, positions = lengths > 0, np.arange(len(updates)) - edges[:-1].repeat(lengths)
    if initial is not None:
        first, final = edges[:-1][has_tokens], initial.copy()
        states[first] += decays[first] * initial[has_tokens]
    hop = 1
    while (at := np.flatnonzero(positions >= hop)).size:
        reaching = decays[at]
        states[at] += reaching * states[at - hop]
        if 2 * hop < lengths.max():
            decays[at] = reaching * decays[at - hop]
        hop *= 2
    final[has_tokens] = states[edges[1:][has_tokens] - 1]
    return states, final


def _for_each_head(shared: Array, like: Array) -> Array:
    return shared if shared.shape[-2] == like.shape[-2] else shared.repeat(like.shape[-2] // shared.shape[-2], -2)


def _time_steps(dt: Array, dt_bias: Array | None, dt_softplus: bool) -> Array:
    dt = dt if dt_bias is None else dt + dt_bias
    return softplus(dt) if dt_softplus else dt


def _skipped_and_gated(out: Array, x: Array, d: Array | None, z: Array | None) -> Array:
    out = out if d is None else out + x * (d[:, None] if d.ndim == 1 else d)
    return out if z is None else out * _silu(z)


def mamba2_chunk_scan(
    x: Array,
    dt: Array,
    matrices: tuple[Array, Array, Array, Array | None],
    z: Array | None,
    dt_bias: Array | None,
    initial_state: Array | None,
    cu_seqlens: Array,
    dt_softplus: bool,
    dt_limit: tuple[float, float],
) -> tuple[Array, Array]:
    """h = exp(dt A) h + dt x B^T, and y = (h C + D x) silu(z). Consecutive heads share a group of B and C.

    dt gets its bias, then the softplus, and then the limits.
    """
    a, b, c, d = matrices
    b, c = (_for_each_head(each, x) for each in (b, c))
    dt = np.clip(_time_steps(dt, dt_bias, dt_softplus), *dt_limit)
    updates = np.einsum("thp,thn->thpn", dt[..., None] * x, b)
    states, final = _recurrence(initial_state, np.exp(dt * a)[..., None, None], updates, cu_seqlens)
    return _skipped_and_gated(np.einsum("thpn,thn->thp", states, c), x, d, z), final


def selective_state_update(
    x: Array,
    dt: Array,
    matrices: tuple[Array, Array, Array, Array | None],
    z: Array | None,
    dt_bias: Array | None,
    state_indices: Array,
    state: Array,
    dt_softplus: bool,
) -> tuple[Array, Array]:
    """As `mamba2_chunk_scan`, for a few tokens of each row. The output is read before the state is rounded.

    A row with slot -1 changes no state, and its output means nothing.
    """
    a, b, c, d = matrices
    b, c = (_for_each_head(each, x)[..., None, :] for each in (b, c))
    dt, slots = _time_steps(dt, dt_bias, dt_softplus)[..., None], np.asarray(state_indices)
    h, reads, new_state = state[slots], [], state.copy()
    for t in range(x.shape[1]):
        h = np.exp(dt[:, t] * a) * h + dt[:, t] * x[:, t, ..., None] * b[:, t]
        reads.append((h * c[:, t]).sum(-1))
    new_state[slots[slots >= 0]] = h[slots >= 0]
    return _skipped_and_gated(np.stack(reads, 1), x, d, z), new_state


# Linear attention.


def gated_linear_attention(
    q: Array,
    k: Array,
    v: Array,
    g: Array,
    initial_state: Array | None,
    cu_seqlens: Array,
    scale: float | None,
    state_v_first: bool,
) -> tuple[Array, Array]:
    """S = diag(exp(g)) S + k v^T, and then o = scale q^T S. So a token sees itself, and its gate does not fade it."""
    initial = initial_state.mT if state_v_first and initial_state is not None else initial_state
    states, final = _recurrence(initial, np.exp(g)[..., None], np.einsum("thk,thv->thkv", k, v), cu_seqlens)
    out = np.einsum("thk,thkv->thv", q * (q.shape[2] ** -0.5 if scale is None else scale), states)
    return out, final.mT if state_v_first else final


def _corrections(k: Array, v: Array, g: Array, beta: Array, initial: Array | None) -> Array:
    """Of one sequence, with the heads first: u = beta (v - k^T S), where S is the decayed state that a token finds.

    S is a sum of the earlier k u^T, so these equations are a triangular system.
    """
    earlier = np.tri(k.shape[1], k=-1, dtype=bool)
    fading = np.exp(np.where(earlier[..., None], g[:, :, None], 0.0).cumsum(1))
    overlaps = k @ k.mT * fading[..., 0] if g.shape[2] == 1 else np.einsum("hic,hijc->hij", k, k[:, None] * fading)
    misses = v if initial is None else v - (k * np.exp(g.cumsum(1))) @ initial
    return np.linalg.solve(np.where(earlier, beta * overlaps, np.eye(len(earlier))), beta * misses)


def delta_rule(
    q: Array,
    k: Array,
    v: Array,
    g: Array,
    beta: Array,
    initial_state: Array | None,
    cu_seqlens: Array,
    scale: float | None,
    use_qk_l2norm: bool,
    state_v_first: bool,
) -> tuple[Array, Array]:
    """S = diag(exp(g)) S, then S += k u^T for the correction u = beta (v - k^T S), and then o = scale q^T S.

    That is linear attention on the corrections. Chunked kernels add them up so, and they cancel where keys repeat.
    `g` has one log decay for each head, or one for each of its key channels. Consecutive value heads share a key head.
    """
    q, k = (unit(each) if use_qk_l2norm else each for each in (q, k))
    q, k = (_for_each_head(each, v) for each in (q, k))
    g, corrections = g[..., None] if g.ndim == 2 else g, np.zeros_like(v)
    initial = initial_state.mT if state_v_first and initial_state is not None else initial_state
    for n, span in _spans(cu_seqlens):
        if span.start < span.stop:
            keys, values, gates, strengths = (each[span].swapaxes(0, 1) for each in (k, v, g, beta[..., None]))
            found = _corrections(keys, values, gates, strengths, None if initial is None else initial[n])
            corrections[span] = found.swapaxes(0, 1)
    return gated_linear_attention(q, k, corrections, g, initial_state, cu_seqlens, scale, state_v_first)
