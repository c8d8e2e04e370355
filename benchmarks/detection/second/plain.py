"""Each op written plainly, in the type of its inputs and without side effects. Kernels and witnesses build on these."""

import math

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from .tools import INF, Axes, Maybe, along, as_rows, kept, top_of


def sigmoid(x: Tensor) -> Tensor:
    """Keeps both tails in its derivatives."""
    return torch.where(x > 0, 1 - torch.sigmoid(-x), torch.sigmoid(x))


def silu(x: Tensor) -> Tensor:
    return x * sigmoid(x)


def swiglu(x: Tensor, y: Tensor) -> Tensor:
    return silu(x) * y


def gelu(x: Tensor, approximate: str = "none") -> Tensor:
    if approximate == "tanh":
        return x * sigmoid(math.sqrt(8 / math.pi) * (x + 0.044715 * x * x * x))
    return x * (0.5 * torch.erfc(-x * math.sqrt(0.5)))


def softplus(x: Tensor, beta: float = 1.0, threshold: float = 20.0) -> Tensor:
    tail = torch.where(x > 0, -x, x).mul(beta).exp().log1p() / beta
    return torch.where(beta * x > threshold, x, torch.where(x > 0, x, 0.0) + tail)


def leaky_relu(x: Tensor, negative_slope: float = 0.01) -> Tensor:
    return torch.where(x > 0, x, negative_slope * x)


def add(x: Tensor, y: Tensor) -> Tensor:
    return x + y


def softmax(x: Tensor, axis: int = -1) -> Tensor:
    return torch.softmax(x, axis)


def log_softmax(x: Tensor, axis: int = -1) -> Tensor:
    return torch.log_softmax(x, axis)


def lower_triangle(rows: int, columns: int, shift: int = 0) -> Tensor:
    return torch.arange(columns) <= torch.arange(rows)[:, None] + shift


def softmax_mask_fuse_upper_triangle(x: Tensor) -> Tensor:
    return torch.softmax(torch.where(lower_triangle(*x.shape[-2:]), x, -INF), -1)


def affine(x: Tensor, weight: Maybe, bias: Maybe = None, trailing: int = 0) -> Tensor:
    index = (..., *[None] * trailing)
    x = x if weight is None else x * weight[index]
    return x if bias is None else x + bias[index]


def rms_norm(x: Tensor, weight: Maybe = None, eps: float = 1e-6) -> Tensor:
    return affine(x / (x.square().mean(-1, keepdim=True) + eps).sqrt(), weight)


def layer_norm(x: Tensor, weight: Maybe = None, bias: Maybe = None, eps: float = 1e-5) -> Tensor:
    return affine(rms_norm(x - x.mean(-1, keepdim=True), None, eps), weight, bias)


def add_rms_norm(x: Tensor, residual: Tensor, weight: Maybe = None, eps: float = 1e-6) -> tuple[Tensor, Tensor]:
    total = x + residual
    return rms_norm(total, weight, eps), total


def group_norm(
    x: Tensor,
    weight: Maybe = None,
    bias: Maybe = None,
    num_groups: int = 2,
    eps: float = 1e-5,
    data_format: str = "NCHW",
) -> Tensor:
    axis = 1 if data_format == "NCHW" else -1
    x = x.movedim(axis, 1)
    rows = x.reshape(len(x), num_groups, math.prod(x.shape[1:]) // num_groups)
    return affine(layer_norm(rows, eps=eps).reshape(x.shape), weight, bias, x.ndim - 2).movedim(1, axis)


def batch_norm(
    x: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Maybe = None,
    bias: Maybe = None,
    training: bool = True,
    momentum: float = 0.1,
    eps: float = 1e-5,
    data_format: str = "NCHW",
    correction: int = 1,
) -> tuple[Tensor, Tensor, Tensor]:
    axis = 1 if data_format == "NCHW" else -1
    x, mean, variance = x.movedim(axis, -1), running_mean, running_var
    if training and x.numel():
        rows = x.reshape(-1, x.shape[-1])
        mean, count = rows.mean(0), len(rows)
        variance = (rows - mean).square().mean(0)
        running_mean = (1 - momentum) * running_mean + momentum * mean.detach()
        running_var = (1 - momentum) * running_var + momentum * variance.detach() * count / (count - correction)
    return affine((x - mean) / (variance + eps).sqrt(), weight, bias).movedim(-1, axis), running_mean, running_var


def clip_by_norm(x: Tensor, max_norm: float = 1.0) -> Tensor:
    return x * (max_norm / x.square().sum().sqrt().clamp(min=max_norm))


def per_query_head(shared: Tensor, query: Tensor) -> Tensor:
    return shared.repeat_interleave(max(query.shape[1] // max(shared.shape[1], 1), 1), 1)


def visible(query: Tensor, key: Tensor, attn_mask: Maybe, is_causal: bool) -> Tensor:
    queries, keys = query.shape[2], key.shape[2]
    seen = lower_triangle(queries, keys) if is_causal else torch.ones(1, keys, dtype=torch.bool)
    return seen if attn_mask is None else seen & attn_mask


def logits(query: Tensor, key: Tensor, seen: Tensor, scale: float | None) -> Tensor:
    scale = max(query.shape[-1], 1) ** -0.5 if scale is None else scale
    return query @ key.mT * scale + torch.where(seen, 0.0, -INF)


def attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Maybe = None,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    seen = visible(query, key, attn_mask, is_causal)
    scores, empty = logits(query, per_query_head(key, query), seen, scale), ~seen.any(-1, keepdim=True)
    weights = (scores - torch.where(empty, 0.0, top_of(scores))).exp()
    return weights @ per_query_head(value, query) / (weights.sum(-1, keepdim=True) + empty)


def rotary_embedding(
    x: Tensor, cos: Tensor, sin: Tensor, position_ids: Maybe = None, interleaved: bool = False
) -> Tensor:
    rows, half = slice(x.shape[1]) if position_ids is None else position_ids, cos.shape[1]
    cos, sin, turned = cos[rows].unsqueeze(-2), sin[rows].unsqueeze(-2), x[..., : 2 * half]
    a, b = (turned[..., ::2], turned[..., 1::2]) if interleaved else (turned[..., :half], turned[..., half:])
    turned = torch.stack([a * cos - b * sin, b * cos + a * sin], -1 if interleaved else -2).flatten(-2)
    return torch.cat([turned, x[..., 2 * half :]], -1)


def reduced(losses: Tensor, reduction: str) -> Tensor:
    if reduction == "none":
        return losses
    return losses.sum() / {"sum": 1, "mean": losses.numel(), "batchmean": len(torch.atleast_1d(losses))}[reduction]


def class_losses(logs: Tensor, classes: Tensor, smoothing: float, axis: int) -> Tensor:
    losses = -logs.gather(axis, classes.unsqueeze(axis)).squeeze(axis)
    return (1 - smoothing) * losses - smoothing * logs.mean(axis) if smoothing else losses


def classes_of(target: Tensor, ignore_index: int) -> Tensor:
    return torch.where(target == ignore_index, 0, target)


def class_weights(target: Tensor, weight: Maybe, ignore_index: int) -> Tensor:
    counted = target != ignore_index
    return counted if weight is None else torch.where(counted, weight[classes_of(target, ignore_index)], 0.0)


def class_reduced(losses: Tensor, target: Tensor, weight: Maybe, ignore_index: int, reduction: str) -> Tensor:
    weights = class_weights(target, weight, ignore_index)
    losses = torch.where(target != ignore_index, weights * losses, 0.0)
    return losses.sum() / weights.sum() if reduction == "mean" else reduced(losses, reduction)


def cross_entropy(
    x: Tensor,
    target: Tensor,
    weight: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    axis: int = 1,
) -> Tensor:
    losses = class_losses(x.log_softmax(axis), classes_of(target, ignore_index), label_smoothing, axis)
    return class_reduced(losses, target, weight, ignore_index, reduction)


def linear_cross_entropy(
    x: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    linear_bias: Maybe = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    return cross_entropy(
        linear(x, linear_weight.T, linear_bias), target, None, ignore_index, reduction, label_smoothing
    )


def kl_div(x: Tensor, target: Tensor, reduction: str = "mean", log_target: bool = False) -> Tensor:
    return reduced(target.exp() * (target - x) if log_target else target.xlogy(target) - target * x, reduction)


def mse_loss(x: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    return reduced((x - target).square(), reduction)


def binary_cross_entropy_with_logits(
    x: Tensor, target: Tensor, weight: Maybe = None, pos_weight: Maybe = None, reduction: str = "mean"
) -> Tensor:
    losses = -affine(target, pos_weight) * logsigmoid(x) - (1 - target) * logsigmoid(-x)
    return reduced(affine(losses, weight), reduction)


def turned(x: Tensor, transpose: bool) -> Tensor:
    return x.mT if transpose and x.ndim > 1 else x


def matmul(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    if not (x.is_floating_point() or x.is_complex()):
        x, y = x.double(), y.double()
    return turned(x, transpose_x) @ turned(y, transpose_y)


def bmm(x: Tensor, y: Tensor) -> Tensor:
    return x @ y


def linear(x: Tensor, weight: Tensor, bias: Maybe = None) -> Tensor:
    return affine(x @ weight, None, bias)


def addmm(addend: Tensor, x: Tensor, y: Tensor, beta: float = 1.0, alpha: float = 1.0) -> Tensor:
    return beta * addend + alpha * (x @ y)


def scaled_matmul_fp8(a: Tensor, b: Tensor, scale_a: Tensor, scale_b: Tensor, bias: Maybe = None) -> Tensor:
    return linear(a * scale_a, b * scale_b, bias)


def embedding(index: Tensor, weight: Tensor, padding_idx: int | None = None) -> Tensor:
    rows = weight.index_select(0, index.reshape(-1)).reshape(*index.shape, weight.shape[1])
    return rows if padding_idx is None else torch.where((index == padding_idx % len(weight))[..., None], 0.0, rows)


def index_add(x: Tensor, index: Tensor, source: Tensor, axis: int = 0) -> Tensor:
    return x.index_add(axis, index, source)


def segment_sum(data: Tensor, segment_ids: Tensor) -> Tensor:
    count = int(segment_ids.max()) + 1 if len(segment_ids) else 0
    return data.new_zeros(count, *data.shape[1:]).index_add(0, segment_ids.long(), data)


def sum_(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    return kept(as_rows(x, axis).sum(-1), x, axis, keepdim)


def max_(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    return kept(as_rows(x, axis).amax(-1), x, axis, keepdim)


def argmax(x: Tensor, axis: int | None = -1, keepdim: bool = False) -> Tensor:
    return kept(as_rows(x, axis).argmax(-1), x, axis, keepdim)


def freedom(count: int, correction: float) -> float:
    return count - correction if count > correction else math.nan


def var(x: Tensor, axis: Axes = None, correction: float = 1, keepdim: bool = False) -> Tensor:
    rows = as_rows(x, axis)
    squares = (rows - rows.mean(-1, keepdim=True)).square().sum(-1)
    return kept(squares / freedom(rows.shape[-1], correction), x, axis, keepdim)


def logsumexp(x: Tensor, axis: Axes = None, keepdim: bool = False) -> Tensor:
    rows = as_rows(x, axis)
    top = top_of(rows).nan_to_num(0.0, 0.0, 0.0)
    return kept((rows - top).exp().sum(-1).log() + top[..., 0], x, axis, keepdim)


def cumsum(x: Tensor, axis: int | None = -1) -> Tensor:
    return along(lambda rows: rows.cumsum(-1), x, axis)


def cumprod(x: Tensor, axis: int | None = -1) -> Tensor:
    return along(lambda rows: rows.cumprod(-1), x, axis)


def sort(x: Tensor, axis: int = -1, descending: bool = False, stable: bool = False) -> tuple[Tensor, Tensor]:
    return tuple(x.sort(dim=axis, descending=descending, stable=stable))


def topk(x: Tensor, k: int, axis: int = -1, largest: bool = True) -> tuple[Tensor, Tensor]:
    return tuple(x.topk(k, axis, largest))


def per_channel(values: Tensor, x: Tensor, axis: int) -> Tensor:
    return values.reshape(len(values), *[1] * (x.ndim - 1 - axis % x.ndim)) if values.ndim else values


def saturated(levels: Tensor, to: torch.dtype) -> Tensor:
    return levels.nan_to_num().clamp(torch.iinfo(to).min, torch.iinfo(to).max).to(to).contiguous()


def quantize(x: Tensor, scale: Tensor, zero_point: Tensor, axis: int = -1, to: torch.dtype = torch.int8) -> Tensor:
    return saturated((x / per_channel(scale, x, axis)).round() + per_channel(zero_point, x, axis), to)


def dequantize(x: Tensor, scale: Tensor, zero_point: Tensor, axis: int = -1) -> Tensor:
    return (x.double() - per_channel(zero_point, x, axis).double()) * per_channel(scale, x, axis)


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
    corrections: tuple[float, float] | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    first, second = corrections or (1 - beta1**step, 1 - beta2**step)
    exp_avg = beta1 * exp_avg + (1 - beta1) * (-gradient if maximize else gradient)
    exp_avg_sq = beta2 * exp_avg_sq + (1 - beta2) * gradient * gradient
    update = exp_avg / first / ((exp_avg_sq / second).sqrt() + eps)
    return param * (1 - lr * weight_decay) - lr * update, exp_avg, exp_avg_sq
