"""Making sure that a trace shows all that a reference does. If it does not, there can be no verdict."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from optest.errors import OptestError
from optest.ops.traces import Arithmetic, Call
from optest.ops.tracing.recorder import no_rule
from optest.ops.tracing.references import TorchReference, unfused

_AGREEMENT = 1e-9  # between two float64 runs of one graph
_CANCELLED = 1e-13  # of the largest element: a GPU's atomic sums come in another order each time


class Exits(TorchFunctionMode):
    """Notes the ways out of torch that no operator shows."""

    def __init__(self) -> None:
        super().__init__()
        self.listed: set[Any] = set()  # the storages whose values Python has seen

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name = getattr(function, "__name__", "")
        if name in ("numpy", "__array__", "__dlpack__") and args[0].is_floating_point():
            cause = f"the reference takes values out of torch with {name}"
            raise OptestError(f"{cause}, where optest cannot follow their rounding errors")
        if name in ("tolist", "numpy", "__array__"):
            self.listed.add(args[0].untyped_storage())
        return function(*args, **(kwargs or {}))


def validated(reference: TorchReference, call: Call) -> tuple[TorchReference, bool]:
    """With what a first trace shows of it, and whether it picks among values, as a maximum does."""
    exits = Exits()

    def function(*arguments: Any) -> Any:
        with exits:
            return reference.function(*arguments)

    with unfused():
        replace(reference, function=function).first_watched(call)
    trace = reference.trace(call)
    outputs = {leaf: each for leaf, each in trace.truth.items() if trace.formats[leaf].inexact}
    if call.wrt:
        trace.differentiate({leaf: np.ones_like(each) for leaf, each in outputs.items()}, {})
    with unfused():  # as it was traced
        replayed = trace.recorder.graph.run(Arithmetic())
    for subject, truth in trace.truth.items():
        own = trace.as_traced(subject)
        # Memory that only compiled code has written is NaN in the graph, or as it was before.
        is_unseen = bool(truth.size) and (np.isnan(replayed[subject]) & np.isfinite(own)).mean() > 0.5
        cancelled = _CANCELLED * np.max(np.abs(truth * 1.0), initial=0.0, where=np.isfinite(truth))
        if is_unseen or not np.allclose(replayed[subject], truth, _AGREEMENT, cancelled, equal_nan=True):
            if entered := sorted(trace.recorder.entered, key=lambda name: "." not in name):
                raise no_rule(entered[0])
            raise OptestError(f"the reference computes {subject} outside torch's operators, as a Triton kernel would")
    torch.clear_autocast_cache()
    return replace(reference, branches=bool(exits.listed)), trace.selects
