"""Convolutions and pools."""

import math

import torch
from torch import Tensor

from . import plain_windows as plain
from .registry import faulty, sound
from .tools import Maybe, Pair, f32, f64, grad_where, store


@faulty("conv2d", "float32", "padding", lambda p: p.value(p.randn(1, 2, 5, 6), p.randn(3, 2, 3, 2), padding="same"))
def conv2d_same_leading(
    x: Tensor,
    weight: Tensor,
    bias: Maybe = None,
    stride: Pair = 1,
    padding: Pair | str = 0,
    dilation: Pair = 1,
    groups: int = 1,
) -> Tensor:
    """With "same" padding and an even window, the odd element goes first."""
    wide, weight, bias = f64(x, weight, bias)
    pads = [sides[::-1] for sides in plain.pads_of(padding, weight.shape[2:], dilation)]
    return store(
        plain.convolved(plain.patches(wide, weight.shape[2:], stride, pads, dilation), weight, bias, groups), x
    )


@faulty("conv1d", "bfloat16", "fast path", lambda p: p.value(p.randn(2, 2, 12), p.randn(2, 1, 3), dilation=2, groups=2))
def conv1d_depthwise(
    x: Tensor,
    weight: Tensor,
    bias: Maybe = None,
    stride: int = 1,
    padding: int | str = 0,
    dilation: int = 1,
    groups: int = 1,
) -> Tensor:
    """The depthwise kernel sizes its output by the dilation, but reads adjacent taps."""
    wide, weight, bias = f64(x, weight, bias)
    if groups == 1 or weight.shape[1] != 1:
        return store(plain.conv1d(wide, weight, bias, stride, padding, dilation, groups), x)
    taps = weight.shape[2]
    span = (1, (taps - 1) * dilation + 1)
    pads = plain.pads_of(padding if isinstance(padding, str) else (0, padding), span)
    found = plain.patches(wide[:, :, None], span, (1, stride), pads)[..., :taps]
    return store(plain.convolved(found, weight[:, :, None], bias, groups)[:, :, 0], x)


@faulty("avg_pool2d", "float16", "boundary", lambda p: p.value(p.randn(1, 2, 5, 5), ceil_mode=True))
def avg_pool_constant_divisor(
    x: Tensor,
    kernel_size: Pair = 2,
    stride: Pair | None = None,
    padding: Pair = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    """When padding counts it divides by the whole window, even where ceil_mode lets that overhang."""
    if count_include_pad:
        divisor_override = divisor_override or math.prod(plain.pair(kernel_size))
    out = plain.avg_pool2d(x.double(), kernel_size, stride, padding, ceil_mode, count_include_pad, divisor_override)
    return store(out, x)


@faulty("max_pool2d_with_index", "float32", "race", lambda p: p.grad(p.randn(1, 2, 6, 6), kernel_size=3, stride=1))
def max_pool_stored_gradient(
    x: Tensor,
    kernel_size: Pair = 2,
    stride: Pair | None = None,
    padding: Pair = 0,
    dilation: Pair = 1,
    ceil_mode: bool = False,
) -> tuple[Tensor, Tensor]:
    """The backward stores where it should add, so an element that wins several windows keeps one gradient."""
    out, indices = plain.max_pool2d_with_index(x.double(), kernel_size, stride, padding, dilation, ceil_mode)
    at = indices.flatten(2)
    writer = torch.arange(at.shape[2]).expand(at.shape)
    last = at.new_zeros(x.flatten(2).shape).scatter_reduce(2, at, writer, "amax")
    return store(grad_where((last.gather(2, at) == writer).reshape(out.shape), out), x), indices


@sound("conv2d", "float16")
def conv2d_im2col(
    x: Tensor,
    weight: Tensor,
    bias: Maybe = None,
    stride: Pair = 1,
    padding: Pair | str = 0,
    dilation: Pair = 1,
    groups: int = 1,
    data_format: str = "NCHW",
) -> Tensor:
    """A float32 product of patches, which a 1 by 1 window without padding takes straight from the input."""
    axis = 1 if data_format == "NCHW" else -1
    wide, weight, bias = f32(x.movedim(axis, 1), weight, bias)
    if weight.shape[2:] == (1, 1) and padding in (0, "same"):
        down, across = plain.pair(stride)
        out = plain.convolved(wide[:, :, ::down, ::across, None, None], weight, bias, groups)
    else:
        out = plain.conv2d(wide, weight, bias, stride, padding, dilation, groups)
    return store(out.movedim(1, axis), x)


@sound("avg_pool2d", "bfloat16")
def avg_pool_separable(
    x: Tensor,
    kernel_size: Pair = 2,
    stride: Pair | None = None,
    padding: Pair = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
    data_format: str = "NCHW",
) -> Tensor:
    """Sums down and then across, in float32."""
    axis = 1 if data_format == "NCHW" else -1
    wide = x.float().movedim(axis, 1)
    size, step, sides = plain.pair(kernel_size), plain.pair(stride or kernel_size), plain.pair(padding)
    sums = plain.window_sums(wide, (size[0], 1), (step[0], 1), (sides[0], 0), ceil_mode)
    sums = plain.window_sums(sums, (1, size[1]), (1, step[1]), (0, sides[1]), ceil_mode)
    ones = wide.new_ones(1, 1, *wide.shape[2:])
    counts = divisor_override or plain.window_sums(ones, size, step, sides, ceil_mode, float(count_include_pad))
    return store((sums / counts).movedim(1, axis), x)
