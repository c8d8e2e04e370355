"""The floating-point inputs of an example: any structure that is no accident, and where the reference is finite."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from optest.formats.elements import Array, Format
from optest.ops.examples.contents import Contents, Shapes, held, mask_like
from optest.ops.examples.probes import Probe
from optest.ops.traces import OutsideDomain

_HIDING = -1e4  # an additive mask has this or less
_EVIDENCE = 8  # fewer elements have a pattern by chance
_SIGNS = 10  # so many agree by chance once in a thousand
_MOST_CODES = 16
_DOMAINS = ((0.0, math.inf), (-1.0, 1.0), (0.0, 1.0), (1.0, math.inf))  # those of log, acos, logit and acosh
Form = Callable[[Array], Array]


@np.errstate(all="ignore")
def float_contents(example: Array, fmt: Format, is_searched: bool) -> Contents:
    """`is_searched` says that the reference looks values up in a sorted tensor."""
    if example.dtype.kind == "c" or not example.size:
        return Contents()
    if masked := _masked(example):
        return masked
    finite = example[np.isfinite(example)]
    if not finite.size or (example.size > 1 and finite.min() == finite.max()):  # such as a norm's weight of ones
        return Contents()
    scale = float(np.sqrt(np.mean(np.square(finite)))) or 1.0
    codes = np.unique(finite)
    if finite.size >= _EVIDENCE and len(codes) <= min(_MOST_CODES, finite.size // 2) and (codes == codes.round()).all():
        return Contents(lambda drawn, rng, shapes: rng.choice(codes, drawn.shape), note="keeps its few whole numbers")
    forms = _forms(example, fmt, is_searched) if example.size >= _EVIDENCE else ()
    if found := next((each for each in forms if _is_in_form(example, each[0], fmt)), None):
        _, impose, note, own_scale = found
        return Contents(_imposing(impose, own_scale or scale), scale=own_scale or scale, note=note)
    # `torch.rand` is positive by accident, but nothing is negative throughout unless it must be, as a log of a decay.
    if (finite <= 0).all() and (finite.size >= 4 * _EVIDENCE or np.count_nonzero(finite) >= _SIGNS):
        return Contents(range=(-math.inf, 0.0), scale=scale, note="stays negative")
    return Contents(scale=scale)


def _masked(example: Array) -> Contents | None:
    hidden = example <= _HIDING
    if hidden.any() and not hidden.all() and len(np.unique(example[hidden])) == 1:
        (draw, note), hiding, is_plain = mask_like(~hidden), example[hidden][0], not example[~hidden].any()
        return Contents(
            lambda drawn, rng, shapes: np.where(draw(drawn.shape, rng), 0.0 if is_plain else drawn, hiding),
            note=note or "stays a mask",
        )
    if example.size >= _EVIDENCE and np.array_equal(np.unique(example), [0, 1]):
        draw, note = mask_like(example == 1)
        return Contents(lambda drawn, rng, shapes: draw(drawn.shape, rng) * 1.0, note=note or "stays a mask")
    return None


def _forms(example: Array, fmt: Format, is_searched: bool) -> Iterator[tuple[Form, Form, str, float]]:
    """Each with what leaves a tensor of that form as it is, what gives the form to another, and the scale to draw."""
    if example.ndim > 1 and example.shape[-1] == example.shape[-2] > 2:
        for triangle in (np.tril, np.triu):
            yield triangle, lambda x, of=triangle: of(x / _order(x) ** 0.5 + 2 * _eye(x)), "stays triangular", 1.0  # type: ignore[misc]
        if (
            _is_in_form(example, _symmetric, fmt)
            and np.isfinite(example).all()
            and (np.linalg.eigvalsh(example) > 0).all()
        ):
            yield _symmetric, lambda x: _symmetric(x @ x.mT / _order(x) + _eye(x)), "stays positive definite", 1.0
        yield _symmetric, _symmetric, "stays symmetric", 0.0
    if example.shape[-1] > 2 and example.shape[-1] % 2 == 0:
        yield _halves, _halves, "repeats its first half", 0.0
        yield _pairs, _pairs, "repeats each element", 0.0
    for axis in (at for at in dict.fromkeys((example.ndim - 1, min(1, example.ndim - 1))) if example.shape[at] > 1):

        def shares(x: Array, axis: int = axis) -> Array:
            return np.abs(x) / np.abs(x).sum(axis, keepdims=True)

        def logs(x: Array, axis: int = axis) -> Array:
            shifted = x - x.max(axis, keepdims=True)
            return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))

        def unit(x: Array, axis: int = axis) -> Array:
            return x / np.linalg.norm(x, axis=axis, keepdims=True)

        yield shares, lambda x, logs=logs: np.exp(logs(x)), "stays probabilities", 1.0  # type: ignore[misc]
        yield logs, logs, "stays log-probabilities", 1.0
        yield unit, unit, "keeps rows of length 1", 1.0
    if is_searched:
        yield np.sort, np.sort, "stays sorted", 0.0


def _is_in_form(example: Array, form: Form, fmt: Format) -> bool:
    return bool(np.allclose(form(example), example, rtol=2 * fmt.epsilon, atol=fmt.smallest_subnormal))


def _imposing(form: Form, scale: float) -> Callable[[Array, Generator, Shapes], Array]:
    def make(drawn: Array, rng: Generator, shapes: Shapes) -> Array:
        made = form(drawn) if drawn.size else drawn
        # Some kinds of values cannot have the form, as zeros have no direction.
        return made if np.isfinite(made).all() else form(scale * rng.standard_normal(drawn.shape))

    return make


def _order(x: Array) -> int:
    if x.shape[-1] != x.shape[-2]:
        raise OutsideDomain("the matrix is no longer square")
    return x.shape[-1]


def _eye(x: Array) -> Array:
    return np.eye(*x.shape[-2:]) * np.abs(x).max()


def _symmetric(x: Array) -> Array:
    return (x + x.mT) / 2 if _order(x) else x


def _halves(x: Array) -> Array:
    return x[..., np.arange(_even(x)) % max(x.shape[-1] // 2, 1)]


def _pairs(x: Array) -> Array:
    return x[..., np.arange(_even(x)) // 2 * 2]


def _even(x: Array) -> int:
    if x.shape[-1] % 2:
        raise OutsideDomain("the rows no longer have an even length")
    return x.shape[-1]


def with_domains(probe: Probe, shapes: Shapes, scalars: Mapping[str, object], names: list[str]) -> dict[str, Contents]:
    """For each of these inputs in turn, the widest range in which the reference stays finite."""
    contents, rng, chosen = dict(probe.contents), np.random.default_rng(0), dict[str, Array]()

    def drawn(name: str, own: Contents) -> Array:
        values = own.scale * rng.standard_normal(shapes[name])
        values.flat[:2] = [-2 * own.scale, 2 * own.scale][: values.size]  # a few draws may all have one sign
        if own.range:
            low, high = own.range
            inside = low + np.abs(values) if high == math.inf else high - np.abs(values)
            values = rng.uniform(low, high, values.shape) if math.isfinite(high - low) else inside
        return own.make(values, rng, shapes) if own.make else values

    def is_finite(changed: Mapping[str, Array]) -> bool:
        seen = probe.observe(shapes, scalars, changed)
        return seen is not None and seen.non_finite <= probe.given.non_finite

    if is_finite({name: drawn(name, contents[name]) for name in names}):
        return contents
    for name in names:
        example, own = probe.example.inputs[name], contents[name]
        least, most = float(example.real.min()), float(example.real.max())
        ranges = [each for each in (*_DOMAINS, (least, most)) if each[0] <= least and most <= each[1]]
        narrowed = (replace(own, range=each, note=f"stays within [{each[0]:.3g}, {each[1]:.3g}]") for each in ranges)
        for candidate in (own, *narrowed):
            if is_finite({**chosen, name: (values := drawn(name, candidate))}):
                contents[name], chosen[name] = candidate, values
                break
        else:
            contents[name] = held(example)
    return contents
