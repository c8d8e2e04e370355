import numpy as np
import pytest

from optest.ops.leaves import flattened, nested
from optest.ops.marks import Marks
from optest.ops.references import as_reference
from optest.ops.specs.suites import library
from optest.oracle.finite_differences import along, first_order


def evaluate(op, *arrays, **scalars):
    spec = library().load(op)
    defaults = {"dtype": "float64"} | {name: attr.listed[0] for name, attr in spec.attrs.items() if attr.listed}
    inputs = {}
    for (name, input_), given in zip(spec.inputs.items(), arrays, strict=True):
        if given is None:
            defaults[name] = None
        else:
            leaves = flattened([name], list(given)) if input_.counts else {name: given}
            inputs |= {leaf: np.asarray(each) for leaf, each in leaves.items()}
    with np.errstate(all="ignore"):
        outputs = nested(as_reference(spec.reference, list(spec.outputs), defaults | scalars)(inputs, Marks()))
    return tuple(outputs.values()) if len(outputs) > 1 else next(iter(outputs.values()))


@pytest.fixture
def reference():
    """reference(op, *inputs, **attrs_and_dims): what a built-in spec expects."""
    return evaluate


@pytest.fixture
def gradient():
    """gradient(function, x, order=1): the oracle's derivative of the sum of function(x), for each element of x."""

    def of(function, x, order=1):
        x = np.array(x, dtype=float)

        def flat(at):
            return np.ravel(function(at.reshape(x.shape)))

        curve = first_order(flat, x.ravel(), flat(x.ravel()), relative=True)
        curve = along(curve, np.ones(x.size), 1.0) if order == 2 else curve
        return np.reshape([curve.best_slope(each).value.sum() for each in np.eye(x.size)], x.shape)

    return of
