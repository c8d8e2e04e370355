"""One request through one kernel, for any backend."""

import os
import random
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from optest.backends.base import Backend, LayoutUnavailable, Leaves, NoBackward
from optest.backends.calls import OUT_OF_MEMORY, SPENT, Abort, Outcome, Request, Stage, Tensor
from optest.backends.memory_errors import lacked_memory
from optest.backends.stretching import read_ends, read_inner_tiles, read_input
from optest.backends.substitutes import resolved
from optest.backends.trials import Launch, Trials
from optest.cases.model import Stretch
from optest.errors import OptestError, Place, described
from optest.formats.buffers import Buffer
from optest.ops.expressions import Expression
from optest.ops.leaves import flattened, nested, owner
from optest.ops.model import Kernel

_PACKAGE = str(Path(__file__).parents[1])


class _Malformed(Exception):
    """The kernel returned, but not the tensors that were due."""


class _Spent(Exception):
    """The device can do no more for this call."""


@dataclass(frozen=True)
class Loaded:
    backend: Backend
    kernel: Kernel
    names: Mapping[str, Any]

    def run(
        self, request: Request, announce: Callable[[Stage], None] = lambda stage: None, debug: bool = False
    ) -> Outcome:
        """`announce` is told each stage as it begins."""
        outcome = Outcome()
        stage: Stage = "forward"

        def enter(entered: Stage) -> None:
            nonlocal stage
            announce(stage := entered)

        enter(stage)
        try:
            with self.backend.call(request):
                try:
                    if request.trial:
                        Trials(self.backend, self.backend.streams(self.kernel), self._fill, request, enter).run(outcome)
                    else:
                        self._fill(outcome, request, self._placed(request), enter)
                except (OptestError, LayoutUnavailable):
                    raise
                except (Exception, SystemExit) as error:
                    outcome.abort = self._abort(error, request, stage, debug)
                if outcome.abort and outcome.abort.kind in SPENT:
                    raise _Spent
                # Also after an exception, which a known issue may excuse.
                outcome.tf32 = self.backend.tf32_switch()
                if not (self.backend.sanitized or request.timed):
                    own = request.buffers()
                    found = {name: each for name, each in self.backend.memory().items() if name in own}
                    outcome.memory = found | outcome.memory
                    outcome.margins = self.backend.margins()
                elif fault := self.backend.fault():  # which also waits for the device, and so for the tool
                    outcome.abort = Abort("crashed", fault, stage)
        except OptestError:
            raise
        except LayoutUnavailable as error:
            # Forward results must not pass a case whose backward never ran.
            return Outcome(abort=Abort("no_layout", str(error)))
        except _Spent:
            pass
        except Exception as error:
            outcome.abort = self._abort(error, request, stage, debug)
        # What was read from a device that has since failed may never have arrived.
        spent = outcome.abort and outcome.abort.kind in SPENT
        return Outcome(abort=outcome.abort) if spent else outcome

    def _abort(self, error: BaseException, request: Request, stage: Stage, debug: bool) -> Abort:
        if type(error).__name__ == "BdbQuit":
            raise KeyboardInterrupt from None
        if isinstance(error, NoBackward | _Malformed):
            return Abort("no_backward" if isinstance(error, NoBackward) else "malformed", str(error), stage)
        if debug:
            traceback.print_exception(error)
        if fault := self.backend.fault():
            return Abort("crashed", fault, stage)
        if lacked_memory(described(error), self.backend.device, request):
            return Abort("out_of_memory", OUT_OF_MEMORY, stage)
        refused = isinstance(error, Exception) and self.backend.refuses_dtype(error)
        frames = traceback.extract_tb(error.__traceback__)
        own = [
            each
            for each in frames
            if not each.filename.startswith(("<", _PACKAGE)) and "-packages" not in each.filename
        ]
        origin = f"at {Place(own[-1].filename, own[-1].lineno or 0)}" if own else ""
        return Abort("unsupported" if refused else "raised", described(error)[:2000], stage, origin)

    def _arguments(self, request: Request, placed: Leaves) -> tuple[Leaves, Leaves]:
        """The inputs, and the rest of the kernel's scope."""
        backend = self.backend
        scalars = {
            name: backend.dtype(each) if name in request.dtype_attrs else each for name, each in request.scalars.items()
        }
        if "dtype" not in scalars and "dtype" in self.kernel.names:
            scalars["dtype"] = backend.dtype(request.dtype)
        named = {name for each in (self.kernel.forward, self.kernel.backward) if each for name in each.variables}
        if "device" in named:
            scalars.setdefault("device", backend.device)
        if "stream" in named:
            scalars.setdefault("stream", backend.stream())
        scope = {**self.names, **scalars, **nested({name: placed[name] for name in request.destinations})}
        return {leaf: placed.get(leaf) for leaf in request.inputs} | request.python_numbers(), scope

    def _placed(self, request: Request) -> Leaves:
        """The tensors of the request, once any earlier call has been made."""
        if not (earlier := request.earlier):
            return {name: self._place(name, buffer, request.stretch) for name, buffer in request.buffers().items()}
        reused, refilled = request.reused(), request.refilled()
        old = {
            name: self.backend.place(name if name in reused else f"earlier_{name}", each)
            for name, each in earlier.buffers().items()
        }
        with suppress(Exception):  # other cases judge such a call
            self._fill(Outcome(), earlier, old, lambda stage: None)
        placed = {}
        for name, buffer in request.buffers().items():
            if name not in reused or tuple(getattr(old[name], "shape", buffer.shape)) != buffer.shape:  # as by `set_`
                placed[name] = self.backend.place(name, buffer)
            elif name in refilled:
                placed[name] = self.backend.refill(name, old[name], buffer)
            else:
                placed[name] = old[name]
        return placed

    def _fill(
        self,
        outcome: Outcome,
        request: Request,
        placed: Leaves,
        enter: Callable[[Stage], None],
        launch: Launch = lambda call: call(),
    ) -> None:
        backend = self.backend
        inputs, scope = self._arguments(request, placed)
        if request.draws > 1:
            random.seed(request.seed)  # where a Triton kernel's wrapper is likely to get its seed
            np.random.seed(request.seed)

        def forward(leaves: Leaves) -> Leaves:
            arguments = {**scope, **nested(leaves)}
            call = partial(self._evaluate, self.kernel.forward, arguments)
            if request.timed:
                returned, outcome.seconds = backend.timed(call)
            else:
                returned = launch(call)
            return _results(request.output_names, returned, arguments, request)

        def read_outputs(outputs: Mapping[str, Any]) -> dict[str, Tensor]:
            if request.decoys:
                forward(inputs | {leaf: placed[f"decoy_{leaf}"] for leaf in request.decoys})
            return self._read(outputs)

        if request.stretch:
            self._fill_stretched(outcome, forward(inputs), request, request.stretch)
            for leaf in request.stretch.leaves - {*request.in_place.values()} if backend.mutable else ():
                if buffer := request.inputs.get(leaf):
                    outcome.memory[leaf] = read_input(backend, inputs[leaf], buffer, request.stretch)
            return
        if not request.wrt:
            outcome.outputs = read_outputs(forward(inputs))
            outcome.redrawn = [self._read(forward(inputs)) for _ in range(request.draws - 1)]
            return
        upstream = {leaf: placed[f"grad_{leaf}"] for leaf in request.upstream}
        if self.kernel.backward:
            stages = self._explicit(forward(inputs), {**scope, **nested(inputs)}, upstream, request)
        else:
            tangents = {leaf: placed[f"tangent_{leaf}"] for leaf in request.tangents}
            stages = backend.differentiate(forward, inputs, request, upstream, tangents)
        outcome.outputs = read_outputs(next(stages))
        # Autograd can take the upstream gradient through a reshape, but a backward of the kernel's own cannot.
        form = attrgetter("shape" if self.kernel.backward else "size")
        got = {leaf: form(each.data) for leaf, each in outcome.outputs.items() if each.device}
        if any(got.get(leaf) != form(each.view()) for leaf, each in request.upstream.items()):
            return
        enter("backward")
        if request.timed:
            gradients, outcome.seconds = backend.timed(partial(next, stages))
        outcome.gradients = self._read_optional(gradients if request.timed else next(stages))
        if request.tangents:
            enter("double_backward")
            outcome.second = self._read_optional(next(stages))

    def _evaluate(self, expression: Expression, scope: Leaves) -> Any:
        with without_forks():
            return self.backend.evaluate(expression, scope)

    def _place(self, name: str, buffer: Buffer, stretch: Stretch | None) -> Any:
        if stretch and name in stretch.leaves:
            return self.backend.place_stretched(name, buffer, stretch)
        return self.backend.place(name, buffer)

    def _fill_stretched(self, outcome: Outcome, outputs: Leaves, request: Request, stretch: Stretch) -> None:
        got = {leaf: list(getattr(value, "shape", ())) for leaf, value in outputs.items()}
        due = {leaf: list(stretch.shape(leaf, shape)) for leaf, (_, shape) in request.expected.items()}
        if got != due:
            raise _Malformed(f"gave the shapes {got}, where {due} was expected")
        huge = {leaf: value for leaf, value in outputs.items() if leaf in stretch.leaves}
        outcome.outputs = self._read({leaf: value for leaf, value in outputs.items() if leaf not in huge})
        outcome.outputs |= {leaf: read_ends(self.backend, value, stretch.tiles) for leaf, value in huge.items()}
        outcome.inner_tiles = read_inner_tiles(self.backend, huge, stretch)

    def _explicit(
        self, outputs: Leaves, scope: Leaves, upstream: Leaves, request: Request
    ) -> Iterator[Mapping[str, Any]]:
        """The stages of a kernel that brings its own backward, which gives a gradient for each of the spec's."""
        yield outputs
        assert self.kernel.backward
        scope = {**scope, **nested(outputs), **nested({f"grad_{leaf}": each for leaf, each in upstream.items()})}
        names = [f"grad_{name}" for name in request.gradient_names]
        omitted = {f"grad_{leaf}": None for leaf, buffer in request.inputs.items() if buffer is None}
        for _ in range(1 + request.backward_twice):
            returned = self._evaluate(self.kernel.backward, {**omitted, **scope})
        if returned is None and request.destinations.keys() & names:
            names = [name for name in names if name not in omitted]
        if (
            len(names) == 1
            and isinstance(returned, tuple)
            and len(returned) == 1
            and owner(request.wrt[0]) == request.wrt[0]
        ):
            returned = returned[0]
        gradients = _results(names, returned, scope, request)
        yield {leaf: gradients.get(f"grad_{leaf}") for leaf in request.wrt}

    def _read(self, leaves: Mapping[str, Any]) -> dict[str, Tensor]:
        tensors = {}
        for leaf, value in leaves.items():
            try:
                tensors[leaf] = self.backend.read(value)
            except TypeError:  # the others are still to be judged
                tensors[leaf] = Tensor(type(value).__name__, np.zeros(()), device="")
        return tensors

    def _read_optional(self, leaves: Mapping[str, Any]) -> dict[str, Tensor | None]:
        return {
            **dict.fromkeys(leaves),
            **self._read({leaf: each for leaf, each in leaves.items() if each is not None}),
        }


@contextmanager
def without_forks() -> Iterator[None]:
    """End a forked child that returns from the user's code, or it would go on as a second optest."""
    own = os.getpid()
    try:
        yield
    finally:
        if os.getpid() != own:
            os._exit(0)


def _results(names: Any, returned: Any, scope: Leaves, request: Request) -> Leaves:
    """The value of each name: from the buffer that the kernel was given to write into, or else as returned."""
    written = {name: scope[name] for name in names if name in map(owner, request.destinations)}
    if len(written) == len(names):
        return flattened(names, [*written.values()] if len(names) > 1 else written[names[0]])
    count = 0 if returned is None else len(returned) if isinstance(returned, tuple | list) else 1
    if count < len(names):  # it need not return what it has updated in place
        written |= {name: scope[request.in_place[name]] for name in names if name in request.in_place}
    if returned is None and len(written) == len(names):
        return flattened(names, [written[name] for name in names] if len(names) > 1 else written[names[0]])
    try:
        complete = not written or (isinstance(returned, tuple | list) and len(returned) == len(names))
        leaves = flattened([name for name in names if complete or name not in written], returned)
    except ValueError as error:
        raise _Malformed(str(error)) from None
    return leaves | {leaf: each for name, value in written.items() for leaf, each in flattened([name], value).items()}


def load(backend: Backend, kernel: Kernel, bound: set[str]) -> Loaded:
    """`bound` holds the names that the spec gives a meaning to."""
    names = {} if kernel.function is None else {"kernel": resolved(kernel.function)}
    for expression in filter(None, (kernel.forward, kernel.backward)):
        names |= backend.load(kernel, expression, bound | names.keys())
    return Loaded(backend, kernel, names)
