import torch
from torch import Tensor


def trace(x: Tensor, offset: int, axis1: int, axis2: int) -> Tensor:
    """torch.trace takes only a matrix's main diagonal."""
    return torch.trace(x) if x.ndim == 2 and not offset else x.diagonal(offset, axis1, axis2).sum(-1)


def triangular_solve(x: Tensor, y: Tensor, upper: bool, transpose: bool, unitriangular: bool) -> Tensor:
    matrix = x.mT if transpose else x
    return torch.linalg.solve_triangular(matrix, y, upper=upper != transpose, unitriangular=unitriangular)
