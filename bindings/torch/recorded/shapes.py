"""Recorded calls that make, copy, reshape or index a tensor."""

import math
from functools import partial
from typing import Any

from optest.run.replay.model import Skip
from optest.run.replay.recorded_lines import RecordedTensor
from optest.run.replay.recorded_translations import Rules, Translation, as_op

RULES = Rules()
_WHOLE = slice(None)


def _filled(
    value: float, size: list[int] | None = None, input: RecordedTensor | None = None, dtype: str | None = None
) -> Translation:
    return as_op("full", shape=input.shape if size is None and input else size, fill_value=value)


RULES |= {
    f"torch.{form.format(name)}": partial(_filled, value)
    for name, value in {"zeros": 0, "ones": 1}.items()
    for form in ("{}", "{}_like", "new_{}")
}


@RULES.of("torch.zero_")
def zero(input: RecordedTensor) -> Translation:
    return as_op("fill", x=input, value=0.0)


@RULES.of("torch.nn.init.constant_")
def constant(tensor: RecordedTensor, val: float) -> Translation:
    return as_op("fill", x=tensor, value=val)


@RULES.of("torch.nn.init.uniform_")
def uniform(tensor: RecordedTensor, a: float, b: float) -> Translation:
    return as_op("uniform_inplace", x=tensor, low=a, high=b)


@RULES.of("torch.randn")
def randn(size: list[int], dtype: str | None) -> Translation:
    return as_op("gaussian", size=size)


@RULES.of("torch.clone", "torch.contiguous")
def copy(input: RecordedTensor) -> Translation:
    return as_op("assign", x=input)


@RULES.of("torch.view", "torch._unsafe_view")
def view(input: RecordedTensor, size: list[int]) -> Translation:
    return as_op("reshape", x=input, shape=size)


@RULES.of("torch.view_as", "torch.reshape_as")
def view_as(input: RecordedTensor, other: RecordedTensor) -> Translation:
    return view(input, list(other.shape))


@RULES.of("torch.flatten")
def flatten(input: RecordedTensor, start_dim: int, end_dim: int) -> Translation:
    shape = input.shape or (1,)
    start, stop = start_dim % len(shape), end_dim % len(shape) + 1
    return view(input, [*shape[:start], math.prod(shape[start:stop]), *shape[stop:]])


@RULES.of("torch.unflatten")
def unflatten(input: RecordedTensor, dim: int, sizes: list[int]) -> Translation:
    dim %= input.ndim
    return view(input, [*input.shape[:dim], *sizes, *input.shape[dim + 1 :]])


@RULES.of("torch.unsqueeze")
def unsqueeze(input: RecordedTensor, dim: int) -> Translation:
    dim %= input.ndim + 1
    return view(input, [*input.shape[:dim], 1, *input.shape[dim:]])


@RULES.of("torch.squeeze")
def squeeze(input: RecordedTensor, dim: int | list[int] | None = None) -> Translation:
    return as_op("squeeze", x=input, axis=dim)


@RULES.of("torch.transpose", "torch.swapdims", "torch.t")
def swap(input: RecordedTensor, dim0: int = 0, dim1: int = -1) -> Translation:
    perm = list(range(input.ndim))
    if perm:
        perm[dim0], perm[dim1] = perm[dim1], perm[dim0]
    return as_op("transpose", x=input, perm=perm)


@RULES.of("torch.expand")
def expand(input: RecordedTensor, size: list[int]) -> Translation:
    shape = (input.shape[at - len(size)] if length == -1 else length for at, length in enumerate(size))
    return as_op("expand_as", x=input, y=RecordedTensor("bool", tuple(shape)))


@RULES.of("torch.expand_as")
def expand_as(input: RecordedTensor, other: RecordedTensor) -> Translation:
    return expand(input, list(other.shape))


@RULES.of("torch.repeat")
def repeat(input: RecordedTensor, repeats: list[int]) -> Translation:
    return as_op("tile", x=input, repeat_times=repeats)


@RULES.of("torch.flip")
def flip(input: RecordedTensor, dims: list[int]) -> Translation:
    return as_op("flip", x=input, axis=dims)


@RULES.of("torch.roll")
def roll(input: RecordedTensor, shifts: int | list[int], dims: int | list[int]) -> Translation:
    return as_op("roll", x=input, shifts=shifts, axis=None if dims == [] else dims)


@RULES.of("torch.nn.functional.pad")
def pad(input: RecordedTensor, pad: list[int], mode: str, value: float | None) -> Translation:
    return as_op("pad", x=input, pad=pad, mode=mode, value=0.0 if value is None else value)


@RULES.of("torch.split", "torch.split_with_sizes")
def split(
    dim: int,
    input: RecordedTensor | None = None,
    tensor: RecordedTensor | None = None,
    split_size: Any = None,
    split_sizes: Any = None,
    split_size_or_sections: Any = None,
) -> Translation:
    """The function, the method and aten's op each name their parameters differently."""
    x, sections = input or tensor, split_size or split_sizes or split_size_or_sections
    if x and isinstance(sections, int):
        sections = [min(sections, x.shape[dim] - start) for start in range(0, x.shape[dim], sections)] or [0]
    return as_op("split", x=x, sections=sections, axis=dim)


@RULES.of("torch.chunk")
def chunk(input: RecordedTensor, chunks: int, dim: int) -> Translation:
    if input.shape[dim] % chunks:
        return split(dim, input, split_size=-(-input.shape[dim] // chunks))
    return as_op("split_with_num", x=input, num=chunks, axis=dim)


@RULES.of("torch.gather")
def gather(input: RecordedTensor, dim: int, index: RecordedTensor) -> Translation:
    return as_op("take_along_axis", x=input, indices=index, axis=dim, broadcast=False)


@RULES.of("torch.select")
def select(input: RecordedTensor, dim: int, index: Any) -> Translation:
    position = index % input.shape[dim] if isinstance(index, int) else None
    return as_op("gather", x=input, index=RecordedTensor("int64", (), values=position), axis=dim)


@RULES.of("torch.__getitem__")
def subscript(input: RecordedTensor, key: list[Any]) -> Translation:
    if "..." in key:
        at = key.index("...")
        key = [*key[:at], *[_WHOLE] * (input.ndim - len(key) + 1), *key[at + 1 :]]
    parts = {axis: each for axis, each in enumerate(key) if each != _WHOLE} or {0: _WHOLE}
    if all(isinstance(each, slice) and each.step in (None, 1) for each in parts.values()):
        starts = [each.start or 0 for each in parts.values()]
        ends = [input.shape[axis] if each.stop is None else each.stop for axis, each in parts.items()]
        return as_op("slice", x=input, axes=list(parts), starts=starts, ends=ends)
    (axis, index), *others = parts.items()
    if not others and isinstance(index, int):
        return select(input, axis, index)
    if not others and isinstance(index, RecordedTensor) and index.ndim == 1 and index.dtype in ("int64", "int32"):
        return as_op("index_select", x=input, index=index, axis=axis)
    if isinstance(index, RecordedTensor) and (len(key), index.dtype, index.shape) == (1, "bool", input.shape):
        return as_op("masked_select", x=input, mask=index)
    raise Skip("no spec takes this kind of subscript")
