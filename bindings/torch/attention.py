import torch
import torch.nn.functional as F
from torch import Tensor

from .fused import widened


def _lower_triangle(rows: int, columns: int, like: Tensor) -> Tensor:
    return torch.ones(rows, columns, dtype=torch.bool, device=like.device).tril()


def attention(
    query: Tensor, key: Tensor, value: Tensor, attn_mask: Tensor | None, is_causal: bool, scale: float | None
) -> Tensor:
    if is_causal and attn_mask is not None:  # torch takes one or the other
        attn_mask, is_causal = attn_mask & _lower_triangle(query.shape[2], key.shape[2], query), False
    grouped = query.shape[1] != key.shape[1]
    return F.scaled_dot_product_attention(query, key, value, attn_mask, 0.0, is_causal, scale=scale, enable_gqa=grouped)


def causal_softmax(x: Tensor) -> Tensor:
    return widened(x).where(_lower_triangle(x.shape[2], x.shape[3], x), -torch.inf).softmax(-1).to(x.dtype)


def multi_head_attention(
    x: Tensor,
    qkv: tuple[Tensor, Tensor | None],
    linear: tuple[Tensor, Tensor | None],
    ln: tuple[Tensor | None, Tensor | None],
    attn_mask: Tensor | None,
    num_heads: int,
    pre_layer_norm: bool,
    epsilon: float,
    add_residual: bool,
    transpose_qkv_wb: bool,
) -> Tensor:
    rows, width = widened(x), x.shape[2]
    qkv_bias, linear_bias, ln_scale, ln_bias = (
        None if each is None else widened(each).flatten() for each in (qkv[1], linear[1], *ln)
    )
    hidden = F.layer_norm(rows, [width], ln_scale, ln_bias, epsilon) if pre_layer_norm else rows
    heads = F.linear(hidden, widened(qkv[0].T if transpose_qkv_wb else qkv[0].flatten(0, 2)), qkv_bias)
    query, key, value = heads.unflatten(2, (3, num_heads, width // num_heads)).permute(2, 0, 3, 1, 4)
    logits = query @ key.mT * query.shape[3] ** -0.5
    weights = (logits if attn_mask is None else logits + attn_mask).softmax(-1)
    out = F.linear((weights @ value).transpose(1, 2).flatten(2), widened(linear[0].T), linear_bias)
    out = out + rows if add_residual else out
    return (out if pre_layer_norm else F.layer_norm(out, [width], ln_scale, ln_bias, epsilon)).to(x.dtype)
