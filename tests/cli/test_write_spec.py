"""A first run leads with the real fault, and `--write-spec` leaves only that."""

import pytest

KERNELS = """
import torch

def picky_rms_norm(x, weight, eps):
    if x.dtype == torch.float64 or not x.is_contiguous() or not 0 < x.shape[-1] <= 2048 or not x.numel():
        raise ValueError("no such case")
    x = x.detach()
    scale = (x.square().mean(-1, True) + eps).sqrt()
    out = (x / scale * weight.detach()).float()
    x.zero_()
    return out

def faulty_rms_norm(x, weight, eps):
    out = picky_rms_norm(x, weight, eps)
    return out if weight.is_contiguous() else out + 1

def tanh_gelu(x):
    return torch.nn.functional.gelu(x, approximate="tanh")
"""
CHECKS = [word for each in ("forward", "layout", "zero_size", "gradient") for word in ("--check", each)]
RUN = "run", "rms_norm", "--dtype", "bfloat16,float64", *CHECKS


@pytest.fixture(autouse=True)
def kernels(make_suite):
    make_suite({"mine.py": KERNELS})


def test_the_fault_leads_the_limits_follow_and_the_spec_leaves_only_the_fault(run_optest, tmp_path):
    first = run_optest(*RUN, "--kernel", "mine:faulty_rms_norm", "--write-spec", "specs/my_norm.yaml")
    lines = first.output[first.output.index("Wrong:") :].splitlines()
    assert first.code == 1
    assert "out is over budget" in lines[1]
    assert "only when weight is not contiguous" in lines[2]
    assert first.output.index("Wrong:") < first.output.index("Limits")
    assert first.output.count("changed its input x") == first.output.count("has dtype float32") == 1
    written = (tmp_path / "specs/my_norm.yaml").read_text()
    for line in ("scratch: [x]", "wider: [out]", "backward: none"):
        assert f"    {line}\n" in written
    later = run_optest("run", "my_norm", "--dtype", "bfloat16", *CHECKS)
    failed = [each for each in later.results if each["status"] == "failed"]
    assert failed and all(each["severity"] == "wrong" for each in failed)


def test_the_spec_of_a_kernel_that_only_has_limits_is_green(run_optest, tmp_path):
    assert run_optest(*RUN, "--kernel", "mine:picky_rms_norm", "--write-spec", "specs/my_norm.yaml").code == 1
    later = run_optest("run", "my_norm", *CHECKS, "--dtype", "bfloat16")
    assert later.code == 0, later.output + (tmp_path / "specs/my_norm.yaml").read_text()
    assert len(later.results) > 80


def test_a_spec_of_ones_own_is_copied_and_an_edited_file_is_not_replaced(run_optest, make_suite, tmp_path):
    spec = "aliases: [dup]\ninputs:\n  x: {shape: [N]}\ndtypes: [float32]\n"
    spec += "kernels:\n  torch: x.double() if len(x) > 1 else x * 1\nreference: x\n"
    known = "issues:\n  widens: {ops: [same], findings: [dtype], versions: '>=2', cause: It returns float64.}\n"
    make_suite({"specs/same.yaml": spec, "known_issues/torch.yaml": known})
    writing = "run", "same", "--level", "quick", "--write-spec", "specs/wide.yaml"
    assert run_optest(*writing).code == 0
    assert run_optest("run", "wide", "--level", "quick").code == 0
    (path := tmp_path / "specs/wide.yaml").write_text(edited := path.read_text().replace("[N]", "[M]"))
    refused = run_optest(*writing)
    assert (refused.code, path.read_text()) == (2, edited)
    assert "will not replace" in refused.output


def test_a_wider_output_still_has_its_values_judged(run_optest, make_suite):
    kernels = "kernels: {torch: {forward: x.double() + 1, wider: [out]}}"
    make_suite({"specs/same.yaml": f"inputs: {{x: {{shape: [N]}}}}\ndtypes: [float32]\nreference: x\n{kernels}"})
    finished = run_optest("run", "--level", "quick", "--check", "forward")
    assert {each["kind"] for result in finished.results for each in result.get("findings", ())} == {"inaccurate"}


def test_another_value_of_an_attr_that_explains_the_failures_is_named(run_optest):
    finished = run_optest("run", "gelu", "--kernel", "mine:tanh_gelu", "--dtype", "float32", "--level", "quick")
    assert "its results are those for approximate=" in finished.output


def test_a_value_that_gives_another_shape_explains_no_gradient(run_optest):
    wrong = "2 * torch.nn.functional.gaussian_nll_loss(x, target, var, full, eps, reduction)"
    finished = run_optest("run", "gaussian_nll_loss", "--kernel", wrong, "--dtype", "fp32", "--case", "3x5-normal-grad")
    assert (finished.code, "IndexError" in finished.output) == (1, False), finished.output


def test_accuracy_and_promises_can_be_chosen_on_the_command_line(run_optest, tmp_path):
    rounding = "run", "silu", "--kernel", "x * x.sigmoid()", "--dtype", "bfloat16", "--check", "forward"
    assert "Imprecise" in run_optest(*rounding, "--write-spec", "specs/rounding.yaml").output
    assert "    accuracy: native\n" in (tmp_path / "specs/rounding.yaml").read_text()
    (tmp_path / "specs/rounding.yaml").unlink()
    assert run_optest(*rounding, "--accuracy", "native").code == 0
    unsigned = "run", "neg", "--kernel", "0 - x", "--dtype", "float32", "--check", "special_values"
    finished = run_optest(*unsigned, "--keeps", "signed_zero")
    assert "--keeps signed_zero" in finished.output
