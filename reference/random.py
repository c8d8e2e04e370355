"""Random ops: a sound draw from `rng`, and the distribution function that judges a kernel's.

Where draws depend on one another, each is judged given the others in `drawn`, or left out with NaN.
"""

import numpy as np
from numpy.random import Generator
from scipy import special

from .activation import softmax
from .arrays import Array, Mark, unmarked

_UNDERFLOW = 2.0**-24  # what a zero may have been, in float16


def _atom(out: Array, drawn: Array, below: Array | float, mass: Array | float) -> Array:
    """For a discrete draw that has this probability, and so much below it."""
    return below + ((out > drawn) | (out == np.inf)) * mass


def coin_cdf(out: Array, drawn: Array, heads: Array, chance: Array | float) -> Array:
    return _atom(out, drawn, heads * (1 - chance), np.where(heads, chance, 1 - chance))


def _from_here_on(x: Array) -> Array:
    return np.cumsum(x[..., ::-1], -1)[..., ::-1]


def _after(x: Array) -> Array:
    return np.concatenate([_from_here_on(x)[..., 1:], np.zeros_like(x[..., :1])], -1)


def bernoulli_cdf(out: Array, x: Array) -> Array:
    return np.where(out < 0, 0.0, np.where(out < 1, 1 - x, 1.0))


def poisson_cdf(out: Array, x: Array) -> Array:
    return np.where(out < 0, 0.0, special.pdtr(np.floor(np.maximum(out, 0)), x))


def dirichlet(rng: Generator, concentration: Array) -> Array:
    gammas = rng.gamma(np.where(np.isnan(concentration), 1.0, concentration))
    return gammas / gammas.sum(-1, keepdims=True)


def dirichlet_cdf(out: Array, drawn: Array, concentration: Array) -> Array:
    """Each part's share of itself and the later ones is an independent beta variable."""
    part, later = np.maximum(out, 0), _after(concentration)
    rest = np.where((_after(drawn) == 0) & (out < drawn), _UNDERFLOW, _after(drawn))
    share = np.where(part > 0, part / (part + rest), 0.0)
    # A share near 1 would round to it, so there the rest's share is taken, and its upper tail.
    most = share > 0.5
    first, second = np.where(most, later, concentration), np.where(most, concentration, later)
    tail = special.betainc(first, second, np.where(most, rest / (part + rest), share))
    return np.where(later > 0, np.where(most, 1 - tail, tail), np.nan)


def on_simplex(out: Array, axis: int) -> Array:
    """1 for each row that sums to 1 and has no negative part."""
    return np.where((out >= 0).all(axis), out.sum(axis), np.nan) if out.size else np.zeros(0)


def permutation_cdf(out: Array, drawn: Array) -> Array:
    """Each element is any of those that remain."""
    remaining = np.arange(drawn.size, 0, -1)
    smaller = np.triu(drawn < drawn[:, None]).sum(1)
    return _atom(out, drawn, smaller / remaining, 1 / remaining)


def with_enough_weights(rng: Generator, x: Array, count: int) -> Array:
    """Weights of which at least `count` in each row are well above zero, without a NaN.

    Some of the others are zero, so that even one draw can show that the wrong weights were read.
    """
    x = np.nan_to_num(x)
    needed = rng.random(x.shape).argsort(-1) < count
    return np.where(needed & (x < 0.01), 0.5, np.where((x < 1e-30) | (~needed & (rng.random(x.shape) < 0.3)), 0.0, x))


def multinomial(rng: Generator, x: Array, num_samples: int, replacement: bool) -> Array:
    """The weights need not sum to 1."""
    if replacement:
        edges = np.cumsum(x, -1)
        return (edges[..., None, :] <= rng.random((*x.shape[:-1], num_samples, 1)) * edges[..., None, -1:]).sum(-1)
    return np.argsort(rng.exponential(size=x.shape) / x, -1)[..., :num_samples]


def multinomial_cdf(out: Array, drawn: Array, x: Array, replacement: bool) -> Array:
    index = np.clip(drawn, 0, x.shape[-1] - 1)
    weight, below = (np.take_along_axis(each, index, -1) for each in (x, np.cumsum(x, -1) - x))
    total = x.sum(-1, keepdims=True)
    if not replacement:
        taken = np.tri(index.shape[-1], k=-1) * weight[..., None, :]
        below = below - (taken * (index[..., None, :] < index[..., None])).sum(-1)
        weight = np.where((taken * (index[..., None, :] == index[..., None])).any(-1), 0.0, weight)
        total = total - taken.sum(-1)
    return _atom(out, drawn, below / total, weight / total * (index == drawn))


def gumbel_softmax(rng: Generator, x: Array, tau: float, hard: bool, axis: int) -> Array:
    soft = softmax((x + rng.gumbel(size=x.shape)) / tau, axis)
    return 1.0 * (soft == soft.max(axis, keepdims=True, initial=0)) if hard else soft


def gumbel_softmax_cdf(out: Array, drawn: Array, x: Array, tau: float, hard: bool, axis: int) -> Array:
    if not x.size:
        return out
    shape = x.shape
    out, drawn, x = (np.moveaxis(np.atleast_1d(each), axis, -1) for each in (out, drawn, x))
    cdf = _one_hot_cdf(out, drawn, x) if hard else _odds_cdf(out, drawn, x, tau)
    return np.moveaxis(cdf, -1, axis).reshape(shape)


def _one_hot_cdf(out: Array, drawn: Array, x: Array) -> Array:
    """Until the winner is found, each class wins with its share of the rest. The 1 may be a rounding off."""
    won = np.abs(drawn - 1) < 0.01
    chance = np.exp(x) / _from_here_on(np.exp(x)) * (np.cumsum(won, -1) == won)
    return np.where(won | (drawn == 0), coin_cdf(out, drawn, won, chance), 0.0)


def _odds_cdf(out: Array, drawn: Array, x: Array, tau: float) -> Array:
    """The log odds of one class in each row against the best of the others are logistic.

    It is never the likeliest class, beside which the others would often underflow.
    """
    classes = x.shape[-1]
    rows = np.arange(x.size // classes).reshape(*x.shape[:-1], 1)
    chosen = np.arange(classes) == (x.argmax(-1, keepdims=True) + 1 + rows % max(classes - 1, 1)) % classes
    best = np.max(drawn * ~chosen, -1, keepdims=True)
    odds = np.log(np.maximum(out, 0) / np.where((best == 0) & (out < drawn), _UNDERFLOW, best))
    centre = x - np.log(np.sum(np.exp(x) * ~chosen, -1, keepdims=True))
    return np.where(chosen & (classes > 1), special.expit(tau * odds - centre), np.nan)


def gumbel_softmax_branch(x: Array, out: Array, tau: float, axis: int, step: Mark = unmarked) -> Array:
    """The noise cancels between the drawn result and a moved one."""
    return softmax(np.log(out) + (x - step(x)) / tau, axis)
