import numpy as np

from .arrays import Array, along


def cumsum(x: Array, axis: int | None = -1) -> Array:
    return along(np.cumsum, x, axis)


def cumprod(x: Array, axis: int | None = -1) -> Array:
    return along(np.cumprod, x, axis)


def bounded_product(x: Array, axis: int | None) -> Array:
    """`x` rescaled by powers of two so that its running product stays in range, and late elements still matter."""
    if x.dtype.kind != "f":
        return x

    def rescaled(values: Array, axis: int) -> Array:
        logs = np.log2(np.abs(values))
        running = np.rint(np.cumsum(np.where(np.isfinite(logs), logs, 0.0), axis))
        return np.ldexp(values, np.diff(np.clip(running, -3, 3) - running, axis=axis, prepend=0).astype(int))

    return along(rescaled, x, axis).reshape(x.shape)
