"""A kernel may start a product's sum from the bias, though each term is then rounded to the bias's precision."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from optest.formats.elements import FORMATS
from optest.ops.tolerances import Rule
from optest.ops.traces import Call
from optest.ops.tracing.references import TorchReference
from optest.oracle.budget import Budget
from optest.oracle.comparison import Excuses, judge_traced
from optest.oracle.rounding import Noisy, Precision
from optest.oracle.spread import Spread

FLOAT32 = FORMATS["float32"]
REFERENCES = {
    "linear": lambda x, weight, bias: F.linear(x, weight, bias),
    "spelled out": lambda x, weight, bias: bias + x @ weight.T,
    "subtracted": lambda x, weight, bias: bias - x @ weight.T * -1.0,
    "in place": lambda x, weight, bias: (x @ weight.T).add_(bias / 64, alpha=64),
    "convolution": lambda x, weight, bias: F.conv1d(x.T[None], weight[..., None], bias)[0].T,
}


def from_the_bias(x, weight, bias):
    total = bias.repeat(len(x), 1)
    for left, right in zip(x.T, weight.T, strict=True):
        total += torch.outer(left, right)
    return total


@pytest.mark.parametrize("equal_terms", [False, True])
@pytest.mark.parametrize("name", REFERENCES)
def test_it_passes_unless_it_drops_a_term(name, equal_terms):
    generator = torch.Generator().manual_seed(0)
    x, weight = (torch.randn(rows, 1 if equal_terms else 512, generator=generator) / 64 for rows in (8, 16))
    x, weight, bias = x.expand(-1, 512), weight.expand(-1, 512), torch.randn(16, generator=generator)
    arrays = {"x": x.double().numpy(), "weight": weight.double().numpy(), "bias": bias.double().numpy()}
    reference = TorchReference(lambda tensors, _: {"out": REFERENCES[name](**tensors)})
    trace = reference.trace(Call(arrays, dict.fromkeys(arrays, FLOAT32), {}))

    def findings(got):
        spread = Spread(trace, Precision(FLOAT32, None, native=False, correlated=equal_terms), {})
        budget = Budget(FLOAT32, FLOAT32, FLOAT32, Rule())
        return judge_traced(np.asarray(got.double()), "out", spread, budget, Excuses()).findings

    assert not findings(from_the_bias(x, weight, bias))
    assert findings(from_the_bias(x[:, 1:], weight[:, 1:], bias))


def test_a_mask_of_bools_may_be_the_bias():
    x = FLOAT32.round(np.random.default_rng(0).standard_normal((4, 4)))
    reference = TorchReference(lambda tensors, _: {"out": tensors["x"] @ tensors["x"] + (tensors["x"] > 0)})
    np.testing.assert_allclose(reference.trace(Call({"x": x}, {"x": FLOAT32}, {})).truth["out"], x @ x + (x > 0))


def test_a_sum_does_not_start_from_its_own_maximum():
    x = FLOAT32.round(1000 + np.random.default_rng(0).standard_normal((4, 512)))

    def shifted(tensors, _):
        logits = tensors["x"] @ tensors["x"].T
        return {"out": logits - logits.amax(1, keepdim=True)}

    trace = TorchReference(shifted).trace(Call({"x": x}, {"x": FLOAT32}, {}))
    noisy = trace.run(Noisy(trace, Precision(FLOAT32, None, native=False), seed=0))
    assert noisy["out"].max() == 0
