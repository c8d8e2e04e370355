"""A tensor's dtype, shape and device, and what can still be judged of its values when those are wrong."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from optest.backends.calls import Stage, Tensor
from optest.backends.jax.modes import StandIn
from optest.formats.elements import FORMATS, Array, Format, Shape
from optest.oracle.values import is_poison
from optest.oracle.verdict import Finding

_MOST_PERMUTED_AXES = 6


@dataclass(frozen=True)
class Reading:
    findings: tuple[Finding, ...]  # about its form
    values: Array | None  # wide and in the due shape; None if its elements cannot be paired with the due ones
    format: Format  # whose budget the values are held to
    in_order: bool = True  # a reshape is all that it took


def read_as(
    subject: str,
    tensor: Tensor,
    due: Format,
    shape: Shape,
    device: str,
    expected: Array | None = None,
    stage: Stage = "forward",
) -> Reading:
    """`expected` settles how to pair the elements, where a wrong shape leaves a choice."""
    if not tensor.device:
        return Reading(
            (_malformed(subject, f"gave {tensor.dtype} for {subject}, where a tensor was expected", stage),),
            None,
            due,
            False,
        )
    if isinstance(tensor, StandIn) and tensor.stands_for == due.name:
        due = FORMATS[tensor.dtype]
    pairs = {"dtype": (tensor.dtype, due.name), "shape": (tensor.data.shape, shape), "device": (tensor.device, device)}
    findings = tuple(
        Finding(kind, subject, facts={"got": a, "expected": b}) for kind, (a, b) in pairs.items() if a != b
    )
    if tensor.dtype not in FORMATS:
        unreadable = _malformed(subject, f"gave {subject} as {tensor.dtype}, whose values optest cannot read", stage)
        return Reading((*findings, unreadable), None, due, tensor.data.shape == shape)
    own = FORMATS[tensor.dtype]
    values, fmt = own.decode(tensor.data), _judged_in(own, due)
    if own != fmt:
        values = _converted(values, own, fmt)
    if values.shape == shape:
        return Reading(findings, values, fmt)
    if values.size != math.prod(shape):
        return Reading(findings, _broadcast(values, shape, expected), fmt, in_order=False)
    transposed = None if expected is None else _transposed(values, expected)
    return Reading(findings, values.reshape(shape) if transposed is None else transposed, fmt, transposed is None)


def _malformed(subject: str, text: str, stage: Stage) -> Finding:
    return Finding("malformed", facts={"text": text, "stage": stage, "about": subject})


def _judged_in(own: Format, due: Format) -> Format:
    """A float that is too narrow cannot meet the due budget, and its `dtype` finding already says so."""
    if not (own.inexact and due.inexact and own.precision < due.precision):
        return due
    return own.real if due.kind == "float" else own if own.kind == "complex" else FORMATS[own.counterpart]


def _converted(values: Array, own: Format, fmt: Format) -> Array:
    """As a cast would leave them, unless the cast would make a wrong value right."""
    with np.errstate(all="ignore"):
        unwritten = is_poison(values, own) & own.inexact
        if own.kind == "complex" and fmt.kind != "complex":
            values = np.where(np.abs(values.imag) > own.epsilon * np.abs(values), np.nan, values.real)
        cast = fmt.round(values)
        if fmt.inexact:
            return np.where(unwritten, fmt.decode(np.frombuffer(fmt.poison, fmt.carrier))[0], cast)
        return cast if own.kind == fmt.kind or np.array_equal(cast, values) else values


def _gaps(values: Array, expected: Array) -> Array:
    with np.errstate(all="ignore"):
        gaps = np.abs(values.astype(complex) - expected)
    agree = (values == expected) | ((values != values) & (expected != expected))
    return np.where(agree, 0.0, np.where(np.isnan(gaps), np.inf, gaps))


def _transposed(values: Array, expected: Array) -> Array | None:
    """With its axes in another order, if that agrees with the reference better than a reshape does."""
    if values.ndim != expected.ndim or values.ndim > _MOST_PERMUTED_AXES:
        return None
    orders = (values.transpose(axes) for axes in itertools.permutations(range(values.ndim)))
    reshaped = values.reshape(expected.shape)
    candidates = [reshaped, *(each for each in orders if each.shape == expected.shape)]
    best = min(candidates, key=lambda each: float(np.minimum(_gaps(each, expected), 1.0).sum()))
    return None if best is reshaped else best


def _broadcast(values: Array, shape: Shape, expected: Array | None) -> Array | None:
    """Too few elements are repeated. Of too many, the worst copy of each is judged."""
    try:
        common = np.broadcast_shapes(values.shape, shape)
    except ValueError:
        return None
    if math.prod(common) == math.prod(shape) and values.size:
        return np.broadcast_to(values, common).reshape(shape).copy()
    if expected is None or math.prod(common) != values.size or not values.size:
        return None
    places = np.broadcast_to(np.arange(expected.size).reshape(shape), common).ravel()
    copies = values.ravel()[np.argsort(places, kind="stable")].reshape(expected.size, -1)
    worst = _gaps(copies, expected.reshape(-1, 1)).argmax(1)
    return copies[np.arange(expected.size), worst].reshape(shape)
