"""Holding a kernel's first and second derivatives to numeric derivatives of the reference."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from optest.errors import OptestError
from optest.formats.elements import Array
from optest.ops.marks import Marks
from optest.oracle.budget import Budget
from optest.oracle.elementwise_gradients import ElementwiseLine, judge_elements, judge_elementwise
from optest.oracle.finite_differences import Curve, along, first_order, power_of_two, typical_size
from optest.oracle.gradient_budget import GradientBudget
from optest.oracle.jacobians import Jacobian
from optest.oracle.sampled_gradients import judge_sampled
from optest.oracle.sensitivity import Sample, evaluate
from optest.oracle.verdict import Verdict, combined


def real_parts(array: Array) -> Array:
    """A complex array as a real one with a last axis of two."""
    return np.array(array, order="C")[..., None].view(array.real.dtype) if array.dtype.kind == "c" else array


def _flat(arrays: Mapping[str, Array]) -> Array:
    parts = [real_parts(array).ravel() for array in arrays.values()]
    return parts[0] if len(parts) == 1 else np.concatenate([np.zeros(0), *parts])


@dataclass(frozen=True)
class Derivative:
    """The gradient of sum(upstream * outputs) with respect to some inputs."""

    sample: Sample
    wrt: tuple[str, ...]
    upstream: Mapping[str, Array]
    overflowed: Mapping[str, Array]  # the outputs that are not finite in their own dtype
    budgets: Mapping[str, Budget]  # by input leaf, and by output leaf for second derivatives
    seed: int = 0
    cancelling: float = 0.0  # the largest forward floor, which bounds the noise in the reference too

    @cached_property
    def _elementwise(self) -> bool:
        arrays = (*(self.sample.inputs[leaf] for leaf in self.wrt), *self.upstream.values())
        return self.sample.elementwise and all(array.dtype.kind == "f" for array in arrays)

    def _broadcast(self, array: Array) -> Array:
        return np.broadcast_to(array, next(iter(self.upstream.values())).shape) if self._elementwise else array

    @cached_property
    def _finite(self) -> Array:
        masks = (
            np.repeat(~mask, 1 + (self.upstream[leaf].dtype.kind == "c")) for leaf, mask in self.overflowed.items()
        )
        return np.concatenate(list(masks))

    @cached_property
    def _curve(self) -> Curve:
        sample = self.sample
        if self._elementwise and len({array.shape for array in sample.inputs.values()}) > 1:
            sample = evaluate(sample.reference, {leaf: self._broadcast(each) for leaf, each in sample.inputs.items()})
        start = {leaf: sample.inputs[leaf] for leaf in self.wrt}
        stops = np.cumsum([real_parts(array).size for array in start.values()]).tolist()
        blocks = list(zip(start.items(), [0, *stops], stops, strict=False))
        weights = _flat(self.upstream)
        # Where there is no upstream gradient, the reference may be anything.
        silent = np.flatnonzero((weights == 0) | ~(self._finite | self._elementwise))

        def selected(outputs: Mapping[str, Array]) -> Array:
            flat = _flat({leaf: outputs[leaf] for leaf in self.upstream})
            if flat.size != weights.size:
                return np.full(weights.size, np.nan)
            if silent.size:
                flat = flat.copy()
                flat[silent] = 0.0
            return flat

        def function(x: Array, seed: int = 0, noise: float = 0.0) -> Array:
            moved = {leaf: x[begin:end].view(array.dtype).reshape(array.shape) for (leaf, array), begin, end in blocks}
            try:
                return selected(sample.at(moved, Marks(sample.marks.steps, seed, noise)))
            except OptestError:  # outside the reference's domain
                return np.full(weights.size, np.nan)

        relative = not GradientBudget(self.budgets[self.wrt[0]], 1).has_floor
        cancelling = 0.0 if self._elementwise else self.cancelling
        curve = first_order(
            function, np.ascontiguousarray(_flat(start)), selected(sample.outputs), relative, cancelling
        )

        def shaken(seed: int, noise: float) -> Curve:
            return replace(curve, function=lambda x, _: function(x, seed, noise), _bases={})

        return replace(curve, shaken=shaken) if "inexact" in sample.marks.used else curve

    @cached_property
    def _gain(self) -> float:
        stores = "stored" in self.sample.marks.used and self.budgets[self.wrt[0]].narrow
        # The worst element meets an operand that is well above the median.
        sizes = (2 * typical_size(each) for each in self.sample.inexact.values())
        return self.sample.marks.gain * max(1.0, *sizes) if stores else 0.0

    def coordinatewise(self) -> tuple[Curve, Array]:
        """The reference over the inputs as they are, unbroadcast, and the weight of each of its outputs."""
        return replace(self, sample=replace(self.sample, elementwise=False))._curve, _flat(self.upstream)

    def judge(self, gradients: Mapping[str, Array], extreme: bool = False) -> Verdict:
        with np.errstate(all="ignore"):
            return self._judge(gradients, None, "grad_", extreme)

    def judge_second(self, tangents: Mapping[str, Array], second: Mapping[str, Array]) -> Verdict:
        """`second` holds the gradients of sum(tangent * gradient), by input leaf and, for upstreams, by output leaf.

        A leaf that it lacks is not judged.
        """
        with np.errstate(all="ignore"):
            tangent = _flat({leaf: self._broadcast(tangents[leaf]) for leaf in self.wrt})
            sizes = (typical_size(self.sample.inputs[leaf]) or 1.0 for leaf in self.wrt)
            scale = float(power_of_two(min(min(sizes), 1.0 if self._elementwise else np.inf))) / 2
            # Zeros hold the places of those leaves among the coordinates.
            like = {**{leaf: self.sample.inputs[leaf] for leaf in self.wrt}, **self.upstream}
            whole = {leaf: second[leaf] if leaf in second else np.zeros_like(each) for leaf, each in like.items()}
            by_input = self._judge(whole, (tangent, scale), "grad2_")
            verdict = combined([by_input, *self._judge_upstream(whole, tangent, scale)])
        lacking = {f"grad2_{leaf}" for leaf in like if leaf not in second}
        findings = (each for each in verdict.findings if lacking.isdisjoint(each.subject.split("+")))
        return replace(verdict, findings=tuple(findings))

    def _judge(
        self,
        gradients: Mapping[str, Array],
        tangent: tuple[Array, float] | None,
        prefix: str,
        extreme: bool = False,
    ) -> Verdict:
        budgets = {leaf: GradientBudget(self.budgets[leaf], 2 if tangent else 1) for leaf in self.wrt}
        gradients = {leaf: real_parts(gradients[leaf]) for leaf in self.wrt}
        if not any(each.size for each in gradients.values()):
            return Verdict(judged=1)  # an empty gradient is judged by its shape and dtype
        curve = along(self._curve, *tangent) if tangent else self._curve
        if self._elementwise and self._finite.size:
            upstream = np.stack(list(self.upstream.values()))
            judged = self._finite & self._curve.is_smooth(tangent[0] * tangent[1]) if tangent else self._finite
            return judge_elementwise(gradients, curve, upstream, judged, budgets, prefix, extreme)
        if self._elementwise:
            return self._of_nothing(gradients, budgets, prefix)
        finite = bool(self._finite.all())
        if finite and tangent and not all(np.isfinite(each).all() for each in gradients.values()):
            # Among several poles, moving one coordinate may change nothing, and so look like a slope of zero.
            finite = not np.isinf(self._curve.best_slope(tangent[0] * tangent[1]).error).any()
        jacobian = Jacobian(curve, _flat(self.upstream), finite, self._gain)
        return judge_sampled(gradients, jacobian, budgets, prefix, np.random.default_rng(self.seed))

    def _of_nothing(
        self, gradients: Mapping[str, Array], budgets: Mapping[str, GradientBudget], prefix: str
    ) -> Verdict:
        """An operand that is broadcast against an empty one has a gradient of zeros."""
        jacobian = Jacobian(*self.coordinatewise(), finite=True)
        return judge_sampled(gradients, jacobian, budgets, prefix, np.random.default_rng(self.seed))

    def _judge_upstream(self, second: Mapping[str, Array], tangent: Array, scale: float) -> list[Verdict]:
        """A backward is linear in its upstream gradient, with the slope along the tangent as its coefficient."""
        curve, weights = self._curve, _flat(self.upstream)
        if not weights.size:
            return []
        others = np.random.default_rng(self.seed).standard_normal((3, tangent.size)) * scale
        terms = np.fmax.reduce([np.abs(curve.slope(other).value) for other in others]) / scale
        sizes = np.fmax(np.abs(curve.base(0.0)), typical_size(curve.base(0.0)))
        if not terms.any():  # a constant op's zeros may come from terms of size 1 that cancel
            sizes = np.fmax(sizes, 1.0)
        # Where an output saturates, its slope comes from terms of its own size that cancel.
        terms = np.fmax(terms, np.abs(curve.base(0.0)) / max(4 * scale, 1.0))
        judged = self._finite & (weights != 0) & (self._elementwise or bool(self._finite.all()))
        if np.unique(curve.x).size < curve.x.size and not self._elementwise:
            judged &= curve.roughness(scale) == 0
        verdicts, start = [], 0
        for leaf in self.upstream:
            got = real_parts(second[leaf])
            block = slice(start, start := start + got.size)

            def gathered(values: Array, block: slice = block, shape: tuple[int, ...] = got.shape) -> Array:
                return values[block].reshape(shape)

            slopes, wider = np.full(weights.size, 1 / scale), gathered(sizes) / min(scale, 1.0)
            elements = ElementwiseLine(curve, tangent * scale, slopes, gathered, judged, gathered(terms), wider)
            budget = GradientBudget(replace(self.budgets[leaf], format=self.budgets[leaf].format.real), 2)
            verdicts.append(judge_elements(got, elements, f"grad2_{leaf}", budget)[0])
        return verdicts
