from scipy import special

from .arrays import Array, Mark, unmarked


def swiglu(x: Array, y: Array, inexact: Mark = unmarked) -> Array:
    """Either intermediate may underflow before `y` scales it up again."""
    return inexact(x * inexact(special.expit(x))) * y
