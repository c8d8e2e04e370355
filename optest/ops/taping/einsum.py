"""einsum on a tape, as diagonals, sums and products of two."""

import string
from collections.abc import Sequence
from functools import partial

import numpy as np

from optest.ops.taping.primitives import Primitives
from optest.ops.taping.tape import Value

_Term = tuple[str, Value]  # an operand and its letters


def einsum(primitives: Primitives, text: str, operands: Sequence[Value]) -> Value:
    """The products are taken from the left."""
    if len(operands) > 2:  # another order rounds another pair's product, which errs as if the third had been rounded
        rounded = partial(primitives.tape.record, "rounded", np.positive, pulls=[lambda g, _: g])
        operands = [*map(rounded, operands[:-1]), operands[-1]]
    subscripts, out = _spelled_out(text, [len(each.shape) for each in operands])
    long = {letter for own, each in zip(subscripts, operands, strict=True) for letter in _long_letters(own, each)}
    first, *rest = (_distinct(primitives, own, each, long) for own, each in zip(subscripts, operands, strict=True))
    while rest:
        second, later = rest.pop(0), out + "".join(own for own, _ in rest)
        left, a = _summed(primitives, first, later + second[0])
        right, b = _summed(primitives, second, later + left)
        letters = "".join(each for each in dict.fromkeys(left + right) if each in later)
        first = letters, primitives.contracted(left, right, letters, a, b)
    letters, result = _summed(primitives, first, out)
    return primitives.moved(lambda array: np.einsum(f"{letters}->{out}", array), [result])


def _spelled_out(text: str, ranks: Sequence[int]) -> tuple[list[str], str]:
    """The letters of each operand and of the result, with spare ones for an ellipsis."""
    given, arrow, out = text.replace(" ", "").replace("...", ".").partition("->")
    if not arrow:
        out = "." + "".join(sorted(each for each in given if each.isalpha() and given.count(each) == 1))
    spare, subscripts = "".join(each for each in string.ascii_letters if each not in text), given.split(",")
    hidden = [rank - len(own.replace(".", "")) for own, rank in zip(subscripts, ranks, strict=True)]
    spelled = [own.replace(".", spare[:count][::-1]) for own, count in zip(subscripts, hidden, strict=True)]
    return spelled, out.replace(".", spare[: max(hidden)][::-1])


def _long_letters(letters: str, x: Value) -> list[str]:
    return [letter for letter, length in zip(letters, x.shape, strict=True) if length != 1]


def _distinct(primitives: Primitives, letters: str, x: Value, long: set[str]) -> _Term:
    """Each letter once, and none that the operand is broadcast along."""
    own = _long_letters(letters, x)
    kept = "".join(each for each in dict.fromkeys(letters) if each in own or each not in long)
    if kept == letters:
        return letters, x
    return kept, primitives.moved(lambda array: np.einsum(f"{letters}->{kept}", array), [x])


def _summed(primitives: Primitives, term: _Term, wanted: str) -> _Term:
    letters, x = term
    if not (axes := tuple(at for at, letter in enumerate(letters) if letter not in wanted)):
        return term
    shape = tuple(length for at, length in enumerate(x.shape) if at not in axes)
    return "".join(each for each in letters if each in wanted), primitives.reshaped(primitives.sum(x, axes), shape)
