import numpy as np
import pytest

from optest.formats.blocks import BLOCK_FORMATS
from optest.formats.elements import FORMATS

SINGLE = FORMATS["float32"]
MXFP4, NVFP4, GPTQ, AWQ = (BLOCK_FORMATS[name] for name in ("mxfp4", "nvfp4", "gptq", "awq"))
VARIANTS = [*BLOCK_FORMATS.values(), NVFP4(scale_layout="128x4"), MXFP4(scale_layout="8x4"), GPTQ(element="int4")]


def test_the_first_fp4_element_is_in_the_low_nibble():
    assert MXFP4.packed("codes", np.array([[0.5, -6.0, 0.0, 1.5]]), (1, 4), SINGLE).tolist() == [[0xF1, 0x30]]


def test_gptq_packs_rows_in_order_and_stores_zero_points_less_one():
    codes = np.arange(8, 16).reshape(8, 1)
    assert GPTQ.packed("codes", codes, (8, 1), SINGLE).tolist() == [[0xFEDCBA98 - 2**32]]
    assert GPTQ.packed("zeros", np.arange(1, 9)[None], (128, 8), SINGLE).tolist() == [[0x76543210]]


@pytest.mark.parametrize("part", ["codes", "zeros"])
def test_awq_interleaves_columns(part):
    assert AWQ.packed(part, np.arange(8)[None], (1, 8), SINGLE).tolist() == [[0x75316420]]


def test_the_128x4_swizzle_is_that_of_the_reshapes():
    scales = np.arange(1.0, 200 * 6 + 1).reshape(200, 6)
    tiles = np.pad(scales, ((0, 56), (0, 2))).reshape(2, 4, 32, 2, 4).transpose(0, 3, 2, 1, 4)
    laid = NVFP4(scale_layout="128x4").packed("scales", scales, (200, 96), SINGLE)
    np.testing.assert_array_equal(laid, tiles.reshape(256, 8))


def test_the_8x4_swizzle_is_that_of_the_reshapes():
    scales = np.arange(1.0, 11 * 6 + 1).reshape(11, 6)
    tiles = np.pad(scales, ((0, 5), (0, 2))).reshape(2, 8, 2, 4).transpose(0, 2, 1, 3)
    laid = NVFP4(scale_layout="8x4").packed("scales", scales, (11, 96), SINGLE)
    np.testing.assert_array_equal(laid, tiles.reshape(16, 8))


@pytest.mark.parametrize("fmt", VARIANTS)
@pytest.mark.parametrize("seed", range(3))
def test_packed_parts_give_each_element_its_blocks_value(fmt, seed):
    rng = np.random.default_rng(seed)
    lengths = tuple(int(each * rng.integers(1, 3 if each > 1 else 200)) for each in fmt.multiples())
    blocks, elements = (2, *fmt.blocks(lengths)), fmt.elements
    exact = {
        "codes": elements.round(rng.uniform(-6, 6, (2, *lengths))),
        "scales": 2.0 ** rng.integers(-6, 6, blocks),
        "zeros": rng.integers(1, 8, blocks),
        "global_scale": np.array(0.375),
    }
    stored = [fmt.packed(part, exact[part], lengths, SINGLE) for part in fmt.parts]

    def spread(array):
        return array.repeat(fmt.block[0], 1).repeat(fmt.block[1], 2)[:, : lengths[0], : lengths[1]]

    due = (exact["codes"] - fmt.zeros * spread(exact["zeros"])) * spread(exact["scales"]) * 0.375**fmt.global_scale
    np.testing.assert_array_equal(fmt.values(lengths, *stored), due)


def test_groups_choose_the_block_of_each_row():
    fmt = GPTQ(block=(4, 1), zeros=False, groups=np.array([1, 0] * 4))
    codes = fmt.packed("codes", np.ones((8, 1), int), (8, 1), SINGLE)
    assert fmt.values((8, 1), codes, np.array([[2.0], [3.0]])).ravel().tolist() == [3, 2] * 4
