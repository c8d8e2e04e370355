import pytest
import torch

from optest.ops.tracing import pieces


@pytest.mark.parametrize("dtype", [torch.float8_e5m2, torch.bfloat16, torch.float64, torch.complex64, torch.complex128])
def test_elements_differ_by_their_bits_in_any_piece_and_layout(dtype, monkeypatch):
    monkeypatch.setattr(pieces, "_PIECE", 4)
    first = torch.tensor([[torch.nan, 0.0, 1.0], [2.0, 3.0, 4.0], [5.0, 6.0, 7.0]]).to(dtype)
    second = first.T.contiguous().T
    assert pieces.differences(first, second) == 0
    second[0, 1], second[2, 2] = -0.0, 8.0
    assert pieces.differences(first, second) == 2
    assert [pieces.differences(first[at], second[at]) for at in ((2, 2), slice(0), (..., 1))] == [1, 0, 1]
