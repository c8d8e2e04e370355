"""What an op's signature does not say and its reference shows: whether it is elementwise, say, or an axis is costly."""

import importlib
import math
import tracemalloc
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from optest.cases.arrays import differentiated, generator, input_format, make_inputs
from optest.cases.axes import FreeAxes, usual_batch_rank
from optest.cases.geometry import resolve
from optest.cases.model import Axis, Case, Factors
from optest.cases.special_values import MASKS
from optest.errors import OptestError
from optest.formats.elements import FORMATS, Array, Shape
from optest.ops.leaves import flattened, nested, owner
from optest.ops.marked import MARKS_NAME, UNMARKED, with_marks
from optest.ops.marks import Marks
from optest.ops.model import Op
from optest.ops.references import as_reference, uses_torch
from optest.ops.traces import Call, Tracer, ordered_strides

QUADRATIC_CAP = 1100
_MOST_SETTINGS = 8
_PROBING_STEPS = 100_000  # after which an op is taken for what its first few cases show


def _steps_to_draw(case: Case) -> int:
    """In the steps of `effort`, of which one takes about as long as drawing 500 elements."""
    return sum(10 + math.prod(shape) // 500 for shape in case.shapes.values())


def reference_outputs(op: Op, case: Case, inputs: Mapping[str, Array]) -> dict[str, Array]:
    if tracer := tracer_of(op):
        present = {leaf: each for leaf, each in inputs.items() if owner(leaf) not in case.factors.omitted}
        return tracer.trace(call_of(op, case, op.dtypes[0], present)).truth
    return _numpy_outputs(op, case, inputs)


def call_of(op: Op, case: Case, dtype: str, inputs: Mapping[str, Array]) -> Call:
    wanted = differentiated(op, case, dtype)
    orders = {leaf: order for leaf in inputs if (order := op.inputs[owner(leaf)].order)}
    return Call(
        inputs,
        formats={leaf: input_format(case, leaf, dtype) for leaf in inputs},
        scalars={"dtype": dtype, **case.dims, **case.attrs, **dict.fromkeys(case.factors.omitted)},
        strides={leaf: ordered_strides(inputs[leaf].shape, order) for leaf, order in orders.items()},
        wrt=tuple(leaf for leaf in inputs if owner(leaf) in wanted and leaf not in case.factors.frozen),
    )


def with_unread_spoiled(op: Op, case: Case, dtype: str, inputs: Mapping[str, Array]) -> dict[str, Array]:
    """NaN wherever the target's gradient is 0, if the outputs then stay as they were."""
    tracer, target = tracer_of(op), str(case.factors.target)
    assert tracer
    with suppress(OptestError):  # it need not have a backward
        trace = tracer.trace(replace(call_of(op, case, dtype, inputs), wrt=(target,)))
        outputs = {leaf: each for leaf, each in trace.truth.items() if each.dtype.kind == "f"}
        trace.differentiate(
            {leaf: generator(leaf).integers(1, 99, each.shape) / 64 for leaf, each in outputs.items()}, {}
        )
        if (unread := trace.truth[f"grad_{target}"] == 0).any():
            spoiled = {**inputs, target: np.where(unread, np.nan, inputs[target])}
            after = tracer.trace(call_of(op, case, dtype, spoiled)).truth
            if all(np.array_equal(after[leaf], trace.truth[leaf]) for leaf in after):
                return spoiled
    return dict(inputs)


@cache
def tracer_of(op: Op) -> Tracer | None:
    """A spec's reference is torch's if it uses torch and does not take NumPy arrays."""
    if op.traced or not uses_torch(op):
        return op.traced
    free = FreeAxes(op, op.attrs, usual_batch_rank(op), {})
    if not (case := next(filter(None, (free.case(replace(free.base(), picks=each)) for each in free.singles)), None)):
        return None
    inputs = make_inputs(op, case, op.dtypes[0], 0, elementwise=False)
    with suppress(OptestError):
        as_reference(op.reference, list(op.outputs), call_of(op, case, op.dtypes[0], inputs).scalars)(inputs, Marks())
        return None
    return importlib.import_module("optest.ops.tracing.specs").tracer(op, call_of(op, case, op.dtypes[0], inputs))


def _numpy_outputs(op: Op, case: Case, inputs: Mapping[str, Array]) -> dict[str, Array]:
    own = nested({leaf: array.copy() for leaf, array in inputs.items()}) | dict.fromkeys(case.factors.omitted)
    scope = {"dtype": op.dtypes[0], **case.dims, **case.attrs, **own, "rng": generator()}
    with warnings.catch_warnings(action="ignore"):
        returned = with_marks(op.reference).evaluate({**scope, MARKS_NAME: UNMARKED})
    return {leaf: np.asarray(each) for leaf, each in flattened(list(op.outputs), returned).items()}


@cache
def is_elementwise(op: Op) -> bool:
    """Whether moving the inputs' elements about only moves the outputs' in the same way."""
    if op.accumulates or any(attr.is_axis for attr in op.attrs.values()):
        return False
    free = FreeAxes(op, op.attrs, 2, {})
    dtype = next((name for name in op.dtypes if FORMATS[name].kind == "float"), op.dtypes[0])
    tried: list[Case] = []
    for picks in free.singles[:32]:
        if sum(map(_steps_to_draw, tried)) < _PROBING_STEPS:
            tried += filter(None, [free.case(replace(free.base(), picks=picks))])
    try:
        return bool(tried) and all(_follows_elements(op, case, dtype) for case in tried)
    except (OptestError, TypeError, ValueError):
        return False  # a real case will meet the same error, and report it with its name


def _follows_elements(op: Op, case: Case, dtype: str) -> bool:
    inputs = make_inputs(op, case, dtype, 0, elementwise=False)
    outputs = list(reference_outputs(op, case, inputs).values())
    shapes = {array.shape for array in (*inputs.values(), *outputs)}
    if len(shapes) != 1 or not inputs or outputs[0].size < 4:
        return False
    picks = generator().integers(0, outputs[0].size // 2, outputs[0].shape)
    moved = reference_outputs(op, case, {leaf: array.ravel()[picks] for leaf, array in inputs.items()})
    pairs = zip(moved.values(), outputs, strict=True)
    return all(np.allclose(after, before.ravel()[picks], 1e-12, 0, equal_nan=True) for after, before in pairs)


@cache
def contracted_axis(op: Op) -> str | None:
    """One that several inputs share and no output has, as the inner one of a matrix product."""
    free = FreeAxes(op, op.attrs, usual_batch_rank(op), {})
    if not free.are_few or any(each.index_into for each in op.inputs.values()):
        return None  # a convolution loops over its image, and a gather skips rows

    def shapes(factors: Factors) -> tuple[Mapping[str, Shape], list[Shape]] | None:
        with suppress(OptestError, TypeError, ValueError):
            if (case := free.case(factors)) and _steps_to_draw(case) < _PROBING_STEPS:
                inputs = make_inputs(op, case, op.dtypes[0], 0, elementwise=False)
                return case.shapes, [each.shape for each in reference_outputs(op, case, inputs).values()]
        return None

    for axis in (each for each in free.axes[::-1] if isinstance(each, str)):
        short, long = (shapes(free.sized(free.base(), {axis: length})) for length in (4, 6))
        if short and long and short[1] == long[1]:
            changed = {owner(leaf) for leaf, shape in short[0].items() if shape != long[0].get(leaf)}
            if sum(each in free.tensors for each in changed) > 1:
                return axis
    return None


@cache
def first_members(op: Op) -> list[str]:
    """The first leaf of each output that is a list of several tensors."""
    case = resolve(op, FreeAxes(op, op.attrs, 1, {}).base(), op.attrs)
    try:
        leaves = reference_outputs(op, case, make_inputs(op, case, op.dtypes[0], 0, elementwise=False)) if case else {}
    except (OptestError, TypeError, ValueError):
        return []
    return [f"{name}[0]" for name in op.outputs if f"{name}[1]" in leaves]


def peak_memory(op: Op, case: Case, dtype: str) -> float:
    """The bytes that the reference needs beside its inputs. 0 if it does not take the case."""
    tracing = tracemalloc.is_tracing()
    try:
        inputs = make_inputs(op, case, dtype, 0, elementwise=False)
        if tracer := tracer_of(op):  # whose tensors Python's allocator does not see
            present = {leaf: each for leaf, each in inputs.items() if owner(leaf) not in case.factors.omitted}
            return tracer.survey(call_of(op, case, dtype, present), math.inf)[1]
        tracemalloc.start()
        tracemalloc.reset_peak()
        before = tracemalloc.get_traced_memory()[0]
        reference_outputs(op, case, inputs)
        return tracemalloc.get_traced_memory()[1] - before
    except (OptestError, TypeError, ValueError):
        return 0
    finally:
        if not tracing:
            tracemalloc.stop()


@cache
def costly_axes(op: Op, batch_rank: int) -> dict[Axis, int]:
    """A cap for each axis along which the reference's memory grows quadratically, as attention's does."""
    free = FreeAxes(op, op.attrs, batch_rank, {})
    least = free.sized(free.base(), dict.fromkeys(free.axes, 1))

    def peak(axis: Axis, length: int, picks: Mapping[str, int]) -> float:
        case = free.case(free.sized(replace(least, picks=picks), {axis: length}))
        if case is None or case.largest > 2**20:
            return 0
        free.effort.spend(_steps_to_draw(case))
        return peak_memory(op, case, op.dtypes[0])

    def quadratic(axis: Axis) -> bool:
        peak(axis, 4, {})  # imports and caches are not the op's memory
        # Another attr or shape may be the costly one, as a vector is for diag.
        longest = ((picks, peak(axis, 1024, picks)) for picks in free.singles[:_MOST_SETTINGS])
        return any(most > 2**20 and 0 < 6 * peak(axis, 256, picks) < most for picks, most in longest)

    capped = {name for name, dim in op.dims.items() if dim.most is not None and dim.most > QUADRATIC_CAP}
    return {axis: QUADRATIC_CAP for axis in free.axes if axis not in capped and quadratic(axis)}


@cache
def takes_masks(op: Op) -> bool:
    """Whether -inf in the first input only hides an element from arithmetic, as it does in softmax."""
    free = FreeAxes(op, op.attrs, usual_batch_rank(op), {})
    dtype = next((name for name in op.dtypes if FORMATS[name].kind == "float"), None)
    if not (dtype and free.tensors) or op.tolerance.for_output(dtype, next(iter(op.outputs))).accuracy == "exact":
        return False
    case = free.case(replace(free.base(), values=MASKS[0], target=free.tensors[0]))
    case = case and replace(case, factors=replace(case.factors, order=1))  # in which no label is on a masked class
    try:
        inputs = make_inputs(op, case, dtype, 0, elementwise=False) if case else {}
        hidden = sum(int(np.isinf(each).sum()) for each in inputs.values())
        outputs = reference_outputs(op, case, inputs).values() if case and hidden else ()
    except (OptestError, TypeError, ValueError):
        return False
    return bool(outputs) and all(
        not np.isnan(each).any() and np.isinf(each).sum() in (0, hidden) and np.isfinite(each).any() for each in outputs
    )
