"""Huge constants are widened in parts, which must change no result."""

import math
import weakref

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from optest.formats.elements import FORMATS
from optest.ops.problems import weights as problem_weights
from optest.ops.traces import Arithmetic, Call, OutsideDomain
from optest.ops.tracing import weights
from optest.ops.tracing.references import TorchReference
from optest.oracle.rounding import Precision
from optest.oracle.spread import Spread

SEEDED = torch.Generator().manual_seed(0)
W = torch.randn(8, 32, 16, generator=SEEDED).bfloat16()
CODES, INTEGERS = W.to(torch.float8_e4m3fn), (W * 20).to(torch.int8)
BIAS = torch.randn(256, generator=SEEDED).bfloat16()


def repeated_scales(x):
    codes, scales = CODES.float(), x[:8, :4].float().view(8, 2, 2)
    whole = codes * scales.repeat_interleave(16, 1).repeat_interleave(8, 2)
    return sum(x.float() @ whole[at].T for at in (1, 7))


def broadcast_scales(x):
    whole = (INTEGERS.to(x.dtype).view(8, 2, 16, 16) * x[:8, :2, None, None] / 3).view(8, 32, 16)
    return x @ whole[2, 5:].T + x @ whole.transpose(0, 1)[3:30, 6].T


def changed_scale(x):
    scale = x[0].clone()
    scaled = W * scale
    scale.zero_()
    return x @ scaled[3].T


def changed_weight(x):
    scaled, doubled = W[1] * 3, W[2] * 2
    W[1].zero_()
    return x @ (scaled + doubled.mul_(x[0]) + W[1]).T


IN_PARTS = {
    "experts": lambda x: sum(x.float() @ each.float().T for each in W),
    "cast at once": lambda x: (x.float() @ W.transpose(1, 2).float()[5]).to(x.dtype),
    "repeated scales": repeated_scales,
    "broadcast scales": broadcast_scales,
    "batched": lambda x: torch.bmm(x.expand(8, -1, -1), W.mT),
    "linear": lambda x: F.linear(x, W.view(256, 16), BIAS),
    "on the left": lambda x: W.view(256, 16) @ x.T,
}
WHOLE = {"changed scale": changed_scale, "changed weight": changed_weight, "gathered": lambda x: W[[3, 1], :12] * x}


def traced(function, wrt=()):
    fmt = FORMATS["bfloat16"]
    x = fmt.round(np.random.default_rng(0).standard_normal((12, 16)))
    reference = TorchReference(lambda tensors, _: {"out": function(tensors["x"])})
    return reference, Call({"x": x}, {"x": fmt}, {}, wrt=wrt)


def truth_and_sigma(function):
    reference, call = traced(function)
    trace = reference.trace(call)
    np.testing.assert_allclose(trace.run(Arithmetic())["out"], trace.truth["out"], 1e-12)
    (spread := Spread(trace, Precision(FORMATS["float32"], FORMATS["bfloat16"], native=True), {})).sample(16)
    return trace.truth["out"], np.sqrt(np.mean(spread.sigma["out"] ** 2))


@pytest.mark.parametrize("name", IN_PARTS | WHOLE)
def test_the_truth_and_the_noise_stay_the_same(name, monkeypatch):
    truth, sigma = truth_and_sigma(function := (IN_PARTS | WHOLE)[name])
    monkeypatch.setattr(weights, "LEAST_ELEMENTS", 1024)
    found = truth_and_sigma(function)
    np.testing.assert_allclose(found[0], truth, 1e-12, 1e-12)
    assert found[1] == pytest.approx(sigma, rel=0.15)


@pytest.mark.parametrize("name", IN_PARTS)
def test_no_weight_is_ever_whole_in_float64(name, monkeypatch):
    monkeypatch.setattr(weights, "LEAST_ELEMENTS", 1024)
    reference, call = traced(IN_PARTS[name])
    graph = reference.trace(call).recorder.graph
    made = [math.prod(view.shape) for step in graph.steps[:-1] for view in step.results]
    kept = sum(each.numel() for each in graph.constants.values())
    assert kept <= len(BIAS)
    assert max(made) < W.numel()


def test_a_gradient_goes_through_a_weight(monkeypatch):
    def gradient():
        reference, call = traced(broadcast_scales, wrt=("x",))
        (trace := reference.trace(call)).differentiate({"out": np.ones((12, 27))}, {})
        return trace.truth["grad_x"]

    due = gradient()
    monkeypatch.setattr(weights, "LEAST_ELEMENTS", 1024)
    np.testing.assert_allclose(gradient(), due, 1e-12)


def test_a_refused_call_keeps_none_of_its_tensors():
    def refusing(x):
        copies.append(weakref.ref((copy := W.float()).untyped_storage()))
        return x @ copy

    copies, (reference, call) = [], traced(refusing)
    with pytest.raises(OutsideDomain) as raised:
        reference.watched(call)
    assert raised.value and copies[0]() is None


def test_weights_take_no_room_from_a_slice(monkeypatch):
    monkeypatch.setattr(weights, "LEAST_ELEMENTS", 1024)
    reference, call = traced(repeated_scales)
    assert reference.survey(call, 8 * W.numel())[0] == {"out": (12, 32)}


@pytest.mark.parametrize(
    ("derived", "draws"),
    [
        (lambda x, w: x, ["meta"]),
        (lambda x, w: x @ w[0].T, ["meta", "cpu"]),
        (lambda x, w: x.mul_(w.amax()), ["meta", "cpu"]),
    ],
)
def test_a_new_draw_makes_weights_only_if_another_input_needs_them(monkeypatch, derived, draws):
    from optest.ops.problems.sources import blamed

    def draw():
        with blamed("problem", "drawing"):
            x, w = torch.randn(3, 16), (torch.randn(W.shape, device="cpu") * 0.02).to("cpu")
            devices.append(w.device.type)
            return [w, derived(x, w)]

    devices = []
    monkeypatch.setattr(problem_weights, "_MOST_DRAWN", 0)
    monkeypatch.setattr(problem_weights, "_MOST_IN_ALL", 0)
    (other,) = problem_weights.drawn_without(draw, {0: W})
    assert devices == draws and other.isfinite().all()
