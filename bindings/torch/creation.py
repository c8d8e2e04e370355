import torch
from torch import Tensor


def from_parts(real: Tensor, imag: Tensor) -> Tensor:
    """torch pairs 16-bit parts in a complex32, which NumPy lacks. Widening that is exact."""
    out = torch.complex(real, imag)
    return out.to(torch.complex64) if real.element_size() == 2 else out


def eye(rows: int, columns: int | None, dtype: torch.dtype, device: str) -> Tensor:
    return torch.eye(*([rows] if columns is None else [rows, columns]), dtype=dtype, device=device)


def full_batch_size_like(
    x: Tensor, shape: tuple[int, ...], value: float, input_dim_idx: int, output_dim_idx: int
) -> Tensor:
    lengths = list(shape)
    lengths[output_dim_idx] = x.shape[input_dim_idx]
    return x.new_full(lengths, value)
