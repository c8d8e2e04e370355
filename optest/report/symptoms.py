"""What the errors of one failed case look like, in a few numbers that `patterns` compares across cases."""

from typing import Any

import numpy as np

from optest.errors import OptestError
from optest.formats.elements import FORMATS, Array
from optest.ops.expressions import length
from optest.oracle.verdict import Elements
from optest.run.results import Result

_FEW = 4  # fewer distinct values than this agree by chance


@np.errstate(all="ignore")
def symptoms(result: Result) -> dict[str, Any]:
    """Of the first finding. A key is absent where the case cannot tell either way."""
    finding = result.findings[0]
    elements = finding.elements
    if elements is None or elements.got.dtype.kind not in "fiu":
        return {}
    found: dict[str, Any] = {}
    if "line" not in finding.facts:  # of a sampled gradient, most elements are unknown
        wrong = np.atleast_1d(elements.wrong)
        found["share"] = wrong.mean()
        found |= {"tensor": _tail(wrong.reshape(1, -1)), "row": _tail(wrong.reshape(-1, wrong.shape[-1]))}
    fmt = FORMATS[str(finding.facts["dtype"])]
    if finding.kind == "inaccurate" and fmt.inexact:
        found |= _sizes(elements, fmt.epsilon)
        if terms := _terms(result):
            found["terms"] = terms
    return {key: float(f"{each:.6g}") if isinstance(each, np.floating) else each for key, each in found.items()}


def _tail(rows: Array) -> list[int]:
    """The length of a row, and the first position in it that is wrong."""
    return [rows.shape[1], int(rows.any(0).argmax())]


def _sizes(elements: Elements, epsilon: float) -> dict[str, Any]:
    finite = np.isfinite(elements.got) & np.isfinite(elements.expected)
    got, expected = np.asarray(elements.got)[finite], np.asarray(elements.expected)[finite]
    top = np.abs(expected).max(initial=0.0)
    if not 1e-100 < top < 1e100 or not np.abs(got).max() < 1e100:
        return {}
    errors = got - expected
    found: dict[str, Any] = {"epsilons": np.linalg.norm(errors) / np.linalg.norm(expected) / epsilon}
    large = np.abs(expected) > top / 64
    if np.unique(expected[large]).size >= _FEW and errors.any():
        ratios = got[large] / expected[large]
        factor = np.median(ratios)
        scatter = np.quantile(np.abs(ratios - factor), 0.95)
        found["factor"] = factor if factor and scatter < min(abs(factor - 1) / 4, 8 * epsilon + 1e-5) else None
        found["lean"] = errors @ np.sign(expected) / np.abs(errors).sum()
    return found


def _terms(result: Result) -> int:
    """How many terms make one output, where the shapes alone say so."""
    op, scope = result.job.op, result.case.extents()
    try:
        if op.accumulates:
            return int(np.max(op.accumulates.evaluate({"dtype": result.job.dtype, **scope})))
    except (OptestError, ValueError):
        return 0
    axes = ((scope.get(attr.of), scope[name]) for name, attr in op.attrs.items() if attr.is_axis)
    return next((length(tensor, axis) for tensor, axis in axes if hasattr(tensor, "shape")), 0)
