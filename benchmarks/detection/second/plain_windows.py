"""Convolutions and pools written plainly, channels first."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import pad

from .plain import affine
from .tools import Maybe, Pair, cdiv

Pads = Sequence[tuple[int, int]]


def pair(value: Pair) -> Sequence[int]:
    return (value, value) if isinstance(value, int) else value


def pads_of(padding: Pair | str, size: Pair, dilation: Pair = 1) -> Pads:
    """Before and after each axis. "same" puts an odd element last."""
    if isinstance(padding, str):
        reaches = [(n - 1) * gap for n, gap in zip(pair(size), pair(dilation), strict=True)]
        return [(reach // 2, reach - reach // 2) for reach in reaches]
    return [(each, each) for each in pair(padding)]


def patches(
    x: Tensor, size: Pair, stride: Pair, pads: Pads, dilation: Pair = 1, ceil_mode: bool = False, fill: float = 0
) -> Tensor:
    """[batch, channels, rows, columns, tap rows, tap columns]. The padding holds `fill`, and an overhang zeros."""
    x = pad(x, (*pads[1], *pads[0]), value=fill)
    for axis, n, step, sides, gap in zip((2, 3), pair(size), pair(stride), pads, pair(dilation), strict=True):
        span = (n - 1) * gap + 1
        room = x.shape[axis] - span
        places = min(cdiv(room, step) + 1, cdiv(x.shape[axis] - sides[1], step)) if ceil_mode else room // step + 1
        if (overhang := (places - 1) * step - room) > 0:
            x = pad(x, (0, 0) * (x.ndim - 1 - axis) + (0, overhang))
        x = x.unfold(axis, span, step).narrow(axis, 0, places)[..., ::gap]
    return x


def convolved(found: Tensor, weight: Tensor, bias: Maybe, groups: int) -> Tensor:
    """From patches, by one matrix product for each group."""
    batch, (rows, columns), terms = len(found), found.shape[2:4], math.prod(weight.shape[1:])
    matrix = found.permute(1, 4, 5, 0, 2, 3).reshape(groups, terms, batch * rows * columns)
    out = weight.reshape(groups, len(weight) // groups, terms) @ matrix
    return affine(out.reshape(len(weight), batch, rows, columns).transpose(0, 1), None, bias, 2)


def conv2d(
    x: Tensor,
    weight: Tensor,
    bias: Maybe = None,
    stride: Pair = 1,
    padding: Pair | str = 0,
    dilation: Pair = 1,
    groups: int = 1,
) -> Tensor:
    size = weight.shape[2:]
    return convolved(patches(x, size, stride, pads_of(padding, size, dilation), dilation), weight, bias, groups)


def conv1d(
    x: Tensor,
    weight: Tensor,
    bias: Maybe = None,
    stride: int = 1,
    padding: int | str = 0,
    dilation: int = 1,
    groups: int = 1,
) -> Tensor:
    sides = padding if isinstance(padding, str) else (0, padding)
    return conv2d(x[:, :, None], weight[:, :, None], bias, (1, stride), sides, (1, dilation), groups)[:, :, 0]


def window_sums(x: Tensor, size: Pair, stride: Pair | None, padding: Pair, ceil_mode: bool, fill: float = 0) -> Tensor:
    return patches(x, size, stride or size, pads_of(padding, size), 1, ceil_mode, fill).sum((-2, -1))


def avg_pool2d(
    x: Tensor,
    kernel_size: Pair = 2,
    stride: Pair | None = None,
    padding: Pair = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Tensor:
    window = (kernel_size, stride, padding, ceil_mode)
    counts = divisor_override or window_sums(x.new_ones(1, 1, *x.shape[2:]), *window, float(count_include_pad))
    return window_sums(x, *window) / counts


def max_pool2d_with_index(
    x: Tensor,
    kernel_size: Pair = 2,
    stride: Pair | None = None,
    padding: Pair = 0,
    dilation: Pair = 1,
    ceil_mode: bool = False,
) -> tuple[Tensor, Tensor]:
    places = torch.arange(1, math.prod(x.shape[2:]) + 1).reshape(1, 1, *x.shape[2:])
    found = patches(places, kernel_size, stride or kernel_size, pads_of(padding, kernel_size), dilation, ceil_mode)
    taps = found[0, 0].flatten(2).flatten(0, 1) - 1
    taps = torch.where(taps < 0, taps.amax(-1, keepdim=True), taps)  # padding repeats a real tap
    indices = taps[torch.arange(len(taps)), x.detach().flatten(2)[..., taps].argmax(-1)]
    shape = (*x.shape[:2], *found.shape[2:4])
    return x.flatten(2).gather(2, indices).reshape(shape), indices.reshape(shape)
