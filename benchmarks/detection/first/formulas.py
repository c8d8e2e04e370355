"""Each op as plain torch, in the dtype that it is given. None changes its inputs."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from .tools import Axes, Pair, along, as_rows, kept, pair, shift_of


def silu(x: Tensor) -> Tensor:
    return x * x.sigmoid()


def swiglu(x: Tensor, y: Tensor) -> Tensor:
    return silu(x) * y


def gelu(x: Tensor, approximate: str = "none") -> Tensor:
    if approximate == "tanh":
        return x * torch.sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x * x * x))
    return x * 0.5 * torch.erfc(-x * math.sqrt(0.5))


def geglu(x: Tensor, y: Tensor, approximate: str = "none") -> Tensor:
    return gelu(x, approximate) * y


def softplus(x: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    scaled = beta * x
    tail = torch.where(scaled > 0, -scaled, scaled).exp().log1p() / beta
    return torch.where(scaled > threshold, x, torch.where(scaled > 0, x + tail, tail))


def leaky_relu(x: Tensor, negative_slope: float = 0.01) -> Tensor:
    return torch.where(x > 0, x, x * negative_slope)


def softmax(x: Tensor, axis: int = -1) -> Tensor:
    return x.softmax(axis)


def log_softmax(x: Tensor, axis: int = -1) -> Tensor:
    return x.log_softmax(axis)


def causal(queries: int, keys: int, shift: int = 0) -> Tensor:
    return torch.arange(keys) <= torch.arange(queries)[:, None] + shift


def softmax_mask_fuse_upper_triangle(x: Tensor) -> Tensor:
    return x.masked_fill(~causal(*x.shape[-2:]), -math.inf).softmax(-1)


def affine(x: Tensor, weight: Tensor | None, bias: Tensor | None = None, trailing: int = 0) -> Tensor:
    x = x if weight is None else x * weight[(..., *[None] * trailing)]
    return x if bias is None else x + bias[(..., *[None] * trailing)]


def rms_norm(x: Tensor, weight: Tensor | None = None, eps: float = 1e-6) -> Tensor:
    return affine(x / (x.square().mean(-1, keepdim=True) + eps).sqrt(), weight)


def layer_norm(x: Tensor, weight: Tensor | None = None, bias: Tensor | None = None, eps: float = 1e-5) -> Tensor:
    return affine(rms_norm(x - x.mean(-1, keepdim=True), None, eps), weight, bias)


def add_rms_norm(x: Tensor, residual: Tensor, weight: Tensor | None = None, eps: float = 1e-6) -> tuple[Tensor, Tensor]:
    total = x + residual
    return rms_norm(total, weight, eps), total


def group_rows(x: Tensor, groups: int) -> Tensor:
    return x.reshape(len(x), groups, math.prod(x.shape[1:]) // groups)


def group_norm(
    x: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    num_groups: int = 2,
    eps: float = 1e-5,
    data_format: str = "NCHW",
) -> Tensor:
    if data_format == "NHWC":
        return group_norm(x.movedim(-1, 1), weight, bias, num_groups, eps).movedim(1, -1)
    return affine(layer_norm(group_rows(x, num_groups), eps=eps).reshape(x.shape), weight, bias, x.ndim - 2)


def batch_norm(
    x: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
    data_format: str = "NCHW",
) -> tuple[Tensor, Tensor, Tensor]:
    axis = 1 if data_format == "NCHW" else -1
    x, centre, spread = x.movedim(axis, -1), running_mean, running_var
    if training and x.numel():
        rows = x.flatten(0, -2)
        centre = rows.mean(0)
        spread = (rows - centre).square().mean(0)
        running_mean = (1 - momentum) * running_mean + momentum * centre.detach()
        running_var = (1 - momentum) * running_var + momentum * spread.detach() * len(rows) / (len(rows) - 1)
    return affine((x - centre) / (spread + eps).sqrt(), weight, bias).movedim(-1, axis), running_mean, running_var


def reduced(losses: Tensor, reduction: str) -> Tensor:
    if reduction == "none":
        return losses
    return losses.sum() / {"sum": 1, "mean": losses.numel(), "batchmean": len(torch.atleast_1d(losses))}[reduction]


def nll(
    logs: Tensor, target: Tensor, weight: Tensor | None, ignore_index: int, reduction: str, label_smoothing: float
) -> Tensor:
    """Of log-probabilities along the last axis."""
    counted = target != ignore_index
    classes = torch.where(counted, target, 0)
    losses = -logs.gather(-1, classes[..., None])[..., 0]
    if label_smoothing:
        losses = (1 - label_smoothing) * losses - label_smoothing * logs.mean(-1)
    weights = counted if weight is None else torch.where(counted, weight[classes], 0)
    losses = torch.where(counted, weights * losses, 0)
    return losses.sum() / weights.sum() if reduction == "mean" else reduced(losses, reduction)


def cross_entropy(
    x: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    return nll(x.movedim(1, -1).log_softmax(-1), target, weight, ignore_index, reduction, label_smoothing)


def linear_cross_entropy(
    x: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    linear_bias: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    logits = linear(x, linear_weight.T, linear_bias)
    return cross_entropy(logits, target, None, ignore_index, reduction, label_smoothing)


def kl_div(x: Tensor, target: Tensor, reduction: str = "mean", log_target: bool = False) -> Tensor:
    return reduced(target.exp() * (target - x) if log_target else target.xlogy(target) - target * x, reduction)


def mse_loss(x: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    return reduced((x - target).square(), reduction)


def huber_loss(x: Tensor, target: Tensor, reduction: str = "none", delta: float = 1.0) -> Tensor:
    gap = x - target
    inner = gap.clamp(-delta, delta)
    return reduced(torch.where(gap.abs() <= delta, inner * inner / 2, delta * (gap.abs() - delta / 2)), reduction)


def per_query_head(shared: Tensor, query: Tensor) -> Tensor:
    return shared.repeat_interleave(max(query.shape[1] // max(shared.shape[1], 1), 1), 1)


def visible_keys(query: Tensor, key: Tensor, attn_mask: Tensor | None, is_causal: bool, shift: int = 0) -> Tensor:
    queries, keys = query.shape[2], key.shape[2]
    visible = causal(queries, keys, shift) if is_causal else torch.ones(1, keys, dtype=torch.bool)
    return visible if attn_mask is None else visible & attn_mask


def scores(query: Tensor, key: Tensor, visible: Tensor, scale: float | None) -> Tensor:
    scale = query.shape[3] ** -0.5 if scale is None else scale
    return query @ per_query_head(key, query).mT * scale + torch.where(visible, 0, -math.inf)


def attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    visible = visible_keys(query, key, attn_mask, is_causal)
    logits = scores(query, key, visible, scale)
    weights = (logits - shift_of(logits)).exp()
    return weights @ per_query_head(value, query) / (weights.sum(-1, keepdim=True) + ~visible.any(-1, keepdim=True))


def rotary_embedding(
    x: Tensor, cos: Tensor, sin: Tensor, position_ids: Tensor | None = None, interleaved: bool = False
) -> Tensor:
    rows, half = slice(x.shape[1]) if position_ids is None else position_ids, cos.shape[1]
    cos, sin = cos[rows].unsqueeze(-2), sin[rows].unsqueeze(-2)
    turned = x[..., : 2 * half]
    first, second = (turned[..., ::2], turned[..., 1::2]) if interleaved else (turned[..., :half], turned[..., half:])
    both = torch.stack([first * cos - second * sin, second * cos + first * sin], -1 if interleaved else -2)
    return torch.cat([both.flatten(-2), x[..., 2 * half :]], -1)


def oriented(x: Tensor, transpose: bool) -> Tensor:
    return x.mT if transpose and x.ndim > 1 else x


def matmul(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    x, y = oriented(x, transpose_x), oriented(y, transpose_y)
    # Products of int8 values are exact in float64.
    return x @ y if x.is_floating_point() else (x.double() @ y.double()).int()


def bmm(x: Tensor, y: Tensor) -> Tensor:
    return x @ y


def addmm(input: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    return beta * input + alpha * (x @ y)


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return affine(x @ weight, None, bias)


def scaled_matmul_fp8(a: Tensor, b: Tensor, scale_a: Tensor, scale_b: Tensor, bias: Tensor | None = None) -> Tensor:
    return linear(a * scale_a, b * scale_b, bias)


def embedding(index: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    rows = weight.index_select(0, index.reshape(-1)).reshape(*index.shape, weight.shape[1])
    return rows if padding_idx is None else rows.masked_fill((index == padding_idx % len(weight))[..., None], 0)


def index_add(x: Tensor, index: Tensor, source: Tensor, axis: int = 0) -> Tensor:
    return x.index_add(axis, index, source)


def sum(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    return kept(as_rows(x, axis).sum(-1), x, axis, keepdim)


def mean(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    return kept(as_rows(x, axis).mean(-1), x, axis, keepdim)


def var(x: Tensor, axis: Axes = None, correction: float = 1, keepdim: bool = False) -> Tensor:
    rows = as_rows(x, axis)
    freedom = rows.shape[-1] - correction
    squares = (rows - rows.mean(-1, keepdim=True)).square().sum(-1)
    return kept(squares / (freedom if freedom > 0 else math.nan), x, axis, keepdim)


def logsumexp(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    rows = as_rows(x, axis)
    shift = shift_of(rows)
    return kept((rows - shift).exp().sum(-1).log() + shift[..., 0], x, axis, keepdim)


def argmax(x: Tensor, axis: int | None = -1, keepdim: bool = False) -> Tensor:
    return kept(as_rows(x, axis).argmax(-1), x, axis, keepdim)


def cumsum(x: Tensor, axis: int | None = -1) -> Tensor:
    return along(lambda rows: rows.cumsum(-1), x, axis)


def cumprod(x: Tensor, axis: int | None = -1) -> Tensor:
    return along(lambda rows: rows.cumprod(-1), x, axis)


def cummax(x: Tensor, axis: int = -1) -> tuple[Tensor, Tensor]:
    return tuple(x.cummax(axis))


def sort(x: Tensor, axis: int = -1, descending: bool = False, stable: bool = False) -> tuple[Tensor, Tensor]:
    return tuple(x.sort(dim=axis, descending=descending, stable=True))


def argsort(x: Tensor, axis: int = -1, descending: bool = False, stable: bool = False) -> Tensor:
    return sort(x, axis, descending, stable)[1]


def topk(x: Tensor, k: int, axis: int = -1, largest: bool = True) -> tuple[Tensor, Tensor]:
    return tuple(x.topk(k, axis, largest))


def margins(weight: Tensor, padding: Pair | str, dilation: Pair) -> list[int]:
    """Left, right, top and bottom. "same" puts an odd cell at the end."""
    if padding != "same":
        top, left = pair(padding)
        return [left, left, top, top]
    down, across = ((size - 1) * gap for size, gap in zip(weight.shape[2:], pair(dilation), strict=True))
    return [across // 2, across - across // 2, down // 2, down - down // 2]


def patches(x: Tensor, size: Sequence[int], stride: Pair, dilation: Pair) -> Tensor:
    """[batch, channels, rows, columns, window rows, window columns]."""
    for axis, length, step, gap in zip((2, 3), size, pair(stride), pair(dilation), strict=True):
        x = x.unfold(axis, (length - 1) * gap + 1, step)[..., ::gap]
    return x


def conv2d(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Pair = 1,
    padding: Pair | str = 0,
    dilation: Pair = 1,
    groups: int = 1,
) -> Tensor:
    found = patches(functional.pad(x, margins(weight, padding, dilation)), weight.shape[2:], stride, dilation)
    places, terms = found.shape[2:4], math.prod(weight.shape[1:])
    columns = found.permute(0, 1, 4, 5, 2, 3).reshape(len(x), groups, terms, math.prod(places))
    out = weight.reshape(groups, len(weight) // groups, terms) @ columns
    return affine(out.reshape(len(x), len(weight), *places), None, bias, 2)


def planes(x: Tensor) -> Tensor:
    """One channel to a sample, as torch's pools refuse to have no channels."""
    return x.flatten(0, 1).unsqueeze(1)


def avg_pool2d(
    x: Tensor,
    kernel_size: Pair = 2,
    stride: Pair | None = None,
    padding: Pair = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    out = functional.avg_pool2d(planes(x), kernel_size, stride or kernel_size, padding, ceil_mode, count_include_pad)
    return out.reshape(*x.shape[:2], *out.shape[2:])


def max_pool2d_with_index(
    x: Tensor, kernel_size: Pair = 2, stride: Pair | None = None, padding: Pair = 0, ceil_mode: bool = False
) -> tuple[Tensor, Tensor]:
    _, at = functional.max_pool2d_with_indices(planes(x.detach()), kernel_size, stride, padding, 1, ceil_mode)
    at = at.reshape(*x.shape[:2], *at.shape[2:])
    return x.flatten(2).gather(2, at.flatten(2)).reshape(at.shape), at


def adamw(
    param: Tensor,
    gradient: Tensor,
    exp_avg: Tensor,
    exp_avg_sq: Tensor,
    step: int = 1,
    lr: float = 1e-3,
    beta1: float = 0.9,
    beta2: float = 0.999,
    eps: float = 1e-8,
    weight_decay: float = 0.01,
    maximize: bool = False,
) -> tuple[Tensor, Tensor, Tensor]:
    exp_avg = beta1 * exp_avg + (1 - beta1) * (-gradient if maximize else gradient)
    exp_avg_sq = beta2 * exp_avg_sq + (1 - beta2) * gradient * gradient
    update = exp_avg / (1 - beta1**step) / ((exp_avg_sq / (1 - beta2**step)).sqrt() + eps)
    return param * (1 - lr * weight_decay) - lr * update, exp_avg, exp_avg_sq


def per_channel(values: Tensor, x: Tensor, axis: int) -> Tensor:
    return values[(..., *[None] * (x.ndim - 1 - axis % x.ndim))] if values.ndim else values


def saturated(levels: Tensor, to: torch.dtype) -> Tensor:
    return levels.nan_to_num().clamp(torch.iinfo(to).min, torch.iinfo(to).max).to(to)


def quantize(x: Tensor, scale: Tensor, zero_point: Tensor, axis: int = -1, to: torch.dtype = torch.int8) -> Tensor:
    return saturated((x / per_channel(scale, x, axis)).round() + per_channel(zero_point, x, axis), to)


def dequantize(x: Tensor, scale: Tensor, zero_point: Tensor, axis: int = -1) -> Tensor:
    return (x.long() - per_channel(zero_point, x, axis).long()) * per_channel(scale, x, axis)
