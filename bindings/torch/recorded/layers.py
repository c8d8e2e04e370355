"""Recorded calls of layers and losses."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from optest.formats.elements import FORMATS
from optest.run.replay.model import Skip
from optest.run.replay.recorded_lines import RecordedTensor
from optest.run.replay.recorded_translations import Rules, Translation, as_op

RULES = Rules()
F = "torch.nn.functional"
Lengths = int | list[int]
_SCATTERED = 2  # among the attention spec's kinds of mask


@RULES.of(f"{F}.linear")
def linear(input: RecordedTensor, weight: RecordedTensor, bias: RecordedTensor | None = None) -> Translation:
    if weight.ndim != 2:
        raise Skip("linear takes a matrix as its weight")
    return as_op("linear", x=input, weight=weight.permute([1, 0]), bias=bias)


@RULES.of("torch._addmm_activation")
def addmm_activation(input: RecordedTensor, mat1: RecordedTensor, mat2: RecordedTensor, use_gelu: bool) -> Translation:
    if use_gelu:
        raise Skip("its gelu is exact on the CPU and approximate on a GPU, and fused_linear_activation has only one")
    return as_op("fused_linear_activation", x=mat1, y=mat2, bias=input, activation="relu")


def _softmax(op: str, input: RecordedTensor, dim: int | None, dtype: str | None = None) -> Translation:
    implicit = 0 if input.ndim in (0, 1, 3) else 1
    return as_op(op, x=input.to(dtype), axis=implicit if dim is None else dim)


RULES |= {f"torch.{op}": partial(_softmax, op) for op in ("softmax", "log_softmax")}


@RULES.of("torch._softmax")
def inner_softmax(input: RecordedTensor, dim: int, half_to_float: bool) -> Translation:
    return _softmax("softmax", input, dim, "float32" if half_to_float else None)


def _rows(tensor: RecordedTensor | None, normalized_shape: Lengths) -> RecordedTensor | None:
    """The specs normalise one axis."""
    lengths = [normalized_shape] if isinstance(normalized_shape, int) else normalized_shape
    return tensor and tensor.reshape([*tensor.shape[: -len(lengths)], math.prod(lengths)])


@RULES.of("torch.layer_norm")
def layer_norm(
    input: RecordedTensor,
    normalized_shape: Lengths,
    weight: RecordedTensor | None,
    bias: RecordedTensor | None,
    eps: float,
) -> Translation:
    x, weight, bias = (_rows(each, normalized_shape) for each in (input, weight, bias))
    return as_op("layer_norm", x=x, weight=weight, bias=bias, eps=eps)


@RULES.of("torch.rms_norm")
def rms_norm(
    input: RecordedTensor, normalized_shape: Lengths, weight: RecordedTensor | None, eps: float | None
) -> Translation:
    x, weight = (_rows(each, normalized_shape) for each in (input, weight))
    epsilon = float(np.finfo(FORMATS[input.dtype].compute.name).eps) if eps is None else eps
    return as_op("rms_norm", x=x, weight=weight, eps=epsilon)


@RULES.of(f"{F}.embedding")
def embedding(
    input: RecordedTensor,
    weight: RecordedTensor,
    padding_idx: int | None,
    max_norm: float | None,
    norm_type: float,
    scale_grad_by_freq: bool,
) -> Translation:
    if (padding_idx is not None) + (max_norm is not None) + scale_grad_by_freq > 1:
        raise Skip("each embedding spec takes only one of padding_idx, max_norm and scale_grad_by_freq")
    if max_norm is not None:
        return as_op("embedding_max_norm", index=input, weight=weight, max_norm=max_norm, norm_type=norm_type)
    if scale_grad_by_freq:
        return as_op("embedding_scaled_grad", index=input, weight=weight)
    return as_op("embedding", index=input, weight=weight, padding_idx=padding_idx)


@RULES.of(f"{F}.dropout")
def dropout(input: RecordedTensor, p: float, training: bool) -> Translation:
    return as_op("dropout_nd", x=input, p=p, training=training)


@RULES.of("torch.dropout")
def inner_dropout(input: RecordedTensor, p: float, train: bool) -> Translation:
    return dropout(input, p, train)


@RULES.of(f"{F}.scaled_dot_product_attention")
def attention(
    query: RecordedTensor,
    key: RecordedTensor,
    value: RecordedTensor,
    attn_mask: RecordedTensor | None,
    is_causal: bool,
    scale: float | None,
    enable_gqa: bool = False,
) -> Translation:
    if query.ndim != 4 or key.shape != value.shape or (query.shape[0], query.shape[3]) != key.shape[::3]:
        raise Skip("attention takes [batch, heads, length, width], with one batch and one width")
    if query.shape[1] != key.shape[1] and not enable_gqa:
        raise Skip("attention does not broadcast heads")
    if attn_mask and attn_mask.dtype != "bool":
        raise Skip("attention takes a boolean mask, not one that is added")
    arguments = {"query": query, "key": key, "value": value, "is_causal": is_causal, "scale": scale}
    if not attn_mask:
        return Translation("attention", arguments)
    return Translation("attention", {**arguments, "attn_mask": _scattered(attn_mask)}, {"MASK": _SCATTERED})


def _scattered(mask: RecordedTensor) -> RecordedTensor:
    """The spec makes masks in shapes of its own. This one differs by query and key, and hides no whole row."""
    rows, keys = (1, 1, *mask.shape)[-2:]
    if rows * keys > 2**26:
        raise Skip("too large: the mask has too many elements")
    visible = (np.random.default_rng(0).integers(0, 10, (rows, keys), np.uint8) < 7) | (np.arange(keys) == 0)
    return replace(mask, values=visible.reshape(mask.shape[-2:]))


def _window(
    axes: int, input: RecordedTensor, kernel_size: Lengths, stride: Lengths | None, padding: Lengths
) -> dict[str, Any]:
    if input.ndim != axes + 2:
        raise Skip("the pooling specs take a batch")
    stride = None if stride in ([], kernel_size) else stride
    return {"x": input, "kernel_size": kernel_size, "stride": stride, "padding": padding}


def _max_pool(
    axes: int,
    input: RecordedTensor,
    kernel_size: Lengths,
    stride: Lengths | None,
    padding: Lengths,
    dilation: Lengths,
    ceil_mode: bool,
    return_indices: bool = False,  # the spec judges them either way
) -> Translation:
    window = _window(axes, input, kernel_size, stride, padding)
    return as_op(f"max_pool{axes}d_with_index", **window, dilation=dilation, ceil_mode=ceil_mode)


RULES |= {
    name: partial(_max_pool, axes)
    for axes in (2, 3)
    for name in (f"torch.max_pool{axes}d", f"{F}.max_pool{axes}d", f"{F}.max_pool{axes}d_with_indices")
}


def _avg_pool(
    axes: int,
    input: RecordedTensor,
    kernel_size: Lengths,
    stride: Lengths | None,
    padding: Lengths,
    ceil_mode: bool,
    count_include_pad: bool,
    divisor_override: int | None,
) -> Translation:
    window = _window(axes, input, kernel_size, stride, padding)
    common = {**window, "ceil_mode": ceil_mode, "divisor_override": divisor_override}
    if axes == 2:
        return as_op("avg_pool2d", **common, count_include_pad=count_include_pad)
    return as_op("pool3d", **common, exclusive=not count_include_pad)


RULES |= {f"{F}.avg_pool{axes}d": partial(_avg_pool, axes) for axes in (2, 3)}


@RULES.of(f"{F}.interpolate")
def interpolate(
    input: RecordedTensor, size: Any, scale_factor: Any, mode: str, align_corners: bool | None
) -> Translation:
    size = [size] * (input.ndim - 2) if isinstance(size, int) else size
    if (mode, input.ndim) == ("nearest", 3):
        return as_op("nearest_interp", x=input, size=size, scale_factor=scale_factor)
    op = "linear_interp" if mode == "linear" else "upsample"
    if op == "upsample" and input.ndim != (5 if mode == "trilinear" else 4):
        raise Skip(f"upsample has no {mode} mode for {input.ndim} axes")
    return as_op(op, x=input, size=size, scale_factor=scale_factor, mode=mode, align_corners=bool(align_corners))


@RULES.of(f"{F}.cross_entropy")
def cross_entropy(
    input: RecordedTensor,
    target: RecordedTensor,
    weight: RecordedTensor | None,
    ignore_index: int,
    reduction: str,
    label_smoothing: float,
) -> Translation:
    if input.ndim < 2:
        raise Skip("cross_entropy takes a batch")
    settings = {"weight": weight, "reduction": reduction, "label_smoothing": label_smoothing}
    if target.ndim == input.ndim:
        return as_op("soft_cross_entropy", x=input, target=target, **settings)
    return as_op("cross_entropy", x=input, target=target, ignore_index=ignore_index, **settings)


@RULES.of(f"{F}.smooth_l1_loss")
def smooth_l1_loss(input: RecordedTensor, target: RecordedTensor, reduction: str, beta: float) -> Translation:
    if not beta:
        raise Skip("smooth_l1_loss divides by beta")
    return as_op("smooth_l1_loss", x=input, target=target, reduction=reduction, delta=beta, is_huber=False)
