import numpy as np

from .arrays import Array


def bernoulli_cdf(value: Array, probability: Array) -> Array:
    return np.where(value < 0, 0.0, np.where(value < 1, 1 - probability, 1.0))
