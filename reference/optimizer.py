import numpy as np
from numpy.random import Generator

from .arrays import Array, scalar_like

_LARGEST_SCALE = float(np.finfo(np.float32).max)


def adamw(
    param: Array,
    gradient: Array,
    exp_avg: Array,
    exp_avg_sq: Array,
    step: int,
    lr: float,
    beta1: float,
    beta2: float,
    eps: float,
    weight_decay: float,
    maximize: bool = False,
) -> tuple[Array, Array, Array]:
    """The parameter and both moments after this step, which counts from 1. Eps is added to the corrected root."""
    settings = (step, lr, beta1, beta2, eps, weight_decay, maximize)
    return adamw_amsgrad(param, gradient, exp_avg, exp_avg_sq, None, *settings)[:3]


def adamw_amsgrad(
    param: Array,
    gradient: Array,
    exp_avg: Array,
    exp_avg_sq: Array,
    max_exp_avg_sq: Array | None,
    step: int,
    lr: float,
    beta1: float,
    beta2: float,
    eps: float,
    weight_decay: float,
    maximize: bool = False,
) -> tuple[Array, Array, Array, Array]:
    """The step divides by the largest second moment so far, before its bias is corrected. None keeps no maximum."""
    # A kernel may take the betas in its compute type, and subtracting them from 1 magnifies that rounding.
    first, second = scalar_like(param, beta1), scalar_like(param, beta2)
    exp_avg = first * exp_avg + (1 - first) * (-gradient if maximize else gradient)
    exp_avg_sq = second * exp_avg_sq + (1 - second) * gradient * gradient
    largest = exp_avg_sq if max_exp_avg_sq is None else np.maximum(max_exp_avg_sq, exp_avg_sq)
    update = exp_avg / (1 - first**step) / (np.sqrt(largest / (1 - second**step)) + eps)
    return param * (1 - lr * weight_decay) - lr * update, exp_avg, exp_avg_sq, largest


def steps_so_far(rng: Generator, interval: int) -> Array:
    """A count that is one or two short of the interval."""
    return np.maximum(interval - rng.integers(1, 3, 1), 0)


def update_loss_scaling(
    x: list[Array],
    found_inf: Array,
    scale: Array,
    good_steps: Array,
    bad_steps: Array,
    incr_every_n_steps: int,
    decr_every_n_nan_or_inf: int,
    incr_ratio: float,
    decr_ratio: float,
    stop_update: bool = False,
) -> tuple[list[Array], Array, Array, Array]:
    """The gradients, zeroed if `found_inf`, and then the scale and the runs of good and bad steps.

    The scale is not lowered past 1, and is not raised if float32 would overflow.
    """
    x = [np.zeros_like(each) for each in x] if found_inf.item() else x
    if stop_update:
        return x, scale, good_steps, bad_steps
    good_steps, bad_steps = np.where(found_inf, 0, good_steps + 1), np.where(found_inf, bad_steps + 1, 0)
    grows, shrinks = good_steps == incr_every_n_steps, bad_steps == decr_every_n_nan_or_inf
    scale = np.where(grows & (scale * incr_ratio <= _LARGEST_SCALE), scale * incr_ratio, scale)
    scale = np.where(shrinks, np.maximum(scale * decr_ratio, 1), scale)
    return x, scale, good_steps * ~grows, bad_steps * ~shrinks
