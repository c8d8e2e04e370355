"""Asking a reference about calls that differ from the example."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from optest.formats.elements import Array, Shape
from optest.ops import limits
from optest.ops.examples.contents import Contents, Shapes
from optest.ops.traces import Call, OutsideDomain, ordered_strides
from optest.ops.tracing.draws import RandomReference
from optest.ops.tracing.references import TorchReference, unfused
from optest.ops.tracing.tensors import is_inexact

# A probe is broken off past both of these. A backward takes a few times the forward's work.
_MOST_WORK, _BEYOND_THE_EXAMPLE = 50_000_000, 16


@dataclass(frozen=True)
class Observation:
    outputs: Mapping[str, torch.Tensor]
    work: float  # in elements
    clashes: bool

    @property
    def non_finite(self) -> set[str]:
        found = [each.detach() for each in self.outputs.values() if each.is_floating_point()]
        wide = [each.float() if each.element_size() == 1 else each for each in found]
        return {kind for kind in ("isnan", "isinf") if any(getattr(each, kind)().any() for each in wide)}

    def is_like(self, other: "Observation") -> bool:
        pairs = ((each.double().nan_to_num(), other.outputs[name]) for name, each in self.outputs.items())
        return all(torch.equal(own, theirs.double().nan_to_num()) for own, theirs in pairs)


class Probe:
    def __init__(self, reference: TorchReference, example: Call, orders: Mapping[str, tuple[int, ...]]) -> None:
        self.reference, self.example, self.orders = reference, example, orders
        self.shapes: dict[str, Shape] = {name: each.shape for name, each in example.inputs.items()}
        self.contents: dict[str, Contents] = {}
        with unfused():
            inputs, outputs, watcher = reference.watched(example)
        # Most probes leave most tensors as they are, and sending one to a GPU takes a wait.
        self._placed = {name: each for name, each in inputs.items() if not watcher.has_written(each)}
        self.given = Observation(outputs, watcher.work, watcher.clashes)

    def observe(
        self,
        shapes: Shapes,
        scalars: Mapping[str, Any],
        changed: Mapping[str, Array] | None = None,
        wrt: tuple[str, ...] = (),
    ) -> Observation | None:
        """None unless the reference takes the call, and gives results of the same ranks as for the example."""
        size = sum(int(np.prod(shape)) for shape in shapes.values())
        is_empty = any(0 in shape for shape in shapes.values())
        if size > limits.CASE_ELEMENTS:
            return None
        try:
            inputs = {name: self.values(name, shapes) for name in shapes} | dict(changed or {})
            inputs |= {name: each for name, each in self._placed.items() if inputs[name] is self.example.inputs[name]}
            strides = {name: ordered_strides(shapes[name], order) for name, order in self.orders.items()}
            call = replace(self.example, inputs=inputs, scalars={**self.example.scalars, **scalars}, strides=strides)
            ones = {name: np.ones(()) for name, each in self.given.outputs.items() if is_inexact(each)}
            most = max(_MOST_WORK, _BEYOND_THE_EXAMPLE * self.given.work)
            with unfused():  # as it is traced
                _, results, watcher = self.reference.watched(replace(call, wrt=wrt), (ones, {}) if wrt else None, most)
            outputs = {name: each for name, each in results.items() if not name.startswith("grad_")}
        except (OutsideDomain, RandomReference):
            return None

        def form(of: Mapping[str, torch.Tensor]) -> dict[str, tuple[int, bool]]:
            return {name: (each.ndim, is_empty or each.numel() > 0) for name, each in of.items()}

        return (
            Observation(outputs, watcher.work + size, watcher.clashes)
            if form(outputs) == form(self.given.outputs)
            else None
        )

    @np.errstate(all="ignore")
    def values(self, name: str, shapes: Shapes) -> Array:
        """The example's own values, repeated or cut, are the likeliest to be in the reference's domain."""
        example, contents, shape = self.example.inputs[name], self.contents.get(name), shapes[name]
        is_integer = example.dtype.kind in "iu"
        if contents is None or shapes == self.shapes or (shape == example.shape and not is_integer):
            return example
        rng = np.random.default_rng(0)
        if contents.source and contents.make:
            if (made := contents.make(self.values(contents.source, shapes), rng, shapes)).shape != shape:
                raise OutsideDomain(f"{name} no longer fits {contents.source}")
            return made
        drawn = np.resize(example, shape)
        if contents.bound:
            if drawn.size and not contents.bound(shapes):
                raise OutsideDomain("there is nothing to index")
            drawn = np.asarray(
                max(contents.bound(shapes) - 1, 0) - np.arange(drawn.size) % max(contents.bound(shapes), 1)
            )
            drawn = drawn.reshape(shape)
        return np.asarray(contents.make(drawn, rng, shapes)) if contents.make else drawn
