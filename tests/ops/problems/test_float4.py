import ml_dtypes
import numpy as np
import pytest

torch = pytest.importorskip("torch")

from optest.ops.problems.float4 import SpelledProducts, packed  # noqa: E402


def tiled(scales):
    """As cuBLAS documents it: element (row, block) of a tile lies at row % 32 * 16 + row // 32 * 4 + block."""
    rows, blocks = np.indices(scales.shape)
    tiles = rows // 128 * -(-scales.shape[1] // 4) + blocks // 4
    flat = np.zeros((tiles.max() + 1) * 512)
    flat[tiles * 512 + rows % 32 * 16 + rows % 128 // 32 * 4 + blocks % 4] = scales
    return torch.tensor(flat).to(torch.float8_e4m3fn)


def test_a_product_of_float4_matrices_is_that_of_their_scaled_values():
    rng = np.random.default_rng(0)
    values = [3 * rng.standard_normal((rows, 96)) for rows in (130, 8)]
    scales = [rng.integers(1, 5, (len(each), 6)) for each in values]
    left, right = (packed(torch.tensor(each).float()).view(torch.float4_e2m1fn_x2) for each in values)
    with SpelledProducts():
        got = torch._scaled_mm(left, right.T, *map(tiled, scales), out_dtype=torch.float32)
    rounded = [each.astype(ml_dtypes.float4_e2m1fn).astype(float) for each in values]
    first, second = (each * scale.repeat(16, 1) for each, scale in zip(rounded, scales, strict=True))
    np.testing.assert_array_equal(got, first @ second.T)
