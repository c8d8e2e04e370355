import numpy as np
import pytest
from scipy import signal

RNG = np.random.default_rng(0)


def test_a_convolution_of_no_channels_is_zero_for_every_filter(reference):
    np.testing.assert_array_equal(
        reference("conv1d", np.zeros((2, 0, 4)), np.zeros((3, 0, 1)), None), np.zeros((2, 3, 4)), strict=True
    )


def test_a_grouped_convolution_is_a_correlation_within_each_group(reference):
    x, weight = RNG.standard_normal((1, 4, 6, 7)), RNG.standard_normal((2, 2, 3, 2))
    padded = np.pad(x[0], [(0, 0), (1, 1), (1, 1)])
    expected = [signal.correlate(padded[2 * at : 2 * at + 2], weight[at], "valid")[0, ::2, ::2] for at in range(2)]
    np.testing.assert_allclose(reference("conv2d", x, weight, None, stride=2, padding=1, groups=2)[0], expected)


@pytest.mark.parametrize(("dilation", "expected"), [(1, [21, 32, 43, 4]), (2, [20, 31, 42, 3])])
def test_same_padding_keeps_the_dilation_and_puts_an_odd_element_last(reference, dilation, expected):
    out = reference("conv1d", [[[1.0, 2, 3, 4]]], [[[1.0, 10]]], None, padding="same", dilation=dilation)
    assert out.ravel().tolist() == expected


def test_a_transposed_convolution_is_the_adjoint(reference):
    settings = {"stride": 2, "padding": 1, "dilation": [2, 1], "groups": 2, "data_format": "NHWC"}
    x, weight = RNG.standard_normal((2, 8, 7, 4)), RNG.standard_normal((6, 2, 3, 3))
    out = reference("conv2d", x, weight, None, **settings)
    y = RNG.standard_normal(out.shape)
    back = reference("conv2d_transpose", y, weight, None, output_padding=[1, 0], **settings)
    assert np.vdot(back, x) == pytest.approx(np.vdot(y, out), rel=1e-12)


@pytest.mark.parametrize(
    ("settings", "corner"),
    [({}, 1 / 4), ({"count_include_pad": False}, 1), ({"count_include_pad": False, "divisor_override": 5}, 1 / 5)],
)
def test_the_divisor_of_an_average_at_the_corner(reference, settings, corner):
    assert reference("avg_pool2d", np.ones((1, 1, 2, 2)), padding=1, **settings)[0, 0, 0, 0] == corner


def test_no_window_starts_in_the_last_padding(reference):
    assert reference("pool3d", np.ones((1, 1, 3, 3, 3)), padding=1, ceil_mode=True).shape == (1, 1, 2, 2, 2)


def test_adaptive_bins_overlap(reference):
    out = reference("adaptive_avg_pool2d", np.arange(5.0).reshape(1, 1, 1, 5), output_size=[None, 3])
    assert out.ravel().tolist() == [0.5, 2, 3.5]


def test_a_maximum_is_never_the_padding(reference):
    out, indices = reference("max_pool2d_with_index", [[[[-np.inf, np.nan], [-3, -4]]]], padding=1)
    np.testing.assert_array_equal(out.ravel(), [-np.inf, np.nan, -3, -4])
    assert indices.ravel().tolist() == [0, 1, 2, 3]


def test_unfolding_keeps_a_nan_in_its_own_place(reference):
    out = reference("unfold_im2col", [[[[1, np.nan, 3]]]], kernel_size=[1, 2])
    np.testing.assert_array_equal(out[0], [[1, np.nan], [np.nan, 3]])
