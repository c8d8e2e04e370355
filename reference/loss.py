import numpy as np
from numpy.random import Generator
from scipy import special

from .arrays import Array, Mark, unmarked


def reduced(losses: Array, reduction: str) -> Array:
    if reduction == "none":
        return losses
    counts = {"sum": 1, "mean": losses.size, "batchmean": len(np.atleast_1d(losses))}
    return losses.sum() / np.float64(counts[reduction])


def weighted(losses: Array, weight: Array | None, reduction: str) -> Array:
    return reduced(losses if weight is None else weight * losses, reduction)


def kl_div(x: Array, target: Array, reduction: str = "mean", log_target: bool = False) -> Array:
    """`x` holds log-probabilities. A target of zero adds nothing."""
    losses = np.exp(target) * (target - x) if log_target else special.xlogy(target, target) - target * x
    return reduced(losses, reduction)


def mse_loss(x: Array, target: Array, reduction: str = "mean") -> Array:
    return reduced(np.square(x - target), reduction)


def huber_loss(x: Array, target: Array, reduction: str = "none", delta: float = 1.0) -> Array:
    distance = np.abs(x - target)
    inner = np.minimum(distance, delta)
    return reduced(inner * (distance - inner / 2), reduction)


def smooth_l1_loss(x: Array, target: Array, reduction: str, delta: float, is_huber: bool) -> Array:
    return huber_loss(x, target, reduction, delta) / (1.0 if is_huber else delta)


def binary_cross_entropy(x: Array, target: Array, weight: Array | None, reduction: str = "mean") -> Array:
    """Each logarithm stops at -100, so that a probability of 0 or 1 gives a finite loss."""
    losses = (target - 1) * np.maximum(np.log(1 - x), -100) - target * np.maximum(np.log(x), -100)
    return weighted(losses, weight, reduction)


def binary_cross_entropy_with_logits(
    x: Array, target: Array, weight: Array | None, pos_weight: Array | None, reduction: str = "mean"
) -> Array:
    """`pos_weight` scales the term of the positive class alone. A mean is over the elements, not the weights."""
    tail = np.log1p(np.exp(-np.abs(x)))
    positive = target if pos_weight is None else target * pos_weight
    losses = positive * (np.maximum(-x, 0) + tail) + (1 - target) * (np.maximum(x, 0) + tail)
    return weighted(losses, weight, reduction)


def log_loss(x: Array, label: Array, epsilon: float = 1e-4) -> Array:
    return (label - 1) * np.log(1 - x + epsilon) - label * np.log(x + epsilon)


def partly_hard(rng: Generator, target: Array) -> Array:
    """Probabilities, about half of them rounded to 0 or 1."""
    return np.where(rng.random(target.shape) < 0.5, np.round(target), target)


def gaussian_nll_loss(x: Array, target: Array, var: Array, full: bool, eps: float, reduction: str) -> Array:
    """`var` may lack the last axis. It is raised to `eps`."""
    return _gaussian_nll(x, target, np.maximum(var, eps), full, reduction)


def gaussian_nll_branch(
    x: Array, target: Array, var: Array, full: bool, eps: float, reduction: str, step: Mark = unmarked
) -> Array:
    """The gradient of `var` passes straight through its raising."""
    return _gaussian_nll(x, target, var + step(np.maximum(eps - var, 0), 0.0), full, reduction)


def _gaussian_nll(x: Array, target: Array, var: Array, full: bool, reduction: str) -> Array:
    var = var if var.ndim == x.ndim else var[..., None]
    return reduced((np.log(2 * np.pi * var if full else var) + np.square(x - target) / var) / 2, reduction)


def label_smooth(label: Array, prior_dist: Array | None, epsilon: float = 0.1) -> Array:
    """Without a prior, toward the uniform distribution over the last axis."""
    prior = 1 / np.float64(label.shape[-1]) if prior_dist is None else prior_dist[0]
    return (1 - epsilon) * label + epsilon * prior
