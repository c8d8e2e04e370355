"""The bytes and the arithmetic of a call, for each second that it takes."""

import math

from optest.backends.calls import Outcome, Request


def bytes_moved(request: Request, outcome: Outcome) -> int:
    """The least that it can move: each tensor that it reads or writes, once. An expanded one counts as it is stored."""
    read = (each for each in (*request.inputs.values(), *request.upstream.values()) if each)
    written = (each for each in (outcome.gradients if request.wrt else outcome.outputs).values() if each)
    stored = (
        each.memory.itemsize
        * math.prod(n if step else min(n, 1) for n, step in zip(each.shape, each.strides, strict=True))
        for each in read
    )
    return sum(stored) + sum(each.data.nbytes for each in written)


def rate(amount: float, seconds: float, unit: float) -> str:
    """Empty where the amount is not known."""
    if not (amount and seconds):
        return ""
    value = amount / seconds / unit
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
