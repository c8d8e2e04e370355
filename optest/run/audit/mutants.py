"""Wrong kernels, each with one of the faults that real ones have."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from optest.cases.layouts import family_of
from optest.formats.elements import FORMATS, Array, Format
from optest.ops.leaves import owner
from optest.ops.model import Op
from optest.run.audit.answers import Answer, Trial

_BLOCK = 32
_LOWER_PRECISION = {53: 24, 24: 11, 11: 8, 8: 4, 4: 3, 3: 2, 2: 1, 1: 1}  # significand bits
Fault = Callable[[Trial, Answer], Answer | None]  # None where it would change nothing


@dataclass(frozen=True)
class Mutant:
    name: str
    fault: Fault
    backward: bool = False
    ulps: float = 1  # one that never strays further than this is the same kernel, as far as the dtype can tell


def mutants(op: Op, dtype: str) -> Iterator[Mutant]:
    for name, output in op.outputs.items():
        yield Mutant(f"zeros in {name}", partial(_in_output, name, lambda array, _: np.zeros_like(array)))
        yield Mutant(f"a 1% scale of {name}", partial(_in_output, name, _scaled))
        yield Mutant(f"a dropped tail of {name}", partial(_in_output, name, lambda array, _: _without_tail(array)))
        # The last bits of a random draw are no more right than any others.
        if not output.cdf:
            yield Mutant(f"truncation of {name}", partial(_in_output, name, _truncated), ulps=0)
    if not op.is_random:
        yield Mutant("a lower precision", _in_lower_precision)
    for name in op.attrs:
        yield Mutant(f"an ignored {name}", partial(_ignoring_attr, name))
    for name in op.inputs:
        yield Mutant(f"an ignored {name}", partial(_ignoring_input, name))
        yield Mutant(f"a dropped tail of {name}", partial(_without_input_tail, name))
    yield Mutant("ignored strides", _ignoring_strides)
    for name in op.grad:
        if FORMATS[(op.inputs[name].dtypes or [dtype])[0]].inexact:
            yield Mutant(f"a 2% scale of grad_{name}", partial(_in_gradient, name, lambda each: 1.02 * each), True)
            yield Mutant(f"a missing grad_{name}", partial(_in_gradient, name, lambda _: None), True)


def _in_output(name: str, change: Callable[[Array, Format], Array], _: Trial, right: Answer) -> Answer:
    draws = (
        {leaf: change(each, right.formats[leaf]) if owner(leaf) == name else each for leaf, each in draw.items()}
        for draw in right.draws
    )
    return replace(right, draws=tuple(draws))


def _in_gradient(name: str, change: Callable[[Array], Array | None], _: Trial, right: Answer) -> Answer:
    found = right.gradients.items()
    gradients = {leaf: change(each) if owner(leaf) == name and each is not None else each for leaf, each in found}
    return replace(right, gradients=gradients)


def _scaled(array: Array, fmt: Format) -> Array:
    return 1.01 * array if fmt.inexact else array


def _without_tail(array: Array) -> Array:
    """With zeros past the last whole block of each row."""
    length = array.shape[-1] if array.ndim else 0
    if length < _BLOCK or not length % _BLOCK:
        return array
    cut = array.copy()
    cut[..., length - length % _BLOCK :] = 0
    return cut


def _truncated(array: Array, fmt: Format) -> Array:
    """Only a conversion to a narrower type than the arithmetic's can truncate."""
    if not fmt.computed_in:
        return array
    gap = fmt.ulp(array)
    return np.where(np.abs(array) < fmt.largest, np.trunc(fmt.compute.round(array) / gap) * gap, array)


def _coarser(array: Array, fmt: Format) -> Array:
    if not fmt.inexact:
        return array
    if array.dtype.kind == "c":
        return _coarser(array.real, fmt.real) + 1j * _coarser(array.imag, fmt.real)
    bits = _LOWER_PRECISION[fmt.precision]
    fraction, exponent = np.frexp(array)
    rounded = np.ldexp(np.rint(np.ldexp(fraction, bits)), exponent - bits)
    return np.where(np.abs(rounded) > fmt.largest, array, rounded)


def _in_lower_precision(trial: Trial, _: Answer) -> Answer:
    expectation = trial.expectation
    found = trial.given(
        {leaf: _coarser(each, expectation.input_format(leaf)) for leaf, each in expectation.inputs.items()}
    )
    return replace(found, draws=({leaf: _coarser(each, found.formats[leaf]) for leaf, each in found.draws[0].items()},))


def _ignoring_attr(name: str, trial: Trial, _: Answer) -> Answer | None:
    case, attr = trial.expectation.case, trial.expectation.job.op.attrs[name]
    if name not in case.changed:
        return None
    return trial.given(**{name: (attr.values.evaluate(case.extents()) if attr.values else attr.listed)[0]})


def _own(name: str, trial: Trial) -> dict[str, Array]:
    return {leaf: array for leaf, array in trial.expectation.inputs.items() if owner(leaf) == name}


def _ignoring_input(name: str, trial: Trial, _: Answer) -> Answer | None:
    if not (own := _own(name, trial)):
        return None
    if trial.expectation.job.op.inputs[name].optional and name in own:
        return trial.given({name: None})
    # Zeros are valid indices, and ones are in most domains.
    return trial.given({leaf: np.full_like(each, each.dtype.kind != "i") for leaf, each in own.items()})


def _without_input_tail(name: str, trial: Trial, _: Answer) -> Answer | None:
    cut = {leaf: shorter for leaf, each in _own(name, trial).items() if (shorter := _without_tail(each)) is not each}
    return trial.given(cut) if cut else None


def _ignoring_strides(trial: Trial, _: Answer) -> Answer | None:
    misread = {
        leaf: FORMATS[buffer.dtype].decode(np.resize(buffer.memory[buffer.offset :], buffer.shape))
        for leaf, buffer in trial.request.inputs.items()
        if buffer and family_of(buffer.layout) not in ("contiguous", "offset")
    }
    return trial.given(misread) if misread else None
