import numpy as np

from .arrays import Array, along


def cumsum(x: Array, axis: int | None = -1) -> Array:
    return along(np.cumsum, x, axis)


def cumprod(x: Array, axis: int | None = -1) -> Array:
    return along(np.cumprod, x, axis)


def logcumsumexp(x: Array, axis: int | None = -1) -> Array:
    return along(np.logaddexp.accumulate, x, axis)


def cummax(x: Array, axis: int | None = -1) -> tuple[Array, Array]:
    """NaN wins. Among ties, any index so far is right."""

    def latest(values: Array, axis: int) -> Array:
        leads = (values == np.maximum.accumulate(values, axis)) | (values != values)
        return np.maximum.accumulate(leads * _positions(values, axis), axis)

    return along(np.maximum.accumulate, x, axis), along(latest, x, axis)


def chosen_so_far(x: Array, indices: Array, axis: int | None) -> Array:
    """The elements that `indices` name, none of which may lie ahead."""

    def chosen(values: Array, axis: int) -> Array:
        at = indices.reshape(values.shape)
        if ((at < 0) | (at > _positions(values, axis))).any():
            raise IndexError("an index is negative, or past its own position")
        return np.take_along_axis(values, at, axis)

    return along(chosen, x, axis)


def _positions(x: Array, axis: int) -> Array:
    return np.indices(x.shape, sparse=True)[axis]


def bounded_product(x: Array, axis: int | None) -> Array:
    """`x` rescaled by powers of two so that its running product stays in range, and late elements still matter."""
    if x.dtype.kind != "f":
        return x

    def rescaled(values: Array, axis: int) -> Array:
        logs = np.log2(np.abs(values))
        running = np.rint(np.cumsum(np.where(np.isfinite(logs), logs, 0.0), axis))
        return np.ldexp(values, np.diff(np.clip(running, -3, 3) - running, axis=axis, prepend=0).astype(int))

    return along(rescaled, x, axis).reshape(x.shape)
