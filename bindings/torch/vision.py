"""Ops that torch lacks. torchvision's are used where it is installed, and otherwise they are composed."""

import importlib
import importlib.util
from functools import cache
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

Pair = int | tuple[int, ...] | list[int]


@cache
def _torchvision() -> Any:
    return importlib.import_module("torchvision.ops") if importlib.util.find_spec("torchvision") else None


def _pair(value: Pair) -> tuple[int, ...]:
    return (value, value) if isinstance(value, int) else tuple(value)


def _wide(x: Tensor) -> Tensor:
    return x.to(torch.promote_types(x.dtype, torch.float32))


def _owners(counts: Tensor) -> Tensor:
    return torch.repeat_interleave(counts.long())


def _numbered(boxes: Tensor, boxes_num: Tensor) -> Tensor:
    return torch.cat([_owners(boxes_num).to(boxes.dtype)[:, None], boxes], 1)


def temporal_shift(x: Tensor, seg_num: int, shift_ratio: float) -> Tensor:
    clips = x.unflatten(0, (len(x) // seg_num, seg_num))
    first, second = int(x.shape[1] * shift_ratio), int(x.shape[1] * 2 * shift_ratio)
    blank = torch.zeros_like(clips[:, :1])
    padded = torch.cat([blank, clips, blank], 1)
    return torch.cat([padded[:, :-2, :first], padded[:, 2:, first:second], clips[:, :, second:]], 2).flatten(0, 1)


def distribute_fpn_proposals(
    rois: Tensor,
    rois_num: Tensor,
    min_level: int,
    max_level: int,
    refer_level: int,
    refer_scale: int,
    pixel_offset: bool,
) -> tuple[list[Tensor], Tensor, list[Tensor]]:
    width, height = (rois[:, 2:] - rois[:, :2]).unbind(1)
    area = (width + pixel_offset) * (height + pixel_offset) * ((width >= 0) & (height >= 0))
    level = (torch.log2(area.sqrt() / refer_scale + 1e-6) + refer_level).floor().clamp(min_level, max_level)
    members = [torch.where(level == each)[0] for each in range(min_level, max_level + 1)]
    image = _owners(rois_num)
    per_image = [torch.bincount(image[each], minlength=len(rois_num)).int() for each in members]
    return [rois[each] for each in members], torch.cat(members).argsort().int()[:, None], per_image


def roi_pool(x: Tensor, boxes: Tensor, boxes_num: Tensor, output_size: Pair, spatial_scale: float) -> Tensor:
    if ops := _torchvision():
        return ops.roi_pool(x, _numbered(boxes, boxes_num), output_size, spatial_scale)
    scaled = boxes.double() * spatial_scale
    left, top, right, bottom = (scaled.sign() * (scaled.abs() + 0.5).floor()).long()[:, :, None, None].unbind(1)
    result = _wide(x)[_owners(boxes_num)]
    for first, last, bins in zip((top, left), (bottom, right), _pair(output_size), strict=True):
        side, bin_ = (last - first + 1).clamp(min=1), torch.arange(bins, device=x.device)[:, None]
        pixel = torch.arange(result.shape[2], device=x.device) - first
        inside = ((pixel + 1) * bins > bin_ * side) & (pixel * bins < (bin_ + 1) * side)
        # An empty bin gets a row of zeros.
        inside = torch.cat([inside, ~inside.any(-1, keepdim=True)], -1)[:, None, :, :, None]
        rows = torch.cat([result, result.new_zeros(*result.shape[:2], 1, result.shape[3])], 2)[:, :, None]
        result = torch.where(inside, rows, -torch.inf).max(3).values.transpose(2, 3)
    return result.to(x.dtype)


def roi_align(
    x: Tensor,
    boxes: Tensor,
    boxes_num: Tensor,
    output_size: Pair,
    spatial_scale: float,
    sampling_ratio: int,
    aligned: bool,
) -> Tensor:
    if ops := _torchvision():
        return ops.roi_align(x, _numbered(boxes, boxes_num), output_size, spatial_scale, sampling_ratio, aligned)
    left, top, right, bottom = (_wide(boxes) * spatial_scale)[:, :, None, None].unbind(1)
    result = _wide(x)[_owners(boxes_num)]
    box = torch.arange(len(boxes), device=x.device)[:, None, None]
    for first, last, bins in zip((top, left), (bottom, right), _pair(output_size), strict=True):
        length, side = result.shape[2], (last - first).clamp(min=0 if aligned else 1)
        # A scalar divisor would become a reciprocal on a GPU, and could lift a whole number past its ceiling.
        size = side / torch.full_like(side, bins)
        count = torch.full_like(size, sampling_ratio) if sampling_ratio > 0 else size.ceil().clamp(min=1)
        sample = torch.arange(int(max(count.flatten().tolist(), default=1)), device=x.device)
        position = (
            first - 0.5 * aligned + size * (torch.arange(bins, device=x.device)[:, None] + (sample + 0.5) / count)
        )
        live = (sample < count) & (position >= -1) & (position <= length) & ((size > 0) | (sampling_ratio > 0))
        position = position.clamp(0, max(length - 1, 0))
        low, fraction = position.long(), position.frac()[..., None, None]
        rows = torch.cat([result, result.new_zeros(*result.shape[:2], 1, result.shape[3])], 2)
        below, above = (rows[box, :, each.where(live, length)] for each in (low, (low + 1).clamp(max=length - 1)))
        result = ((below * (1 - fraction) + above * fraction).sum(2) / count[..., None]).permute(0, 2, 3, 1)
    return result.to(x.dtype)


def deform_conv2d(
    x: Tensor,
    offset: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    mask: Tensor | None,
    stride: Pair,
    padding: Pair,
    dilation: Pair,
    deformable_groups: int,
    groups: int,
) -> Tensor:
    strides, paddings, dilations = _pair(stride), _pair(padding), _pair(dilation)
    if ops := _torchvision():
        return ops.deform_conv2d(x, offset, weight, bias, strides, paddings, dilations, mask)
    kernel, places = weight.shape[2:], offset.shape[2:]
    moves = _wide(offset).unflatten(1, (deformable_groups, *kernel, 2))
    indices = torch.meshgrid([torch.arange(each, device=x.device) for each in (*kernel, *places)], indexing="ij")
    down, across = (
        (indices[at] * dilations[at] + indices[2 + at] * strides[at] - paddings[at] + moves.select(4, at)).flatten(2)
        for at in (0, 1)
    )
    # With a border of zeros, whatever lies outside can be clamped onto it.
    height, width = x.shape[2:]
    planes = functional.pad(_wide(x).unflatten(1, (deformable_groups, x.shape[1] // deformable_groups)), (1, 1, 1, 1))
    columns = sum(
        planes.flatten(3).gather(3, (row * (width + 2) + column)[:, :, None].expand(-1, -1, planes.shape[2], -1))
        * (row_share * column_share)[:, :, None]
        for row, row_share in _neighbours(down, height)
        for column, column_share in _neighbours(across, width)
    )
    if mask is not None:
        columns = columns * _wide(mask).reshape(down.shape)[:, :, None]
    filters = _wide(weight).flatten(1).unflatten(0, (groups, len(weight) // groups))
    result = filters @ torch.reshape(columns, (len(x), groups, filters.shape[2], places.numel()))
    result = result.reshape(len(x), len(weight), *places)
    return (result if bias is None else result + _wide(bias)[:, None, None]).to(x.dtype)


def _neighbours(position: Tensor, length: int) -> list[tuple[Tensor, Tensor]]:
    low = position.detach().floor()
    shares = (1 - (position - low), position - low)
    return [((low + 1 + step).clamp(0, length + 1).long(), share) for step, share in enumerate(shares)]
