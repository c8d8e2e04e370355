"""A spec's reference, as the function of arrays that the oracle probes."""

import inspect
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cache, reduce
from itertools import chain
from typing import Any

import numpy as np

from optest.formats.elements import Array
from optest.ops.expressions import Expression
from optest.ops.imports import LIBRARY
from optest.ops.leaves import flattened, nested
from optest.ops.marked import MARKS_NAME, marks_of, with_marks
from optest.ops.marks import Marks, Reference
from optest.ops.model import Op
from optest.ops.scopes import forward_names

_WIDE = {"f": np.float64, "c": np.complex128, "i": np.int64, "u": np.int64, "b": np.bool_}


def as_reference(expression: Expression, names: Sequence[str], fixed: Mapping[str, Any], seed: int = 0) -> Reference:
    """`names` are those of the values that `expression` gives, and `fixed` is the rest of its scope."""
    value: Callable[[Mapping[str, Any]], Any] | None = None
    is_random = "rng" in expression.names

    def reference(inputs: Mapping[str, Array], marks: Marks) -> dict[str, Array]:
        nonlocal value
        # Copies, as a reference may well work in place.
        scope = nested({leaf: np.array(array) for leaf, array in inputs.items()})
        scope[MARKS_NAME] = marks
        if is_random:
            scope["rng"] = np.random.default_rng(seed)
        value = value or with_marks(expression).partial(fixed, scope)
        # The cases hold empty arrays and NaN on purpose, and `np.errstate` does not cover "Mean of empty slice".
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            returned = value(scope)
        if type(returned) is np.ndarray and returned.dtype == np.float64 and len(names) == 1:
            return {names[0]: returned}
        try:
            leaves = flattened(names, returned)
        except ValueError as error:
            raise expression.place.error(f"{expression.text} {error} (`outputs` names them)") from None
        return {leaf: _widened(each, expression) for leaf, each in leaves.items()}

    return reference


@cache
def needs_tape(op: Op) -> bool:
    """A spec that says how large its errors are, or where its steps lie, is held to that."""
    settings = {name for _, each in op.tolerance.scoped for name in each}
    # A traced parent lacks the hints that an opaque reference needs, so a child's own are added to the tape's budget.
    is_hinted = not needs_tape(op.parent) if op.parent else op.accumulates or settings - {"accuracy", "keeps"}
    has_choices = op.reference_grad or "step" in marks_of(op.reference)
    return not (is_hinted or has_choices) and all(each.is_unique for each in op.outputs.values())


def uses_torch(op: Op) -> bool:
    """Whether a spec's reference names torch, or something from a module that has imported it."""
    expression = op.reference
    if expression.root == LIBRARY:
        return False
    namespace = expression.namespace((*forward_names(op), "rng"))
    named = [reduce(getattr, path[1:], namespace[path[0]]) for path in expression.paths if path[0] in namespace]
    seen = chain(
        named, *(getattr(inspect.unwrap(each), "__globals__", {}).values() for each in named if callable(each))
    )
    homes = (each.__name__ if inspect.ismodule(each) else getattr(each, "__module__", "") for each in seen)
    return any(str(each).partition(".")[0] == "torch" for each in homes) or any(
        hasattr(each, "forward") for each in named
    )


def _widened(value: Any, source: Expression) -> Array:
    array = np.asarray(value) if isinstance(value, np.ndarray | np.generic | int | float | complex) else None
    if array is None or array.dtype.kind not in _WIDE:
        found = type(value).__name__ if array is None else f"an array of {array.dtype}"
        raise source.place.error(f"{source.text} gave {found}, where a NumPy array of numbers was expected")
    if array.dtype.kind in "fc" and np.finfo(array.dtype).nmant < 52:
        raise source.place.error(f"{source.text} gave {array.dtype}; a reference must work in float64 throughout")
    return array if array.dtype == np.uint64 else array.astype(_WIDE[array.dtype.kind], copy=False)
