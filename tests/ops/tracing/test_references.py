"""A trace has the float64 truth of what a reference computes, whatever dtypes it is written in."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from optest.errors import OptestError
from optest.formats.elements import FORMATS
from optest.ops.traces import Arithmetic, Call, OutsideDomain, Undefined
from optest.ops.tracing.references import TorchReference
from optest.ops.tracing.validation import validated


def traced(function, shape=(2, 4, 6, 6), dtype="bfloat16", seed=0, gradient=True):
    fmt = FORMATS[dtype]
    x = fmt.round(np.random.default_rng(seed).standard_normal(shape))
    reference = TorchReference(lambda tensors, _: {"out": function(tensors["x"])})
    return reference, Call({"x": x}, {"x": fmt}, {}, wrt=("x",) * gradient)


def written_in_place(x):
    y = x.clone()
    y[:, 0] = x[:, 1] * 3
    y.transpose(2, 3)[1].mul_(x[0].detach())
    return y.add(x, alpha=0.3)


def wide(x):
    """The reference's own cast, which float64 must not take."""
    return x if x.dtype == torch.float64 else x.float()


FUNCTIONS = {
    "casts": lambda x: (wide(x) * 0.1).exp().to(x.dtype) * x,
    "in place": written_in_place,
    "softmax": lambda x: x.softmax(1) + x.log_softmax(-1) + x.logsumexp(2, True),
    "activations": lambda x: F.gelu(x) + F.gelu(x, approximate="tanh") * F.silu(x) + F.elu(x) + F.softplus(x),
    "layer norm": lambda x: F.layer_norm(x, (6,), x[0, 0, 0], x[1, 1, 1]) + F.rms_norm(x, (6,), eps=2**-10),
    "channel norms": lambda x: F.group_norm(x, 2, x[0, :, 0, 0]) * F.batch_norm(x, None, None, training=True),
    "variance": lambda x: x.var(1) * x.std((0, 2), keepdim=True).mean() + torch.var_mean(x, 1, correction=0)[1],
    "products": lambda x: F.linear(x, x[0, 0], x[1, 0, 0]) @ x,
    "convolution": lambda x: F.conv2d(x, x[:, :, :3, :3], x[:, 0, 0, 0], padding=1),
    "attention": lambda x: F.scaled_dot_product_attention(x, x.flip(0), x.flip(1), is_causal=True),
    "selection": lambda x: F.max_pool2d(x, 2).sum() + x.topk(2).values.sum() * x.max(1).values + x.cumsum(2)[:, 0],
    "idle draws": lambda x: (
        F.rrelu(x) * F.rrelu(x * 3, inplace=True) + torch.native_dropout(x, 0.0, True)[0] * x.new_empty(6).bernoulli_(1)
    ),
    "branching": lambda x: x[x > 0.3].sum() * x / x.detach().abs().sum().item(),
    "complex": lambda x: torch.view_as_real(torch.view_as_complex(wide(x).view(2, 4, 6, 3, 2)) ** 2).to(x.dtype),
}


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_truth_and_its_replay_are_those_of_torch_in_float64(name, seed):
    reference, call = traced(FUNCTIONS[name], seed=seed)
    trace, x = reference.trace(call), torch.tensor(call.inputs["x"], requires_grad=True)
    out = FUNCTIONS[name](x)
    upstream = FORMATS["bfloat16"].round(np.random.default_rng(9).standard_normal(out.shape))
    trace.differentiate({"out": upstream}, {})
    due = {"out": out.detach().numpy(), "grad_x": torch.autograd.grad(out, x, torch.tensor(upstream))[0].numpy()}
    for found in (trace.truth, trace.replay(Arithmetic())):
        assert found.keys() == due.keys()
        for subject in due:
            np.testing.assert_allclose(found[subject], due[subject], rtol=1e-9, atol=1e-11)


def test_a_cast_to_eight_bits_is_a_part_of_the_op():
    reference, call = traced(lambda x: x.to(torch.float8_e4m3fn).to(x.dtype), gradient=False)
    assert (reference.trace(call).truth["out"] == FORMATS["float8_e4m3fn"].round(call.inputs["x"])).all()


def test_a_tensor_of_the_callers_that_the_reference_writes_into_is_put_back():
    count = torch.zeros(1)
    reference, call = traced(lambda x: x * count.add_(1))
    assert (reference.trace(call).truth["out"] == call.inputs["x"]).all()
    assert count.item() == 0


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda x: F.dropout(x, 0.5), r"draws random numbers \(bernoulli"),
        (lambda x: torch.linalg.svdvals(x), r"uses _linalg_svd, and optest has no rule"),
        (lambda x: torch.from_numpy(np.exp(x.numpy())), "takes values out of torch with numpy"),
    ],
)
def test_what_cannot_be_traced_is_named(function, cause):
    with pytest.raises(OptestError, match=cause):
        validated(*traced(function, dtype="float32", gradient=False))


def test_a_result_that_compiled_code_writes_is_noticed():
    import ctypes

    def copied(x):
        out = torch.empty_like(x)
        ctypes.memmove(out.data_ptr(), x.data_ptr(), x.nbytes)
        return out

    with pytest.raises(OptestError, match="computes out outside torch's operators"):
        validated(*traced(copied, gradient=False))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: (x * 1000).to(torch.int8),
        lambda x: x[..., :0].softmax(-1),
        lambda x: torch.zeros_like(x).index_copy(0, torch.tensor([1, 1]), x),
    ],
)
def test_a_result_that_is_an_accident_is_no_truth(function):
    reference, call = traced(function, gradient=False)
    with pytest.raises(Undefined):
        reference.trace(call)


@pytest.mark.parametrize(
    "square",
    [
        lambda x: x[:, None] @ x[None],
        lambda x: x[:, None] - x,
        lambda x: torch.ones(len(x), len(x)) * x[0],
        lambda x: F.conv1d(x[None, None], x[None, None], padding=len(x)),
    ],
)
def test_a_probe_is_broken_off_before_an_operator_that_is_too_much_work(square):
    reference, call = traced(square, shape=(2**21,), gradient=False)
    with pytest.raises(OutsideDomain, match="too much work"):
        reference.watched(call, None, 1e8)


def test_fake_quantisation_is_that_of_torch():
    scales, zeros = torch.tensor([0.25, 0.5, 0.125, 1]), torch.tensor([0, 3, 5, 7], dtype=torch.int32)

    def quantised(x):
        whole = torch.fake_quantize_per_tensor_affine(x, 0.25, 1, -4, 3)
        return whole + torch.fake_quantize_per_channel_affine(x, scales, zeros, 1, 0, 7)

    reference, call = traced(quantised, dtype="float32")
    trace = reference.trace(call)
    trace.differentiate({"out": np.ones((2, 4, 6, 6))}, {})
    assert trace.has_steps
    for subject, found in trace.replay(Arithmetic()).items():
        np.testing.assert_array_equal(found, trace.as_written({})[subject])


def test_flex_attention_is_followed_also_where_it_is_the_first_to_load_dynamo(run_python):
    script = """
import torch, optest
from torch.nn.attention.flex_attention import flex_attention

def kernel(q, gain):
    return torch.nn.functional.scaled_dot_product_attention(q, q, q, scale=gain)

def reference(q, gain):
    return flex_attention(q, q, q, lambda score, *_: score * gain, scale=1.0)

optest.check(kernel, reference=reference, inputs=(torch.randn(1, 2, 4, 8), 0.3), case="1x2x4x8-listed")
"""
    run = run_python("-c", script, imported=["optest", "torch"])
    assert "1 passed" in run.output, run.output


def test_a_grouped_product_is_that_of_each_group():
    def grouped(x):
        return torch._grouped_mm(x[0], x[1:], torch.tensor([3, 8], dtype=torch.int32))

    found = []
    for function in (grouped, lambda x: torch.cat([x[0, :3] @ x[1], x[0, 3:] @ x[2]])):
        reference, call = traced(function, shape=(3, 8, 8))
        trace = reference.trace(call)
        trace.differentiate({"out": np.arange(64.0).reshape(8, 8)}, {})
        found.append(trace.replay(Arithmetic()))
    for subject in ("out", "grad_x"):
        np.testing.assert_allclose(found[0][subject], found[1][subject], rtol=1e-12, equal_nan=False)


@pytest.fixture
def fused_cells():
    """torch has these only for CUDA. A trace takes nothing but shapes and dtypes from them."""

    def like(*tensors):
        return tuple(map(torch.zeros_like, tensors))

    stand_ins = {
        "lstm_cell": lambda gates, _, cx, *biases: like(cx, cx, gates),
        "lstm_cell_backward_impl": lambda h, c, cx, cy, gates, has_bias: like(gates, cx, gates[0]),
        "gru_cell": lambda gates, _, hx, *biases: like(hx, hx.repeat(1, 5)),
        "gru_cell_backward": lambda h, _, has_bias: like(gates := h.repeat(1, 3), gates, h, gates[0], gates[0]),
    }
    with torch.library._scoped_library("aten", "IMPL") as library:
        for name, function in stand_ins.items():
            library.impl(f"_thnn_fused_{name}", function, "CPU")
        yield


@pytest.mark.parametrize("cell", ["lstm", "gru"])
def test_the_fused_cells_of_a_gpu_are_the_cells_of_the_cpu(cell, fused_cells):
    def step(x, is_fused):
        count = 4 if cell == "lstm" else 3
        first, h, c = x[:3, :, 0]
        weights = [each.reshape(-1, 6)[: 6 * count] for each in x[3:5]]
        biases = [each.flatten()[: 6 * count] for each in x[5:]]
        if is_fused:
            fused, state = getattr(torch.ops.aten, f"_thnn_fused_{cell}_cell"), c if cell == "lstm" else h
            return torch.cat(fused(first @ weights[0].T, h @ weights[1].T, state, *biases)[:-1])
        if cell == "lstm":
            return torch.cat(torch.lstm_cell(first, (h, c), *weights, *biases))
        return torch.gru_cell(first, h, *weights, *biases)

    found = []
    for is_fused in (True, False):
        reference, call = traced(lambda x, is_fused=is_fused: step(x, is_fused), shape=(7, 4, 6, 6))
        trace = reference.trace(call)
        trace.differentiate({"out": np.indices(trace.truth["out"].shape).sum(0) - 2.0}, {})
        found.append(trace.replay(Arithmetic()))
    for subject in ("out", "grad_x"):
        np.testing.assert_allclose(found[0][subject], found[1][subject], rtol=1e-10, atol=1e-13, equal_nan=False)


def test_a_small_call_runs_on_one_thread_and_leaves_the_callers_number():
    before, seen = torch.get_num_threads(), []
    for shape in ((8,), (2**19,)):
        reference, call = traced(lambda x: seen.append(torch.get_num_threads()) or x + 1, shape, gradient=False)
        reference.trace(call)
    assert [*seen, torch.get_num_threads()] == [1, before, before]
