from scipy import special

from .arrays import Array, Mark, unmarked


def swiglu(x: Array, y: Array, inexact: Mark = unmarked) -> Array:
    return x * inexact(special.expit(x)) * y
