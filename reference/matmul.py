import math
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise

import numpy as np

from .arrays import Array


def matmul(x: Array, y: Array, transpose_x: bool = False, transpose_y: bool = False) -> Array:
    """A vector has no transpose."""
    return (x.mT if transpose_x and x.ndim > 1 else x) @ (y.mT if transpose_y and y.ndim > 1 else y)


def linear(x: Array, weight: Array, bias: Array | None, transpose_weight: bool = False) -> Array:
    """The weight is [in, out]."""
    product = matmul(x, weight, False, transpose_weight)
    return product if bias is None else product + bias


def as_matrix(x: Array, row_axes: int) -> Array:
    return x.reshape(math.prod(x.shape[:row_axes]), math.prod(x.shape[row_axes:]))


def matmul_with_flatten(x: Array, y: Array, x_num_col_dims: int = 1, y_num_col_dims: int = 1) -> Array:
    """Each count is of the leading axes that become the operand's rows."""
    product = as_matrix(x, x_num_col_dims) @ as_matrix(y, y_num_col_dims)
    return product.reshape(x.shape[:x_num_col_dims] + y.shape[y_num_col_dims:])


def chain(operands: Sequence[Array]) -> Array:
    return reduce(np.matmul, operands)


def link_shape(i: int, lengths: Sequence[int], first_rank: int, vector_at: int) -> Sequence[int]:
    """The shape of one operand of a chain. The first may be a row, and the one at `vector_at` is a column."""
    return lengths[i + (i == 0 and first_rank == 1) : i + 2 - (0 < i == vector_at)]


def chain_overflows(operands: Sequence[Array], dtype: str) -> bool:
    """Whether, in some order of a longer chain, a partial product or the terms of the whole do not fit."""
    count = len(operands)
    if count < 3:
        return False
    finite = [np.where(np.isfinite(each), each, 0) for each in operands]
    largest = float(np.finfo("float32" if dtype == "bfloat16" else dtype).max)
    parts = (finite[start : start + length] for length in range(2, count) for start in range(count - length + 1))
    terms = chain([np.abs(each) for each in finite])
    fits = np.all(terms < max(largest, 2.0**127)) and all(np.all(np.abs(chain(part)) < largest) for part in parts)
    return not fits


def _subscripts(equation: str) -> tuple[list[str], str]:
    """Those of each operand and of the result, with an ellipsis as one dot."""
    left, arrow, right = equation.replace("...", ".").partition("->")
    return left.split(","), right if arrow else "." + "".join(each for each in left if left.count(each) == 1)


def einsum_shape(equation: str, i: int, **lengths: int) -> list[int]:
    """An ellipsis is [2, b] in the first operand and [b] in the others, so that it broadcasts."""
    operands, _ = _subscripts(equation)
    letters = operands[i % len(operands)].replace(".", "b" if i else "2b")
    return [{**lengths, "2": 2}[letter] for letter in letters]


def einsum_overflows(equation: str, operands: Sequence[Array], dtype: str) -> bool:
    """As `chain_overflows`, where the equation is a chain of matrix products. Any other is judged whole."""
    subscripts, _ = _subscripts(equation)
    chained = all(left[-1:] == right[-2:-1] for left, right in pairwise(subscripts))
    shapes = pairwise(each.shape for each in operands)
    fit = all(len(right) > 1 and (*left[:-2], *left[-1:]) == right[:-1] for left, right in shapes)
    return chained and fit and chain_overflows(operands, dtype)


def einsum(equation: str, operands: Sequence[Array]) -> Array:
    return np.einsum(
        equation, *operands, optimize=len(operands) > 2 or math.prod(each.size for each in operands) > 10**6
    )
