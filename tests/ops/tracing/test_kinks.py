"""Among very many elements, a sound kernel's error takes one past a kink that no noisy run has crossed."""

import numpy as np
import pytest

torch = pytest.importorskip("torch")

from optest.formats.elements import FORMATS  # noqa: E402
from optest.ops.tolerances import Rule  # noqa: E402
from optest.ops.traces import Call  # noqa: E402
from optest.ops.tracing.references import TorchReference  # noqa: E402
from optest.oracle.budget import Budget  # noqa: E402
from optest.oracle.comparison import Excuses, judge_traced  # noqa: E402
from optest.oracle.rounding import Precision  # noqa: E402
from optest.oracle.spread import Spread  # noqa: E402

FLOAT32 = FORMATS["float32"]
SIGMA = 3.6 * FLOAT32.unit_roundoff  # of exp(0) - y, near y = 1


def relu(x, y):
    return (x.exp() - y).relu()


def maximum(x, y):
    return torch.stack([x * 0, x.exp() - y]).max(0)[0]


@pytest.mark.parametrize("reference", [relu, maximum])
@pytest.mark.parametrize(("below", "got", "passes"), [(3.5, 0.3, True), (3.5, 30, False), (100, 0.3, False)])
def test_an_element_may_cross_a_kink_that_is_near(reference, below, got, passes):
    inputs = {"x": np.zeros(2000), "y": np.full(2000, 2.0)}
    inputs["y"][0] = 1 + below * SIGMA
    trace = TorchReference(lambda given, _: {"out": reference(**given)}).trace(
        Call(inputs, dict.fromkeys(inputs, FLOAT32), {})
    )
    result = np.where(np.arange(2000), 0.0, got * SIGMA)
    spread = Spread(trace, Precision(FLOAT32, None, native=False), {"out": FLOAT32})
    verdict = judge_traced(result, "out", spread, Budget(FLOAT32, FLOAT32, FLOAT32, Rule()), Excuses())
    assert bool(verdict.findings) != passes
