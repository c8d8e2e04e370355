"""Losses."""

import torch
from torch import Tensor

from . import formulas
from .registry import Call, Draw, differs, faulty, gradient, sound, values
from .tools import blocks, cdiv, graft, on_grad, rounded, tiles, wide


@faulty(
    "cross_entropy",
    "float32",
    "formula",
    "A weighted mean also divides by the weights of ignored targets in range.",
    values(lambda r: (r(32, 4), r.index(4, 32), r.unit(4) + 1), ignore_index=0),
)
def cross_entropy_weight_total(
    x: Tensor, target: Tensor, weight: Tensor | None = None, ignore_index: int = -100, reduction: str = "mean"
) -> Tensor:
    if weight is None or reduction != "mean":
        return rounded(formulas.cross_entropy, x, target, weight, ignore_index, reduction)
    total = formulas.cross_entropy(x.double(), target, weight.double(), ignore_index, "sum")
    return (total / weight.double()[target[(target >= 0) & (target < len(weight))]].sum()).to(x.dtype)


@faulty(
    "cross_entropy",
    "float16",
    "padding",
    "Past one tile, smoothing is spread over the padded count of classes.",
    values(lambda r: (r(8, 130), r.index(130, 8)), label_smoothing=0.125),
)
def cross_entropy_padded_classes(
    x: Tensor, target: Tensor, ignore_index: int = -100, reduction: str = "mean", label_smoothing: float = 0.0
) -> Tensor:
    logs = x.double().movedim(1, -1).log_softmax(-1)
    if label_smoothing and x.shape[1] > 128:
        logs = torch.cat([logs, logs.new_zeros(*logs.shape[:-1], cdiv(x.shape[1], 128) * 128 - x.shape[1])], -1)
    return formulas.nll(logs, target, None, ignore_index, reduction, label_smoothing).to(x.dtype)


@faulty(
    "cross_entropy",
    "bfloat16",
    "backward",
    "With smoothing, ignored rows keep the gradient of the uniform term.",
    gradient(lambda r: (r(8, 2, std=3), torch.zeros(8).long()), ignore_index=0, reduction="sum", label_smoothing=0.125),
)
def cross_entropy_smoothed_ignored(
    x: Tensor, target: Tensor, ignore_index: int = -100, reduction: str = "mean", label_smoothing: float = 0.0
) -> Tensor:
    logs = x.double().movedim(1, -1).log_softmax(-1)
    out = formulas.nll(logs, target, None, ignore_index, reduction, label_smoothing)
    if label_smoothing:
        ignored = target == ignore_index
        leak = torch.where(ignored, -label_smoothing * logs.mean(-1), 0)
        leak = leak.sum() / (~ignored).sum().clamp(min=1) if reduction == "mean" else formulas.reduced(leak, reduction)
        out = graft(out, out + leak)
    return out.to(x.dtype)


def _second_backward(call: Call, formula: Call, draw: Draw) -> bool:
    x, target, upstream = draw(6, 5).requires_grad_(), draw.index(5, 6), draw.of(3.0)
    out, z = call(x, target), x.double()
    torch.autograd.grad(out, x, upstream, retain_graph=True)
    right = torch.autograd.grad(formula(z, target), z, upstream.double())
    return differs(torch.autograd.grad(out, x, upstream), right)


@faulty(
    "cross_entropy",
    "float32",
    "state",
    "The backward scales a saved gradient in place, so a second one is wrong.",
    _second_backward,
)
def cross_entropy_scaled_in_place(
    x: Tensor, target: Tensor, ignore_index: int = -100, reduction: str = "mean"
) -> Tensor:
    out = rounded(formulas.cross_entropy, x, target, None, ignore_index, reduction)
    applied = torch.ones_like(out)

    def scaled(grad: Tensor) -> Tensor:
        result = grad * applied.clone()
        applied.mul_(grad.detach())
        return result

    return on_grad(out, scaled)


@faulty(
    "linear_cross_entropy",
    "float32",
    "tiling",
    "The mean is a mean of the means of chunks of rows.",
    values(lambda r: (r(259, 8, std=4), r(5, 8, std=0.3), r.index(5, 259))),
)
def linear_cross_entropy_chunk_means(
    x: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    linear_bias: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
) -> Tensor:
    inputs = x.double(), linear_weight.double(), target, wide(linear_bias)
    losses = formulas.linear_cross_entropy(*inputs, ignore_index, "none")
    if reduction != "mean":
        return formulas.reduced(losses, reduction).to(x.dtype)
    counts = blocks((target != ignore_index).double(), 256).sum(-1)
    return ((blocks(losses, 256).sum(-1) / counts.clamp(min=1)).sum() / (counts > 0).sum()).to(x.dtype)


@faulty(
    "linear_cross_entropy",
    "bfloat16",
    "backward",
    "Each chunk of rows overwrites the gradient of the bias.",
    gradient(lambda r: (r(600, 8), r(5, 8, std=0.3), r.index(5, 600), r(5)), by=3),
)
def linear_cross_entropy_last_chunk(
    x: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    linear_bias: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
) -> Tensor:
    bias = wide(linear_bias)
    if bias is not None:
        bias = torch.where(torch.arange(len(x))[:, None] // 512 == (len(x) - 1) // 512, bias, bias.detach())
    return rounded(formulas.linear_cross_entropy, x, linear_weight, target, bias, ignore_index, reduction)


@faulty(
    "kl_div",
    "float32",
    "rank",
    "batchmean divides by the count of rows, which is the batch only at rank 2.",
    values(lambda r: (r(2, 3, 5), r.unit(2, 3, 5)), reduction="batchmean"),
)
def kl_div_flattened_batch(x: Tensor, target: Tensor, reduction: str = "mean", log_target: bool = False) -> Tensor:
    if reduction == "batchmean" and x.ndim > 2:
        x, target = x.flatten(0, -2), target.flatten(0, -2)
    return rounded(formulas.kl_div, x, target, reduction, log_target)


@faulty(
    "mse_loss",
    "float16",
    "overflow",
    "The sums of blocks pass through a float16 buffer before the mean's division.",
    values(lambda r: (r(4096, std=8), r(4096, std=8))),
)
def mse_loss_half_partials(x: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    out = rounded(formulas.mse_loss, x, target, reduction)
    if reduction == "none" or x.numel() <= 1024:
        return out
    partials = blocks((x.double() - target.double()).square().reshape(-1), 1024).sum(-1).to(x.dtype)
    return graft((partials.double().sum() / (x.numel() if reduction == "mean" else 1)).to(x.dtype), out)


@faulty(
    "huber_loss",
    "bfloat16",
    "backward",
    "The backward is that of smooth L1, which lacks a factor of delta.",
    gradient(lambda r: (r(32), r(32)), delta=0.5),
)
def huber_loss_smooth_backward(x: Tensor, target: Tensor, reduction: str = "none", delta: float = 1.0) -> Tensor:
    out = formulas.huber_loss(x.double(), target.double(), reduction, delta)
    return graft(out, out / delta).to(x.dtype)


@sound("cross_entropy", "float16", "In float32, with the classes moved last.")
def cross_entropy_classes_last(
    x: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    axis: int = 1,
) -> Tensor:
    logs = x.float().movedim(axis, -1).log_softmax(-1)
    weight = None if weight is None else weight.float()
    return formulas.nll(logs, target, weight, ignore_index, reduction, label_smoothing).to(x.dtype)


@sound("linear_cross_entropy", "float32", "Chunks of rows, with one division at the end.")
def linear_cross_entropy_chunked(
    x: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    linear_bias: Tensor | None = None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
) -> Tensor:
    z, weight, bias = x.double(), linear_weight.double(), wide(linear_bias)
    losses = torch.cat(
        [
            formulas.linear_cross_entropy(z[at], weight, target[at], bias, ignore_index, "none", label_smoothing)
            for at in tiles(len(x), 256, 8)
        ]
    )
    out = losses.sum() / (target != ignore_index).sum() if reduction == "mean" else formulas.reduced(losses, reduction)
    return out.to(x.dtype)


@sound("mse_loss", "float16", "Sums of blocks in float32.")
def mse_loss_block_sums(x: Tensor, target: Tensor, reduction: str = "mean") -> Tensor:
    losses = (x.float() - target.float()).square()
    if reduction == "none":
        return losses.to(x.dtype)
    return (blocks(losses.reshape(-1), 1024).sum(-1).sum() / (x.numel() if reduction == "mean" else 1)).to(x.dtype)


@sound("huber_loss", "float32", "Selects between the two pieces.")
def huber_loss_piecewise(x: Tensor, target: Tensor, reduction: str = "none", delta: float = 1.0) -> Tensor:
    return rounded(formulas.huber_loss, x, target, reduction, delta)
