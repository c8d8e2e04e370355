"""The values that a NumPy reference computes, how each was made, and their derivatives in reverse mode."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from operator import attrgetter, is_
from typing import Any

import numpy as np

from optest.formats.elements import FORMATS, Array, Format, Shape
from optest.ops.summands import Summands, note_product
from optest.ops.traces import Arithmetic, Kind, Operation, fits

WIDE = FORMATS["float64"]
_MOST_BYTES = 2**31  # of the forward. A loop that writes into one array puts a copy on the tape at each step
_HOLDS, _KEPT, _NUMBER = map(attrgetter, ("holds", "kept", "number"))
Pull = Callable[["Value"], "Value"]  # from the gradient of a result to its share of an operand's
Terms = Callable[[Sequence[Array], Array], tuple[Any, Array]]


class Untraceable(BaseException):
    """Not an Exception, which the reference or NumPy might catch and work around."""


@dataclass(eq=False, slots=True)
class Value:
    array: Array
    number: int
    holds: Format | None  # as in `Operation`
    kept: Format | None
    is_constant: bool  # it depends on no floating-point input
    pulls: list[tuple["Value", Pull]] = field(default_factory=list)
    wants_gradient: bool = False
    made_by: tuple[Any, ...] = ()  # a name and the operands, where a later operation may look for a pattern
    # If it is a matrix product, perhaps scaled and masked: the root of the sum of each element's squared terms.
    terms: Callable[[], Array] | None = None
    is_extreme: bool = False  # it is a maximum or a minimum, which a stable formula subtracts only to add it again
    summands: Summands | None = None
    products: int = 0  # the bits of the matrix products that it is computed from

    @property
    def shape(self) -> Shape:
        return self.array.shape

    @property
    def is_float(self) -> bool:
        """Real or complex."""
        return self.array.dtype.kind in "fc"

    @property
    def is_complex(self) -> bool:
        return self.array.dtype.kind == "c"


class Tape:
    """Nothing is written in place, so each value is made once."""

    def __init__(self, storage: Format | None, arithmetic: Arithmetic) -> None:
        """`storage` is the case's 16-bit type, in which a native kernel may hold any intermediate."""
        self.storage, self.arithmetic = storage, arithmetic
        self.values: list[Value] = []
        self.steps: dict[int, tuple[Operation, tuple[int, ...]]] = {}
        self.inputs: dict[int, Array] = {}
        self.has_steps = self.has_ties = self.branches = self.is_normwise = self.in_backward = False
        self._saved: dict[Value, Value] = {}
        self._bytes = self._products = 0

    def clear(self) -> None:
        """Each derivative refers back to its value, so the arrays would wait for the garbage collector."""
        for value in self.values:
            value.pulls, value.terms = [], None
        self.values, self.steps, self._saved = [], {}, {}

    def _add(self, array: Array, holds: Format | None, is_constant: bool) -> Value:
        if array.dtype.kind not in "biufc" or (array.dtype.kind in "fc" and array.real.itemsize < 8):
            raise Untraceable
        self._bytes += array.nbytes * array.flags.owndata
        if self._bytes > _MOST_BYTES and not self.in_backward:
            raise Untraceable
        holds = holds if array.dtype.kind in "fc" else None
        self.values.append(value := Value(array, len(self.values), holds, holds, is_constant))
        return value

    def input(self, array: Array, fmt: Format, wants_gradient: bool = False) -> Value:
        value = self._add(self.arithmetic.entering(array) if fmt.inexact else array, fmt, not fmt.inexact)
        self.inputs[value.number], value.wants_gradient = array, wants_gradient
        return value

    def constant(self, given: Any) -> Value:
        if isinstance(given, Value):
            return given
        array = np.array(given)
        array = array.astype(float) if array.dtype.kind == "f" else array
        is_short = array.dtype.kind == "f" and (_is_short(array) if array.ndim else _is_short_number(float(array)))
        return self._add(array, FORMATS["float8_e5m2" if is_short else "float32"], is_constant=True)

    def record(
        self,
        kind: Kind,
        function: Callable[..., Any],
        *given: Any,
        pulls: Sequence[Callable[..., Value] | None] = (),
        terms: Terms | None = None,
        size: Array | None = None,
        repeats: bool = False,
        count: int = 0,
    ) -> Value:
        """Each of `pulls` takes the result's gradient and then the result."""
        operands = [self.constant(each) for each in given]
        if kind not in ("rounded", "exact") and not any(each.is_float for each in operands):
            kind = "exact"
        holds, kept = tuple(map(_HOLDS, operands)), tuple(map(_KEPT, operands))
        arrays = [each.array for each in operands]
        array = traced = np.asarray(function(*arrays))
        operation = Operation(
            kind,
            # No noise has reached the operands of many, such as the products and gathers of inputs.
            lambda again: traced if all(map(is_, again, arrays)) else np.asarray(function(*again)),
            self.storage,
            holds,
            kept,
            terms,
            size,
            arguments=arrays if kind == "function" else (),
            in_backward=self.in_backward,
            repeats=repeats,
            count=count,
            in_parts=bool(self.storage),
        )
        if array.dtype.kind not in "fc" and kind not in ("step", "ranking"):
            operation.kind = kind = "exact"
        if type(self.arithmetic) is not Arithmetic:
            array = np.asarray(self.arithmetic.evaluate(operation, arrays))
        value = self._add(array, WIDE, all(each.is_constant for each in operands))
        self.steps[value.number] = operation, tuple(map(_NUMBER, operands))
        for operand in operands:
            value.products |= operand.products
        if kind in ("step", "ranking"):
            operation.decided = array
            self.has_steps |= not value.is_constant or WIDE in holds  # a computed constant has noise too
        if self.in_backward and kind in ("sum", "dot"):
            operation.total = array
        if value.is_float and kind in ("exact", "step"):
            value.holds, value.kept = _widest(holds), _widest(kept)
            value.is_extreme = any(each.is_extreme for each in operands)
        for operand, pull in zip(operands, pulls if value.is_float else (), strict=False):
            if pull and operand.wants_gradient:
                value.pulls.append((operand, lambda gradient, pull=pull: pull(gradient, value)))  # type: ignore[misc]
        value.wants_gradient = bool(value.pulls)
        return value if kind in ("exact", "step", "ranking", "stored", "saved", "statistic") else self._stored(value)

    def _stored(self, value: Value) -> Value:
        if not self.storage:
            return value
        # Autograd composes a backward of several kernels, even where the forward is one.
        stored = self.unchanged("saved" if self.in_backward else "stored", value)
        stored.holds, stored.kept = self.storage if self.in_backward else stored.holds, self.storage
        self._saved[value] = stored
        return stored

    def unchanged(self, kind: Kind, value: Value, size: Array | None = None, **details: Any) -> Value:
        """An operation that only rounds."""
        pulls = [lambda gradient, _: gradient]
        return self.record(kind, lambda array: array, value, pulls=pulls, size=size, **details)

    def note_sum(self, product: Value, count: int, repeats: bool) -> None:
        note_product(product, count, repeats, self._products)
        self._products += 1

    def saved(self, value: Value) -> Value:
        """As a backward finds it: in 16 bits, if the case is."""
        while value in self._saved:
            value = self._saved[value]
        if self.is_wide(value) and not value.is_constant:
            self._saved[value] = self.held(value)
        return self._saved.get(value, value)

    @contextmanager
    def fused(self) -> Iterator[None]:
        """No kernel stores what is recorded meanwhile."""
        storage, self.storage = self.storage, None
        try:
            yield
        finally:
            self.storage = storage

    def keep_wide(self, value: Value) -> None:
        """As `fused`, for all that has gone into a value."""
        sources = {value.number}
        for number, (operation, operands) in reversed(self.steps.items()):
            if number in sources:
                sources.update(operands)
                operation.kind = "exact" if operation.kind == "stored" else operation.kind

    def is_wide(self, value: Value) -> bool:
        return bool(self.storage and value.holds and not fits(value.holds, self.storage))

    def held(self, value: Value) -> Value:
        """In 16 bits under `strict` too."""
        if not self.is_wide(value):
            return value
        held = self.unchanged("saved", value)
        held.holds, held.kept, held.terms = self.storage, self.storage, value.terms
        return held

    def gradients(
        self, seeds: Mapping[Value, Value], by: Sequence[Value], add: Callable[[Value, Value], Value]
    ) -> list[Value]:
        self.in_backward, found = True, dict(seeds)
        for value in reversed(self.values[: max((each.number for each in seeds), default=0) + 1]):
            for operand, pull in value.pulls if value in found else ():
                share = pull(found[value])
                if share.is_complex and not operand.is_complex:
                    share = self.record("exact", np.real, share, pulls=[lambda gradient, _: gradient])
                found[operand] = add(found[operand], share) if operand in found else share
        return [found[each] if each in found else self.constant(np.zeros(each.shape)) for each in by]

    def run(self, arithmetic: Arithmetic, results: Mapping[str, Value]) -> dict[str, Array]:
        arrays: list[Array] = []
        for value in self.values:
            if step := self.steps.get(value.number):
                array = np.asarray(arithmetic.evaluate(step[0], [arrays[at] for at in step[1]]))
                # A rounding that leaves a domain, or overflows exp, would spoil every sum that the element is in.
                is_outside = step[0].kind == "function" and not np.isfinite(array.sum())
                arrays.append(np.where(np.isfinite(array), array, value.array) if is_outside else array)
            elif value.number in self.inputs and value.is_float:
                arrays.append(np.asarray(arithmetic.entering(self.inputs[value.number])))
            else:
                arrays.append(value.array)
        return {subject: arrays[each.number] for subject, each in results.items()}


def _is_short(values: Any) -> bool:
    return np.array_equal(FORMATS["float8_e5m2"].round(values), values)


_is_short_number = lru_cache(maxsize=1024)(_is_short)


def _widest(formats: Sequence[Format | None]) -> Format:
    given = [each for each in formats if each]
    return next((fmt for fmt in given if all(fits(each, fmt) for each in given)), WIDE)
