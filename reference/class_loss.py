"""Losses whose targets are classes: their indices, or a distribution over them."""

import numpy as np
from numpy.random import Generator

from .activation import log_softmax
from .arrays import Array, Mark, unmarked
from .loss import reduced


def without_axis(x: Array, axis: int) -> tuple[int, ...]:
    return tuple(length for at, length in enumerate(x.shape) if at != axis % x.ndim)


def partly_ignored(rng: Generator, target: Array, ignore_index: int, percent: int) -> Array:
    """The count is fixed, so that even a few targets are of both kinds."""
    ranks = rng.permutation(target.size).reshape(target.shape)
    return np.where(ranks < round(target.size * percent / 100), ignore_index, target)


def distributions(masses: Array, axis: int) -> Array:
    """Each slice scaled to a sum of 1, or uniform if it has no mass."""
    masses = np.where(masses.any(axis, keepdims=True), masses, 1.0)
    return masses / masses.sum(axis, keepdims=True)


def _picked(x: Array, target: Array, axis: int) -> Array:
    return np.take_along_axis(x, np.expand_dims(target, axis), axis).squeeze(axis)


def counts_nothing(target: Array, weight: Array | None, ignore_index: int) -> bool:
    """Whether there are targets, and yet a mean has nothing to divide by."""
    counted = target[target != ignore_index]
    return bool(target.size and not (counted.size if weight is None else weight[counted].any()))


def nll_loss(
    x: Array,
    target: Array,
    weight: Array | None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    axis: int = 1,
) -> Array:
    """A mean divides by the total weight of the targets that are not ignored."""
    counted = target != ignore_index
    classes = np.where(counted, target, 0)
    losses = -_picked(x, classes, axis)
    if label_smoothing:
        losses = (1 - label_smoothing) * losses - label_smoothing * x.mean(axis)
    weights = counted if weight is None else np.where(counted, weight[classes], 0.0)
    losses = np.where(counted, weights * losses, 0.0)
    return losses.sum() / weights.sum() if reduction == "mean" else reduced(losses, reduction)


def cross_entropy(
    x: Array,
    target: Array,
    weight: Array | None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    axis: int = 1,
) -> Array:
    return nll_loss(log_softmax(x, axis), target, weight, ignore_index, reduction, label_smoothing, axis)


def _shares(target: Array, weight: Array | None, label_smoothing: float, axis: int) -> Array:
    """What each class counts for, with the classes last."""
    smoothed = (1 - label_smoothing) * np.moveaxis(target, axis, -1) + label_smoothing / target.shape[axis]
    return smoothed if weight is None else weight * smoothed


def soft_cross_entropy(
    x: Array, target: Array, weight: Array | None, reduction: str, label_smoothing: float, axis: int
) -> Array:
    """`target` holds probabilities. Each class's term has its weight, and a mean divides by the number of samples."""
    logs = np.moveaxis(log_softmax(x, axis), axis, -1)
    return reduced(-(_shares(target, weight, label_smoothing, axis) * logs).sum(-1), reduction)


def linear_cross_entropy(
    x: Array,
    linear_weight: Array,
    target: Array,
    linear_bias: Array | None,
    ignore_index: int = -100,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    stored: Mark = unmarked,
) -> Array:
    logits = x @ linear_weight.T
    logits = logits if linear_bias is None else logits + linear_bias
    return cross_entropy(stored(logits), target, None, ignore_index, reduction, label_smoothing)


def softmax_with_cross_entropy(
    logits: Array, label: Array, distribution: Array, soft_label: bool, ignore_index: int, axis: int
) -> tuple[Array, Array]:
    """The loss, which keeps the class axis, and the softmax."""
    logs = log_softmax(logits, axis)
    if soft_label:
        return -(distribution * logs).sum(axis, keepdims=True), np.exp(logs)
    losses = nll_loss(logs, label.squeeze(axis), None, ignore_index, "none", axis=axis)
    return np.expand_dims(losses, axis), np.exp(logs)


def margin_cross_entropy(
    logits: Array, label: Array, margin1: float, margin2: float, margin3: float, scale: float, reduction: str
) -> tuple[Array, Array]:
    """The logits are cosines, and the label's becomes cos(margin1 * angle + margin2) - margin3."""
    rows = np.arange(len(label))
    own = logits[rows, label]
    if (margin1, margin2) != (1, 0):
        own = np.cos(margin1 * np.arccos(own) + margin2)
    scaled = scale * logits
    scaled[rows, label] = scale * (own - margin3)
    logs = log_softmax(scaled)
    return reduced(-logs[rows, label, None], reduction), np.exp(logs)


def dice_loss(x: Array, label: Array, epsilon: float = 1e-5) -> Array:
    """The mean over the first axis. Epsilon is added to the denominator alone."""
    axes = tuple(range(1, x.ndim))
    overlap = np.take_along_axis(x, label, -1).sum(axes)
    return reduced(1 - 2 * overlap / (x.sum(axes) + np.prod(x.shape[1:-1]) + epsilon), "mean")


def tail_shape(position: int, features: int, cutoffs: list[int]) -> tuple[int, int]:
    """Each cluster has a projection to fewer features, and then a layer that scores its classes."""
    cluster, is_scorer = divmod(position, 2)
    hidden = 3 - cluster
    return (hidden, cutoffs[cluster + 1] - cutoffs[cluster]) if is_scorer else (features, hidden)


def cluster_edges(label: Array, cutoffs: list[int]) -> Array:
    """The labels, starting with those on either side of each cutoff."""
    edges = [cutoffs[0], cutoffs[1], cutoffs[0] - 1, cutoffs[1] - 1][: len(label)]
    return np.concatenate([edges, label[len(edges) :]])


def adaptive_log_softmax_with_loss(
    x: Array,
    label: Array,
    head_weight: Array,
    tail_weights: list[Array],
    head_bias: Array | None,
    cutoffs: list[int],
    stored: Mark = unmarked,
) -> tuple[Array, Array]:
    """Each label's log-probability, and the mean of their negatives.

    The head scores the classes below the first cutoff, and then one entry for each further cluster.
    """
    clusters = np.searchsorted(cutoffs, label, side="right")
    head = x @ head_weight if head_bias is None else x @ head_weight + head_bias
    output = _picked(log_softmax(stored(head)), np.where(clusters, cutoffs[0] + clusters - 1, label), 1)
    for at, start in enumerate(cutoffs[:-1]):
        rows = clusters == at + 1
        logits = stored(x[rows] @ tail_weights[2 * at]) @ tail_weights[2 * at + 1]
        output[rows] += _picked(log_softmax(stored(logits)), label[rows] - start, 1)
    return output, reduced(-output, "mean")
