"""Norms with a weight and a bias for each channel. Those lie along axis 1, or along the last for NHWC."""

import math

import numpy as np

from .arrays import Array


def _channels_first(x: Array, data_format: str) -> Array:
    return x if data_format == "NCHW" else np.moveaxis(x, -1, 1)


def _affine(x: Array, weight: Array | None, bias: Array | None, data_format: str) -> Array:
    """From channels first, back to the data format."""
    shape = (-1,) + (1,) * (x.ndim - 2)
    x = x if weight is None else x * weight.reshape(shape)
    x = x if bias is None else x + bias.reshape(shape)
    return x if data_format == "NCHW" else np.moveaxis(x, 1, -1)


def _group_rows(x: Array, groups: int) -> Array:
    return x.reshape(len(x), groups, math.prod(x.shape[1:]) // max(groups, 1))


def _channel_rows(x: Array) -> Array:
    return x.swapaxes(0, 1).reshape(x.shape[1], len(x) * math.prod(x.shape[2:]))


def group_norm(
    x: Array, weight: Array | None, bias: Array | None, num_groups: int, eps: float, data_format: str = "NCHW"
) -> Array:
    """Over each sample's runs of neighbouring channels, with the biased variance."""
    x = _channels_first(x, data_format)
    rows = _group_rows(x, num_groups)
    normalised = (rows - rows.mean(-1, keepdims=True)) / np.sqrt(rows.var(-1, keepdims=True) + eps)
    return _affine(normalised.reshape(x.shape), weight, bias, data_format)


def batch_norm(
    x: Array,
    running_mean: Array,
    running_var: Array,
    weight: Array | None,
    bias: Array | None,
    training: bool,
    momentum: float,
    eps: float,
    data_format: str = "NCHW",
) -> tuple[Array, Array, Array]:
    """The result, and the running mean and variance afterwards.

    Training normalises by the batch's biased variance, and moves the running statistics `momentum` of the way to the
    batch's mean and unbiased variance. An empty batch leaves them alone.
    """
    x = _channels_first(x, data_format)
    mean, variance = running_mean, running_var
    if training and x.size:
        rows = _channel_rows(x)
        mean, variance, count = rows.mean(1), rows.var(1), rows.shape[1]
        running_mean = (1 - momentum) * running_mean + momentum * mean
        running_var = (1 - momentum) * running_var + momentum * variance * count / (count - 1)
    shape = (-1,) + (1,) * (x.ndim - 2)
    normalised = (x - mean.reshape(shape)) / np.sqrt(variance + eps).reshape(shape)
    return _affine(normalised, weight, bias, data_format), running_mean, running_var
