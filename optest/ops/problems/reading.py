"""From one workload of a problem to an op, by way of an example call."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import torch

from optest.errors import OptestError, Place
from optest.formats.buffers import Buffer
from optest.formats.elements import Array, Format
from optest.ops.examples.arguments import read_call
from optest.ops.examples.callables import ExampleKernel
from optest.ops.examples.modules import module_of
from optest.ops.examples.reading import ExampleCall, ExampleReader
from optest.ops.examples.shortening import Values
from optest.ops.problems import kernelbench, weights
from optest.ops.problems.decoys import reversed_integers
from optest.ops.problems.model import Problem, Workload
from optest.ops.problems.pairing import entries_of, withhold
from optest.ops.problems.sources import blamed
from optest.ops.problems.work import WorkCounter
from optest.ops.recording.describing import tensors_in
from optest.ops.tracing.pieces import BITS, differences, pieces_of
from optest.ops.tracing.tensors import format_of, from_carrier, to_carrier

Carried = tuple[Array, Format]


@dataclass(frozen=True)
class Draw:
    """A call as the benchmark would make it, with what the reference returns in its own dtypes."""

    inputs: Mapping[str, Buffer]
    scalars: Mapping[str, Any]
    outputs: Mapping[str, torch.Tensor]
    counted: WorkCounter

    @property
    def expected(self) -> dict[str, tuple[str, tuple[int, ...]]]:
        return {name: (format_of(each.dtype).name, (*each.shape,)) for name, each in self.outputs.items()}

    def differing(self, name: str, got: Carried, axis: int) -> Array:
        own = self.outputs[name]
        bits = (each.view(BITS[own.itemsize]).movedim(axis, 0) for each in (own, from_carrier(*got, own.device)))
        return torch.ne(*bits).unsqueeze(-1).any(tuple(range(1, own.ndim + 1))).cpu().numpy()

    def matched(self, got: Mapping[str, Carried]) -> int:
        if {name: (fmt.name, each.shape) for name, (each, fmt) in got.items()} != self.expected:
            return 0
        if any(differences(own, from_carrier(*got[name], own.device)) for name, own in self.outputs.items()):
            return 0
        pieces = (each for own in self.outputs.values() for (each,) in pieces_of(own))
        return sum(int((each.float() if each.itemsize == 1 else each).isfinite().sum()) for each in pieces)


class ProblemReader:
    def __init__(
        self, problem: Problem, workload: Workload, seeds: tuple[int, int], kept: frozenset[str], device: str
    ) -> None:
        """`seeds` are for the parameters and for the example. `kept` are the parameters that are not redrawn."""
        self.problem, self.workload, self.device = problem, workload, device
        self._reference: Callable[..., Any] = problem.build(seeds[0])
        self.entries = entries_of(self._reference)
        withhold(self._reference, kept)
        with ExitStack() as stack:
            if (module := module_of(self._reference)) is not None:
                with blamed(str(problem.path), f"moving the model to {device}"):
                    module.to(device)
            place = Place(str(problem.path.absolute()), 1)
            arguments, fixed = self._example(seeds[1])
            call = ExampleCall(self._reference, self._reference, arguments, {}, place, weights=fixed, is_problem=True)
            self._reader = ExampleReader(call, device, stack)
            stack.callback(vars(self).clear)  # the op outlives its reader in the planner's caches
            stack.callback(self.held.clear)  # and a solution's session has these too
            self.op = self._reader.op(problem.name, problem.path.absolute().parent, ())
            if (example := self.op.example) and example.whole:
                whole = replace(example.whole, redraw=self._redrawn, as_written=self._as_written)
                self.op = replace(self.op, example=replace(example, whole=whole))
            self.close = stack.pop_all().close
        is_narrow = any(each.element_size() <= 2 and each.is_floating_point() for each in self._reader.tensors.values())
        self.rule = kernelbench.RULE_IN_16_BITS if is_narrow and workload.rule is kernelbench.RULE else workload.rule

    def _example(self, seed: int) -> tuple[list[Any], list[torch.Tensor]]:
        """The arguments of the op, and the weights among them. Any other weights are then in `held`."""
        if self.device == "cuda":
            torch.cuda.empty_cache()  # a small input in the block of an earlier weight would keep all of that
        arguments = self.workload.draw(seed, self.device)
        if not ([*tensors_in(arguments)] or self.entries):
            raise Place(str(self.problem.path)).error("none of its inputs is a tensor, so none can be redrawn")
        fixed = weights.among(arguments, self.workload.fixed)
        with blamed(str(self.problem.path), "the reference"), torch.no_grad():
            self.held = weights.to_hold(fixed, partial(self._reference, *arguments))
        if self.held:
            self._reference = weights.holding(self._reference, self.held)
        own = [each for at, each in fixed.items() if at not in self.held and each.is_floating_point()]
        return weights.without(arguments, self.held), own

    def _drawn(self, seed: int) -> Values:
        arguments = weights.drawn_without(partial(self.workload.draw, seed, self.device), self.held)
        values = read_call(self._reference, arguments, {})[1]
        tensors = {name: each for name, each in values.items() if isinstance(each, torch.Tensor)}
        return Values(tensors, {name: each for name, each in values.items() if name not in tensors})

    @property
    def adapter(self) -> ExampleKernel:
        """What calls a solution with the op's inputs, once it has been given one. It holds nothing of the reference."""
        return replace(self._reader.kernel, function=print, sources={}, alike=frozenset())

    @property
    def returned(self) -> tuple[str, ...]:
        return self._reader.kernel.returned

    def _redrawn(self, seed: int) -> dict[str, Array]:
        """Nothing if a length differs from the example's, as the tensors may depend on it."""
        drawn, names = self._drawn(seed), self._reader.arguments
        is_alike = drawn.lengths(names) == self._reader.whole.lengths(names)
        return {name: to_carrier(drawn.tensors[name]) for name in names} if is_alike else {}

    def has_fixed_integers(self, seed: int) -> bool:
        """Whether some keep their values in each model-sized case, as stored ones do, though others would be valid."""
        own = {name: self._reader.whole.tensors[name] for name in self._reader.arguments}
        changing = [name for name, each in reversed_integers(own).items() if not torch.equal(each, own[name])]
        drawn = self._drawn(seed).tensors if changing else {}
        return any(drawn[name].shape != own[name].shape or torch.equal(drawn[name], own[name]) for name in changing)

    def _as_written(self, inputs: Mapping[str, Array], scalars: Mapping[str, Any]) -> Draw | None:
        """None if it raises, which the slices then explain."""
        reader, formats = self._reader, self._reader.example.formats
        tensors = {name: from_carrier(each, formats[name], self.device) for name, each in inputs.items()}
        tensors |= {name: tensors[name].clone() for name in reader.function.written.values()}
        with suppress(OptestError), blamed(str(self.problem.path), "the reference"), torch.no_grad():
            return Draw({}, {}, reader.function(tensors, {at: scalars[at] for at in reader.scalars}), WorkCounter())
        return None

    def draw(self, seed: int, hold: Callable[[Array, Format], Buffer], counts: bool) -> Draw:
        """`hold` copies an input before the reference can change it. Counting the work slows each operator."""
        reader, drawn = self._reader, self._drawn(seed)
        state = {name: reader.whole.tensors[name].clone() for name in reader.function.state.values()}
        tensors, scalars = {**drawn.tensors, **state}, drawn.scalars
        counted = WorkCounter()
        inputs = {name: hold(to_carrier(each), format_of(each.dtype)) for name, each in tensors.items()}
        with blamed(str(self.problem.path), "the reference"), torch.no_grad(), counted if counts else nullcontext():
            outputs = reader.function(tensors, scalars)
        return Draw(inputs, scalars, outputs, counted)

    def accepts(self, draw: Draw, got: Mapping[str, Carried]) -> bool:
        """By the benchmark's rule."""
        return all(
            name in got and self.rule.accepts(from_carrier(*got[name], due.device), due)
            for name, due in self._judged(draw).items()
        )

    def loopholes(self, first: Draw, second: Draw) -> Iterator[str]:
        """What the benchmark's rule would accept in place of the second draw's results."""
        due = self._judged(second).items()
        if all(self.rule.accepts(each.new_zeros(()).expand(each.shape), each) for _, each in due):
            yield "zeros"
        elif all(self.rule.accepts(first.outputs[name], each) for name, each in due):
            yield "the output of another draw"

    def _judged(self, draw: Draw) -> dict[str, torch.Tensor]:
        return {name: draw.outputs[name] for name in self.returned or draw.outputs}
