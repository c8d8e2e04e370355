"""An array that stands in for NumPy's in a reference, and puts all that is done to it on a tape."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.lib.mixins import NDArrayOperatorsMixin

from optest.formats.elements import FORMATS, Array, Format, Shape
from optest.ops.taping import linalg
from optest.ops.taping.einsum import einsum
from optest.ops.taping.primitives import Primitives
from optest.ops.taping.scans import logcumsumexp
from optest.ops.taping.tape import Untraceable, Value

_STEPS = frozenset("greater greater_equal less less_equal equal not_equal floor ceil trunc rint sign".split())  # noqa: SIM905
_EXACT = frozenset("isnan isinf isfinite signbit logical_and logical_or logical_not logical_xor".split())  # noqa: SIM905
_COMPLEX = ("add", "subtract", "multiply", "divide", "negative", "conjugate", "matmul")  # the ufuncs with a rule for it
# Each only moves the elements of its first argument, or of the arrays in it, and may fill in zeros.
_MOVES = frozenset(
    """
    reshape ravel transpose swapaxes moveaxis matrix_transpose squeeze expand_dims broadcast_to flip roll repeat tile
    concatenate stack hstack vstack take take_along_axis diagonal diag tril triu copy atleast_1d atleast_2d
    sliding_window_view
    """.split()  # noqa: SIM905
)
_OF_FORM = ("shape", "ndim", "size", "zeros_like", "ones_like", "full_like", "empty_like", "iscomplexobj")
_METHODS = (
    *("sum", "mean", "var", "std", "max", "min", "any", "all", "cumsum", "argmax", "argmin", "argsort", "clip", "dot"),
    *("ravel", "swapaxes", "squeeze", "repeat", "take", "diagonal", "copy", "conj", "trace"),
)


class Taped(NDArrayOperatorsMixin):
    """A write changes only this object, and not a view of it. The caller finds that out by comparing results."""

    def __init__(self, primitives: Primitives, value: Value) -> None:
        self._primitives, self.value = primitives, value

    shape = property(lambda self: self.value.array.shape)
    ndim = property(lambda self: self.value.array.ndim)
    size = property(lambda self: self.value.array.size)
    dtype = property(lambda self: self.value.array.dtype)
    T = property(np.transpose)
    mT = property(lambda self: np.swapaxes(self, -1, -2))

    @property
    def real(self) -> "Taped":
        _require_real(self.value)
        return self

    def __array__(self, *args: Any, **kwargs: Any) -> Array:
        if not self.value.is_constant:
            raise Untraceable
        return np.array(self.value.array, *args)

    def __getattr__(self, name: str) -> Any:
        if name in _METHODS:
            return lambda *args, **kwargs: getattr(np, name)(self, *args, **kwargs)
        raise AttributeError(name) if name.startswith("_") else Untraceable

    def __len__(self) -> int:
        return len(self.value.array)

    def __iter__(self) -> Iterator["Taped"]:
        return (self[at] for at in range(len(self)))

    def _seen(self) -> Array:
        """By Python, which may branch on it."""
        self._primitives.tape.branches |= not self.value.is_constant
        return self.value.array

    def __bool__(self) -> bool:
        return bool(self._seen())

    def __index__(self) -> int:
        return self._seen().__index__()

    def __float__(self) -> float:
        return float(self.__array__())

    def reshape(self, *shape: Any) -> Any:
        return np.reshape(self, shape[0] if len(shape) == 1 else shape)

    def transpose(self, *axes: Any) -> Any:
        return np.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def flatten(self) -> Any:
        return np.ravel(self)

    def rounded(self, fmt: Format) -> "Taped":
        """As `fmt.round` does it."""
        return Taped(self._primitives, self._primitives.cast(self.value, fmt, fmt.round))

    def astype(self, dtype: Any, **_: Any) -> "Taped":
        kind, primitives = np.dtype(dtype).kind, self._primitives
        _require_real(self.value)
        if kind == "c":
            raise Untraceable
        if self.value.is_float and np.dtype(dtype) == float:
            return Taped(primitives, self.value)
        if self.value.is_float and np.dtype(dtype) == np.longdouble:
            longer = primitives.tape.record("exact", np.longdouble, self.value, pulls=[lambda gradient, _: gradient])
            return Taped(primitives, longer)
        if (fmt := FORMATS.get(np.dtype(dtype).name)) and fmt.computed_in:
            # ml_dtypes 0.5 rounds twice, by way of float32, and a tape must give NumPy's own results.
            return Taped(primitives, primitives.cast(self.value, fmt, lambda array: array.astype(dtype).astype(float)))
        is_step = self.value.is_float and kind != "f" and self.value.made_by != ("whole",)
        return Taped(
            primitives,
            primitives.step(lambda array: array.astype(dtype), self.value, kind="step" if is_step else "exact"),
        )

    def __getitem__(self, index: Any) -> Any:
        return _moved(self._primitives, lambda array, at: array[at], self, (index,), {})

    def __setitem__(self, index: Any, new: Any) -> None:
        def written(arrays: Sequence[Array], at: Any) -> Array:
            copy = np.array(arrays[0])
            copy[at] = arrays[1]
            return copy

        self.value = _moved(self._primitives, written, [self, new], (index,), {}).value

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, out: Any = None, **options: Any) -> Any:
        primitives = self._primitives
        if (ufunc, method) == (np.add, "at") and isinstance(inputs[0], Taped):
            places = np.arange(self.size).reshape(self.shape)[_replaced(inputs[1], np.asarray)]
            terms = _value(primitives, np.broadcast_to(inputs[2], places.shape))
            self.value = primitives.scattered(terms, primitives.lift(places), self.value)
            return None
        if (ufunc, method, options, out) == (np.divmod, "__call__", {}, None):
            return tuple(
                Taped(primitives, each) for each in primitives.divmod(*(_value(primitives, each) for each in inputs))
            )
        if (ufunc, method, options, out) == (np.frexp, "__call__", {}, None):
            return tuple(Taped(primitives, each) for each in primitives.frexp(self.value))
        if (ufunc, method, out) == (np.logaddexp, "accumulate", None) and options.keys() <= {"axis"}:
            return Taped(primitives, logcumsumexp(primitives, self.value, options.get("axis", 0)))
        if method != "__call__" or options or ufunc.nout != 1 or (out and not isinstance(out[0], Taped)):
            raise Untraceable
        value = _pointwise(primitives, ufunc, *(_value(primitives, each) for each in inputs))
        if not out:
            return Taped(primitives, value)
        out[0].value = value
        return out[0]

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        name, primitives = function.__name__, self._primitives
        if name in _OF_FORM and isinstance(args[0], Taped):
            made = function(args[0].value.array, *args[1:], **kwargs)
            return Taped(primitives, primitives.lift(made)) if name.endswith("_like") else made
        if name == "broadcast_arrays":
            shape = np.broadcast_shapes(*map(np.shape, args))
            return tuple(np.broadcast_to(each, shape) for each in args)
        if name in _MOVES or (name == "pad" and not args[2:] and not kwargs):
            return _moved(primitives, function, args[0], args[1:], kwargs)
        if name in ("split", "array_split"):
            parts = range(len(function(np.empty(args[0].shape, bool), *args[1:], **kwargs)))
            return [
                _moved(primitives, lambda *a, at=at, **k: function(*a, **k)[at], args[0], args[1:], kwargs)
                for at in parts
            ]
        if rule := linalg.RULES.get(function):
            try:
                return Taped(primitives, rule(primitives, *_replaced(args, lambda each: each.value), **kwargs))
            except TypeError:  # an option that has no rule
                raise Untraceable from None
        if name not in ("sum", "where"):
            _replaced([args, kwargs], lambda each: _require_real(each.value))
        if (spelled := getattr(_Functions(primitives), name, None)) is None:
            args, kwargs = _replaced([args, kwargs], np.asarray)  # which only constants allow
            return function(*args, **kwargs)
        try:
            return Taped(primitives, spelled(*_replaced(args, lambda each: each.value), **kwargs))
        except TypeError:  # an option that has no rule
            raise Untraceable from None


class TapedMarks:
    """A reference's marks, as further roundings."""

    def __init__(self, primitives: Primitives) -> None:
        self._primitives = primitives

    def inexact(self, values: Any) -> Any:
        if isinstance(values, Taped):  # whatever made it has its noise already
            return values
        tape = self._primitives.tape
        return Taped(self._primitives, tape.record("rounded", np.positive, values))

    def stored(self, values: Any, gain: float = 1.0) -> Taped:
        return Taped(self._primitives, self._primitives.tape.held(_value(self._primitives, values)))


class TapedDraws:
    """A generator whose draws are constants on the tape."""

    def __init__(self, primitives: Primitives, rng: np.random.Generator) -> None:
        self._primitives, self._rng = primitives, rng

    def __getattr__(self, name: str) -> Callable[..., Taped]:
        def draw(*args: Any, **kwargs: Any) -> Taped:
            args, kwargs = _replaced([args, kwargs], lambda each: each.value.array)
            return Taped(self._primitives, self._primitives.lift(getattr(self._rng, name)(*args, **kwargs)))

        return draw


def _value(primitives: Primitives, given: Any) -> Value:
    return given.value if isinstance(given, Taped) else primitives.lift(given)


def _require_real(*values: Value) -> None:
    if any(each.is_complex for each in values):
        raise Untraceable


def _replaced(values: Any, change: Callable[[Taped], Any]) -> Any:
    if isinstance(values, Taped):
        return change(values)
    if isinstance(values, dict):
        return {name: _replaced(each, change) for name, each in values.items()}
    return type(values)(_replaced(each, change) for each in values) if type(values) in (list, tuple) else values


def _moved(primitives: Primitives, function: Callable[..., Array], data: Any, args: Any, kwargs: Any) -> Taped:
    is_list = isinstance(data, list | tuple)
    values = [_value(primitives, each) for each in (data if is_list else [data])]
    indices: list[Value] = []
    _replaced([args, kwargs], lambda each: indices.append(each.value))
    if any(each.is_float for each in indices):
        raise Untraceable
    # How many elements a mask picks depends on the steps before it.
    primitives.tape.branches |= any(each.array.dtype == bool and not each.is_constant for each in indices)

    def moved(*arrays: Array) -> Array:
        chosen = iter(arrays[len(values) :])
        rest, options = _replaced([args, kwargs], lambda _: next(chosen)) if indices else (args, kwargs)
        return function(arrays[: len(values)] if is_list else arrays[0], *rest, **options)

    return Taped(primitives, primitives.moved(moved, values, indices))


def _pointwise(p: Primitives, ufunc: Any, *operands: Value) -> Value:
    name, x = ufunc.__name__, operands[0]
    if name not in _COMPLEX:
        _require_real(*operands)
    if name.endswith(("greater", "less", "equal")) and not all(each.is_constant for each in operands):
        p.tape.has_ties |= bool((x.array == operands[1].array).any())
    if name in _STEPS or name in _EXACT or (name != "divide" and not any(each.is_float for each in operands)):
        return p.step(ufunc, *operands, kind="step" if name in _STEPS else "exact")
    if name in ("maximum", "minimum", "fmax", "fmin"):
        return p.extreme(ufunc, *operands)
    spelled: dict[str, Callable[..., Value]] = {
        "add": p.add,
        "subtract": p.sub,
        "multiply": p.mul,
        "divide": p.div,
        "negative": p.neg,
        "absolute": p.abs,
        "power": p.power,
        "matmul": p.matmul,
        "ldexp": p.ldexp,
        "positive": lambda x: x,
        "conjugate": p.conj,
        "square": lambda x: p.mul(x, x),
        "reciprocal": lambda x: p.div(1.0, x),
    }
    if name in spelled:
        return spelled[name](*operands)
    if name == "ndtr":  # as kernels compute it
        from scipy.special import erf, ndtr

        half = p.mul(p.add(p.function(erf, p.mul(x, math.sqrt(0.5))), 1.0), 0.5)
        # The tail that this formula loses is for its noise to excuse. The truth keeps it.
        lost = ndtr(x.array) - (erf(x.array * math.sqrt(0.5)) + 1) / 2
        return p.tape.record("exact", lambda each: each + lost, half, pulls=[lambda g, y: g])
    if name == "xlogy":
        logs = p.function(np.log, operands[1])
        if ((x.array == 0) & ~np.isfinite(logs.array)).any():  # the value is 0 by convention, and the slope is not
            raise Untraceable
        return p.mul(x, logs)
    if name == "logit":
        return p.function(np.log, p.div(x, p.sub(1.0, x)))
    if name == "logaddexp":
        apart = p.neg(p.abs(p.sub(*operands)))
        return p.add(p.extreme(np.maximum, *operands), p.function(np.log1p, p.function(np.exp, apart)))
    if len(operands) > 1:
        raise Untraceable
    return p.function(ufunc, x)


class _Functions:
    """NumPy's functions by their names, with the options that have a rule."""

    def __init__(self, primitives: Primitives) -> None:
        self._p = primitives

    def _reduced(self, x: Value, axis: Any, keepdims: bool, reduce: Callable[[tuple[int, ...]], Value]) -> Value:
        rank = len(x.shape)
        axes = tuple(range(rank)) if axis is None or not rank else normalize_axis_tuple(axis, rank)
        shape: Shape = tuple(length for at, length in enumerate(x.shape) if at not in axes)
        return reduce(axes) if keepdims else self._p.reshaped(reduce(axes), shape)

    def sum(self, x: Value, axis: Any = None, *, keepdims: bool = False) -> Value:
        return self._reduced(x, axis, keepdims, lambda axes: self._p.sum(x, axes))

    def mean(self, x: Value, axis: Any = None, *, keepdims: bool = False, _less: float = 0) -> Value:
        total = self.sum(x, axis, keepdims=keepdims)
        return self._p.div(total, max(x.array.size / max(total.array.size, 1) - _less, 0.0))

    def var(self, x: Value, axis: Any = None, *, ddof: float = 0, keepdims: bool = False) -> Value:
        with self._p.tape.fused():  # a rounded mean would raise the variance, and so hide its effect elsewhere
            centred = self._p.sub(x, self.mean(x, axis, keepdims=True))
        return self.mean(self._p.mul(centred, centred), axis, keepdims=keepdims, _less=ddof)

    def std(self, x: Value, axis: Any = None, **options: Any) -> Value:
        return self._p.function(np.sqrt, self.var(x, axis, **options))

    def norm(self, x: Value, ord: None = None, axis: Any = None, keepdims: bool = False) -> Value:
        if ord is not None:
            raise Untraceable
        return self._p.function(np.sqrt, self.sum(self._p.mul(x, x), axis, keepdims=keepdims))

    def _top(self, function: Any, x: Value, axis: Any = None, *, keepdims: bool = False, **initial: Any) -> Value:
        def reduce(axes: tuple[int, ...]) -> Value:
            return self._p.top(lambda array: function(array, axes, keepdims=True, **initial), x, axes)

        return self._reduced(x, axis, keepdims, reduce)

    def __getattr__(self, name: str) -> Any:
        function = getattr(np, name, None)
        if name in ("max", "amax", "min", "amin"):
            return lambda *args, **kwargs: self._top(function, *args, **kwargs)
        if function and name in ("any", "all", "argmax", "argmin", "argsort", "count_nonzero", "round"):
            return lambda x, *args, **kwargs: self._p.step(lambda array: function(array, *args, **kwargs), x)
        raise AttributeError(name)

    def sort(self, x: Value, axis: int = -1) -> Value:
        order = self._p.step(lambda array: np.argsort(array, axis), x, kind="ranking")
        ordered = self._p.moved(lambda array, at: np.take_along_axis(array, at, axis), [x], [order])
        self._p.tape.has_ties |= not np.diff(ordered.array, axis=axis).all()
        return ordered

    def cumsum(self, x: Value, axis: int | None = None) -> Value:
        is_flat = axis is None or not x.shape
        return self._p.cumsum(self._p.reshaped(x, (x.array.size,)) if is_flat else x, 0 if axis is None else axis)

    def where(self, mask: Any, first: Any, second: Any) -> Value:
        return self._p.where(mask, first, second)

    def clip(self, x: Value, low: Any = None, high: Any = None) -> Value:
        for ufunc, bound in ((np.maximum, low), (np.minimum, high)):
            x = x if bound is None else self._p.extreme(ufunc, x, self._p.lift(bound))
        return x

    def dot(self, first: Any, second: Any) -> Value:
        a, b = self._p.lift(first), self._p.lift(second)
        if not a.shape or len(b.shape) not in (1, 2):
            raise Untraceable
        return self._p.matmul(a, b)

    def outer(self, first: Any, second: Any) -> Value:
        a, b = self._p.lift(first), self._p.lift(second)
        return self._p.mul(self._p.reshaped(a, (a.array.size, 1)), self._p.reshaped(b, (b.array.size,)))

    def vdot(self, first: Any, second: Any) -> Value:
        return self.sum(self._p.mul(*(self._p.moved(np.ravel, [self._p.lift(each)]) for each in (first, second))))

    def trace(self, x: Value, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Value:
        return self.sum(self._p.moved(lambda array: np.diagonal(array, offset, axis1, axis2), [x]), -1)

    def cross(self, x: Value, y: Value, *, axis: int = -1) -> Value:
        p = self._p
        (x1, x2), (y1, y2) = (
            [p.moved(lambda array, by=by: np.roll(array, -by, axis), [each]) for by in (1, 2)] for each in (x, y)
        )
        return p.sub(p.mul(x1, y2), p.mul(x2, y1))

    def bincount(self, x: Any, weights: Any = None, minlength: int = 0) -> Value:
        places = self._p.lift(x)
        if weights is None:
            return self._p.step(lambda array: np.bincount(array, minlength=minlength), places)
        length = max(minlength, places.array.max(initial=-1) + 1)
        return self._p.gathered(self._p.lift(weights), places, (length,))

    def einsum(self, text: str, *given: Any, optimize: Any = False) -> Value:
        return einsum(self._p, text, [*map(self._p.lift, given)])
