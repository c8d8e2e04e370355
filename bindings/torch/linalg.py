import torch
from torch import Tensor


def trace(x: Tensor, offset: int, axis1: int, axis2: int) -> Tensor:
    """torch.trace takes only a matrix's main diagonal."""
    return torch.trace(x) if x.ndim == 2 and not offset else x.diagonal(offset, axis1, axis2).sum(-1)


def triangular_solve(x: Tensor, y: Tensor, upper: bool, transpose: bool, unitriangular: bool) -> Tensor:
    matrix = x.mT if transpose else x
    return torch.linalg.solve_triangular(matrix, y, upper=upper != transpose, unitriangular=unitriangular)


def lu_no_pivot(x: Tensor) -> Tensor:
    """torch has it only on a GPU."""
    if x.is_cuda:
        return torch.linalg.lu_factor_ex(x, pivot=False)[0]
    if x.shape[-2] < 2 or not x.shape[-1]:
        return x.clone()
    row, column = x[..., :1, :], x[..., 1:, :1] / x[..., :1, :1]
    rest = lu_no_pivot(x[..., 1:, 1:] - column * row[..., 1:])
    return torch.cat([row, torch.cat([column, rest], -1)], -2)
