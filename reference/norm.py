import numpy as np
from scipy import special

from .arrays import Array, Mark, axes_of, unmarked
from .reduction import mean


def rms_norm(x: Array, weight: Array | None, eps: float, stored: Mark = unmarked) -> Array:
    """Over the last axis, with eps under the root. Llama's kernels round before they apply the weight."""
    normalised = x / np.sqrt(mean(x * x, -1, keepdim=True) + eps)
    return normalised if weight is None else stored(normalised) * weight


def gemma_rms_norm(x: Array, weight: Array, eps: float) -> Array:
    """The scale is one plus the weight. Neither factor is rounded before the product."""
    return rms_norm(x, 1 + weight, eps)


def gated_rms_norm(
    x: Array, gate: Array, weight: Array | None, groups: int, eps: float, activation: str, norm_before_gate: bool
) -> Array:
    """Each of `groups` runs of the last axis has its own norm. The weight always comes after the norm."""
    factor = special.expit(gate) if activation == "sigmoid" else gate * special.expit(gate)
    grouped = (x if norm_before_gate else x * factor).reshape(*x.shape[:-1], groups, x.shape[-1] // groups)
    normalised = rms_norm(grouped, None, eps).reshape(x.shape)
    scaled = normalised if weight is None else normalised * weight
    return scaled * factor if norm_before_gate else scaled


def layer_norm(x: Array, weight: Array | None, bias: Array | None, eps: float) -> Array:
    """Over the last axis, with the biased variance."""
    scaled = rms_norm(x - mean(x, -1, keepdim=True), weight, eps)
    return scaled if bias is None else scaled + bias


def add_rms_norm(
    x: Array, residual: Array, weight: Array | None, eps: float, stored: Mark = unmarked
) -> tuple[Array, Array]:
    """The normalised sum, and the sum."""
    total = x + residual
    return rms_norm(stored(total), weight, eps, stored), total


def dropped_sum(x: Array, residual: Array, bias: Array | None, dropout_rate: float, training: bool, mode: str) -> Array:
    """The residual plus dropout(x + bias), for a dropout that is not random."""
    kept = 1 - dropout_rate if training or mode == "downscale_in_infer" else 1.0
    return residual + kept * (x if bias is None else x + bias)


def bias_dropout_residual_layer_norm(
    x: Array,
    residual: Array,
    bias: Array | None,
    ln_scale: Array | None,
    ln_bias: Array | None,
    dropout_rate: float,
    ln_epsilon: float,
    training: bool,
    mode: str,
    stored: Mark = unmarked,
) -> Array:
    total = stored(dropped_sum(x, residual, bias, dropout_rate, training, mode))
    return layer_norm(total, ln_scale, ln_bias, ln_epsilon)


def normalize(x: Array, p: float = 2.0, axis: int = -1, eps: float = 1e-12) -> Array:
    """Divided by the p-norm, or by `eps` if that is larger."""
    sizes, axes = np.abs(x), axes_of(x, axis)
    if p == np.inf:
        return x / sizes.max(axes, keepdims=True, initial=eps)
    return x / np.maximum((sizes**p).sum(axes, keepdims=True) ** (1 / p), eps)


def l2_norm_eps(x: Array, eps: float) -> Array:
    """Over the last axis, with eps under the root, so that a row of zeros stays zero."""
    return x / np.sqrt((x * x).sum(-1, keepdims=True) + eps)


def clip_by_norm(x: Array, max_norm: float) -> Array:
    """Scaled down, if the Euclidean norm of all the elements is over `max_norm`."""
    return x * (max_norm / np.maximum(np.sqrt(np.vdot(x, x)), max_norm))
