"""The bytes and the arithmetic of a call, for each second that it takes."""

import math

from optest.backends.calls import Outcome, Request
from optest.cases.model import Case
from optest.errors import Place
from optest.ops.expressions import Expression
from optest.ops.model import Op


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


def flops_of(text: str | None, op: Op, case: Case) -> float:
    """By the user's formula in the op's dims, attrs and inputs, as in `5 * x.size`. 0 without one."""
    if text is None:
        return 0.0
    formula = Expression(text, Place("--flops"), op.root)
    value = formula.evaluate(case.extents())
    if not (isinstance(value, int | float) and 0 < value < 1e30):
        raise formula.place.error(f"it gave {value!r:.40}, where a positive number was expected")
    return float(value)


def rate(amount: float, seconds: float, unit: float) -> str:
    """Empty where the amount is not known."""
    if not (amount and seconds):
        return ""
    value = amount / seconds / unit
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
