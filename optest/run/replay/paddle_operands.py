"""Paddle takes a number for many a tensor, and a tensor for many a number. A spec has one or the other."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from optest.formats.elements import FORMATS, Format
from optest.ops.leaves import owner
from optest.ops.model import Op
from optest.run.replay.cases import KINDS, promoted
from optest.run.replay.model import Operand, Skip
from optest.run.replay.paddle_catalogue import particulars
from optest.run.replay.paddle_drafts import Draft
from optest.run.replay.paddle_syntax import PaddleTensor, dtype_named, tensors_in

_SCALAR_DTYPES = {bool: "bool", int: "int64", float: "float32", complex: "complex64"}


def attr_value(op: Op, name: str, value: Any, leaves: Mapping[str, Any], draft: Draft) -> Any:
    attr = op.attrs[name]
    if attr.kind == "dtypes":
        return dtype_named(value)
    if attr.is_axis:
        rank = next((each.ndim for leaf, each in leaves.items() if owner(leaf) == attr.of), 0)
        taken = (
            [each % max(rank, 1) for each in value if isinstance(each, int)] if isinstance(value, list | tuple) else []
        )
        value = draft.numbers(
            value, [each for each in reversed(range(rank)) if each not in taken], attr.kind == "axes_of"
        )
        if isinstance(value, list | tuple):
            return value[0] if attr.kind == "axis_of" and len(value) == 1 else tuple(value) or None
    elif any(tensors_in(value)):
        numbers = [each for each in attr.listed if type(each) in (int, float)]
        choice = particulars().TENSOR_ATTRS.get(name, numbers[:2][-1] if numbers else 1)
        value = draft.numbers(value, choice, sequence=isinstance(choice, list))
    return value


def operands_of(op: Op, leaves: Mapping[str, Any], draft: Draft) -> dict[str, Operand]:
    operands = {}
    tensors = {leaf: each for leaf, each in leaves.items() if isinstance(each, PaddleTensor)}
    peers = [each.dtype for leaf, each in tensors.items() if not op.inputs[owner(leaf)].dtypes]
    for leaf, value in leaves.items():
        input_ = op.inputs[owner(leaf)]
        if isinstance(value, PaddleTensor):
            operands[leaf] = Operand(value.dtype, value.shape, value.strides, value.values)
        elif type(value) in _SCALAR_DTYPES and (dtypes := input_.dtypes or peers):
            operands[leaf] = _scalar(value, FORMATS[dtypes[0]], input_.broadcast, draft)
        else:
            raise Skip(f"cannot be mapped: {op.name} takes a tensor for {leaf}, not {type(value).__name__}")
    if len({FORMATS[each.dtype].kind for leaf, each in operands.items() if owner(leaf) in op.grad}) > 1:
        draft.gradients = False
    return operands


def _scalar(number: complex, fmt: Format, promotes: bool, draft: Draft) -> Operand:
    natural = FORMATS[_SCALAR_DTYPES[type(number)]]
    if promotes and KINDS.index(natural.kind) > KINDS.index(fmt.kind):
        fmt = promoted(fmt, natural)
        draft.dtype = fmt.name
    if not _holds(fmt, number):
        draft.caveat = f"{fmt.name} does not hold {number!r:.40}"
    return Operand(fmt.name, (), values=np.array(number))


@np.errstate(all="ignore")
def _holds(fmt: Format, number: complex) -> bool:
    held = fmt.round(np.array(number))
    return bool(np.isclose(held, number, rtol=fmt.real.epsilon if fmt.inexact else 0, atol=0, equal_nan=True))
