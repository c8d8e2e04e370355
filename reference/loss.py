import numpy as np
from scipy import special

from .arrays import Array


def reduced(losses: Array, reduction: str) -> Array:
    if reduction == "none":
        return losses
    counts = {"sum": 1, "mean": losses.size, "batchmean": len(np.atleast_1d(losses))}
    return losses.sum() / np.float64(counts[reduction])


def kl_div(x: Array, target: Array, reduction: str = "mean", log_target: bool = False) -> Array:
    """`x` holds log-probabilities. A target of zero adds nothing."""
    losses = np.exp(target) * (target - x) if log_target else special.xlogy(target, target) - target * x
    return reduced(losses, reduction)
