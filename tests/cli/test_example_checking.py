"""`optest.check` with a reference and one example call."""

import copy
import ctypes
import dataclasses
import gc
import json
import time
from collections import namedtuple

import pytest
import torch
import torch.nn.functional as F
from torch import nn

import optest
from optest.ops.examples.devices import Placement

BF16 = torch.bfloat16


@pytest.fixture(autouse=True)
def seeded(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        yield


def check(kernel, reference, *inputs, **options):
    options = {"level": "quick", "in_process": True, "device": "cpu", **options}
    optest.check(kernel, reference=reference, inputs=inputs, **options)


def results(kernel, reference, *inputs, **options):
    """Whatever the verdict."""
    try:
        check(kernel, reference, *inputs, json="results.json", **options)
    except AssertionError as error:
        assert "failed" in str(error) or "crashed" in str(error)
    with open("results.json") as file:
        return json.load(file)["results"]


def severities(*arguments, **options):
    return {(each["status"], each["severity"]) for each in results(*arguments, **options) if "severity" in each}


def randn(*shape, dtype=BF16, grad=False):
    return torch.randn(shape).to(dtype).requires_grad_(grad)


def rms_norm(x, weight, eps=1e-6):
    wide = x.float()
    return (wide * (wide.square().mean(-1, keepdim=True) + eps).rsqrt() * weight.float()).to(x.dtype)


def llama_norm(x, weight, eps=1e-6):
    wide = x.float()
    return (wide * (wide.square().mean(-1, keepdim=True) + eps).rsqrt()).to(x.dtype) * weight


def test_another_order_of_rounding_is_native_and_only_imprecise_under_strict(capsys):
    inputs = randn(4, 64, grad=True), randn(64, grad=True)
    check(llama_norm, rms_norm, *inputs)
    assert "does not meet `strict`" in capsys.readouterr().out
    assert severities(llama_norm, rms_norm, *inputs, accuracy="strict") == {("failed", "imprecise")}
    check(rms_norm, llama_norm, *inputs)
    assert "also meets `strict`" in capsys.readouterr().out


def truncated(x):
    return (x.float().view(torch.int32) & -65536).view(torch.float32).to(BF16)


def summed_in_16_bits(x):
    total = torch.zeros_like(x[:, 0])
    for part in x.split(4, -1):
        total = total + part.sum(-1)
    return total


class WrongInOneElement(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(out := x.softmax(-1))
        return out

    @staticmethod
    def backward(context, upstream):
        (out,) = context.saved_tensors
        gradient = (out * (upstream - (upstream * out).sum(-1, keepdim=True))).contiguous()
        gradient.view(-1)[gradient.numel() // 3 : gradient.numel() // 3 + 1] *= 1.01
        return gradient


class VanishingWhenConfident(torch.autograd.Function):
    @staticmethod
    def forward(context, x, labels):
        context.save_for_backward(x.softmax(-1), labels)
        return F.cross_entropy(x.float(), labels, reduction="none")

    @staticmethod
    def backward(context, upstream):
        weights, labels = context.saved_tensors
        return ((weights.float() - F.one_hot(labels, weights.shape[1])) * upstream[:, None]).to(BF16), None


FAULTS = {
    "a weight of ones": lambda: (lambda x, w: rms_norm(x, torch.ones_like(w)), rms_norm, randn(4, 64), torch.ones(64)),
    "a positive example": lambda: (lambda x: x.sum(-1), lambda x: x.abs().sum(-1), torch.rand(4, 64)),
    "a scale of 1%": lambda: (lambda x, w: rms_norm(x, w.float() * 1.01), rms_norm, randn(4, 64), randn(64)),
    "truncation": lambda: (lambda x: truncated(x.float().sigmoid()), torch.sigmoid, randn(16, 64)),
    "a 16-bit accumulator": lambda: (summed_in_16_bits, lambda x: x.sum(-1), randn(4, 512)),
    "an argument ignored": lambda: (lambda x, gain: x * 0.5, lambda x, gain: x * gain, randn(4, 64), 0.5),
    "one element of a gradient": lambda: (
        WrongInOneElement.apply,
        lambda x: x.softmax(-1),
        randn(16, 64, dtype=torch.float32, grad=True),
    ),
    "a confident loss's gradient": lambda: (
        VanishingWhenConfident.apply,
        lambda x, labels: F.cross_entropy(x.float(), labels, reduction="none"),
        randn(16, 64, grad=True),
        torch.randint(64, (16,)),
    ),
    "a sigmoid's tail": lambda: (
        lambda x: torch.where(x < -17, x.sigmoid().detach(), x.sigmoid()),
        torch.sigmoid,
        randn(16, 64, dtype=torch.float32, grad=True),
    ),
    "halves rounded up": lambda: (lambda x: (x * 4 + 0.5).floor(), lambda x: (x * 4).round(), torch.randn(16, 64)),
    "a missing gradient": lambda: (lambda x, w: x * w.detach(), torch.mul, randn(4, 8, grad=True), randn(8, grad=True)),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_that_the_example_hides_is_wrong(fault):
    assert ("failed", "wrong") in severities(*FAULTS[fault](), level="full", checks=["forward", "gradient"])


@pytest.mark.parametrize(("rounded", "status"), [(torch.Tensor.bfloat16, "passed"), (truncated, "failed")])
def test_a_16_bit_result_of_float32_inputs_is_tested_for_a_bias(rounded, status):
    x = randn(8, 64, dtype=torch.float32)
    found = results(lambda x: rounded(x * 3), lambda x: (x * 3).bfloat16(), x, checks=["forward"], case="pooled")
    assert [each["status"] for each in found] == [status]


def test_a_near_tie_may_go_either_way_but_a_step_is_held_elsewhere():
    def reference(x):
        return (x / 0.3).round().clamp(-127, 127).to(torch.int8)

    x = randn(32, 64, dtype=torch.float32)
    check(lambda x: (x * (1 / 0.3)).round().clamp(-127, 127).to(torch.int8), reference, x, level="full")
    with pytest.raises(AssertionError, match="differ from the exact result"):
        check(lambda x: (x / 0.301).round().clamp(-127, 127).to(torch.int8), reference, x)


def test_nans_may_rank_in_any_order_but_only_above_the_numbers():
    def reference(x):
        return x.softmax(-1).topk(2).indices

    options = {"level": "full", "checks": ["special_values"]}
    check(lambda x: x.topk(2).indices, reference, torch.randn(4, 8), **options)
    with pytest.raises(AssertionError):
        check(lambda x: x.nan_to_num(-9).topk(2).indices, lambda x: x.topk(2).indices, torch.randn(4, 8), **options)


def test_an_overflow_inside_the_reference_blames_no_kernel():
    def eager(x):
        return x / (x * x).sum(-1, keepdim=True).sqrt()

    for kernel in (eager, lambda x: eager(x.float()).half()):
        check(kernel, eager, randn(4, 64, dtype=torch.float16), level="full", checks=["forward"])
    with pytest.raises(AssertionError):
        check(
            eager,
            lambda x: eager(x.float()).half(),
            randn(4, 64, dtype=torch.float16),
            level="full",
            checks=["forward"],
        )


def only_contiguous(x):
    assert x.is_contiguous() and x.shape[-1] % 16 == 0, "contiguous blocks only"
    return x.exp()


@pytest.mark.parametrize(
    ("kernel", "status", "said"),
    [
        (only_contiguous, "skipped", "contiguous blocks only"),
        (lambda x: x.exp_() if x.is_contiguous() else x.exp(), "passed", "changed its input x"),
        (lambda x: x.float().exp(), "passed", "has dtype float32"),
    ],
)
def test_a_limit_is_listed_and_does_not_fail(kernel, status, said, capsys):
    assert severities(kernel, lambda x: x.exp(), randn(4, 64)) == {(status, "limit")}
    assert said in capsys.readouterr().out.partition("Limits")[2]


def test_scratch_is_refilled_for_a_later_call():
    def kernel(x, weight):
        return x.mul_(weight).clone()

    found = severities(kernel, torch.mul, randn(4, 64), randn(64), level="full", checks=["forward"])
    assert {severity for _, severity in found} == {"limit"}


def scaled_with_scratch(scratch, forgetful=False):
    """Its backward overwrites a tensor that it is given, and may also spoil one of its own."""

    class Scaled(torch.autograd.Function):
        @staticmethod
        def forward(context, x):
            context.save_for_backward(x)
            context.slope = torch.full_like(x, 2)
            return x * x

        @staticmethod
        def backward(context, upstream):
            (x,) = context.saved_tensors
            gradient = upstream * x * context.slope
            (upstream if scratch == "upstream" else x.data).zero_()
            context.slope *= 1 + forgetful
            return gradient

    return Scaled.apply


@pytest.mark.parametrize("scratch", ["upstream", "saved"])
def test_scratch_in_a_backward_is_a_limit_that_hides_no_fault_of_a_second_one(scratch):
    def found(**options):
        kernel, x = scaled_with_scratch(scratch, **options), randn(4, 64, grad=True)
        return severities(kernel, torch.square, x, level="full", case="4x64-backward_twice-grad")

    assert found() == {("passed", "limit")}
    assert found(forgetful=True) == {("failed", "wrong")}


@pytest.mark.parametrize("is_faulty", [False, True])
def test_scratch_excuses_only_an_expanded_tensor_that_was_itself_overwritten(is_faulty):
    def kernel(x, y):
        factor = y * 2 if is_faulty and 0 in y.stride() else y
        for row, other in zip(x, factor, strict=True):
            row.mul_(other)
        return x.clone()

    found = severities(kernel, lambda x, y: x * y, randn(4, 8), randn(4, 8), level="full", checks=["layout"])
    assert found == {("passed", "limit"), ("skipped", "limit"), *[("failed", "wrong")] * is_faulty}


def test_a_limit_does_not_hide_wrong_values():
    assert ("failed", "wrong") in severities(lambda x: x.float().exp() * 1.1, lambda x: x.exp(), randn(4, 64))


def test_raising_on_finite_values_or_with_a_cuda_error_fails():
    def positive_only(x):
        assert (x >= 0).all()
        return x.exp()

    def no_empty_grid(x):
        if not x.numel():
            raise RuntimeError("CUDA error: invalid configuration argument")
        return x.exp()

    for kernel in (positive_only, no_empty_grid):
        assert ("failed", "wrong") in severities(kernel, lambda x: x.exp(), torch.rand(4, 64))


def test_nested_arguments_keywords_and_several_outputs():
    Result = namedtuple("Result", "low high")

    def reference(pair, options, *, gain):
        return {"sum": pair[0] + options["bias"], "ends": Result(pair[1].amin(-1) * gain, None)}

    def kernel(pair, options, *, gain, slip=0):
        return {"ends": (pair[1].min(-1).values * gain + slip, None), "sum": options["bias"] + pair[0]}

    inputs = [randn(3, 8), randn(3, 8)], {"bias": randn(8), "mode": "any"}
    check(kernel, reference, *inputs, kwargs={"gain": 3.0})
    with pytest.raises(AssertionError, match="out_ends_low"):
        check(lambda *args, gain: kernel(*args, gain=gain, slip=1), reference, *inputs, kwargs={"gain": 3.0})


def test_an_update_in_place_is_an_output():
    def step(p, g):
        return p.sub_(g, alpha=0.1)

    p, g = torch.randn(4, 8), torch.randn(4, 8)
    before = p.clone()
    check(lambda p, g: (p.copy_(p - 0.1 * g), None)[1], step, p, g)
    with pytest.raises(AssertionError, match="new_p"):
        check(lambda p, g: p - 0.1 * g, step, p, g)
    assert torch.equal(p, before)


def test_a_module_in_training_has_its_buffers_judged_and_is_left_alone():
    reference, kernel = nn.BatchNorm1d(4), nn.BatchNorm1d(4, momentum=0.2)
    before = copy.deepcopy([each.state_dict() for each in (reference, kernel)])
    check(reference, reference, torch.randn(8, 4))
    with pytest.raises(AssertionError, match="new_running_mean"):
        check(kernel, reference, torch.randn(8, 4), checks=["forward"])
    torch.testing.assert_close([each.state_dict() for each in (reference, kernel)], before, rtol=0, atol=0)
    assert all(each.requires_grad and each.is_leaf and each.grad is None for each in kernel.parameters())


def test_a_tied_weight_gets_the_sum_of_its_gradients():
    def tied():
        module = nn.Sequential(nn.Embedding(20, 8), nn.Linear(8, 20, bias=False))
        module[1].weight = module[0].weight
        return module

    found = results(tied(), tied(), torch.randint(20, (5,)), checks=["gradient"])
    assert {each["status"] for each in found} == {"passed"}


class Gated(nn.Module):
    def __init__(self):
        super().__init__()
        self.gate, self.up = nn.Linear(8, 6, bias=False), nn.Linear(8, 6, bias=False)

    def forward(self, x):
        return F.silu(self.gate(x)) * self.up(x)


class FusedGated(nn.Module):
    def __init__(self):
        super().__init__()
        self.both = nn.Parameter(torch.zeros(12, 8))

    def forward(self, x):
        gate, up = (x @ self.both.T).chunk(2, -1)
        return F.silu(gate) * up


def test_a_fused_parameter_is_mapped_by_a_function():
    def joined(*names):
        return {"both": lambda state: torch.cat([state[f"{name}.weight"] for name in names])}

    x = torch.randn(5, 8)
    found = results(FusedGated(), Gated(), x, parameters=joined("gate", "up"))
    assert {each["status"] for each in found if each["check"] == "gradient"} == {"passed"}
    with pytest.raises(AssertionError):
        check(FusedGated(), Gated(), x, parameters=joined("up", "gate"), checks=["forward"])


@pytest.mark.parametrize("key", [lambda weight: weight._version, lambda weight: weight.data_ptr()])
def test_a_cache_of_a_weight_must_follow_its_version(key):
    class Packed(nn.Linear):
        mark = None

        def forward(self, x):
            if self.mark != key(self.weight):
                self.mark, self.packed = key(self.weight), self.weight.T.contiguous()
            return x @ self.packed + self.bias

    with torch.no_grad():
        found = severities(Packed(8, 4), nn.Linear(8, 4), torch.randn(5, 8))
    assert bool(found) == (key(torch.ones(1)) != 0)


def test_autocast_and_a_compiled_module_and_another_dtype():
    block = nn.Sequential(nn.Linear(8, 8), nn.GELU())
    with torch.autocast("cpu", BF16):
        check(block, block, torch.randn(4, 8), checks=["forward", "gradient"])
    check(torch.compile(block, backend="aot_eager"), block, torch.randn(4, 8), checks=["gradient"])
    found = results(block, block, torch.randn(4, 8), dtypes=["float32", BF16], checks=["forward"])
    assert {(each["dtype"], each["status"]) for each in found} == {("float32", "passed"), ("bfloat16", "passed")}


def test_the_example_is_judged_in_its_own_layout():
    seen = set()

    def kernel(x):
        seen.add((x.shape, x.stride(), float(x.sum()) if x.numel() else 0))
        return x + 1

    x = torch.randn(6, 20).T[::2]
    check(kernel, lambda x: x + 1, x, checks=["forward"])
    assert (x.shape, x.stride(), float(x.sum())) in seen


def test_an_op_that_is_random_only_in_training_is_judged_in_evaluation():
    x = torch.randn(4, 8, requires_grad=True)
    check(nn.LeakyReLU(0.2), nn.RReLU(0.1, 0.3).eval(), x)
    with pytest.raises(AssertionError):
        check(nn.LeakyReLU(0.1), nn.RReLU(0.1, 0.3).eval(), x, checks=["forward"])
    with pytest.raises(optest.OptestError, match="random numbers"):
        check(nn.LeakyReLU(0.2), nn.RReLU(0.1, 0.3), x.abs())


def test_keeps_adds_a_promise():
    check(lambda x: 0 - x, torch.neg, torch.randn(8, 8), level="full", checks=["special_values"])
    with pytest.raises(AssertionError, match="zeros of the wrong sign"):
        check(lambda x: 0 - x, torch.neg, torch.randn(8, 8), level="full", keeps=["signed_zero"])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"reference": nn.Dropout(), "inputs": (torch.ones(4),)}, "random numbers"),
        ({"reference": lambda x: x @ x[0, :2], "inputs": (torch.ones(4, 4),)}, "the reference raised RuntimeError"),
        ({"reference": lambda x: "x", "inputs": (torch.ones(4),)}, "gave str as out"),
        ({"reference": torch.exp}, "needs one example call"),
        ({"reference": torch.exp, "inputs": (1.0,)}, "has no tensor"),
        ({"reference": torch.exp, "inputs": (torch.ones(4),), "accuracy": "loose"}, "unknown accuracy"),
        ({"reference": torch.exp, "inputs": (torch.ones(4),), "ranges": {"y": (0, 1)}}, "unknown tensor 'y'"),
        ({"inputs": (torch.ones(4),)}, "goes with a `reference`"),
    ],
)
def test_what_gives_no_verdict_names_its_cause(arguments, cause):
    with pytest.raises(optest.OptestError, match=cause):
        optest.check(torch.exp, in_process=True, **arguments)


def test_a_tensor_that_stays_on_the_host_is_passed_as_a_copy_and_its_update_is_judged(monkeypatch):
    def step(x, count, by=1):
        return x * count.add_(by)

    monkeypatch.setattr("optest.ops.examples.reading.placement", lambda *_: Placement(on_host=frozenset({"count"})))
    inputs = randn(4, 8, grad=True), torch.tensor(3.0)
    check(step, step, *inputs)
    with pytest.raises(AssertionError, match="new_count"):
        check(lambda x, count: step(x, count.clone()), step, *inputs, checks=["forward"])


def test_a_reference_with_compiled_code_is_refused_before_it_gets_another_shape():
    seen = set()

    def reference(x):
        seen.add(x.shape)
        out = torch.empty_like(x)
        ctypes.memmove(out.data_ptr(), x.data_ptr(), x.nbytes)
        return out

    with pytest.raises(optest.OptestError, match="outside torch's operators"):
        check(torch.clone, reference, torch.randn(4, 8))
    assert seen == {(4, 8)}


def test_the_collector_is_left_as_it_was():
    before = gc.isenabled(), gc.get_freeze_count()
    check(torch.exp, torch.exp, torch.randn(4, requires_grad=True), checks=["zero_size"])
    assert (gc.isenabled(), gc.get_freeze_count()) == before


def sleep(x):
    time.sleep(600)


def spin(x):
    while True:
        x = x + 1


@pytest.mark.parametrize("hang", [sleep, spin])
def test_a_reference_that_hangs_on_the_example_gives_no_verdict(hang, monkeypatch):
    monkeypatch.setattr("optest.ops.deadlines.LEAST_SECONDS", 0)
    with pytest.raises(optest.OptestError, match=r"the reference gave no result in time \(at .*\n.*limit is 0.2 s"):
        check(torch.exp, hang, torch.ones(4), timeout=0.2, in_process=False)
    assert not torch._C._len_torch_dispatch_stack()


def test_a_shape_or_values_on_which_the_reference_hangs_are_left_out(monkeypatch, capsys):
    def reference(x):
        if x.shape == (33,):
            sleep(x)
        return spin(x) if x.isnan().all() or x.abs().sum() == 0 else x.exp()

    monkeypatch.setattr("optest.ops.deadlines.LEAST_SECONDS", 0)
    found = results(torch.exp, reference, randn(8), timeout=1, in_process=False, level="full", checks=["forward"])
    assert not any(each["case"].startswith("33-") for each in found)
    assert {each["case"] for each in found if each["status"] != "passed"} == {"8-all_zero"}
    assert "for which the reference gave no result in time" in capsys.readouterr().out


PROJECT = """
import sys, torch, optest
from kernels import Norm

try:
    example = torch.linspace(-2, 3, 256).view(4, 64).requires_grad_()
    optest.check(Norm(64), reference=torch.nn.RMSNorm(64, 1e-6), inputs=(example,), level=sys.argv[1], json="r.json",
                 reproduce="scripts")
except AssertionError:
    sys.exit(10)
"""
KERNELS = """
import torch

class Norm(torch.nn.RMSNorm):
    def forward(self, x):
        return x * (x.square().mean(-1, keepdim=True) + 1e-6).rsqrt() * self.weight.abs()
"""


def test_a_failure_gives_a_script_that_sees_the_fix_and_results_for_the_report_and_the_gate(
    tmp_path, run_optest, run_python, monkeypatch
):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    (tmp_path / "check.py").write_text(PROJECT)
    (tmp_path / "kernels.py").write_text(KERNELS)
    failed = run_python("check.py", "quick", imported=["optest", "torch"])
    assert failed.code == 10, failed.output
    script = min((tmp_path / "scripts").iterdir())
    assert "import optest" not in script.read_text()
    assert run_optest("report", "r.json", "--html", "r.html").code == 0
    (tmp_path / "kernels.py").write_text(KERNELS.replace(".abs()", ""))
    assert run_python(script, imported=["torch"]).code == 0
    assert run_python("check.py", "full", imported=["optest", "torch"]).code == 0
    assert run_optest("gate", "r.json", "--update").code == 0
    (tmp_path / "kernels.py").write_text(KERNELS)
    assert "kernels.py changed" in run_optest("gate", "r.json").output


SPEC = """
inputs:
  x: {shape: [M, N]}
  weight: {shape: [N]}
attrs: {eps: [1e-5]}
dtypes: [bfloat16]
reference: blocks.block(x, weight, eps)
grad: [x, weight]
kernels:
  torch: {forward: 'KERNEL(x.float(), weight.float(), eps).to(x.dtype)', double_backward: none}
"""
BLOCKS = """
import torch.nn.functional as F

def block(x, weight, eps):
    return F.gelu(F.layer_norm(x, x.shape[-1:], weight, None, eps))

def tanh_form(x, weight, eps):
    return F.gelu(F.layer_norm(x, x.shape[-1:], weight, None, eps), approximate="tanh")
"""


@pytest.mark.parametrize(("kernel", "code"), [("blocks.block", 0), ("blocks.tanh_form", 1)])
def test_a_spec_may_name_a_torch_reference(kernel, code, tmp_path, run_optest):
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs" / "block.yaml").write_text(SPEC.replace("KERNEL", kernel))
    (tmp_path / "blocks.py").write_text(BLOCKS)
    (tmp_path / "pyproject.toml").write_text("[tool.optest]\n")
    run = run_optest("run", "--level", "quick", "--device", "cpu", imported=["torch"])
    assert run.code == code, run.output


def through_fp8(x):
    return x.clamp(-400, 400).to(torch.float8_e4m3fn).float()


def quantised(x):
    return (x / 0.03).round().clamp(-128, 127).to(torch.int8)


class FussyBackward(torch.autograd.Function):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return x * 3

    @staticmethod
    def backward(context, upstream):
        assert context.saved_tensors[0].abs().sum() < 100 * upstream.numel() + 1
        return upstream * 3


def static_output(x, buffers={}):  # noqa: B006 - the fault
    out = buffers.setdefault(x.shape, torch.empty(x.shape)).copy_(x * 3)
    x.zero_() if x.is_contiguous() else None
    return out


def keyed_on_one_weight(x, weight, scale):
    if getattr(weight, "seen", None) != weight._version:
        weight.seen, weight.folded = weight._version, weight * scale
    return x.mul_(weight.folded).clone()


@dataclasses.dataclass(frozen=True)
class Meta:
    weight: torch.Tensor


EXCUSABLE = {
    "a scale beside a cast to fp8": lambda: (lambda x: through_fp8(x) * 1.05, through_fp8, torch.randn(8, 64)),
    "a code far from a near tie": lambda: (lambda x: quantised(x) * (quantised(x).abs() < 64), quantised, randn(8, 64)),
    "a mask of ones": lambda: (lambda x, m: x * 1, lambda x, m: x * m, torch.randn(4, 8), torch.ones(4, 8).long()),
    "a zero point of zeros": lambda: (lambda x, z: x * 1, torch.sub, torch.randn(4, 8), torch.zeros(8).int()),
    "a backward that comes and goes": lambda: (
        lambda x: (x * 3).detach() if x.shape[-1] % 2 else x * 3,
        lambda x: x * 3,
        randn(4, 64, grad=True),
    ),
    "a backward that refuses values": lambda: (FussyBackward.apply, lambda x: x * 3, randn(256, 512, grad=True)),
    "a static output beside scratch": lambda: (static_output, lambda x: x * 3, torch.randn(4, 8)),
    "a stale cache beside scratch": lambda: (
        keyed_on_one_weight,
        lambda x, weight, scale: x * (weight * scale),
        torch.randn(4, 8),
        *torch.randn(2, 8),
    ),
    "a tensor in a dataclass": lambda: (
        lambda x, meta: x * 1,
        lambda x, meta: x * meta.weight,
        torch.randn(4, 8),
        Meta(torch.ones(8)),
    ),
}


@pytest.mark.parametrize("fault", EXCUSABLE)
def test_no_excuse_stretches_over_a_fault(fault):
    assert ("failed", "wrong") in severities(*EXCUSABLE[fault](), level="full", checks=["forward", "gradient"])


def test_a_narrow_compute_type_leaves_its_range_judged():
    with pytest.raises(AssertionError):
        check(lambda x: torch.where(x.abs() > 16, 0, x * x), lambda x: x * x, torch.randn(8, 64), compute="float16")


def test_a_large_example_leaves_room_for_the_small_cases(monkeypatch):
    monkeypatch.setattr("optest.cases.nearby._CHECK_WORK", 1)
    found = results(torch.exp, lambda x: x.exp(), torch.randn(256, 512), level="full", checks=["forward"])
    assert len(found) == 12


def test_a_parameter_that_the_kernel_lacks_gives_no_verdict():
    with pytest.raises(optest.OptestError, match="the kernel has no bias"):
        check(nn.LayerNorm(8, bias=False), nn.LayerNorm(8), torch.randn(4, 8))


def test_a_module_that_closes_over_itself_gets_the_new_values():
    class Scaled(nn.Module):
        def __init__(self):
            super().__init__()
            self.weight = nn.Parameter(torch.ones(8))
            self.scale = lambda x: x * self.weight

        def forward(self, x):
            return self.scale(x)

    assert not severities(Scaled(), Scaled(), torch.randn(4, 8))


def test_a_reference_that_raises_in_its_own_dtype_passes_against_itself():
    def lookup(x, table):
        return table[(x.sigmoid() * 15.99).long()]

    check(lookup, lookup, randn(4, 8), randn(16), checks=["forward"], level="full")


def test_a_fused_backward_need_not_cancel_its_errors_as_autograd_does():
    def spelled_out(x):
        powers = (x - x.amax(-1, keepdim=True)).exp()
        return powers / powers.sum(-1, keepdim=True)

    x = torch.randn(8, 16, requires_grad=True)
    check(lambda x: x.softmax(-1), spelled_out, x, level="full", checks=["gradient"], accuracy="strict")
