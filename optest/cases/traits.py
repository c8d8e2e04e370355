"""What a spec does not say and its reference shows: whether it is elementwise, say, or an axis is costly."""

import math
import tracemalloc
from collections.abc import Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from optest.calls import flattened, nested
from optest.cases.arrays import generator, make_inputs
from optest.cases.frames import Frame
from optest.cases.geometry import resolve
from optest.cases.model import Axis, Case
from optest.errors import OptestError
from optest.formats import FORMATS, Array
from optest.specs.marked import MARKS_NAME, UNMARKED, with_marks
from optest.specs.model import Spec

QUADRATIC_CAP = 1100
_PROBING_STEPS = 100_000  # after which an op is taken for what its first few cases show


def _steps_to_draw(case: Case) -> int:
    """In the steps of `effort`, of which one takes about as long as drawing 500 elements."""
    return sum(10 + math.prod(shape) // 500 for shape in case.shapes.values())


def _outputs(spec: Spec, case: Case, inputs: Mapping[str, Array]) -> dict[str, Array]:
    own = {leaf: array.copy() for leaf, array in inputs.items()}
    scope = {**case.dims, **case.attrs, **nested(own), "dtype": spec.dtypes[0], "rng": generator()}
    returned = with_marks(spec.reference).evaluate({**scope, MARKS_NAME: UNMARKED})
    return {leaf: np.asarray(each) for leaf, each in flattened(list(spec.outputs), returned).items()}


@cache
def is_elementwise(spec: Spec) -> bool:
    """Whether moving the inputs' elements about only moves the outputs' in the same way."""
    if spec.accumulates or any(attr.is_axis for attr in spec.attrs.values()):
        return False
    frame = Frame(spec, spec.attrs, 2, {})
    dtype = next((name for name in spec.dtypes if FORMATS[name].kind == "float"), spec.dtypes[0])
    tried: list[Case] = []
    for picks in frame.combinations[:32]:
        if sum(map(_steps_to_draw, tried)) < _PROBING_STEPS:
            tried += filter(None, [frame.case(replace(frame.base(), picks=picks))])
    try:
        return bool(tried) and all(_follows_elements(spec, case, dtype) for case in tried)
    except (OptestError, TypeError, ValueError):
        return False  # a real case will meet the same error, and report it with its name


def _follows_elements(spec: Spec, case: Case, dtype: str) -> bool:
    inputs = make_inputs(spec, case, dtype, 0, elementwise=False)
    outputs = list(_outputs(spec, case, inputs).values())
    shapes = {array.shape for array in (*inputs.values(), *outputs)}
    if len(shapes) != 1 or not inputs or outputs[0].size < 4:
        return False
    picks = generator().integers(0, outputs[0].size // 2, outputs[0].shape)
    moved = _outputs(spec, case, {leaf: array.ravel()[picks] for leaf, array in inputs.items()})
    pairs = zip(moved.values(), outputs, strict=True)
    return all(np.allclose(after, before.ravel()[picks], 1e-12, 0, equal_nan=True) for after, before in pairs)


def first_members(spec: Spec) -> list[str]:
    """The first leaf of each output that is a list of several tensors."""
    case = resolve(spec, Frame(spec, spec.attrs, 1, {}).base(), spec.attrs)
    try:
        leaves = _outputs(spec, case, make_inputs(spec, case, spec.dtypes[0], 0, elementwise=False)) if case else {}
    except (OptestError, TypeError, ValueError):
        return []
    return [f"{name}[0]" for name in spec.outputs if f"{name}[1]" in leaves]


@cache
def costly_axes(spec: Spec, batch_rank: int) -> dict[Axis, int]:
    """A cap for each axis along which the reference's memory grows quadratically, as attention's does."""
    frame = Frame(spec, spec.attrs, batch_rank, {})
    least = frame.sized(frame.base(), dict.fromkeys(frame.axes, 1))

    def peak(axis: Axis, length: int) -> int:
        case = frame.case(frame.sized(least, {axis: length}))
        if case is None or case.largest > 2**20:
            return 0
        frame.effort.spend(_steps_to_draw(case))
        tracing = tracemalloc.is_tracing()
        try:
            inputs = make_inputs(spec, case, spec.dtypes[0], 0, elementwise=False)
            tracemalloc.start()
            tracemalloc.reset_peak()
            before = tracemalloc.get_traced_memory()[0]
            _outputs(spec, case, inputs)
            return tracemalloc.get_traced_memory()[1] - before
        except (OptestError, TypeError, ValueError):
            return 0
        finally:
            if not tracing:
                tracemalloc.stop()

    def quadratic(axis: Axis) -> bool:
        peak(axis, 4)  # imports and caches are not the op's memory
        return 0 < 6 * peak(axis, 256) < peak(axis, 1024) > 2**20

    capped = {name for name, dim in spec.dims.items() if dim.most is not None and dim.most > QUADRATIC_CAP}
    return {axis: QUADRATIC_CAP for axis in frame.axes if axis not in capped and quadratic(axis)}
