"""What one case expects: its inputs, the reference's outputs, and their dtypes and budgets."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from optest.cases.arrays import input_format, make_inputs
from optest.cases.jobs import Job, is_ordinary, measured
from optest.cases.layouts import family_of
from optest.cases.model import Case
from optest.cases.special_values import MASKS, UNREAD
from optest.cases.traits import call_of, is_elementwise, tracer_of, with_unread_spoiled
from optest.cases.upstream import Due, has_gradient
from optest.cases.values import CORRELATED
from optest.formats.elements import FORMATS, TF32, Array, Format, Shape
from optest.ops.expressions import Expression, length
from optest.ops.leaves import nested, owner
from optest.ops.marks import Marks
from optest.ops.references import as_reference, needs_tape
from optest.ops.taping.references import NumpyTrace, taped
from optest.ops.tolerances import Rule
from optest.ops.traces import Trace
from optest.oracle.budget import Budget
from optest.oracle.finite_differences import typical_size
from optest.oracle.rounding import Precision
from optest.oracle.sensitivity import Sample, evaluate, on_steps
from optest.oracle.spread import Spread

_MOST_TERMS = 2**36
_REPEATS = 256  # of each value in a sum, from which on its terms are alike


@dataclass(frozen=True)
class Expectation:
    job: Job
    case: Case
    given: dict[str, Array] | None = None  # in place of the inputs that the case draws
    may_tape: bool = True  # if not, a NumPy reference is one opaque primitive
    parts: int = 1  # the kernel's sums are so many times as long as this case's, which stands for a larger one

    @cached_property
    def inputs(self) -> dict[str, Array]:
        """Wide, by leaf, without the omitted ones."""
        if self.given is not None:
            return self.given
        job = self.job
        made = make_inputs(job.op, self.case, job.dtype, job.seed, is_elementwise(job.op))
        present = {leaf: array for leaf, array in made.items() if owner(leaf) not in self.case.factors.omitted}
        return (
            with_unread_spoiled(job.op, self.case, job.dtype, present)
            if self.case.factors.values == UNREAD
            else present
        )

    @cached_property
    def scalars(self) -> dict[str, Any]:
        """The part of an expression's scope that is not an array."""
        case = self.case
        return {"dtype": self.job.dtype, **case.dims, **case.attrs, **dict.fromkeys(case.factors.omitted)}

    @cached_property
    def sample(self) -> Sample:
        op = self.job.op
        if tracer_of(op):
            outputs = {leaf: each for leaf, each in self.trace.truth.items() if owner(leaf) in op.outputs}
            return Sample(
                lambda inputs, _: self._traced(inputs).truth, self.inputs, outputs, Marks(), is_elementwise(op)
            )
        reference = as_reference(op.reference, list(op.outputs), self.scalars)
        if op.unpacked:
            exact = self.unpacked.sample
            outputs = {leaf: self.packed(leaf, each) for leaf, each in exact.outputs.items()}
            return Sample(reference, self.inputs, outputs, exact.marks, is_elementwise(op))
        return evaluate(reference, self.inputs, is_elementwise(op))

    @property
    def is_traced(self) -> bool:
        return bool(tracer_of(self.job.op) or self.tape)

    def judges_by_trace(self, budget: Budget) -> bool:
        """Of an output. A tape adds nothing where that is exact, or is rounded only once."""
        if tracer_of(self.job.op):
            return True
        is_exact = budget.rule.accuracy == "exact" or not (budget.format.inexact or self.sample.inexact)
        return not is_exact and self.tape is not None and not self.tape.is_primitive

    @property
    def may_store(self) -> bool:
        """Whether even a strict kernel may hold something in 16 bits."""
        if tracer_of(self.job.op) or "stored" in self.sample.marks.used:
            return True
        return self.tape is not None and bool(self.case.factors.order or self.tape.stores_operands)

    @cached_property
    def trace(self) -> Trace:
        return self.tape or self._traced(self.inputs)

    @cached_property
    def tape(self) -> NumpyTrace | None:
        op = self.job.op
        if not self.may_tape or not needs_tape(op) or tracer_of(op):
            return None
        return taped(op, call_of(op, self.case, self.job.dtype, self.inputs), self.sample.outputs)

    def _traced(self, inputs: Mapping[str, Array]) -> Trace:
        tracer = tracer_of(self.job.op)
        assert tracer
        return tracer.trace(call_of(self.job.op, self.case, self.job.dtype, inputs))

    def spread(self, native: bool, budget: Budget, backward: bool = False) -> Spread:
        """Of all the results at once, so the trace must have its gradients by now."""
        if (precision := self.precision(native, budget, backward)) not in self._spreads:
            self._spreads[precision] = Spread(self.trace, precision, self.formats)
        return self._spreads[precision]

    def precision(self, native: bool, budget: Budget, backward: bool = False) -> Precision:
        formats = (self.input_format(leaf) for leaf in self.inputs)
        storage = min(
            (each for each in formats if each.computed_in and each.itemsize == 2), key=_precision, default=None
        )
        given = bool(self.case.factors.listed and self.case.factors.listed.literals)  # it may well be all ones
        keeps = self.job.op.tolerance.for_output(self.job.dtype, next(iter(self.job.op.outputs))).keeps
        is_tf32 = self.job.kernel.compute == TF32.name
        backward = backward and storage is not None and not self.trace.has_dtypes
        # An elementwise backward may compute the forward again, with a kernel for each step.
        native = native or (backward and self.sample.elementwise)
        return Precision(
            budget.compute, storage, native, is_tf32, self._has_repeats or given, keeps, backward, self.parts
        )

    @cached_property
    def _spreads(self) -> dict[Precision, Spread]:
        return {}

    @cached_property
    def scope(self) -> dict[str, Any]:
        return {**self.scalars, **nested({**self.inputs, **self.sample.outputs})}

    @cached_property
    def unpacked(self) -> "Expectation":
        """Of the same call, with each code and scale of its block-scaled outputs on its own."""
        assert self.job.op.unpacked
        return replace(self, job=replace(self.job, op=self.job.op.unpacked), given=self.inputs)

    def packed(self, leaf: str, values: Array) -> Array:
        """An output of `unpacked`, as the kernel returns it."""
        if not (packed := self.job.op.outputs[owner(leaf)].packed):
            return values
        fmt = packed.format_in({**self.scalars, **self.inputs})
        lengths = self.unpacked.sample.outputs[f"{packed.whole}_codes"].shape[-2:]
        return np.asarray(fmt.packed(packed.part, values, lengths, FORMATS[fmt.scale or self.job.dtype]))

    def input_format(self, leaf: str) -> Format:
        return input_format(self.case, leaf, self.job.dtype)

    @cached_property
    def formats(self) -> dict[str, Format]:
        """Of the outputs, by leaf."""
        if self.job.op.example:
            return {leaf: self.trace.formats[leaf] for leaf in self.sample.outputs}
        return {leaf: self._output_format(owner(leaf), array) for leaf, array in self.sample.outputs.items()}

    def _output_format(self, name: str, array: Array) -> Format:
        output = self.job.op.outputs[name]
        if output.packed:
            return FORMATS[output.packed.dtype_in(self.scalars) or self.job.dtype]
        if declared := output.declared_in(self.job.dtype):
            return FORMATS[self.case.attrs.get(declared, declared)]
        return self.input_format(output.in_place) if output.in_place else natural_format(array, FORMATS[self.job.dtype])

    @property
    def rounds_intermediates(self) -> bool:
        job = self.job
        rules = [job.op.tolerance.for_output(job.dtype, name).accuracy for name in job.op.outputs]
        rules += [job.op.tolerance.for_gradients(job.dtype).accuracy] * bool(self.case.factors.order)
        return "native" in ([job.kernel.accuracy] if job.kernel.accuracy else rules)

    @np.errstate(all="ignore")
    def due(self) -> dict[str, Due]:
        """By output leaf. An invalid call has none."""
        op, order = self.job.op, self.case.factors.order
        return {
            leaf: Due(
                fmt,
                self.sample.outputs[leaf].shape,
                self._undifferentiated(leaf) if has_gradient(op, leaf, fmt, order) else None,
            )
            for leaf, fmt in ({} if self.case.raises else self.formats).items()
        }

    def overflowed(self, leaf: str) -> Array:
        return ~np.isfinite(self.formats[leaf].round(self.sample.outputs[leaf]))

    def lost(self, leaf: str) -> Array:
        """What excuses a NaN in a gradient whose tape has none. A mask does not, though log_softmax hands it on."""
        is_mask = np.isneginf(self.sample.outputs[leaf].real) & (self.case.factors.values in MASKS)
        return self.overflowed(leaf) & ~is_mask

    def _undifferentiated(self, leaf: str) -> Array:
        """The outputs that are ignored, not finite, or on a step that a kernel may take either way."""
        sample, ignored = self.sample, self.ignored(leaf)
        budget = self.output_budget(leaf, self.formats[leaf], sample.outputs[leaf].shape)
        return self.overflowed(leaf) | on_steps(sample, leaf, budget) | (False if ignored is None else ignored)

    def ignored(self, leaf: str) -> Array | None:
        expression = self.job.op.outputs[owner(leaf)].ignore
        shape = self.sample.outputs[leaf].shape
        return self._value(expression, "b", "a mask of booleans", shape) if expression else None

    def _value(self, expression: Expression, kinds: str, due: str, shape: Shape | None = None) -> Array:
        """`kinds` are the NumPy kinds that will do. Anything else could make a budget that passes every kernel."""
        value = expression.evaluate(self.scope)
        try:
            if (array := np.asarray(value)).dtype.kind in kinds:
                return array if shape is None else np.broadcast_to(array, shape)
        except ValueError:
            pass
        found = f"{value.dtype} of shape {list(value.shape)}" if isinstance(value, np.ndarray) else repr(value)[:40]
        fitting = "" if shape is None else f" that fits {list(shape)}"
        raise expression.place.error(f"{expression.text} gave {found}, where {due}{fitting} was expected")

    def _floor(self, expression: Expression, shape: Shape | None = None) -> Array:
        """One that is worked out from NaN or infinite inputs counts as none."""
        floor = np.abs(self._value(expression, "iuf", "a number or an array", shape))
        return np.where(np.isfinite(floor), floor, 0.0)

    def output_budget(self, leaf: str, fmt: Format, shape: Shape) -> Budget:
        rule = self.job.op.tolerance.for_output(self.job.dtype, owner(leaf))
        if rule.exact_if and rule.exact_if.holds(self.scope):
            rule = replace(rule, accuracy="exact")
        floor = self._floor(rule.floor, shape) if rule.floor else None
        only_moves = rule.accuracy != "exact" and not self.job.op.accumulates and self.tape and self.tape.only_moves
        return self._budget(fmt, rule, 1.0 if only_moves else self.terms, floor, "forward")

    def largest_floor(self, leaf: str) -> float:
        floor = self.job.op.tolerance.for_output(self.job.dtype, owner(leaf)).floor
        return float(self._floor(floor).max(initial=0.0)) if floor else 0.0

    def gradient_budget(self, fmt: Format) -> Budget:
        rule = self.job.op.tolerance.for_gradients(self.job.dtype)
        # The backward of a broadcast or a gather is a sum, whatever the forward was.
        spread = self._largest(self.sample.outputs) / max(
            min((each.size for each in self.inputs.values()), default=1), 1
        )
        terms = max(self.terms, spread, 1 if self.sample.elementwise else self._longest_axis)
        floor = self._floor(rule.floor).max(initial=0.0) if rule.floor else None
        if floor and self.case.factors.order == 2 and "stored" in self.sample.marks.used:
            # A fused op's second derivative multiplies the terms that cancel by one more operand.
            floor *= max(1.0, *map(typical_size, self.sample.inexact.values()))
        return self._budget(fmt, rule, terms, floor, "backward")

    def _budget(self, fmt: Format, rule: Rule, terms: float, floor: Array | float | None, direction: str) -> Budget:
        kernel, storage = self.job.kernel, self._storage
        compute = min(storage.compute, fmt.real.compute if fmt.inexact else storage.compute, key=_precision)
        tensor_cores = kernel.compute == TF32.name and self.job.device == "cuda"
        operands = TF32 if tensor_cores and storage.name == TF32.computed_in else None
        if kernel.compute in FORMATS:
            compute = min(compute, FORMATS[kernel.compute], key=_precision)
        rule = replace(rule, accuracy=kernel.accuracy) if kernel.accuracy else rule
        correlated = self._has_repeats or self._repeats_terms(direction)
        return Budget(
            fmt,
            storage,
            compute,
            rule,
            terms * self.parts,
            correlated,
            floor,
            operands,
            measured(self.case) == direction,
            is_ordinary(self.case) and (direction == "backward" or not self.case.factors.order),
        )

    @property
    def _has_repeats(self) -> bool:
        return self.case.factors.values in CORRELATED or family_of(self.case.factors.layout) == "expanded"

    def _repeats_terms(self, direction: str) -> bool:
        """As in a long gather from a few rows. A backward's terms come from the upstream gradient too."""
        sources = {**self.sample.inexact, **(self.sample.outputs if direction == "backward" else {})}
        return self.terms > _REPEATS * self._largest(sources)

    @cached_property
    def _storage(self) -> Format:
        own = FORMATS[self.job.dtype]
        plain = (leaf for leaf in self.inputs if not self.job.op.inputs[owner(leaf)].packed)
        present = (own, *map(self.input_format, plain), *(() if own.inexact else self.formats.values()))
        formats = [fmt.compute if fmt.is_coarse else fmt.real for fmt in present if fmt.inexact] or [FORMATS["float64"]]
        # A float32 scale beside float64 data does not excuse float32 arithmetic.
        return min((fmt for fmt in formats if fmt.compute == formats[0].compute), key=_precision)

    @cached_property
    def terms(self) -> float:
        op = self.job.op
        if op.accumulates:
            return self._count(op.accumulates)
        if self.sample.elementwise:
            return 1.0
        if counted := self._counted_terms():
            return counted
        for name, attr in op.attrs.items():
            if attr.is_axis and attr.of in self.inputs:
                return length(self.inputs[attr.of], self.case.attrs[name])
        return max(self._longest_axis, self._largest(self.inputs) / max(self._largest(self.sample.outputs), 1))

    def _counted_terms(self) -> float | None:
        """A tape cannot judge an invariant, but it shows how long the sums behind it are."""
        op, dtype = self.job.op, self.job.dtype
        rules = (op.tolerance.for_output(dtype, name) for name, each in op.outputs.items() if each.invariant)
        if not self.sample.inexact or all(each.accuracy == "exact" for each in rules):
            return None
        trace = taped(op, replace(call_of(op, self.case, dtype, self.inputs), wrt=()), self.sample.outputs)
        return trace.longest_sum if trace else None

    @property
    def longest_sum(self) -> float:
        return self.tape.longest_sum if self.tape else self.terms

    def _count(self, expression: Expression) -> float:
        counts = self._value(expression, "iuf", "a count of terms")
        if not np.all((counts >= 0) & (counts <= _MOST_TERMS)):
            raise expression.place.error(f"{expression.text} gave {counts}; a count of terms is from 0 to 2**36")
        return float(counts.max(initial=0))

    @cached_property
    def _longest_axis(self) -> int:
        return max((each for array in self.inputs.values() for each in array.shape), default=1)

    @staticmethod
    def _largest(arrays: Mapping[str, Array]) -> int:
        return max((array.size for array in arrays.values()), default=1)


def natural_format(result: Array, case: Format) -> Format:
    """The dtype of an output whose spec names none, from the kind of number that the reference gave."""
    match result.dtype.kind:
        case "b":
            return FORMATS["bool"]
        case "f":
            return case.real if case.inexact else FORMATS["float32"]
        case "c":
            return case if case.kind == "complex" else FORMATS[case.counterpart or "complex64"]
    return case if case.kind == "int" else FORMATS["int64"]


def _precision(fmt: Format) -> int:
    return fmt.precision
