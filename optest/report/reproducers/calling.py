"""The part of a script that makes the tensors and calls the kernel."""

import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from optest.backends.calls import Request
from optest.formats.buffers import GUARD_BYTES, Buffer
from optest.formats.elements import FORMATS, Array
from optest.ops.expressions import Expression
from optest.ops.leaves import nested, owner
from optest.report.reproducers.borrowing import Borrowed
from optest.report.reproducers.c_calls import call_sources
from optest.report.reproducers.dialects import Dialect, Unscriptable
from optest.report.reproducers.literals import array_source, number
from optest.run.shrinking.attempts import Failure


def variable(leaf: str) -> str:
    """`xs[1]` is `xs_1`."""
    return re.sub(r"\[(\d+)\]", r"_\1", leaf)


def _listed(leaves: Iterable[str], prefix: str = "") -> str:
    return f"[{', '.join(prefix + variable(leaf) for leaf in leaves)}]"


def block(head: str, lines: Iterable[str]) -> str:
    return head + "\n" + textwrap.indent("\n".join(lines), "    ")


@dataclass(frozen=True)
class Call:
    failure: Failure
    dialect: Dialect
    borrowed: Borrowed
    closely: bool  # as optest does it: with guard bands around each tensor, or compiled

    def tensors(self) -> Iterator[str]:
        """And all else that the call needs, as an earlier call leaves it."""
        request = self.failure.request
        if request.earlier:
            yield from self._earlier_call(request.earlier, request.reused())
        kept = set(request.reused()) - set(request.refilled())
        yield from self._tensors([leaf for leaf in request.buffers() if leaf not in kept])
        yield from self._scalars()

    def _earlier_call(self, earlier: Request, reused: Sequence[str]) -> Iterator[str]:
        call, shared = replace(self, failure=replace(self.failure, request=earlier)), _listed(reused)[1:-1]
        own = [*call._tensors([leaf for leaf in earlier.buffers() if leaf not in reused]), *call._scalars()]
        order = bool(earlier.wrt) + bool(earlier.tangents)
        yield block(f"def earlier_call({shared}):", [*own, *call.statements(order)])
        yield ""
        yield from call._tensors(reused)
        yield block(
            "with contextlib.suppress(Exception):  # only what it leaves behind matters", [f"earlier_call({shared})"]
        )
        yield ""

    def _tensors(self, leaves: Sequence[str]) -> Iterator[str]:
        request = self.failure.request
        numbers, reused = request.python_numbers(), request.reused()
        for at, (leaf, buffer) in enumerate(request.buffers().items()):
            if leaf in leaves and leaf in numbers:
                yield f"{variable(leaf)} = {number(numbers[leaf])}"
            elif leaf in leaves:
                yield from self._tensor(variable(leaf), buffer, at, exists=leaf in reused)

    def _scalars(self) -> Iterator[str]:
        request, job = self.failure.request, self.failure.expectation.job
        if job.kernel.sources:
            return
        named = {name for each in (job.kernel.forward, job.kernel.backward) if each for name in each.names}
        yield from (f"{name} = None" for name, buffer in request.inputs.items() if buffer is None and name in named)
        if "stream" in named - request.scalars.keys() - request.buffers().keys():
            yield "stream = 0"
        for name, value in {"dtype": request.dtype, "device": job.device, **request.scalars}.items():
            is_dtype = name in request.dtype_attrs or (name == "dtype" and name not in request.scalars)
            if name in named:
                source = self.dialect.dtype.format(dtype=FORMATS[value].passed_as) if is_dtype else repr(value)
                yield f"{name} = {source}"
        if job.op.is_random:
            seeds = ("random.seed({seed})", "np.random.seed({seed})", self.dialect.seed)
            yield from (each.format(seed=request.seed) for each in seeds if each)

    def _tensor(self, name: str, buffer: Buffer, position: int, exists: bool) -> Iterator[str]:
        fmt = FORMATS[FORMATS[buffer.dtype].passed_as]
        if self.failure.expectation.job.kernel.sources and fmt.inexact and fmt.itemsize == 1:
            raise Unscriptable(f"NumPy has no {fmt.name} to hand to a C kernel")

        def filled(target: str, values: Array) -> str:
            template = self.dialect.tensor if fmt.is_native else self.dialect.narrow_tensor
            made = template.format(data=array_source(values, fmt), dtype=fmt.name)
            return self.dialect.refill.format(name=target, values=made) if exists else f"{target} = {made}"

        if not self.dialect.strided or (buffer.layout == "contiguous" and not self.closely):
            yield filled(name, fmt.decode(buffer.view()))
            return
        memory = fmt.decode(buffer.memory)
        if self.failure.finding.kind == "out_of_bounds" and fmt.inexact:
            # A NaN would not show that another was written over it.
            memory = np.full_like(memory, -3.0 - 2 * position)
            buffer.view(memory)[...] = fmt.decode(buffer.view())
        cut = 0 if self.closely else GUARD_BYTES // fmt.itemsize
        offset = buffer.offset - cut
        place = {"shape": list(buffer.shape), "strides": list(buffer.strides), "offset": offset}
        yield filled(f"{name}_memory", memory[cut : len(memory) - cut])
        if exists:
            return
        view = self.dialect.strided.format(memory=f"{name}_memory", offset_bytes=offset * fmt.itemsize, **place)
        yield f"{name} = {view}" + f"  # {buffer.layout}" * (buffer.layout != "contiguous")

    def statements(self, order: int) -> Iterator[str]:
        """They bind the outputs, and the derivatives up to `order`."""
        request, kernel = self.failure.request, self.failure.expectation.job.kernel
        if kernel.backward and order:
            yield from self._whole_forward()
            yield from self._explicit_backward(kernel.backward)
        elif self.dialect.compiled:
            yield from self._functional(order)
        elif request.wrt and not kernel.backward:
            yield from self._taped(order)
        else:
            yield from self._whole_forward()

    @property
    def _inputs(self) -> list[str]:
        return [leaf for leaf, buffer in self.failure.request.inputs.items() if buffer is not None]

    @property
    def outputs(self) -> list[str]:
        """By leaf. An invalid call has none."""
        return list(self.failure.request.expected)

    def _whole_forward(self) -> Iterator[str]:
        """With the second call of a case that makes two."""
        if not self.failure.request.decoys:
            yield from self._forward()
            return
        yield from self._forward_function()
        yield f"{_listed(self.outputs)} = forward({_listed(self._inputs)[1:-1]})"
        yield f"forward({_listed(self._inputs, 'decoy_')[1:-1]})  # must not disturb the first call"

    def _forward_function(self) -> Iterator[str]:
        body = [*self._forward(), f"return {_listed(self.outputs)}"]
        yield block(f"def forward({_listed(self._inputs)[1:-1]}):", body)

    def _forward(self) -> Iterator[str]:
        request, kernel = self.failure.request, self.failure.expectation.job.kernel
        yield from self._lists([*self._inputs, *request.destinations])
        yield from self._assignment(kernel.forward, request.output_names, self.outputs)

    def _lists(self, leaves: Sequence[str]) -> Iterator[str]:
        members = nested({leaf: leaf for leaf in leaves}).items()
        yield from (f"{name} = {_listed(each)}" for name, each in members if isinstance(each, list))

    def _assignment(self, expression: Expression, names: Sequence[str], leaves: Sequence[str]) -> Iterator[str]:
        """Call `expression`, and bind the `leaves` of the `names` that it gives."""
        request, job = self.failure.request, self.failure.expectation.job
        written = {name for name in names if name in map(owner, request.destinations)}
        in_place = {name: request.in_place[name] for name in names if name in request.in_place}
        if job.kernel.sources:
            yield from call_sources(job, expression, request, {name: variable(name) for name in request.buffers()})
            yield from (f"{name} = {target}" for name, target in in_place.items())
            return
        source = self._source(expression)
        if not leaves or len(written) == len(names):
            yield source
            return
        targets = ", ".join("_" if name in written else name for name in names)
        if written or in_place or expression is job.kernel.backward:
            given = ", ".join(name if name in written else in_place.get(name, "None") for name in names)
            if len(names) > 1 or names[0] in leaves:
                targets, source = f"[{targets}]", f"results({source}, [{given}])"
        yield f"{targets} = {source}"
        members = nested({leaf: leaf for leaf in leaves}).items()
        yield from (f"{_listed(each)} = {name}" for name, each in members if isinstance(each, list))

    def _source(self, expression: Expression) -> str:
        request, function = self.failure.request, self.failure.expectation.job.kernel.function
        if isinstance(function, str):  # the expression is then a call of `kernel`
            text = function.replace(":", ".") + expression.text.removeprefix("kernel")
            expression = Expression(text, expression.place, expression.root)
        tensors = {*map(owner, request.buffers()), *request.inputs, *request.output_names}
        return self.borrowed.source(expression, {*tensors, *request.scalars, "dtype", "device", "stream"})

    def _explicit_backward(self, backward: Expression) -> Iterator[str]:
        request = self.failure.request
        omitted = [f"grad_{name}" for name, buffer in request.inputs.items() if buffer is None]
        yield from (f"{name} = None" for name in omitted if name in backward.names)
        yield from self._lists([f"grad_{leaf}" for leaf in request.upstream])
        names = [f"grad_{name}" for name in request.gradient_names]
        if set(names) <= {*omitted, *map(owner, request.destinations)}:
            names = [name for name in names if name not in omitted]
        leaves = [f"grad_{leaf}" for leaf in self._inputs if owner(leaf) in request.gradient_names]
        if request.backward_twice:
            yield from self._assignment(backward, (), ())
        yield from self._assignment(backward, names, leaves)

    def _taped(self, order: int) -> Iterator[str]:
        """For a framework that records what is done to its tensors."""
        request, dialect = self.failure.request, self.dialect
        wrt, weights = [variable(leaf) for leaf in request.wrt], [f"grad_{variable(leaf)}" for leaf in request.upstream]
        yield from (dialect.tracked.format(name=name) for name in (*wrt, *weights * (order == 2)))
        overwritten = [variable(leaf) for leaf in request.wrt if owner(leaf) in request.in_place.values()]
        yield from (f"first_{name}, {name} = {name}, {dialect.writable.format(name=name)}" for name in overwritten)
        yield from self._whole_forward()
        wrt = [f"first_{name}" if name in overwritten else name for name in wrt]
        gradients = _listed(request.wrt, "grad_")
        if order and request.backward_twice:
            arguments = f"{_listed(request.upstream)}, {_listed(wrt)}, {_listed(weights, '-2 * ')}"
            yield f"pull_back({arguments}, retain_graph=True)  # must not disturb the next one"
        if order:
            arguments = f"{_listed(request.upstream)}, {_listed(wrt)}, {_listed(weights)}"
            yield f"{gradients} = pull_back({arguments}{', create_graph=True' * (order == 2)})"
        if order == 2:
            arguments = f"{gradients}, {_listed([*wrt, *weights])}, {_listed(request.wrt, 'tangent_')}"
            yield f"{_listed([*request.wrt, *request.upstream], 'grad2_')} = pull_back({arguments})"

    def _functional(self, order: int) -> Iterator[str]:
        """For a framework that transforms functions."""
        request = self.failure.request
        if not order and not self.closely:
            yield from self._whole_forward()
            return
        wrt, weights = _listed(request.wrt), _listed(request.upstream, "grad_")
        steps, results = list(self._forward()), _listed(self.outputs)
        if order:
            forward = block(f"def forward({wrt[1:-1]}):", [*steps, f"return {_listed(request.upstream)}"])
            results = _listed(request.wrt, "grad_")
            steps = [forward, f"{results} = pull_back(forward, {wrt}, {weights})"]
        if order == 2:
            both = f"{wrt[1:-1]}, {weights[1:-1]}"
            backward = block(f"def backward({both}):", [*steps, f"return {results}"])
            results = _listed([*request.wrt, *request.upstream], "grad2_")
            steps = [backward, f"{results} = pull_back(backward, [{both}], {_listed(request.wrt, 'tangent_')})"]
        if self.closely:
            tensors = _listed(leaf for leaf in request.buffers() if leaf not in request.numbers)[1:-1]
            program = block(f"def program({tensors}):", [*steps, f"return {results}"])
            steps = [program, f"{results} = {self.dialect.compiled.format(function='program')}({tensors})"]
        yield from steps
