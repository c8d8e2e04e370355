"""Going through large tensors in pieces, as there may be no room for another copy of one."""

from collections.abc import Iterator

import torch

BITS = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64, 16: torch.complex128}  # by itemsize
_PIECE = 2**26  # elements


def pieces_of(*tensors: torch.Tensor) -> Iterator[tuple[torch.Tensor, ...]]:
    """Flat and side by side. Those of a contiguous tensor are views."""
    return zip(*(each.reshape(-1).split(_PIECE) for each in tensors), strict=True)


def differences(first: torch.Tensor, second: torch.Tensor) -> int:
    """How many elements have other bits. The second tensor may be on another device."""
    pairs = ((_words(own), _words(other.to(own.device))) for own, other in pieces_of(first, second))
    return sum(int((own != other).any(1).sum()) for own, other in pairs if not torch.equal(own, other))


def _words(piece: torch.Tensor) -> torch.Tensor:
    """A row of integers for each element."""
    parts = torch.view_as_real(piece) if piece.is_complex() else piece[:, None]
    return parts.view(BITS[parts.itemsize])
