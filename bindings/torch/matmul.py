import torch
import torch.nn.functional as F
from torch import Tensor

_TILE = 32


def transposed(x: Tensor, wanted: bool) -> Tensor:
    return x.mT if wanted and x.ndim > 1 else x


def _padding(length: int) -> int:
    return -length % _TILE if length else _TILE


def _tiled(x: Tensor) -> Tensor:
    """A matrix of bytes, row-major and padded with zeros: cuBLAS takes 8-bit operands only in whole tiles."""
    padded = F.pad(x.view(torch.uint8), (0, _padding(x.shape[1]), 0, _padding(x.shape[0])))
    return padded.contiguous().view(x.dtype)


def _int8_matmul(x: Tensor, y: Tensor) -> Tensor:
    if y.ndim > 2:  # torch has no batched product into int32, and float64 holds these sums exactly
        return (x.double() @ y.double()).int()
    rows, columns = x.unsqueeze(0).flatten(0, -2), y if y.ndim == 2 else y[:, None]
    if x.is_cuda:
        product = torch._int_mm(_tiled(rows), _tiled(columns.T).T)[: len(rows), : columns.shape[1]]
    else:
        product = torch._int_mm(rows, columns)
    return product.reshape(x.shape[:-1] + y.shape[1:])


def matmul(x: Tensor, y: Tensor, transpose_x: bool = False, transpose_y: bool = False) -> Tensor:
    x, y = transposed(x, transpose_x), transposed(y, transpose_y)
    return _int8_matmul(x, y) if x.dtype == torch.int8 else x @ y


def as_matrix(x: Tensor, row_axes: int) -> Tensor:
    return x.flatten(row_axes).flatten(0, row_axes - 1)


def matmul_with_flatten(x: Tensor, y: Tensor, x_num_col_dims: int, y_num_col_dims: int) -> Tensor:
    product = matmul(as_matrix(x, x_num_col_dims), as_matrix(y, y_num_col_dims))
    return product.reshape(x.shape[:x_num_col_dims] + y.shape[y_num_col_dims:])


def dot(x: Tensor, y: Tensor) -> Tensor:
    return torch.dot(x, y) if x.ndim == 1 else torch.bmm(x[:, None], y[..., None])[:, 0, 0]


def scaled_matmul(
    a: Tensor, b: Tensor, scale_a: Tensor, scale_b: Tensor, bias: Tensor | None, dtype: torch.dtype
) -> Tensor:
    if bias is not None and bias.itemsize == 1:
        bias = bias.bfloat16()  # the type that goes with a float8 result
    rows, columns = len(a), b.shape[1]
    if a.is_cuda:
        a, b = _tiled(a), _tiled(b.T).T
        bias = None if bias is None else F.pad(bias, (0, _padding(columns)))
        if scale_a.ndim:
            scale_a, scale_b = F.pad(scale_a, (0, 0, 0, _padding(rows))), F.pad(scale_b, (0, _padding(columns)))
    return torch._scaled_mm(a, b, scale_a.contiguous(), scale_b.contiguous(), bias, out_dtype=dtype)[:rows, :columns]
