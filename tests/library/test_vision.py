import itertools

import numpy as np
import pytest
from scipy import ndimage

from optest.ops.imports import LIBRARY, follow, import_leading

resampling = follow(import_leading("reference", LIBRARY), ("reference", "resampling"))
RNG = np.random.default_rng(0)
RAMP = np.arange(36.0).reshape(1, 1, 6, 6)  # 6 * row + column


def test_a_temporal_shift_stays_within_its_clip(reference):
    x = np.broadcast_to(np.arange(1.0, 5).reshape(4, 1, 1, 1), (4, 4, 1, 1))
    out = reference("temporal_shift", x, seg_num=2)[:, :, 0, 0]
    assert out.T.tolist() == [[0, 1, 0, 3], [2, 0, 4, 0], [1, 2, 3, 4], [1, 2, 3, 4]]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"size": [4]}, [0, 1, 3, 4]),
        ({"size": [1]}, [2]),
        ({"size": [3], "align_corners": True}, [0, 2, 4]),
        ({"size": [4], "align_mode": 1}, [0, 2, 4, 4]),
        ({"size": None, "scale_factor": 1.75}, [0, 10 / 7, 26 / 7]),
    ],
)
def test_linear_interpolation_of_two_pixels(reference, settings, expected):
    np.testing.assert_allclose(reference("linear_interp", [[[0.0, 4]]], **settings).ravel(), expected)


@pytest.mark.parametrize(
    ("padding_mode", "scipy_mode"), [("zeros", "grid-constant"), ("border", "nearest"), ("reflection", "reflect")]
)
def test_grid_sample_agrees_with_scipy(reference, padding_mode, scipy_mode):
    x, grid = RNG.standard_normal((1, 1, 4, 5)), RNG.uniform(-3, 3, (1, 6, 7, 2))
    pixels = ((grid[0, ..., ::-1] + 1) * [4, 5] - 1) / 2
    expected = ndimage.map_coordinates(x[0, 0], pixels.transpose(2, 0, 1), order=1, mode=scipy_mode)
    np.testing.assert_allclose(reference("grid_sample", x, grid, padding_mode=padding_mode)[0, 0], expected, atol=1e-13)


def test_a_deformable_convolution_agrees_with_a_loop(reference):
    x, weight = RNG.standard_normal((1, 2, 4, 5)), RNG.standard_normal((1, 2, 2, 3))
    offset, mask = RNG.standard_normal((2, 2, 3, 2, 2, 3)), RNG.standard_normal((2, 2, 3, 2, 3))
    expected = np.zeros((2, 3))
    for channel, i, j, row, column in np.ndindex(mask.shape):
        at = offset[channel, i, j, :, row, column] + [2 * row + i, column + j]
        (sample,) = ndimage.map_coordinates(x[0, channel], at[:, None], order=1, mode="grid-constant")
        expected[row, column] += sample * weight[0, channel, i, j] * mask[channel, i, j, row, column]
    offset, mask = offset.reshape(1, -1, 2, 3), mask.reshape(1, -1, 2, 3)
    out = reference("deform_conv2d", x, offset, weight, None, mask, stride=[2, 1], deformable_groups=2)
    np.testing.assert_allclose(out[0, 0], expected)


@pytest.mark.parametrize(("aligned", "sampling_ratio"), list(itertools.product([True, False], [-1, 2])))
def test_roi_align_of_a_ramp_is_its_value_at_each_bins_centre(reference, aligned, sampling_ratio):
    settings = {"output_size": (1, 2), "spatial_scale": 0.5, "aligned": aligned, "sampling_ratio": sampling_ratio}
    out = reference("roi_align", np.concatenate([0 * RAMP, RAMP]), [[2.0, 2, 10, 7]], [0, 1], **settings)
    np.testing.assert_allclose(out.ravel(), 6 * 2.25 + np.array([2, 4]) - 3.5 * aligned)


@pytest.mark.parametrize("box", [[20.0, 20, 24, 24], [2.0, 2, 2, 4]], ids=["outside", "no width"])
def test_roi_align_without_samples_is_zero(reference, box):
    assert not reference("roi_align", RAMP * np.nan, [box], [1]).any()


def test_roi_pool_rounds_halves_up_and_leaves_empty_bins_zero(reference):
    out = reference("roi_pool", RAMP - 100, [[0.5, 0, 2.5, 2], [4, 4, 7, 7]], [2], output_size=2)
    assert out[:, 0].tolist() == [[[-92, -91], [-86, -85]], [[-65, 0], [0, 0]]]


def test_proposals_go_to_the_level_of_their_size(reference):
    rois = np.array([[0, 0, side, side] for side in (224.0, 223, 5000, -300, 224)])
    levels, restore, counts = reference("distribute_fpn_proposals", rois, [2, 0, 3])
    assert [each[:, 2].tolist() for each in levels] == [[-300], [223], [224, 224], [5000]]
    assert restore.ravel().tolist() == [2, 1, 4, 0, 3]
    assert [each.tolist() for each in counts] == [[0, 0, 1], [1, 0, 0], [1, 0, 1], [0, 0, 1]]


@np.errstate(invalid="ignore")
def test_only_a_sample_that_rounding_makes_jump_is_undecided():
    x = np.array([1.0, 2, 3, np.inf, 5]).reshape(1, 1, 1, 5)
    grid = np.array([[0.0, 0], [0.25, 0], [-0.75, 0], [1e9, 0]]).reshape(1, 1, 4, 2)
    for dtype, is_lost in (("float32", True), ("float64", False)):
        assert resampling.grid_undecided(np.ones(x.shape), grid, "nearest", "reflection", True, dtype).any() == is_lost
    found = resampling.grid_undecided(x, grid, "bilinear", "border", True, "float32")
    assert found.ravel()[:3].tolist() == [True, False, False]


@np.errstate(invalid="ignore")
def test_an_infinity_under_a_weight_that_only_touches_zero_is_undecided():
    x = np.array([1.0, 2, np.inf, 4]).reshape(1, 1, 1, 4).repeat(4, 2)
    grid = np.array([[-1 + 3e-4, 0], [-0.7, 0]]).reshape(1, 1, 2, 2)
    x[0, 0, [0, 2, 3], 2] = 3
    found = resampling.grid_undecided(x, grid, "bicubic", "reflection", True, "float32")
    assert found.ravel().tolist() == [True, False]


def test_a_reflection_from_millions_of_pixels_away_is_undecided_in_any_mode():
    grid = np.array([[0.3, 0], [1e12, 0]]).reshape(1, 1, 2, 2)
    found = resampling.grid_undecided(np.ones((1, 1, 1, 5)), grid, "bilinear", "reflection", True, "float32")
    assert found.ravel().tolist() == [False, True]
