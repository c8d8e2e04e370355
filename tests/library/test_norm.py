"""The norms in small worked cases, and at the points where a framework is known to be wrong."""

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose


def standardized(values, eps="1e-5"):
    with mp.workdps(60):
        mean = mp.fsum(values.flat) / values.size
        deviation = mp.sqrt(mp.fsum((each - mean) ** 2 for each in values.flat) / values.size + mp.mpf(eps))
        return np.reshape([float((each - mean) / deviation) for each in values.flat], values.shape)


@pytest.fixture
def offset():
    return 1000.5 + np.random.default_rng(0).random((2, 4, 2, 3))


def test_group_norm_keeps_its_variance_at_a_large_offset(reference, offset):
    expected = [np.concatenate([standardized(sample[:2]), standardized(sample[2:])]) for sample in offset]
    assert_allclose(reference("group_norm", offset, None, None), expected, atol=1e-11)
    channels_last = reference("group_norm", offset.transpose(0, 2, 3, 1), None, None, data_format="NHWC")
    assert_allclose(channels_last.transpose(0, 3, 1, 2), expected, atol=1e-11)


def test_instance_norm_scales_each_channel(reference, offset):
    expected = [[standardized(channel) * at + 1 for at, channel in enumerate(sample)] for sample in offset]
    assert_allclose(reference("instance_norm", offset, np.arange(4.0), np.ones(4), C=4), expected, atol=1e-11)


def test_a_weight_of_zero_has_a_gradient(reference, gradient):
    def first(weight):
        return reference("group_norm", [[[-1.0, 1.0]]], weight, None, num_groups=1, eps=0.0)[0, 0, 0]

    assert_allclose(gradient(first, [0.0]), [-1])


def test_batch_norm_tracks_the_unbiased_variance(reference):
    out, mean, var = reference("batch_norm", [[1.0], [5.0]], [1.0], [2.0], [3.0], [1.0], eps=0.0)
    assert_allclose([*out[:, 0], *mean, *var], [-2, 4, 1.2, 2.6])


@pytest.mark.parametrize(("x", "training"), [([[3.0]], False), (np.zeros((0, 1)), True)])
def test_batch_norm_leaves_its_statistics_without_a_training_batch(reference, x, training):
    out, mean, var = reference("batch_norm", x, [1.0], [4.0], None, None, training=training, eps=0.0)
    assert_allclose([*out[:, 0], *mean, *var], [1] * len(x) + [1, 4])


BLOCK = [[1.0, 5.0], [3.0, 0.0], [1.0, 1.0], [2.0, 3.0], [0.0, 1.0]]
RIGHT_VALUES = [
    ("normalize", [[3.0, -4.0]], {"axis": 0}, [0.6, -0.8]),
    ("normalize", [[3.0, -4.0]], {"axis": 0, "p": np.inf}, [0.75, -1]),
    ("normalize", [[3.0, -4.0]], {"axis": 0, "eps": 10.0}, [0.3, -0.4]),
    ("normalize", [[0.0, 0.0]], {"axis": 0}, [0, 0]),
    ("clip_by_norm", [[[300.0], [400.0]]], {}, [[0.6], [0.8]]),
    ("clip_by_norm", [[0.3, 0.4]], {}, [0.3, 0.4]),
    ("add_rms_norm", [[1.0, 3.0], [0.0, 4.0], [5.0, 10.0]], {"eps": 0.0}, [[1, 14], [1, 7]]),
    ("fused_bias_dropout_residual_layer_norm", BLOCK, {"ln_epsilon": 0.0}, [-2, 4]),
    (
        "fused_bias_dropout_residual_layer_norm",
        BLOCK,
        {"ln_epsilon": 0.0, "dropout_rate": 0.5, "mode": "downscale_in_infer"},
        [2, -2],
    ),
]


@pytest.mark.parametrize(("op", "arrays", "attrs", "expected"), RIGHT_VALUES, ids=[each[0] for each in RIGHT_VALUES])
def test_right_values(reference, op, arrays, attrs, expected):
    assert_allclose(reference(op, *arrays, **attrs), expected, rtol=1e-14)
