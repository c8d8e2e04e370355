"""The data for a failure's two pictures: a map of its errors, and error against the size of the inputs."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from optest.cases.traits import is_elementwise
from optest.engine.expectations import Expectation
from optest.engine.results import Result
from optest.formats import Array
from optest.oracle.verdict import Elements, Finding
from optest.reports.stored import count, number, one_of, text

Point = list[float | None]  # a magnitude and an error, with None for NaN and infinity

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
        if located := [each for each in result.findings if each.elements or "line" in each.facts]:
            return _picture(Expectation(result.job, result.case), located)
    return {}


def _picture(expectation: Expectation, findings: Sequence[Finding]) -> dict[str, Any]:
    first = findings[0]
    own = expectation.inputs.get(re.sub(r"^grad2?_", "", first.subject)) if first.subject.startswith("grad") else None
    if first.elements:
        elements, judged = first.elements, np.ones(np.shape(first.elements.wrong), bool)
    elif "index" in first.facts and own is not None:
        elements, judged = _sample(first, own.shape)
    else:
        return {}
    wrong, error = np.array(elements.wrong), np.asarray(elements.excess, float)
    # The other kinds of finding in the same tensor.
    for each in findings:
        if each.elements and each.subject == first.subject:
            wrong |= each.elements.wrong
            if each.kind != "inaccurate":
                error = np.where(each.elements.wrong, np.inf, error)
    error = np.where(np.isnan(error), np.where(wrong, np.inf, 0.0), error)
    inputs = _lined_up(expectation, wrong.shape) if own is None else [(f"|{first.subject.partition('_')[2]}|", own)]
    scales = [each for each in inputs if each[1].shape == wrong.shape][:_MOST_PLOTS]
    picture = {
        "subject": first.subject,
        "shape": list(wrong.shape),
        "unit": "ulp" if first.facts.get("exact") else "budget",
        "map": _map(judged, wrong, error),
        "plots": [
            {"against": name, "right": _points(scale, error, judged & ~wrong), "wrong": _points(scale, error, wrong)}
            for name, scale in scales or [(f"|expected {first.subject}|", np.asarray(elements.expected))]
        ],
    }
    return {"picture": picture}


def _sample(finding: Finding, shape: tuple[int, ...]) -> tuple[Elements, Array]:
    """Of a sampled gradient, only the element that failed is known."""
    facts: Mapping[str, Any] = finding.facts
    wrong = np.zeros(shape, bool)
    wrong[facts["index"]] = True
    excess = finding.excess if finding.kind == "inaccurate" else math.inf
    return Elements(wrong, *(wrong * 0.0 + each for each in (excess, facts["got"], facts["expected"]))), wrong


def _lined_up(expectation: Expectation, shape: tuple[int, ...]) -> Iterator[tuple[str, Array]]:
    """Candidates for an input's value at each element of an output, with their labels."""
    spec, case = expectation.job.spec, expectation.case
    inputs = [(leaf, array) for leaf, array in expectation.inputs.items() if array.size and array.dtype != bool]
    if is_elementwise(spec):
        yield from ((f"|{leaf}|", np.broadcast_to(array, shape)) for leaf, array in inputs)
        return
    for leaf, array in inputs[:1]:
        axes = [case.attrs[name] for name, attr in spec.attrs.items() if attr.of == leaf]
        if array.shape == shape:
            yield f"|{leaf}|", array
        elif len(axes) == 1 or math.prod(shape) == 1:
            with suppress(ValueError):  # the op is no reduction along this axis
                along = None if math.prod(shape) == 1 or axes[0] is None else tuple(np.atleast_1d(axes[0]))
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


def _points(scale: Array, error: Array, among: Array) -> list[Point]:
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
