from scipy import special

from .arrays import Array


def swiglu(x: Array, y: Array) -> Array:
    return x * special.expit(x) * y
