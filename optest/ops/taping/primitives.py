"""The operations that NumPy's functions come down to, each with its derivative in terms of the others."""

import math
import string
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from optest.formats.elements import FORMATS, Array, Format, Shape
from optest.ops.summands import FEW_TERMS, joined, started_sums
from optest.ops.taping import special
from optest.ops.taping.recurrences import Recurrences
from optest.ops.taping.tape import WIDE, Tape, Untraceable, Value
from optest.ops.traces import Kind

Axes = tuple[int, ...]
Slope = Callable[..., Value]  # of the primitives, the result and the operands
_FEW_EQUALS = 8  # as many as a term has by chance, among 1,024 with 7 bits
_POWERS_OF_TWO = FORMATS["float8_e8m0fnu"]
_TWO_OVER_ROOT_PI = 2 / math.sqrt(math.pi)
_PSI_TERMS = math.log(10)  # Cephes takes psi(x) from psi(x + 10) and ten reciprocals, which cancel near its root

# The derivative of each function of one value, by the name of its ufunc in NumPy or SciPy.
_FUNCTIONS: Mapping[str, Slope] = {
    "exp": lambda p, y, x: y,
    "exp2": lambda p, y, x: p.mul(y, math.log(2)),
    "expm1": lambda p, y, x: p.add(y, 1.0),
    "log": lambda p, y, x: p.div(1.0, x),
    "log2": lambda p, y, x: p.div(1 / math.log(2), x),
    "log10": lambda p, y, x: p.div(1 / math.log(10), x),
    "log1p": lambda p, y, x: p.div(1.0, p.add(x, 1.0)),
    "sqrt": lambda p, y, x: p.div(0.5, y),
    "sin": lambda p, y, x: p.function(np.cos, x),
    "cos": lambda p, y, x: p.neg(p.function(np.sin, x)),
    "tan": lambda p, y, x: p.add(p.mul(y, y), 1.0),
    "sinh": lambda p, y, x: p.function(np.cosh, x),
    "cosh": lambda p, y, x: p.function(np.sinh, x),
    "tanh": lambda p, y, x: p.sub(1.0, p.mul(y, y)),
    "arctan": lambda p, y, x: p.div(1.0, p.add(p.mul(x, x), 1.0)),
    "arcsin": lambda p, y, x: p.power(p.sub(1.0, p.mul(x, x)), p.lift(-0.5)),
    "arccos": lambda p, y, x: p.neg(p.power(p.sub(1.0, p.mul(x, x)), p.lift(-0.5))),
    "expit": lambda p, y, x: p.mul(y, p.sub(1.0, y)),
    "erf": lambda p, y, x: p.mul(p.function(np.exp, p.neg(p.mul(x, x))), _TWO_OVER_ROOT_PI),
    "erfc": lambda p, y, x: p.mul(p.function(np.exp, p.neg(p.mul(x, x))), -_TWO_OVER_ROOT_PI),
    "erfinv": lambda p, y, x: p.mul(p.function(np.exp, p.mul(y, y)), 1 / _TWO_OVER_ROOT_PI),
    "gammaln": lambda p, y, x: p.tape.unchanged("log_sum", p.function(special.psi, x), np.asarray(_PSI_TERMS)),
    "psi": lambda p, y, x: p.function(special.trigamma, x),
    "trigamma": lambda p, y, x: p.function(special.tetragamma, x),
    "i0": lambda p, y, x: p.function(special.i1, x),
    "i1": lambda p, y, x: p.function(special.i1_slope, x),
    "i1_slope": lambda p, y, x: p.function(special.i1_curvature, x),
    "i0e": lambda p, y, x: p.sub(p.function(special.i1e, x), p.mul(y, p.step(np.sign, x))),
    "i1e": lambda p, y, x: p.sub(p.function(special.i0e, x), p.mul(y, p.add(p.step(np.sign, x), p.div(1.0, x)))),
}
_LAST = ("tetragamma", "i1_curvature")  # second derivatives, which need no slope of their own


class Primitives:
    def __init__(self, tape: Tape) -> None:
        self.tape, self.lift, self._recurrences = tape, tape.constant, Recurrences(tape)

    def _binary(self, kind: Kind, function: Callable[..., Any], a: Value, b: Value, *slopes: Slope) -> Value:
        """Each of `slopes` takes the gradient and the result."""
        pulls = [
            lambda g, y, of=of, slope=slope: self.summed_to(slope(g, y), of.shape)
            for of, slope in zip((a, b), slopes, strict=True)
        ]
        return self.tape.record(kind, function, a, b, pulls=pulls)

    def add(self, first: Any, second: Any) -> Value:
        a, b = self.lift(first), self.lift(second)
        if logits := _logits_of(a, b):
            return self._logsumexp(a, b, logits)
        total = self._binary("difference", np.add, a, b, lambda g, y: g, lambda g, y: g)
        return _like_a_product(self._started(total, a, b), a, b)

    def _started(self, total: Value, a: Value, b: Value) -> Value:
        """A kernel may start the sum of a matrix product from the other operand."""
        for summands, at in started_sums(a, b):
            size, others = np.nan_to_num(np.abs((a, b)[at].array * 1.0), posinf=0.0), total.summands
            total = self.tape.unchanged("start", total, size, repeats=summands.repeat, count=summands.number)
            total.summands = joined(others, summands)
        return total

    def _logsumexp(self, log: Value, shift: Value, logits: Value) -> Value:
        """Its backward takes the weights from the result, whose error is an exponent's. So `strict` keeps that wide."""

        def pull(g: Value, y: Value) -> Value:
            y = self.tape.unchanged("stored", y) if self.tape.storage else y
            return self.mul(g, self.function(np.exp, self.sub(logits, y)))

        return self.tape.record("rounded", lambda a, b, _: a + b, log, shift, logits, pulls=[None, None, pull])

    def sub(self, first: Any, second: Any) -> Value:
        a, b = self.lift(first), self.lift(second)
        b = self._statistic(a, b)
        difference = self._binary("difference", np.subtract, a, b, lambda g, y: g, lambda g, y: self.neg(g))
        difference = self._started(difference, a, b)
        difference.made_by = "sub", a, b
        return difference

    def _statistic(self, x: Value, centre: Value) -> Value:
        """A backward may subtract a mean that was saved in 16 bits, unless the deviations are small beside it."""
        is_computed = self.tape.is_wide(centre) and not (centre.is_constant or centre.is_extreme)
        if self.tape.in_backward or not is_computed or centre.array.size >= x.array.size:
            return centre
        deviations = np.abs(x.array - centre.array)
        typical = deviations.mean(_broadcast_axes(deviations.shape, centre.shape)).reshape(centre.shape)
        return self.tape.unchanged("statistic", centre, np.nan_to_num(np.fmin(np.abs(centre.array), 4 * typical)))

    def neg(self, x: Value) -> Value:
        result = self.tape.record("exact", np.negative, x, pulls=[lambda g, y: self.neg(g)])
        result.summands = x.summands
        return result

    def conj(self, x: Value) -> Value:
        return self.tape.record("exact", np.conj, x, pulls=[lambda g, y: self.conj(g)]) if x.is_complex else x

    def _factor(self, x: Value) -> Value:
        """What a backward multiplies by."""
        return self.conj(self.tape.saved(x))

    def mul(self, first: Any, second: Any) -> Value:
        a, b, saved = self.lift(first), self.lift(second), self._factor
        kind: Kind = "exact" if _changes_no_digit(a) or _changes_no_digit(b) else "rounded"
        product = self._binary(
            kind, np.multiply, a, b, lambda g, y: self.mul(g, saved(b)), lambda g, y: self.mul(g, saved(a))
        )
        product.made_by = ("mul",) * (not a.is_constant and not b.is_constant)
        return _scaled(_scaled(product, a, b, 1), b, a, 1)

    def div(self, first: Any, second: Any) -> Value:
        a, b = self.lift(first), self.lift(second)
        if b.is_complex:
            raise Untraceable
        if a.made_by[:1] == ("exp",) and b.made_by[:2] == ("sum", a) and b.array.ndim == a.array.ndim:
            return self._softmax(a, b)
        kind: Kind = "exact" if _changes_no_digit(b) else "rounded"
        slopes = lambda g, y: self.div(g, b), lambda g, y: self.neg(self.div(self.mul(g, self._factor(y)), b))
        return _scaled(self._binary(kind, np.true_divide, a, b, *slopes), a, b, -1)

    def _softmax(self, powers: Value, total: Value) -> Value:
        """With what the other stable forms of it lose: exp(x - logsumexp), and a flash backward."""
        exponents, axes = powers.made_by[1], total.made_by[2]
        logits, shift = exponents.made_by[1:] if exponents.made_by[:1] == ("sub",) else (exponents, self.lift(0.0))
        size = np.abs(shift.array) + (2 * logits.terms() if logits.terms else 0.0)
        quotient = self.tape.record("exact", np.true_divide, powers, total)

        def pull(g: Value, y: Value) -> Value:
            y = self.tape.saved(y)
            weighted = self.mul(g, y)
            weighted.made_by = ()  # no kernel stores these terms, whose sum has to cancel
            inner = self.sum(weighted, axes)
            if g.terms:
                inner = self.tape.unchanged(
                    "row_sum", inner, np.nan_to_num((np.hypot(g.terms(), g.array) * y.array).sum(axes, keepdims=True))
                )
            return self.mul(y, self.sub(g, inner))

        # A shift that is the same along the axes has no gradient.
        is_even = all(((1,) * len(powers.shape) + shift.shape)[axis - len(powers.shape)] == 1 for axis in axes)
        source = logits if is_even and logits.shape == powers.shape else exponents
        relative = np.nan_to_num((size + 1) * quotient.array, posinf=0.0)
        return self.tape.record(
            "log_sum", lambda weights, _: weights, quotient, source, pulls=[None, pull], size=relative
        )

    def function(self, ufunc: Any, x: Value) -> Value:
        if (slope := _FUNCTIONS.get(ufunc.__name__)) is None and x.wants_gradient and ufunc.__name__ not in _LAST:
            raise Untraceable
        if ufunc in (np.sin, np.cos) and x.is_constant:  # an angle from a position would be whole turns off in 16 bits
            self.tape.keep_wide(x)
        pull = slope and (lambda g, y: self.mul(g, slope(self, self.tape.saved(y), x)))
        result = self.tape.record("function", ufunc, x if x.is_float else self.mul(x, 1.0), pulls=[pull])
        result.made_by = ufunc.__name__, x
        return result

    def power(self, x: Value, exponent: Value) -> Value:
        if exponent.wants_gradient:
            raise Untraceable
        if exponent.is_constant and not exponent.shape and exponent.array in (1, 2) and x.is_float:
            return x if exponent.array == 1 else self.mul(x, x)

        def pull(g: Value, y: Value) -> Value:
            lower = self.tape.record("exact", lambda each: each - 1, exponent)
            return self.summed_to(self.mul(g, self.mul(self.power(x, lower), exponent)), x.shape)

        with self.tape.fused():  # a kernel rounds an exponent such as 1 / 3, and the base's logarithm magnifies that
            is_short = exponent.is_constant and np.array_equal(np.float32(exponent.array), exponent.array)
            taken = exponent if is_short else self.tape.record("rounded", np.positive, exponent)
        return self.tape.record("function", np.power, x, taken, pulls=[pull])

    def divmod(self, x: Value, divisor: Value) -> tuple[Value, Value]:
        """Not a step. Both parts are taken anew under noise, so an interpolation shows its slope on either side."""
        if not divisor.is_constant or divisor.shape:
            raise Untraceable
        whole = self.tape.record("exact", np.floor_divide, x, divisor)
        whole.made_by = ("whole",)
        return whole, self.tape.record("exact", np.remainder, x, divisor, pulls=[lambda g, y: g])

    def cast(self, x: Value, fmt: Format, rounding: Callable[[Array], Array]) -> Value:
        """To a narrow float, which is part of the op."""
        rounded = self.step(rounding, x)
        rounded.holds = rounded.kept = fmt
        return rounded

    def frexp(self, x: Value) -> tuple[Value, Value]:
        exponent = self.step(lambda array: np.frexp(array)[1].astype(np.int64), x)
        return self.ldexp(x, self.step(np.negative, exponent, kind="exact")), exponent

    def ldexp(self, x: Value, exponent: Value) -> Value:
        scaled = self.tape.record("exact", np.ldexp, x, exponent, pulls=[lambda g, y: self.ldexp(g, exponent)])
        scaled.holds = scaled.kept = _POWERS_OF_TWO if _changes_no_digit(x) else WIDE
        return scaled

    def step(self, function: Callable[..., Any], *operands: Any, kind: Kind = "step") -> Value:
        return self.tape.record(kind, function, *operands)

    def where(self, mask: Any, first: Any, second: Any) -> Value:
        a, b, chosen = self.lift(first), self.lift(second), self.lift(mask)
        pulls = (
            None,
            lambda g, y: self.summed_to(self.where(chosen, g, 0.0), a.shape),
            lambda g, y: self.summed_to(self.where(chosen, 0.0, g), b.shape),
        )
        return _like_a_product(self.tape.record("exact", np.where, chosen, a, b, pulls=pulls), a, b)

    def abs(self, x: Value) -> Value:
        return self.tape.record("exact", np.abs, x, pulls=[lambda g, y: self.mul(g, self.step(np.sign, x))])

    def extreme(self, ufunc: Any, a: Value, b: Value) -> Value:
        """The larger or the smaller of two."""

        def share(g: Value, is_first: bool) -> Value:
            self.tape.has_ties |= bool((a.array == b.array).any())
            first = self.step(lambda a, b: ufunc(a, b) == a, a, b)
            return self.where(first, g, 0.0) if is_first else self.where(first, 0.0, g)

        return self._binary("exact", ufunc, a, b, lambda g, y: share(g, True), lambda g, y: share(g, False))

    def sum(self, x: Value, axes: Axes) -> Value:
        """It keeps its axes, as every reduction here does."""
        count = math.prod(x.shape[axis] for axis in axes)
        total = self.tape.record(
            "dot" if x.made_by == ("mul",) else "sum",
            lambda array: array.sum(axes, keepdims=True),
            x,
            pulls=[lambda g, y: self.moved(lambda array: np.broadcast_to(array, x.shape), [g])],
            terms=lambda arrays, _: (count, np.abs(arrays[0]).sum(axes, keepdims=True)),
            repeats=bool(axes) and _repeats(x.array, axes),
        )
        total.made_by = "sum", x, axes
        return total

    def summed_to(self, x: Value, shape: Shape) -> Value:
        axes = _broadcast_axes(x.shape, shape)
        return self.reshaped(self.sum(x, axes) if axes else x, shape)

    def reshaped(self, x: Value, shape: Shape) -> Value:
        if x.shape == shape:
            return x
        pulls = [lambda g, y: self.reshaped(g, x.shape)]
        result = self.tape.record("exact", lambda array: array.reshape(shape), x, pulls=pulls)
        result.summands = x.summands
        return result

    def top(self, function: Callable[..., Array], x: Value, axes: Axes) -> Value:
        """A maximum or a minimum. Equal elements share its gradient."""

        def pull(g: Value, y: Value) -> Value:
            self.tape.has_ties |= bool(np.count_nonzero(x.array == y.array) > y.array.size)

            def shares(array: Array) -> Array:
                is_top = array == function(array)
                return is_top / np.maximum(is_top.sum(axes, keepdims=True), 1)

            return self.mul(g, self.step(shares, x))

        top = self.tape.record("exact", function, x, pulls=[pull])
        top.is_extreme = True
        return top

    def cumsum(self, x: Value, axis: int) -> Value:
        def flipped(each: Value) -> Value:
            return self.moved(lambda array: np.flip(array, axis), [each])

        return self.tape.record(
            "sum",
            lambda array: array.cumsum(axis),
            x,
            pulls=[lambda g, y: flipped(self.cumsum(flipped(g), axis))],
            terms=lambda arrays, _: (x.shape[axis], np.abs(arrays[0]).cumsum(axis)),
        )

    def moved(self, function: Callable[..., Array], data: Sequence[Value], indices: Sequence[Value] = ()) -> Value:
        """`function` only moves the elements of `data` about, or fills in zeros. Given their numbers, it shows how."""
        starts = np.cumsum([1, *(each.array.size for each in data)])

        def sources(*chosen: Array) -> Array:
            numbers = (
                np.arange(at, at + each.array.size).reshape(each.shape) for at, each in zip(starts, data, strict=False)
            )
            return np.asarray(function(*numbers, *chosen))

        def pull(at: int, g: Value) -> Value:
            def places(*chosen: Array) -> Array:
                own, size = sources(*chosen) - starts[at], data[at].array.size
                return np.where((own >= 0) & (own < size), own, size)

            return self.gathered(g, self.tape.record("exact", places, *indices), data[at].shape)

        pulls = [lambda g, y, at=at: pull(at, g) for at in range(len(data))]
        result = self.tape.record("exact", function, *data, *indices, pulls=pulls)
        result.summands = data[0].summands
        return result

    def scattered(self, x: Value, places: Value, start: Value) -> Value:
        """As `gathered`, where `start` is one more term of each sum."""

        def joined(*arrays: Array) -> Array:
            return np.concatenate([each.ravel() for each in arrays])

        everywhere = self.lift(joined(np.arange(start.array.size), places.array))
        return self.gathered(self.moved(joined, [start, x]), everywhere, start.shape)

    def gathered(self, x: Value, places: Value, shape: Shape) -> Value:
        """Each element is added at its place. One whose place is just past the end is dropped."""
        size = math.prod(shape)

        def added(array: Array | None, at: Array) -> Array:
            if array is not None and array.dtype.kind == "c":
                return added(array.real, at) + 1j * added(array.imag, at)
            weights = None if array is None else array.ravel().astype(float, copy=False)
            return np.bincount(at.ravel(), weights, size + 1)[:size].astype(float, copy=False).reshape(shape)

        def terms(arrays: Sequence[Array], _: Array) -> tuple[Array, Array]:
            return counts, added(np.abs(arrays[0]), arrays[1])

        counts = added(None, places.array)
        pulls = [lambda g, y: self.moved(lambda array, at: np.append(array, 0)[at], [g], [places])]
        kind: Kind = "sum" if counts.max(initial=0) > 1 else "exact"
        is_long = counts.max(initial=0) > FEW_TERMS
        repeats = is_long and _are_alike(x.array[places.array == added(x.array != 0, places.array).argmax()])
        return self.tape.record(kind, added, x, places, pulls=pulls, terms=terms, repeats=repeats)

    def contracted(self, left: str, right: str, out: str, a: Value, b: Value) -> Value:
        """As einsum, where each letter is in two or three of the strings, and has one length."""

        def product(first: Array, second: Array) -> Array:
            return np.einsum(f"{left},{right}->{out}", first, second, optimize=first.size * second.size > 2**14)

        saved = self._factor
        count = math.prod(length for letter, length in zip(left, a.shape, strict=True) if letter not in out)
        repeats = count > FEW_TERMS and all(_are_alike(each.array) for each in (a, b))
        result = self.tape.record(
            "product",
            product,
            a,
            b,
            pulls=[
                lambda g, y: self.contracted(out, right, left, g, saved(b)),
                lambda g, y: self.contracted(left, out, right, saved(a), g),
            ],
            terms=lambda arrays, _: (count, product(*map(np.abs, arrays))),
            repeats=repeats,
        )
        if repeats and not self.tape.in_backward:
            result = self._recurrences.term_by_term(result, product, (a, b), count)
        result.terms = lambda: np.sqrt(product(np.square(a.array), np.square(b.array)))
        self.tape.note_sum(result, count, repeats)
        return result

    def matmul(self, a: Value, b: Value) -> Value:
        batch = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
        letters = string.ascii_uppercase[: len(batch)]

        def spelled(x: Value, matrix: str) -> tuple[Value, str]:
            """Without the axes that it is broadcast along."""
            own = zip(letters[len(batch) - len(x.shape[:-2]) :], x.shape[:-2], strict=True)
            kept = {letter: length for letter, length in own if length == batch[letters.index(letter)]}
            return self.reshaped(x, (*kept.values(), *x.shape[-2:])), "".join(kept) + (
                matrix if len(x.shape) > 1 else "k"
            )

        (first, left), (second, right) = spelled(a, "ik"), spelled(b, "kj")
        if (a.shape[-1:], bool(a.shape)) != (b.shape[-2:][:1], True):
            raise ValueError("the inner lengths of a matrix product differ")
        return self.contracted(left, right, letters + "i" * ("i" in left) + "j" * ("j" in right), first, second)


def _broadcast_axes(whole: Shape, part: Shape) -> Axes:
    padded = (1,) * (len(whole) - len(part)) + part
    return tuple(axis for axis, length in enumerate(padded) if length != whole[axis])


def _repeats(terms: Array, axes: Axes) -> bool:
    """Whether most equal their neighbours at the start of the longest of these axes, or are alike along it."""
    if not terms.size or terms.shape[axis := max(axes, key=terms.shape.__getitem__)] < FEW_TERMS:
        return False
    if 2 * terms.shape[axis] >= FEW_TERMS**2 and _are_alike(_fullest_line(terms, axis)):
        return True
    start = terms.swapaxes(0, axis)[:FEW_TERMS]
    return bool(2 * np.count_nonzero((start[1:] == start[:-1]) & (start[1:] != 0)) > start.size)


def _fullest_line(terms: Array, axis: int) -> Array:
    """The one with the fewest zeros. A mask may leave nothing of the first."""
    lines = terms.swapaxes(-1, axis)
    counts = np.count_nonzero(lines, axis=-1)
    return np.asarray(lines[np.unravel_index(np.argmax(counts), np.shape(counts))])


def _are_alike(terms: Array) -> bool:
    """Whether the average term has many equals, as in an 8-bit format or where a third of the logits are 0."""
    counts = np.unique(_first_nonzeros(terms, FEW_TERMS**2), return_counts=True)[1]
    return bool(counts @ counts > _FEW_EQUALS * counts.sum())


def _first_nonzeros(terms: Array, count: int) -> Array:
    """A model-sized operand is read no further than it has to be."""
    start = terms.flat[: 4 * count]
    enough = start if np.count_nonzero(start) >= count else terms
    return np.asarray(enough[enough != 0][:count])


def _logits_of(log: Value, shift: Value) -> Value | None:
    """The x of log(sum(exp(x - shift)))."""
    inner = log
    for name in ("log", "sum", "exp"):
        if inner.made_by[:1] != (name,):
            return None
        inner = inner.made_by[1]
    is_shifted = inner.made_by[::2] == ("sub", shift) and shift.shape == log.shape
    return inner.made_by[1] if is_shifted and inner.made_by[1].shape == inner.shape else None


def _changes_no_digit(factor: Value) -> bool:
    if factor.array.dtype == bool or factor.holds == _POWERS_OF_TWO:
        return True
    return factor.is_constant and not (factor.shape or factor.is_complex) and abs(math.frexp(factor.array)[0]) == 0.5


def _like_a_product(result: Value, *operands: Value) -> Value:
    result.terms = next((each.terms for each in operands if each.terms and each.shape == result.shape), None)
    return result


def _scaled(result: Value, product: Value, factor: Value, power: int) -> Value:
    if (terms := product.terms) and factor.is_constant and result.shape == product.shape:
        result.terms, result.summands = lambda: terms() * np.abs(factor.array * 1.0) ** power, product.summands
    return result
