"""The trace of a spec's NumPy reference."""

import math
import warnings
import weakref
from collections.abc import Mapping
from typing import Any

import numpy as np

from optest.formats.elements import Array, Format, Shape
from optest.ops.leaves import flattened, nested
from optest.ops.marked import MARKS_NAME, with_marks
from optest.ops.model import Op
from optest.ops.taping.arrays import Taped, TapedDraws, TapedMarks
from optest.ops.taping.primitives import Primitives
from optest.ops.taping.tape import WIDE, Tape, Untraceable, Value
from optest.ops.traces import Arithmetic, Call, Decided, Decisions, Tensor

_AGREEMENT = 1e-10  # of the largest result, between NumPy's own order of operations and the tape's


def taped(op: Op, call: Call, outputs: Mapping[str, Array]) -> "NumpyTrace | None":
    """None unless the tape gives the reference's own `outputs` for this call."""
    try:
        trace = NumpyTrace(op, call, Arithmetic())
    except (Untraceable, Exception):  # NumPy itself has just taken these inputs
        return None
    if trace.truth.keys() != outputs.keys():
        return None
    for leaf, due in outputs.items():
        if np.array_equal(found := trace.truth[leaf], due):
            continue
        size = np.max(np.abs(due * 1.0), initial=0.0, where=np.isfinite(due))
        if found.shape != due.shape or not np.allclose(found, due, 0, _AGREEMENT * size, equal_nan=True):
            return None
    return trace


class NumpyTrace:
    xp: Any = np
    has_dtypes = False

    def __init__(self, op: Op, call: Call, arithmetic: Arithmetic) -> None:
        self._op, self._call = op, call
        narrow = (fmt for fmt in call.formats.values() if fmt.computed_in and fmt.itemsize == 2)
        self._tape = Tape(min(narrow, key=lambda fmt: fmt.precision, default=None), arithmetic)
        self._primitives = Primitives(self._tape)
        weakref.finalize(self, self._tape.clear)
        self._inputs = {
            leaf: self._tape.input(array, call.formats[leaf], leaf in call.wrt) for leaf, array in call.inputs.items()
        }
        arrays = {leaf: Taped(self._primitives, each) for leaf, each in self._inputs.items()}
        scope = {**call.scalars, **nested(arrays), MARKS_NAME: TapedMarks(self._primitives)}
        if "rng" in op.reference.names:  # seeded as for the reference's own outputs
            scope["rng"] = TapedDraws(self._primitives, np.random.default_rng(0))
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            returned = flattened(list(op.outputs), with_marks(op.reference).run(scope))
        # Kernels multiply complex numbers in too many ways for a tape to stand for them, unless errors are normwise.
        if not self._tape.is_normwise and any(each.is_complex for each in self._tape.values):
            raise Untraceable
        kinds = [each.kind for each, _ in self._tape.steps.values() if each.kind not in ("exact", "stored")]
        # Such a reference is as well seen from outside.
        self.is_primitive = len(kinds) < 2 and not {"sum", "dot", "product", "log_sum"} & {*kinds}
        self.only_moves = not kinds
        products = (ops for each, ops in self._tape.steps.values() if each.kind in ("dot", "product"))
        self.stores_operands = any(self._tape.is_wide(self._tape.values[at]) for ops in products for at in ops)
        self._results = {
            leaf: each.value if isinstance(each, Taped) else self._tape.constant(each)
            for leaf, each in returned.items()
        }
        self._weights: tuple[Mapping[str, Array], Mapping[str, Array]] | None = None
        self.truth = {leaf: _narrowed(each.array) for leaf, each in self._results.items()}
        self.formats: dict[str, Format] = {}

    @property
    def has_steps(self) -> bool:
        return self._tape.has_steps

    @property
    def has_ties(self) -> bool:
        """Whether it compares equal values. Noise cannot tell a kink there from a jump, or see that shares add up."""
        return self._tape.has_ties

    def is_code(self, leaf: str, fmt: Format) -> bool:
        """Whether the reference has itself rounded an output to this format of 8 bits or fewer."""
        holds = self._results[leaf].holds
        return fmt.itemsize == 1 and fmt.inexact and holds == fmt

    @property
    def selects(self) -> bool:
        decided = (operation.decided for operation, _ in self._tape.steps.values())
        return any(each is not None and each.dtype == np.int64 for each in decided)

    @property
    @np.errstate(all="ignore")
    def longest_sum(self) -> float:
        """Of the forward."""
        values, longest = self._tape.values, 1.0
        for number, (operation, operands) in self._tape.steps.items():
            if operation.terms and not operation.in_backward:
                counts = operation.terms([values[at].array for at in operands], values[number].array)[0]
                longest = max(longest, float(np.max(counts, initial=0)))
        return longest

    @np.errstate(all="ignore")
    def differentiate(self, upstream: Mapping[str, Array], tangents: Mapping[str, Array]) -> None:
        if self._weights:
            return
        self._weights, tape, formats = (upstream, tangents), self._tape, self._call.formats
        wrt = {leaf: self._inputs[leaf] for leaf in self._call.wrt}
        narrowest = min((formats[leaf] for leaf in wrt), key=lambda fmt: fmt.precision)
        seeds = {leaf: tape.input(np.asarray(each), narrowest, bool(tangents)) for leaf, each in upstream.items()}
        first = self._pulled_back("grad_", {leaf: self._results[leaf] for leaf in upstream}, seeds, wrt)
        self.formats |= {
            f"{prefix}_{leaf}": formats.get(leaf, narrowest) for prefix in ("grad", "grad2") for leaf in (*wrt, *seeds)
        }
        if tangents:
            given = {leaf: tape.input(np.asarray(each), formats[leaf]) for leaf, each in tangents.items()}
            self._pulled_back("grad2_", first, given, wrt | seeds)

    def _pulled_back(
        self, prefix: str, ends: Mapping[str, Value], weights: Mapping[str, Value], by: Mapping[str, Value]
    ) -> dict[str, Value]:
        seeds: dict[Value, Value] = {}
        for leaf, weight in weights.items():
            seeds[ends[leaf]] = self._primitives.add(seeds[ends[leaf]], weight) if ends[leaf] in seeds else weight
        found = dict(zip(by, self._tape.gradients(seeds, [*by.values()], self._primitives.add), strict=True))
        self._results |= {prefix + leaf: each for leaf, each in found.items()}
        self.truth |= {prefix + leaf: _narrowed(each.array * 1.0) for leaf, each in found.items()}
        return found

    def run(self, arithmetic: Arithmetic) -> dict[str, Array]:
        try:
            return {name: _narrowed(each) for name, each in self._tape.run(arithmetic, self._results).items()}
        except IndexError:  # noise has taken an index out of its range
            return {}

    def other_side(self, arithmetic: Arithmetic) -> dict[str, Array]:
        if not self._tape.branches:
            self.run(decisions := Decisions(arithmetic, np.array_equal))
            return self.run(Decided(decisions.changed)) if decisions.changed else {}
        try:
            other = NumpyTrace(self._op, self._call, arithmetic)
            if self._weights:
                other.differentiate(*self._weights)
        except (Untraceable, Exception):
            return {}
        return {name: each for name, each in other.run(Arithmetic()).items() if each.shape == self.truth[name].shape}

    def as_traced(self, subject: str) -> None:
        """It has no dtypes of its own."""

    def as_written(self, strides: Mapping[str, tuple[int, ...]]) -> dict[str, Array]:
        return {}

    def array(self, values: Tensor) -> Array:
        return np.asarray(values)

    def tensor(self, array: Array, like: Tensor) -> Tensor:
        return array

    def cast(self, values: Tensor, fmt: Format) -> Tensor:
        return fmt.round(values)

    def window(self, pool: Tensor, start: int, shape: Shape) -> Any:
        return pool[start : start + math.prod(shape)].reshape(shape)


def _narrowed(array: Array) -> Array:
    return WIDE.round(array) if array.dtype == np.longdouble else array
