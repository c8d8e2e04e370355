"""The data for a failure's two pictures: a map of its errors, and error against the size of the inputs."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from optest.cases.tiling import Stretched
from optest.cases.traits import is_elementwise
from optest.errors import OptestError
from optest.formats.elements import Array
from optest.ops.leaves import owner
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Elements, Finding
from optest.report.stored import count, number, one_of, text
from optest.run.results import Result

Sample = list[float | None]  # a magnitude and an error, with None for NaN and infinity

_MOST_ROWS, _MOST_COLUMNS = 12, 48
_MOST_PLOTS = 2
_BANDS = 16  # of magnitude, each of which gives its worst element
_DECADES = 7
# From best to worst: not judged, right, wrong by 10 to the power of the digit, and wrong beyond measure.
_MARKS = " .0123456x"


def _is_point(value: Any) -> bool:
    return isinstance(value, list) and len(value) == 2 and all(each is None or number(each) for each in value)


PICTURE = {
    "subject": text,
    "shape": [count],
    "unit": one_of(("budget", "ulp")),
    "map": [lambda row: text(row) and 0 < len(row) <= _MOST_COLUMNS and set(row) <= set(_MARKS)],
    "plots": [{"against": text, "right": [_is_point], "wrong": [_is_point]}],
}


def pictures(result: Result) -> dict[str, Any]:
    """Further fields for the record of a failure. There are none if no finding is about single elements."""
    # A picture only illustrates a verdict, so no trouble in making one may cost the run.
    with suppress(Exception), np.errstate(all="ignore"):
        if first := next((each for each in result.findings if each.elements), None):
            same = (each for each in result.findings if each.subject == first.subject)
            found = [(each.kind, each.elements) for each in same if each.elements]
            return {"picture": _picture(_expectation(result), first, found)}
    return {}


def _expectation(result: Result) -> Expectation:
    """A stretched case is judged by its three tiles."""
    job, case = result.job, result.case
    if isinstance(case, Stretched):
        return Expectation(job, case.small, case.small_inputs(job.op, job.dtype, job.seed))
    return Expectation(job, case)


def _picture(expectation: Expectation, first: Finding, found: Sequence[tuple[str, Elements]]) -> dict[str, Any]:
    """`found` has the elements of each kind of finding in one tensor."""
    elements = found[0][1]
    wrong, error = np.zeros(np.shape(elements.wrong), bool), np.asarray(elements.excess, float)
    for kind, each in found:
        wrong |= each.wrong
        error = error if kind == "inaccurate" else np.where(each.wrong, np.inf, error)
    error = np.where(np.isnan(error), np.where(wrong, np.inf, 0.0), error)
    expected = np.asarray(elements.expected)
    # A sampled gradient expects NaN of the elements that it did not try.
    judged = np.asarray(wrong | ~np.isnan(expected)) if "line" in first.facts else np.ones(wrong.shape, bool)
    scales = [(f"|expected {first.subject}|", expected)]
    with suppress(OptestError, ValueError):  # the inputs cannot be drawn again, or do not line up after all
        scales = list(_lined_up(expectation, first.subject, wrong.shape))[:_MOST_PLOTS] or scales
    return {
        "subject": first.subject,
        "shape": list(wrong.shape),
        "unit": "ulp" if first.facts.get("exact") else "budget",
        "map": _map(judged, wrong, error),
        "plots": [
            {"against": name, "right": _points(scale, error, judged & ~wrong), "wrong": _points(scale, error, wrong)}
            for name, scale in scales
        ],
    }


def _lined_up(expectation: Expectation, subject: str, shape: tuple[int, ...]) -> Iterator[tuple[str, Array]]:
    """Labelled arrays that give each element of the subject the value of an input."""
    op, size = expectation.job.op, math.prod(shape)
    # A mask or a lone scalar has no range of magnitudes to show.
    inputs = {
        leaf: each for leaf, each in expectation.inputs.items() if each.dtype != bool and each.size >= min(size, 2)
    }
    if owner(subject) not in op.outputs and (leaf := subject.partition("_")[2]) in inputs:  # grad_x or grad2_x
        yield f"|{leaf}|", inputs[leaf].reshape(shape)
    elif is_elementwise(op):
        yield from ((f"|{leaf}|", np.broadcast_to(array, shape)) for leaf, array in inputs.items())
    elif inputs:
        leaf, array = next(iter(inputs.items()))
        axes = [expectation.case.attrs[name] for name, attr in op.attrs.items() if attr.of == leaf]
        if array.shape == shape:
            yield f"|{leaf}|", array
        elif len(axes) == 1 or size == 1:
            along = None if size == 1 or axes[0] is None else tuple(np.atleast_1d(axes[0]))
            yield f"largest |{leaf}| reduced", _magnitudes(array).max(along).reshape(shape)


def _magnitudes(array: Array) -> Array:
    return np.abs(array if array.dtype.kind == "c" else array.astype(float))


def _map(judged: Array, wrong: Array, error: Array) -> list[str]:
    """The last axis runs across and the others down. A mark stands for the worst element of its block."""
    grades = judged.astype(np.uint8).reshape(-1, wrong.shape[-1] if wrong.ndim else 1)
    decades = np.log10(error[wrong]).clip(0, _DECADES - 1)
    grades[wrong.reshape(grades.shape)] = _MARKS.index("0") + np.where(np.isinf(error[wrong]), _DECADES, decades)
    for axis, most in enumerate((_MOST_ROWS, _MOST_COLUMNS)):
        if (length := grades.shape[axis]) > most:
            grades = np.maximum.reduceat(grades, np.arange(most) * length // most, axis)
    return ["".join(_MARKS[grade] for grade in row) for row in grades.tolist()]


def _points(scale: Array, error: Array, among: Array) -> list[Sample]:
    """The worst element in each band of magnitude, and the two at the ends of the range."""
    magnitudes, errors = _magnitudes(scale[among]), error[among]
    logs = np.log2(magnitudes)
    bands, ends = np.where(magnitudes == 0, _BANDS, _BANDS + 1), []
    if (ordinary := np.flatnonzero(np.isfinite(logs))).size:
        ends = [ordinary[logs[ordinary].argmin()], ordinary[logs[ordinary].argmax()]]
        low, high = logs[ends]
        bands[ordinary] = (logs[ordinary] - low) / (high - low + 1e-6) * _BANDS
    worst, chosen = np.zeros(_BANDS + 2), np.full(_BANDS + 2, -1)
    np.maximum.at(worst, bands, errors)
    reaching = np.flatnonzero(errors == worst[bands])
    chosen[bands[reaching]] = reaching
    places = sorted({*chosen[chosen >= 0], *ends}, key=lambda at: (bands[at], magnitudes[at]))
    return [[_short(magnitudes[at]), _short(errors[at])] for at in places]


def _short(value: float) -> float | None:
    return float(f"{min(value, 1e308):.3g}") if math.isfinite(value) else None
