"""Convolutions, pools and resizing."""

from typing import Any

import numpy as np

from optest.run.replay.model import Skip
from optest.run.replay.paddle_drafts import Draft, drawn, fill, require_small, view
from optest.run.replay.paddle_syntax import PaddleTensor

from .registry import amends

_CONVS = ("F.conv1d", "F.conv2d", "F.conv3d")
_TRANSPOSED = ("F.conv2d_transpose", "F.conv3d_transpose")
_MAX_POOLS = ("F.max_pool2d", "F.max_pool3d")


def _per_axis(value: Any, rank: int) -> list[int]:
    values = [value] if isinstance(value, int) else list(value)
    return values * rank if len(values) == 1 else values


def _short(values: list[int]) -> int | list[int]:
    """As the specs and their known issues write it."""
    return values[0] if len(set(values)) == 1 else values


def _lengths(line: Draft) -> tuple[int, ...]:
    shape = line["x"].shape
    return shape[1:-1] if line["data_format"].endswith("C") else shape[2:]


@amends(*_CONVS, *_TRANSPOSED, *_MAX_POOLS, "F.avg_pool2d", "F.avg_pool3d")
def padding(line: Draft) -> None:
    """Paddle has six ways to write it, and the specs have the same width on both sides."""
    lengths, given = _lengths(line), line["padding"]
    rank = len(lengths)
    for name in ("kernel_size", "stride", "dilation"):
        if (value := line.arguments.get(name)) is not None and len(values := _per_axis(value, rank)) == rank:
            line[name] = _short(values)
    if isinstance(given, str):
        pairs = [(0, 0)] * rank if given.upper() == "VALID" else _same(line, lengths)
        if line.arguments.get("ceil_mode") or given.upper() not in ("VALID", "SAME"):
            line.caveat = "Paddle does not promise to take this padding"
    elif not isinstance(given, int) and not isinstance(given[0], int):
        pairs = [tuple(each) for each in (given[1:-1] if line["data_format"].endswith("C") else given[2:])]
        if np.abs(given).sum() != np.abs(pairs).sum():
            line.invalid = "it pads the batch or the channels"
    elif len(given := _per_axis(given, rank)) == 2 * rank:
        pairs = list(zip(given[::2], given[1::2], strict=True))
    else:
        pairs = [(each, each) for each in given]
    if all(before == after for before, after in pairs):
        line["padding"] = _short([before for before, _ in pairs])
    elif "weight" in line.arguments and "output_size" not in line.arguments and line["x"].size:
        line["padding"] = 0
        _padded_first(line, pairs)
    else:
        raise Skip("cannot be mapped: the spec pads both sides alike")


def _padded_first(line: Draft, pairs: list[tuple[int, int]]) -> None:
    """The spec sees an input that has the zeros in it."""
    x, last = line["x"], line["data_format"].endswith("C")
    widths = [(0, 0), *pairs, (0, 0)] if last else [(0, 0), (0, 0), *pairs]
    inside = tuple(slice(before, before + length) for (before, _), length in zip(widths, x.shape, strict=True))
    padded = PaddleTensor(tuple(sum(pair) + length for pair, length in zip(widths, x.shape, strict=True)), x.dtype)
    require_small(padded)
    values = np.pad(drawn(x), widths)
    view(x, lambda seen: seen[inside].contiguous(), shape=padded.shape)
    fill(x, values)
    line.gradients = False


def _same(line: Draft, lengths: tuple[int, ...]) -> list[tuple[int, int]]:
    if line.arguments.get("dilation", 1) != 1 or ("output_size" in line.arguments and line["stride"] != 1):
        raise Skip("cannot be mapped: the spec has no SAME padding with this dilation or stride")
    sizes = line["weight"].shape[2:] if "weight" in line.arguments else _per_axis(line["kernel_size"], len(lengths))
    axes = zip(lengths, sizes, _per_axis(line["stride"] or sizes, len(lengths)), strict=True)
    totals = (max((-(-length // stride) - 1) * stride + size - length, 0) for length, size, stride in axes)
    return [(total // 2, total - total // 2) for total in totals]


@amends(*_TRANSPOSED)
def output_size(line: Draft) -> None:
    """It is another way to give the output padding."""
    if (size := line.take("output_size")) is None:
        return
    lengths = _lengths(line)
    stride, pad, gap = (_per_axis(line[name], len(lengths)) for name in ("stride", "padding", "dilation"))
    axes = zip(lengths, line["weight"].shape[2:], stride, pad, gap, strict=True)
    least = [
        (length - 1) * step + (kernel - 1) * dilation + 1 - 2 * width for length, kernel, step, width, dilation in axes
    ]
    size = _per_axis(line.numbers(size, least), len(lengths))
    if line["output_padding"] != 0:
        line.invalid = "both output_size and output_padding are given"
    line["output_padding"] = [wanted - each for wanted, each in zip(size, least, strict=True)]


@amends(*_MAX_POOLS)
def max_pool(line: Draft) -> None:
    x, with_mask = line["x"], line.take("return_mask")
    line.outputs = () if with_mask else ("out",)
    line.output_dtypes["indices"] = "int32"
    if line["data_format"].endswith("C") and not with_mask:
        last, first = [0, *range(2, x.ndim), 1], [0, x.ndim - 1, *range(1, x.ndim - 1)]
        view(x, lambda seen: seen.transpose(last).contiguous(), shape=tuple(x.shape[axis] for axis in first))
        line.finish = lambda returned: returned.transpose(first)
        line.take("data_format")


@amends("F.unfold")
def unfold(line: Draft) -> None:
    widths = _per_axis(line["paddings"], 2)
    if len(widths) == 4 and widths[:2] != widths[2:]:
        raise Skip("cannot be mapped: the spec pads both sides alike")
    line["paddings"] = _short(widths[:2])


@amends("F.adaptive_avg_pool2d", "F.adaptive_avg_pool3d")
def adaptive(line: Draft) -> None:
    if isinstance(size := line["output_size"], list | tuple):
        line["output_size"] = [own if each is None else each for each, own in zip(size, _lengths(line), strict=True)]


@amends("F.interpolate", "F.upsample")
def interpolate(line: Draft) -> None:
    rank = line["x"].ndim - 2
    line["mode"] = line["mode"].lower()
    line["data_format"] = (line["data_format"] or {1: "NCW", 2: "NCHW", 3: "NCDHW"}[rank]).upper()
    line.op = "linear_interp" if line["mode"] == "linear" else "upsample"
    if (size := line["size"]) is not None:
        line["size"] = _per_axis(
            line.numbers(size, [5, 4, 3], sequence=not isinstance(size, PaddleTensor) or size.size != 1), rank
        )
    factor = line.numbers(line["scale_factor"], 2.0)
    line["scale_factor"] = factor[0] if isinstance(factor, list | tuple) and len(factor) == 1 else factor
    if size is not None and factor is not None:
        line.caveat = "Paddle does not promise to take both size and scale_factor"


@amends("vision.ops.distribute_fpn_proposals")
def distribute_fpn_proposals(line: Draft) -> None:
    if line["rois_num"] is None:
        raise Skip("cannot be mapped: the spec needs rois_num")
    line.dims["B"] = line["rois_num"].size
    if line["fpn_rois"].size and not line.dims["B"]:
        line.invalid = "there are boxes but no images"
