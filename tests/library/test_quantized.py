import numpy as np
import pytest

from optest.formats.elements import FORMATS

TIES = np.array([-2.5, -1.5, -0.5, 0.5, 1.5, 2.5])


def test_quantize_takes_ties_to_even_and_saturates(reference):
    assert reference("quantize", TIES / 4, 0.25, 0, axis=0).tolist() == [-2, -2, 0, 0, 2, 2]
    assert reference("quantize", [-np.inf, -3e9, 3e9, np.inf], 1.0, 5, axis=0).tolist() == [-128, -128, 127, 127]
    assert reference("quantize", [-6.0, 251.0], 1.0, 5, axis=0, to="uint8").tolist() == [0, 255]


@pytest.mark.parametrize(("axis", "levels"), [(0, [[3, 5], [11, 15]]), (-1, [[3, 7], [7, 15]])])
def test_each_channel_has_its_own_scale_and_zero_point(reference, axis, levels):
    x, scale, zero_point = [[1.0, 2.0], [3.0, 4.0]], [0.5, 0.25], [1, -1]
    assert reference("quantize", x, scale, zero_point, axis=axis).tolist() == levels
    assert reference("dequantize", levels, scale, zero_point, axis=axis).tolist() == x


@pytest.mark.parametrize(("rounding", "levels"), [(0, [-2, -2, 0, 0, 2, 2]), (1, [-3, -2, -1, 1, 2, 3])])
def test_fc_has_both_roundings(reference, rounding, levels):
    attrs = {"quant_max_bound": 64.0, "scale_in": 1.0, "quant_round_type": rounding}
    assert (64 * reference("fc", TIES[:, None] / 64, [[64]], [1.0], None, **attrs)).ravel().tolist() == levels


def test_fc_clips_scales_each_column_and_then_adds_its_bias_and_activation(reference):
    attrs = {"quant_max_bound": 100.0, "quant_min_bound": -30.0, "scale_in": 0.25}
    arrays = [[9.0, -9.0, 0.41]], [[1, 2], [3, 9], [5, 1]], [0.5, 2.0], [1.0, 0.0]  # levels 100, -30 and 10
    np.testing.assert_allclose(reference("fc", *arrays, **attrs), [[60 / 1250 + 1, -60 / 5000]])
    np.testing.assert_allclose(reference("fc", *arrays, **attrs, activation_type="relu"), [[1.048, 0]])


@pytest.mark.parametrize(
    ("to", "saturate", "expected"),
    [
        ("float8_e4m3fn", True, [448, 448, -448, np.nan]),
        ("float8_e4m3fn", False, [448, np.nan, np.nan, np.nan]),
        ("float8_e5m2", True, [448, 57344, -57344, np.nan]),
        ("float8_e5m2", False, [448, np.inf, -np.inf, np.nan]),
        ("float16", True, [464, np.inf, -np.inf, np.nan]),
    ],
)
def test_a_cast_to_float8_overflows_as_stated(reference, to, saturate, expected):
    got = reference("cast", [464, 1e9, -np.inf, np.nan], to=to, saturate=saturate)
    np.testing.assert_array_equal(FORMATS[to].round(got), expected)
