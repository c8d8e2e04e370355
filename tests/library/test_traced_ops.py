"""The library's ops take their budgets from the tape, and so do the specs that extend them."""

import pytest

KERNELS = """
    import torch
    import torch.nn.functional as F

    def with_gradient_times(x, factor):
        return x.detach() + (x - x.detach()) * factor

    def one_wrong_element(x, weight, bias, eps):
        factor = torch.ones(x.shape).flatten()
        factor[x.numel() // 3 :][:1] = 1.001 if x.numel() > 100 else 1
        return F.layer_norm(with_gradient_times(x, factor.view(x.shape)), x.shape[-1:], weight, bias, eps)

    def composed_backward(x):
        return (x.float().detach().erf() + (x.erf() - x.erf().detach()).float()).to(x.dtype)

    def mean_of_nothing_is_zero(x, axis, keepdim):
        return x.mean(axis, keepdim).nan_to_num()
"""


@pytest.fixture
def failures(make_suite, run_optest):
    def run(op, kernel, check, dtype, more=""):
        spec = f"extends: {op}\n{more}\nkernels: {{torch: '{kernel}'}}"
        make_suite({"pyproject.toml": "[tool.optest]", "kernels.py": KERNELS, "specs/own.yaml": spec})
        run = run_optest("run", "--device", "cpu", "--check", check, "--dtype", dtype, "--level", "quick")
        assert any(each["status"] == "passed" for each in run.results), run.output
        return {each["subject"] for result in run.results for each in result.get("findings", ())}

    return run


def test_one_wrong_element_of_a_gradient_is_found(failures):
    assert failures("layer_norm", "kernels.one_wrong_element(x, weight, bias, eps)", "gradient", "float32") == {
        "grad_x"
    }


def test_a_strict_kernel_may_compose_its_backward_of_16_bit_steps(failures):
    assert failures("erf", "kernels.composed_backward(x)", "gradient", "bfloat16") == set()


def test_a_nan_that_the_reference_makes_is_due(failures):
    assert failures("mean", "kernels.mean_of_nothing_is_zero(x, axis, keepdim)", "zero_size", "float32") == {"out"}


@pytest.mark.parametrize(
    "hint",
    ["accumulates: 1", "tolerance: {float16: {rtol: 0.01, atol: 0.01, reason: a table}}", "tolerance: {floor: 1e-30}"],
)
def test_a_hint_in_a_child_does_not_lose_what_the_tape_knows(hint, failures):
    kernel = "torch.nn.functional.gelu(x, approximate=approximate)"
    assert failures("gelu", kernel, "forward", "float32", hint) == set()


@pytest.mark.parametrize(("angle", "status"), [(15707.963268, "passed"), (15707.0, "failed")])
def test_an_infinity_has_either_sign_only_where_rounding_decides_its_factor(angle, status, make_suite, run_optest):
    spec = f"""
        inputs:
          x: {{make: "np.array([inf, 0])"}}
          y: {{make: np.ones(2)}}
        dtypes: [float32]
        reference: x * np.sin(y * {angle})
        kernels:
          torch: -x * np.sin({angle})
    """
    make_suite({"pyproject.toml": "[tool.optest]", "specs/own.yaml": spec})
    run = run_optest("run", "--device", "cpu", "--check", "forward", "--level", "quick")
    assert run.statuses == {status}, run.output


@pytest.mark.parametrize(("held_in", "status"), [("torch.float32", "passed"), ("dtype", "failed")])
def test_native_accuracy_does_not_excuse_an_angle_in_16_bits(held_in, status, make_suite, run_optest):
    spec = f"""
        inputs:
          x: {{make: np.ones(64)}}
          positions: {{dtype: int64, make: "np.arange(4000, 4064)"}}
        dtypes: [bfloat16]
        reference: x * np.cos(positions * 0.3)
        kernels:
          torch:
            forward: x * (positions * 0.3).to({held_in}).cos().to(dtype)
            accuracy: native
    """
    make_suite({"pyproject.toml": "[tool.optest]", "specs/own.yaml": spec})
    run = run_optest("run", "--device", "cpu", "--check", "forward", "--level", "quick")
    assert run.statuses - {"skipped"} == {status}, run.output


def test_a_float32_gradient_of_a_16_bit_case_may_not_lean(make_suite, run_optest):
    spec = """
        dims: {N: {max: 70}}
        inputs: {x: {shape: [N]}, y: {shape: [N], dtype: float32}}
        dtypes: [bfloat16]
        reference: np.cumsum(x * np.exp(np.tanh(y)))
        grad: [y]
        kernels: {torch: "(x * kernels.with_gradient_times(y, 1.012).tanh().exp()).cumsum(0).to(dtype)"}
    """
    make_suite({"pyproject.toml": "[tool.optest]", "kernels.py": KERNELS, "specs/own.yaml": spec})
    run = run_optest("run", "--device", "cpu", "--check", "gradient")
    found = {(each["kind"], each["subject"]) for result in run.results for each in result.get("findings", ())}
    assert ("scale", "grad_y") in found, run.output


@pytest.mark.parametrize(("error", "status"), [(0, "passed"), (64, "failed")])
def test_a_native_kernel_may_lose_each_small_term_to_a_large_one(error, status, make_suite, run_optest):
    spec = f"""
        inputs:
          x: {{shape: [4096], make: "np.resize([300.0, -300.0], 4096) + 2 * np.rint(8 * x)"}}
          y: {{shape: [4096], make: "np.full(4096, 0.375)"}}
        dtypes: [bfloat16]
        reference: (x + y).sum()
        kernels: {{torch: {{forward: "(x + y).sum() - 100 * {error}", accuracy: native}}}}
    """
    make_suite({"pyproject.toml": "[tool.optest]", "specs/own.yaml": spec})
    run = run_optest("run", "--device", "cpu", "--check", "forward", "--where", "values == 'normal'", "--in-process")
    assert {each["status"] for each in run.results} - {"skipped"} == {status}, run.output
