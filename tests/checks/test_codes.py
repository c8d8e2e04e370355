"""Quantisers and low-bit dtypes, from a user's spec to a reproducer."""

import pytest

REFERENCE = """
    import numpy as np

    def mx(x):
        blocks = x.reshape(len(x), x.shape[1] // 32, 32)
        largest = np.abs(blocks).max(-1)
        scale = np.ldexp(1.0, np.where(largest > 0, np.frexp(largest)[1] - 3, -127))
        return (blocks / scale[..., None]).reshape(x.shape), scale

    def by_row(x):
        scale = np.maximum(np.abs(x).max(-1, keepdims=True), 1e-4) / 448
        return x / scale, scale
"""
KERNELS = """
    import torch

    NUMBERS = torch.tensor([0, 0.5, 1, 1.5, 2, 3, 4, 6])
    TIES = (NUMBERS[1:] + NUMBERS[:-1]) / 2

    def to_fp4(x, away=False):
        below, above = (torch.bucketize(x.abs().contiguous(), TIES, right=each) for each in (False, True))
        return (torch.where(away | (below % 2 == 1), above, below) + 8 * (x < 0)).to(torch.uint8)

    def mx(x, away=False, swapped=False, padding=0, scales=torch.float8_e8m0fnu, bias=127):
        blocks = x.float().unflatten(1, (-1, 32))
        largest = blocks.abs().amax(-1)
        exponent = torch.where(largest > 0, largest.frexp()[1] - 3, -127)
        codes = to_fp4(blocks.double() / 2.0 ** exponent[..., None].double(), away).flatten(1)
        low, high = codes[:, swapped::2], codes[:, 1 - swapped :: 2]
        rows, columns = exponent.shape
        padded = torch.nn.functional.pad(exponent + bias, (0, -columns % 4, 0, -rows % 8), value=padding)
        tiles = padded.view(-1, 8, padded.shape[1] // 4, 4).transpose(1, 2).reshape(padded.shape)
        return (low | high << 4).view(torch.float4_e2m1fn_x2), tiles.to(torch.uint8).view(scales)

    def by_row(x, inverse=False, through=torch.float32):
        scale = x.float().abs().amax(-1, keepdim=True).clamp_min(1e-4) * (1 / 448)
        scaled = x.float() * (1 / scale) if inverse else x.float() / scale
        return scaled.to(through).clamp(-448, 448).to(torch.float8_e4m3fn), scale
"""
QUANTISER = """
    dims: {{M: {{min: 1, max: 9}}, K: {{min: 1, max: 130, multiple: 32}}}}
    inputs:
      x: {{shape: [M, K]}}
    dtypes: [bfloat16]
    outputs:
      q:
        format: {format}
    reference: reference.rules.{rule}(x)
    kernels:
      torch: kernels.{rule}(x, {options})
"""
FORMATS = {"mx": "mxfp4(scale_layout='8x4')", "by_row": "fp8_group(block=(1, -1))"}


@pytest.fixture
def run(make_suite, run_optest):
    def judged(spec, *flags):
        files = {"reference/rules.py": REFERENCE, "kernels.py": KERNELS, "specs/op.yaml": spec}
        make_suite({"pyproject.toml": "[tool.optest]", **files})
        return run_optest("run", "--device", "cpu", "--check", "forward", *flags)

    return judged


def quantiser(rule, options=""):
    return QUANTISER.format(format=FORMATS[rule], rule=rule, options=options)


@pytest.mark.parametrize(("rule", "options"), [("mx", ""), ("by_row", "inverse=True")])
def test_sound_quantisers_pass_whichever_way_their_near_ties_fall(run, rule, options):
    finished = run(quantiser(rule, options))
    assert finished.statuses == {"passed"}, finished.output


@pytest.mark.parametrize(
    ("rule", "options", "subject"),
    [
        ("mx", "away=True", "q_codes"),
        ("mx", "padding=255", "q_scales"),
        ("by_row", "through=torch.float16", "q_codes"),
    ],
)
def test_a_wrong_code_fails(run, rule, options, subject):
    finished = run(quantiser(rule, options), "--level", "quick")
    assert {each["subject"] for result in finished.results for each in result.get("findings", ())} == {subject}


def test_scales_may_come_as_bytes(run):
    finished = run(quantiser("mx", "scales=torch.uint8"), "--level", "quick")
    assert finished.statuses == {"passed"}, finished.output


@pytest.mark.parametrize(("others", "options"), [("", "swapped=True"), ("scales=torch.uint8, ", "bias=126")])
def test_a_script_unpacks_the_codes_that_it_checks(run, run_python, tmp_path, others, options):
    run(quantiser("mx", others + options), "--case", "1x32-normal", "--reproduce", "scripts")
    script = min((tmp_path / "scripts").glob("*.py"))
    assert "AssertionError: got" in run_python(script, imported=["torch"]).output
    script.write_text(script.read_text().replace(options, ""))
    assert run_python(script, imported=["torch"]).code == 0


ELEMENTS = """
    inputs:
      x: {{shape: [N], dtype: {dtype}}}
    dtypes: [float32]
    reference: x * 1.0
    tolerance: exact
    kernels:
      torch: "{kernel}"
"""


@pytest.mark.parametrize(
    ("dtype", "kernel"),
    [
        ("e2m1", "torch.cat([kernels.NUMBERS, -kernels.NUMBERS])[x.long()]"),
        *((each, "x.float()") for each in ("e8m0", "e4m3fnuz", "int4")),
    ],
)
def test_low_bit_inputs_reach_a_kernel(run, dtype, kernel):
    finished = run(ELEMENTS.format(dtype=dtype, kernel=kernel), "--level", "quick")
    assert finished.statuses == {"passed"}, finished.output


@pytest.mark.parametrize(("away", "statuses"), [(False, {"passed"}), (True, {"passed", "failed"})])
def test_an_fp4_output_is_a_code_in_each_byte(run, away, statuses):
    spec = f"""
        inputs: {{x: {{shape: [N]}}}}
        dtypes: [float32]
        outputs: {{out: {{dtype: fp4}}}}
        reference: x
        tolerance: exact
        kernels:
          torch: kernels.to_fp4(x, {away})
    """
    assert run(spec).statuses == statuses


@pytest.mark.parametrize(("mask", "statuses"), [(-1, {"passed"}), (15, {"failed"})])
def test_an_unpacked_code_must_be_right_in_all_its_byte(run, mask, statuses):
    spec = f"""
        inputs: {{x: {{shape: [M, K], range: [-7, -1]}}}}
        dtypes: [float32]
        outputs:
          q:
            format: fp8_group(element="int4", block=(-1, -1))
        reference: (x, np.ones((1, 1)))
        kernels:
          torch: (x.round().char() & {mask}, torch.ones(1, 1))
    """
    assert run(spec, "--case", "3x5-normal").statuses == statuses


def test_native_accuracy_does_not_let_a_kernel_compute_in_fp4(run):
    spec = ELEMENTS.format(dtype="e2m1", kernel="kernels.NUMBERS[x.long() % 8]").replace("exact", "native")
    assert run(spec, "--case", "3-negative").statuses == {"failed"}


@pytest.mark.parametrize(
    ("dtype", "reference", "kernel", "is_sound"),
    [
        ("fp4", "x / 0.7", "kernels.to_fp4(x * (1 / 0.7))", True),
        ("fp4", "x / 0.7", "kernels.to_fp4(x * 1.43)", False),
        ("e8m0", "2 ** np.floor(x)", "(2 ** x.floor()).to(torch.float8_e8m0fnu)", True),
        ("e8m0", "2 ** np.ceil(x)", "(2 ** x.round()).to(torch.float8_e8m0fnu)", False),
    ],
)
def test_a_coarse_output_may_be_the_next_code_only_at_a_near_tie(run, dtype, reference, kernel, is_sound):
    spec = f"""
        inputs: {{x: {{shape: [N]}}}}
        dtypes: [float32]
        outputs: {{out: {{dtype: {dtype}}}}}
        reference: {reference}
        cases:
          - {{x: {{values: [0.175, 0.525, 0.875, 1.225, 1.75, 2.45, 3.5, 0.1749, 1.2, nan]}}}}
        kernels:
          torch: {kernel}
    """
    finished = run(spec, "--where", "N == 10")
    assert ("failed" not in finished.statuses and "passed" in finished.statuses) == is_sound, finished.output
    assert finished.code == (not is_sound)


def test_a_script_reads_a_low_bit_output_of_a_c_kernel(make_suite, run_optest, run_python, tmp_path):
    spec = """
        inputs: {x: {shape: [N]}}
        dtypes: [int4]
        reference: x
        kernels:
          c: {source: copy.c, forward: "copy(x, out, N)"}
    """
    source = "void copy(const signed char* x, signed char* out, long n) { while (n--) out[n] = x[n] ^ 1; }"
    make_suite({"pyproject.toml": "[tool.optest]", "specs/op.yaml": spec, "copy.c": source})
    run_optest("run", "--device", "cpu", "--check", "forward", "--case", "3-normal", "--reproduce", "scripts")
    assert "AssertionError: got" in run_python(min((tmp_path / "scripts").glob("*.py"))).output
