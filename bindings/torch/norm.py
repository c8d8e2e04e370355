from torch import Tensor
from torch.nn import functional

from .indexing import widened


def clip_by_norm(x: Tensor, max_norm: float) -> Tensor:
    norm = widened(x).square().sum().sqrt()
    return (widened(x) * (max_norm / norm.clamp(min=max_norm))).to(x.dtype)


def l2_norm_eps(x: Tensor, eps: float) -> Tensor:
    rows = widened(x)
    return (rows * (rows.square().sum(-1, keepdim=True) + eps).rsqrt()).to(x.dtype)


def gemma_rms_norm(x: Tensor, weight: Tensor, eps: float) -> Tensor:
    return functional.rms_norm(widened(x), x.shape[-1:], widened(weight) + 1, eps).to(x.dtype)


def gated_rms_norm(
    x: Tensor, gate: Tensor, weight: Tensor | None, groups: int, eps: float, activation: str, norm_before_gate: bool
) -> Tensor:
    opening = widened(gate).sigmoid() if activation == "sigmoid" else functional.silu(widened(gate))
    rows = widened(x) if norm_before_gate else widened(x) * opening
    size = x.shape[-1] // groups
    out = functional.rms_norm(rows.unflatten(-1, (groups, size)), [size], None, eps).flatten(-2)
    out = out if weight is None else out * widened(weight)
    return (out * opening if norm_before_gate else out).to(x.dtype)


def add_rms_norm(x: Tensor, residual: Tensor, weight: Tensor | None, eps: float) -> tuple[Tensor, Tensor]:
    total = widened(x) + residual
    out = functional.rms_norm(total, x.shape[-1:], None if weight is None else widened(weight), eps)
    return out.to(x.dtype), total.to(x.dtype)


def bias_dropout_residual_layer_norm(
    x: Tensor,
    residual: Tensor,
    bias: Tensor | None,
    ln_scale: Tensor | None,
    ln_bias: Tensor | None,
    dropout_rate: float,
    ln_epsilon: float,
    training: bool,
    mode: str,
) -> Tensor:
    dropped = functional.dropout(widened(x) if bias is None else widened(x) + bias, dropout_rate, training)
    if mode == "downscale_in_infer":
        dropped = dropped * (1 - dropout_rate)
    scale, shift = (None if each is None else widened(each) for each in (ln_scale, ln_bias))
    return functional.layer_norm(residual + dropped, x.shape[-1:], scale, shift, ln_epsilon).to(x.dtype)
