"""Convolution and pooling."""

import functools

import torch
from torch import Tensor
from torch.nn import functional

from . import formulas
from .registry import faulty, gradient, sound, values
from .tools import Pair, graft, pair, rounded, single


@faulty(
    "conv2d",
    "float32",
    "padding",
    'With "same" and an even window, the odd cell of padding goes first.',
    values(lambda r: (r(1, 2, 5, 6), r(2, 2, 3, 4)), padding="same"),
)
def conv2d_same_side(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Pair = 1,
    padding: Pair | str = 0,
    dilation: Pair = 1,
    groups: int = 1,
) -> Tensor:
    left, right, top, bottom = formulas.margins(weight, padding, dilation)
    padded = functional.pad(x, (right, left, bottom, top))
    return rounded(formulas.conv2d, padded, weight, bias, stride, 0, dilation, groups)


@faulty(
    "conv2d",
    "float16",
    "fast path",
    "The depthwise path pairs filter f with channel f % groups.",
    values(lambda r: (r(1, 2, 5, 5), r(4, 1, 3, 3)), groups=2),
)
def conv2d_depthwise_multiplier(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Pair = 1,
    padding: Pair | str = 0,
    dilation: Pair = 1,
    groups: int = 1,
) -> Tensor:
    if weight.shape[1] == 1 and len(weight) > groups > 1:
        return rounded(
            formulas.conv2d,
            x.double()[:, torch.arange(len(weight)) % groups],
            weight,
            bias,
            stride,
            padding,
            dilation,
            len(weight),
        ).to(x.dtype)
    return rounded(formulas.conv2d, x, weight, bias, stride, padding, dilation, groups)


@faulty(
    "conv2d",
    "bfloat16",
    "tiling",
    "A tile of 64 columns loads a halo that leaves out the dilation.",
    values(lambda r: (r(1, 2, 5, 80), r(2, 2, 3, 3)), dilation=(2, 3)),
)
def conv2d_short_halo(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Pair = 1,
    padding: Pair | str = 0,
    dilation: Pair = 1,
    groups: int = 1,
) -> Tensor:
    z, filters = x.double(), weight.double()
    out = formulas.conv2d(z, filters, single(bias), stride, padding, dilation, groups)
    width, step, gap = weight.shape[3], pair(stride)[1], pair(dilation)[1]
    if gap > 1 and out.shape[3] >= 64:
        starts = torch.arange(out.shape[3]) % 64 * step
        for tap in range(1, width):
            part = formulas.conv2d(z, filters * (torch.arange(width) == tap), None, stride, padding, dilation, groups)
            out = out - torch.where(starts + tap * gap >= 63 * step + width, part, 0)
    return out.to(x.dtype)


@faulty(
    "avg_pool2d",
    "float32",
    "boundary",
    "With ceil_mode, what overhangs the padding counts in the divisor.",
    values(lambda r: (r(1, 2, 6, 6),), kernel_size=3, stride=2, padding=1, ceil_mode=True),
)
def avg_pool2d_whole_divisor(
    x: Tensor,
    kernel_size: Pair = 2,
    stride: Pair | None = None,
    padding: Pair = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
) -> Tensor:
    if not count_include_pad:
        return rounded(formulas.avg_pool2d, x, kernel_size, stride, padding, ceil_mode, False)
    height, width = pair(kernel_size)
    planes = formulas.planes(x.double())
    out = functional.avg_pool2d(planes, kernel_size, stride or kernel_size, padding, ceil_mode, True, height * width)
    return out.reshape(*x.shape[:2], *out.shape[2:]).to(x.dtype)


@faulty(
    "max_pool2d_with_index",
    "float16",
    "padding",
    "Padding loads as 0, which beats a window of negative values.",
    values(lambda r: (r(1, 2, 5, 5, mean=-5),), kernel_size=3, padding=1),
)
def max_pool2d_zero_padding(
    x: Tensor, kernel_size: Pair = 2, stride: Pair | None = None, padding: Pair = 0, ceil_mode: bool = False
) -> tuple[Tensor, Tensor]:
    out, indices = formulas.max_pool2d_with_index(x.double(), kernel_size, stride, padding, ceil_mode)
    inside = formulas.avg_pool2d(out.new_ones(1, 1, *x.shape[2:]), kernel_size, stride, padding, ceil_mode)
    return graft(out.masked_fill((inside < 1) & (out < 0), 0), out).to(x.dtype), indices


@faulty(
    "max_pool2d_with_index",
    "float32",
    "race",
    "The backward stores, so overlapping windows with one winner collide.",
    gradient(lambda r: (r(1, 2, 6, 6),), kernel_size=3, stride=1),
)
def max_pool2d_stored_gradient(
    x: Tensor, kernel_size: Pair = 2, stride: Pair | None = None, padding: Pair = 0, ceil_mode: bool = False
) -> tuple[Tensor, Tensor]:
    out, indices = formulas.max_pool2d_with_index(x, kernel_size, stride, padding, ceil_mode)
    winners = indices.flatten(2)
    order = torch.arange(winners.shape[2]).expand_as(winners)
    last = winners.new_zeros(x.flatten(2).shape).scatter_reduce(2, winners, order, "amax")
    return torch.where((last.gather(2, winners) == order).reshape(out.shape), out, out.detach()), indices


@sound("conv2d", "float16", "im2col and one product in float32.")
def conv2d_by_columns(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None = None,
    stride: Pair = 1,
    padding: Pair | str = 0,
    dilation: Pair = 1,
    groups: int = 1,
    data_format: str = "NCHW",
) -> Tensor:
    axis = 1 if data_format == "NCHW" else -1
    out = formulas.conv2d(x.float().movedim(axis, 1), weight.float(), single(bias), stride, padding, dilation, groups)
    return out.movedim(1, axis).to(x.dtype)


@functools.lru_cache(maxsize=8)
def _divisors(size: tuple[int, ...], *settings: object) -> Tensor:
    """How many cells of each window count. The key holds all that they depend on."""
    ones = torch.ones(1, 1, *size, dtype=torch.float64)
    return (functional.avg_pool2d(ones, *settings, 1) / functional.avg_pool2d(ones, *settings)).round()


@sound("avg_pool2d", "bfloat16", "Sums of windows, over a cached table of divisors.")
def avg_pool2d_cached_divisors(
    x: Tensor,
    kernel_size: Pair = 2,
    stride: Pair | None = None,
    padding: Pair = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    settings = pair(kernel_size), pair(stride or kernel_size), pair(padding), ceil_mode, count_include_pad
    sums = functional.avg_pool2d(formulas.planes(x.double()), *settings, 1)
    out = sums / (divisor_override or _divisors(tuple(x.shape[2:]), *settings))
    return out.reshape(*x.shape[:2], *out.shape[2:]).to(x.dtype)
