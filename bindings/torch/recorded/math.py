"""Recorded calls of arithmetic, products and reductions."""

import string
from functools import partial
from typing import Any

from optest.run.replay.model import Skip
from optest.run.replay.recorded_lines import RecordedTensor
from optest.run.replay.recorded_translations import Rules, Translation, as_op

RULES = Rules()
_EINSUM_LETTERS = "knmb" + "".join(each for each in string.ascii_letters if each not in "knmb")
Axes = int | list[int] | None


def _is_complex(*operands: Any) -> bool:
    return any(isinstance(each, RecordedTensor) and "complex" in each.dtype for each in operands)


@RULES.of("torch.add")
def add(input: Any, other: Any, alpha: Any = 1) -> Translation:
    return as_op("add", x=input, y=other) if alpha == 1 else as_op("add_scaled", x=input, y=other, alpha=alpha)


@RULES.of("torch.expm1")
def expm1(input: RecordedTensor) -> Translation:
    return as_op("expm1_complex" if _is_complex(input) else "expm1", x=input)


@RULES.of("torch.div")
def divide(input: Any, other: Any, rounding_mode: str | None = None) -> Translation:
    if rounding_mode == "trunc":
        raise Skip("no spec divides with rounding_mode 'trunc'")
    op = "divide_complex" if _is_complex(input, other) else "divide"
    return as_op("floor_divide" if rounding_mode else op, x=input, y=other)


def _reflected(op: str, input: RecordedTensor, other: Any) -> Translation:
    return as_op(op, x=other, y=input)


RULES |= {
    f"torch.{name}": partial(_reflected, op)
    for name, op in {"__rsub__": "subtract", "rsub": "subtract", "__rdiv__": "divide", "__rpow__": "pow"}.items()
}


@RULES.of("torch.round")
def rounded(input: RecordedTensor, decimals: int = 0) -> Translation:
    return as_op("round", x=input, decimals=decimals)


@RULES.of("torch.clip", "torch.clamp_min", "torch.clamp_max")
def clip(input: RecordedTensor, min: Any = None, max: Any = None) -> Translation:
    by_tensors = isinstance(min, RecordedTensor) or isinstance(max, RecordedTensor)
    return as_op("clip_by_tensors" if by_tensors else "clip", x=input, min=min, max=max)


@RULES.of("torch.to", *(f"torch.{name}" for name in ("double", "float", "half", "bfloat16", "long", "int", "bool")))
def cast(
    input: RecordedTensor, returns: str, dtype: str | None = None, other: RecordedTensor | None = None
) -> Translation:
    if returns == input.dtype:
        raise Skip("no spec moves a tensor to another device or memory format")
    return as_op("cast", x=input, to=returns)


@RULES.of("torch.type_as")
def cast_as(input: RecordedTensor, other: RecordedTensor) -> Translation:
    return cast(input, other.dtype)


@RULES.of("torch.matmul", "torch.mm", "torch.mv")
def matmul(
    input: RecordedTensor,
    other: RecordedTensor | None = None,
    mat2: RecordedTensor | None = None,
    vec: RecordedTensor | None = None,
) -> Translation:
    if input.dtype == "int8":
        raise Skip("matmul widens int8 to int32, and torch's function does not")
    return as_op("matmul", x=input, y=other or mat2 or vec)


@RULES.of("torch.dot")
def dot(input: RecordedTensor, tensor: RecordedTensor) -> Translation:
    return as_op("dot", x=input, y=tensor)


@RULES.of("torch.outer")
def outer(input: RecordedTensor, vec2: RecordedTensor) -> Translation:
    return as_op("outer", x=input, y=vec2)


@RULES.of("torch.einsum")
def einsum(equation: str, *operands: Any) -> Translation:
    tensors = operands[0] if isinstance(operands[0], list) else list(operands)
    left, arrow, right = equation.replace(" ", "").partition("->")
    letters = list(dict.fromkeys(filter(str.isalpha, left)))
    if not arrow:  # the result's letters are sorted, which new names would change
        right = "..." * ("..." in left) + "".join(sorted(each for each in letters if left.count(each) == 1))
    # The spec knows the lengths of four letters, and its budget needs those that are summed.
    letters.sort(key=lambda each: each in right)
    names = str.maketrans(dict(zip(letters, _EINSUM_LETTERS, strict=False)))
    return as_op("einsum", operands=tensors, equation=f"{left}->{right}".translate(names))


def _axis(dim: Axes) -> Axes:
    """To torch, an empty list means every axis."""
    return None if dim == [] else dim


def _reduction(
    op: str, input: RecordedTensor, dim: Axes = None, keepdim: bool = False, dtype: str | None = None
) -> Translation:
    return as_op(op, x=input.to(dtype), axis=_axis(dim), keepdim=keepdim)


def _total(
    op: str, input: RecordedTensor, returns: str, dim: Axes = None, keepdim: bool = False, dtype: str | None = None
) -> Translation:
    """torch widens integers first. Only the spec of sum says so, and only of int32."""
    return _reduction(op, input, dim, keepdim, dtype if (op, input.dtype) == ("sum", "int32") else returns)


RULES |= {f"torch.{op}": partial(_total, op) for op in ("sum", "nansum", "prod")}
RULES |= {f"torch.{op}": partial(_reduction, op) for op in ("mean", "nanmean", "logsumexp")}
RULES |= {f"torch.a{op}": partial(_reduction, op) for op in ("max", "min")}


def _truth(op: str, input: RecordedTensor, dim: Axes = None, keepdim: bool = False) -> Translation:
    return as_op(op, x=input, axis=dim, keepdim=keepdim)


RULES |= {f"torch.{op}": partial(_truth, op) for op in ("all", "any")}


def _extreme(
    op: str, input: RecordedTensor, other: RecordedTensor | None = None, dim: int | None = None
) -> Translation:
    if dim is not None:
        raise Skip(f"no spec gives the {op} along an axis together with its index")
    return as_op(f"{op}imum", x=input, y=other) if other else _reduction(op, input)


RULES |= {f"torch.{op}": partial(_extreme, op) for op in ("max", "min")}


def _spread(
    op: str,
    input: RecordedTensor,
    dim: Axes = None,
    unbiased: bool = True,
    correction: float | None = None,
    keepdim: bool = False,
) -> Translation:
    correction = int(unbiased) if correction is None else correction
    return as_op(op, x=input, axis=_axis(dim), correction=correction, keepdim=keepdim)


RULES |= {f"torch.{op}": partial(_spread, op) for op in ("var", "std")}


@RULES.of("torch.norm")
def norm(input: RecordedTensor, p: float | str | None, dim: Axes, keepdim: bool) -> Translation:
    if p == "nuc":
        raise Skip("no spec has the nuclear norm")
    return as_op("vector_norm", x=input, p=2.0 if p in (None, "fro") else p, axis=_axis(dim), keepdim=keepdim)


@RULES.of("torch.cumsum")
def cumsum(input: RecordedTensor, dim: int, returns: str, dtype: str | None = None) -> Translation:
    return as_op("cumsum", x=input.to(returns), axis=dim)


def _ordering(op: str, input: RecordedTensor, dim: int, descending: bool, stable: bool | None = False) -> Translation:
    return as_op(op, x=input, axis=dim, descending=descending, stable=bool(stable))


RULES |= {f"torch.{op}": partial(_ordering, op) for op in ("sort", "argsort")}


@RULES.of("torch.equal")
def equal(input: RecordedTensor, other: RecordedTensor) -> Translation:
    return as_op("equal_all", x=input, y=other)
