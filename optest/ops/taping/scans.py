"""A running logsumexp on a tape."""

from collections.abc import Sequence

import numpy as np

from optest.formats.elements import Array
from optest.ops.taping.primitives import Primitives
from optest.ops.taping.tape import Value


def logcumsumexp(p: Primitives, x: Value, axis: int) -> Value:
    """Its backward works from the result before that is rounded, since exp would magnify the rounding."""

    def pull(g: Value, y: Value) -> Value:
        with p.tape.fused():
            shares = p.function(np.exp, p.sub(x, y))
        return p.mul(shares, _carried(p, g, y, axis, backward=True))

    logs = p.tape.record("exact", lambda array: np.logaddexp.accumulate(array, axis), x, pulls=[pull])
    counts = np.ones(x.shape).cumsum(axis)
    # The relative error of a sum is an absolute one in its logarithm, even where that is near 0.
    size = 2 + np.sqrt(counts) / 2
    return p.tape.record("sum", lambda array: array, logs, pulls=[lambda g, y: g], terms=lambda *_: (counts, size))


def _carried(p: Primitives, x: Value, logs: Value, axis: int, backward: bool) -> Value:
    """Running sums from either end, in which each term has faded by exp(-|the change in `logs`|)."""

    def scan(values: Array, levels: Array) -> Array:
        sums, levels, hop = np.moveaxis(values, axis, 0).copy(), np.moveaxis(levels, axis, 0), 1
        while hop < len(sums):
            early, late = slice(-hop), slice(hop, None)
            to, source = (early, late) if backward else (late, early)
            sums[to] += sums[source] * np.exp(levels[early] - levels[late])
            hop *= 2
        return np.moveaxis(sums, 0, axis)

    def by_x(g: Value, y: Value) -> Value:
        return _carried(p, g, logs, axis, not backward)

    def by_logs(g: Value, y: Value) -> Value:
        change = p.sub(p.mul(g, y), p.mul(x, by_x(g, y)))
        return change if backward else p.neg(change)

    def terms(arrays: Sequence[Array], _: Array) -> tuple[int, Array]:
        return x.shape[axis], scan(np.abs(arrays[0]), logs.array)

    return p.tape.record("sum", scan, x, logs, pulls=[by_x, by_logs], terms=terms)
