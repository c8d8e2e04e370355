"""The noise of either tracer covers a sum that starts from its bias, and a function at the edge of its domain."""

from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from optest.errors import Place
from optest.formats.elements import FORMATS
from optest.ops.expressions import Expression
from optest.ops.model import Op
from optest.ops.taping.references import taped
from optest.ops.tolerances import Rule
from optest.ops.traces import Call
from optest.ops.tracing.references import TorchReference
from optest.oracle.budget import Budget
from optest.oracle.comparison import Excuses, judge_traced
from optest.oracle.rounding import Noisy, Precision
from optest.oracle.spread import Spread

FLOAT32 = FORMATS["float32"]
IN_BOTH = {
    "spelled out": lambda x, weight, bias: bias + x @ weight.T,
    "product subtracted": lambda x, weight, bias: bias - x @ weight.T * -1.0,
    "product negated": lambda x, weight, bias: -(x @ -weight.T) + bias,
    "bias subtracted": lambda x, weight, bias: x @ weight.T - (-bias),
}
IN_TORCH = {
    "linear": lambda x, weight, bias: F.linear(x, weight, bias),
    "in place": lambda x, weight, bias: (x @ weight.T).add_(bias / 64, alpha=64),
    "convolution": lambda x, weight, bias: F.conv1d(x.T[None], weight[..., None], bias)[0].T,
}


def call_of(tensors):
    arrays = {name: each.double().numpy() for name, each in tensors.items()}
    return Call(arrays, dict.fromkeys(arrays, FLOAT32), {})


def torch_trace(function, **tensors):
    return TorchReference(lambda given, _: {"out": function(**given)}).trace(call_of(tensors))


def numpy_trace(function, **tensors):
    call = call_of(tensors)
    reference = Expression(f"function({', '.join(tensors)})", Place("spec"), Path.cwd(), given={"function": function})
    op = Op("op", "", Path("spec"), Path.cwd(), {}, ("float32",), reference)
    trace = taped(op, call, {"out": function(**call.inputs)})
    trace.formats = {"out": FLOAT32}
    return trace


either_tracer = pytest.mark.parametrize("trace_of", [torch_trace, numpy_trace])


def passes(got, trace, equal_terms=False):
    spread = Spread(trace, Precision(FLOAT32, None, native=False, correlated=equal_terms), {})
    budget = Budget(FLOAT32, FLOAT32, FLOAT32, Rule())
    return not judge_traced(np.asarray(got.double()), "out", spread, budget, Excuses()).findings


def summed_from(start, x, weight):
    total = torch.zeros(len(x), len(weight)) + start
    for left, right in zip(x.T, weight.T, strict=True):
        total += torch.outer(left, right)
    return total


def drawn(*shapes):
    generator = torch.Generator().manual_seed(0)
    return [torch.randn(shape, generator=generator) for shape in shapes]


@pytest.mark.parametrize("equal_terms", [False, True])
@pytest.mark.parametrize(
    ("trace_of", "name"),
    [*((torch_trace, name) for name in IN_BOTH | IN_TORCH), *((numpy_trace, name) for name in IN_BOTH)],
)
def test_a_sum_from_the_bias_passes_unless_it_drops_a_term(trace_of, name, equal_terms):
    width = 1 if equal_terms else 512
    x, weight, bias = drawn((8, width), (16, width), 16)
    x, weight = (x / 64).expand(-1, 512), (weight / 64).expand(-1, 512)
    trace = trace_of((IN_BOTH | IN_TORCH)[name], x=x, weight=weight, bias=bias)
    assert passes(summed_from(bias, x, weight), trace, equal_terms)
    assert not passes(summed_from(bias, x[:, 1:], weight[:, 1:]), trace, equal_terms)


@either_tracer
@pytest.mark.parametrize("function", [lambda x, weight: x @ weight.T + 3.0, lambda x, weight: 3.0 - x @ -weight.T])
def test_a_number_may_be_the_bias(trace_of, function):
    x, weight = (each / 64 for each in drawn((8, 512), (16, 512)))
    trace = trace_of(function, x=x, weight=weight)
    assert passes(summed_from(3.0, x, weight), trace)
    assert not passes(summed_from(3.0, x[:, 1:], weight[:, 1:]), trace)


@either_tracer
@pytest.mark.parametrize("reads_it", [False, True])
def test_a_product_may_be_the_bias_of_the_next(trace_of, reads_it):
    def layers(x, up, other, down):
        residual = x @ up.T
        return residual + (residual if reads_it else other) @ down.T

    x, up, other, down = drawn((4, 2), (512, 2), (4, 512), (512, 512))
    down /= 4096
    trace = trace_of(layers, x=x, up=up, other=other, down=down)
    residual = x @ up.T
    hidden = residual if reads_it else other
    assert passes(summed_from(residual, hidden, down), trace)
    assert not passes(summed_from(residual, hidden[:, 1:], down[:, 1:]), trace)


def test_a_mask_of_bools_may_be_the_bias():
    (x,) = drawn((4, 4))
    trace, wide = torch_trace(lambda x: x @ x + (x > 0), x=x), x.double()
    np.testing.assert_allclose(trace.truth["out"], wide @ wide + (wide > 0))


@either_tracer
@pytest.mark.parametrize("shifted", [lambda logits, top: logits - top, lambda logits, top: -top + logits])
@pytest.mark.parametrize("axes", [(1,), (0, 1)])
def test_a_sum_does_not_start_from_its_own_maximum(trace_of, shifted, axes):
    def function(x):
        logits = x @ x.T
        amax = torch.amax if isinstance(x, torch.Tensor) else np.max
        return shifted(logits, amax(logits, axes, keepdims=True))

    trace = trace_of(function, x=1000 + drawn((4, 512))[0])
    noisy = trace.run(Noisy(trace, Precision(FLOAT32, None, native=False), seed=0))
    assert noisy["out"].max() == 0


@either_tracer
def test_a_negative_base_has_a_budget_for_a_whole_exponent(trace_of):
    x, y = -drawn(4096)[0].abs(), torch.full((4096,), 4.0)
    trace = trace_of(lambda x, y: x ** (y + 1), x=x, y=y)
    assert passes(x * x * x * x * x, trace)
    assert not passes(x**5 * (1 + 2**-16), trace)


def test_a_sum_has_a_budget_though_noise_takes_some_roots_below_zero():
    x = drawn((64, 256))[0].abs()
    y = torch.where(torch.arange(256) % 2 == 0, x, 0)
    trace = torch_trace(lambda x, y: (x * x - y * y).sqrt().sum(1), x=x, y=y)
    assert passes(sum((x * x - y * y).sqrt().T), trace)
    assert not passes(sum((x * x - y * y).sqrt().T[:-1]), trace)


@either_tracer
@pytest.mark.parametrize("steps", [2, 4])
def test_a_chunked_scan_may_sum_equal_terms_before_they_cancel(trace_of, steps):
    def scan(q, k, v):
        einsum = torch.einsum if isinstance(q, torch.Tensor) else np.einsum
        state = einsum("hn,hp->hnp", k[0], v[0])
        for step in range(1, steps):
            state = state + einsum("hn,hp->hnp", k[step], v[step])
        return einsum("hn,hnp->hp", q, state)

    def chunked(q, k, v):
        return (sum((q * k).unbind(-1))[..., None] * v).sum(0)

    q, k, v = drawn((64, 1), (steps, 64, 1), (steps, 64, 4))
    v[-1] = -0.999 * (k[:-1] * v[:-1]).sum(0) / k[-1]
    q, k = q.expand(-1, 128), k.expand(-1, -1, 128)
    trace = trace_of(scan, q=q, k=k, v=v)
    assert passes(chunked(q, k, v), trace, equal_terms=True)
    assert not passes(chunked(q[:, 1:], k[..., 1:], v), trace, equal_terms=True)
