"""Which operand of an addition a kernel may take as the start of the other's sum.

Each matrix product of a trace has one bit. A value's `products` has the bits of those that it is computed from.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

FEW_TERMS = 32  # so few equal ones cannot drift far


class Summands(NamedTuple):
    """Of a matrix product or a convolution that has at most been scaled, moved or added to."""

    number: int
    repeat: bool
    products: int  # the bits of those that are summed


class Operand(Protocol):
    summands: Summands | None
    products: int


def note_product(product: Operand, count: int, repeats: bool, bit: int) -> None:
    product.summands = Summands(count, repeats, 1 << bit)
    product.products |= product.summands.products


def started_sums(*operands: Operand) -> Iterator[tuple[Summands, int]]:
    """Each sum among two operands, with the place of its bias.

    A bias has to be there before the sum. So the maximum of logits is none, and a residual is the bias of the layer
    that reads it, and not the other way round.
    """
    for at, bias in enumerate(operands):
        summands = operands[1 - at].summands
        if summands and summands.number > 1 and not summands.products & bias.products:
            yield summands, at


def joined(first: Summands | None, second: Summands) -> Summands:
    """Of the sum of two products. A further bias may start the longer one."""
    return max(first, second)._replace(products=first.products | second.products) if first else second
