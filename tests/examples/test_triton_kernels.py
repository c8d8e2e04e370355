"""The two Triton examples, whole on a GPU and in part in the interpreter, and copies with planted faults."""

import importlib.util
import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
ON_EACH_DEVICE = pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
pytestmark = pytest.mark.skipif(not importlib.util.find_spec("triton"), reason="Triton is not installed")


@pytest.fixture
def copy_of(tmp_path):
    def copy(example, file=None, old="", new=""):
        shutil.copytree(EXAMPLES / example, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("generated*"))
        if file:
            text = (tmp_path / file).read_text()
            assert old in text
            (tmp_path / file).write_text(text.replace(old, new))

    return copy


@pytest.fixture
def run_on(run_optest):
    def run(device, *arguments):
        hidden = {"CUDA_VISIBLE_DEVICES": ""} if device == "cpu" else {}
        finished = run_optest("run", *arguments, "--device", device, env=hidden)
        print(finished.output)
        return finished

    return run


@pytest.mark.gpu
@pytest.mark.parametrize("example", ["triton_rows", "attention_and_moe"])
def test_the_whole_example_passes_on_a_gpu(example, copy_of, run_python):
    copy_of(example)
    finished = run_python("-m", "pytest", "-n", "6")
    print(finished.output)
    assert finished.code == 0


SMALL = {
    "triton_rows": "x.size <= 15 or (values == 'normal' and x.size < 4000)",
    "attention_and_moe": "values in ('normal', 'ties', 'nan_tail') and check != 'zero_size' and size < 2000",
}
FEW = "--check", "gradient", "--where", "values == 'normal' and size < 2000"


@pytest.mark.parametrize("is_whole", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["few", "all"])
@pytest.mark.parametrize("example", SMALL)
def test_small_cases_pass_in_the_interpreter(example, is_whole, copy_of, run_on):
    copy_of(example)
    cases = ("--where", SMALL[example]) if is_whole else FEW
    finished = run_on("cpu", "--dtype", "float16", *cases, "--level", "quick")
    assert finished.code == 0
    passed = {(each["op"], each["check"]) for each in finished.results if each["status"] == "passed"}
    assert len({op for op, check in passed if check == "gradient"}) == 2


def test_no_example_sets_a_tolerance_by_hand():
    specs = list(EXAMPLES.glob("*/specs/*.yaml"))
    assert specs
    assert [path for path in specs if "rtol" in path.read_text() or "atol" in path.read_text()] == []


STORE = "values, columns < n)"
TRUNCATED = "(values.to(tl.int32, bitcast=True) & -8192).to(tl.float32, bitcast=True), columns < n)"


@ON_EACH_DEVICE
@pytest.mark.parametrize(
    ("new", "diagnosis"),
    [
        ("values, columns < n // 8 * 8)", "never written"),
        ("values, columns <= n)", "out-of-bounds write: 1 element past the end"),
        (TRUNCATED, "biased toward zero"),
    ],
    ids=["dropped_tail", "out_of_bounds", "truncation"],
)
def test_a_faulty_store_gets_its_diagnosis(device, new, diagnosis, copy_of, run_on):
    copy_of("triton_rows", "row_kernels.py", STORE, new)
    finished = run_on(device, "triton_softmax", "--dtype", "float16", "--case", "3x1031-normal")
    assert finished.code == 1
    assert diagnosis in finished.output


@ON_EACH_DEVICE
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("depth**-0.5", "1.02 * depth**-0.5"),
        ("weighted / total[:, None]", "1.02 * weighted / total[:, None]"),
        ("tl.trans(keys)) * scale", "tl.trans(keys)).to(keys.dtype).to(tl.float32) * scale"),
    ],
    ids=["logits_2_percent", "output_2_percent", "16_bit_logits"],
)
def test_faulty_attention_fails_on_its_output(device, old, new, copy_of, run_on):
    copy_of("attention_and_moe", "flash.py", old, new)
    dtype = "bfloat16" if device == "cuda" else "float16"
    where = "values in ('normal', 'ascending') and S <= 4 and D == 64 and B * H > 4"
    finished = run_on(device, "flash_attention", "--dtype", dtype, "--check", "forward", "--where", where)
    assert finished.code == 1
    # Many kernels return no log-sum-exp, so the fault must show without it.
    assert any(each["subject"] == "out" for result in finished.results for each in result.get("findings", ()))


def test_routing_to_the_wrong_expert_fails(copy_of, run_on):
    copy_of("attention_and_moe", "moe.py", "scores.topk(", "scores.abs().topk(")
    finished = run_on("cpu", "mixture_of_experts", "--dtype", "float16", "--check", "forward", "-x")
    assert finished.code == 1
    assert "over budget" in finished.output


PLAIN_SOFTMAX = """
    import torch, triton, triton.language as tl

    @triton.jit
    def kernel(x, out, n, BLOCK: tl.constexpr):
        columns = tl.arange(0, BLOCK)
        at = tl.program_id(0) * n + columns
        row = tl.load(x + at, columns < n, -float("inf")).to(tl.float32)
        weights = tl.exp(row - tl.max(row))
        tl.store(out + at, weights / tl.sum(weights), columns < n)

    def softmax(x):
        rows, n = x.shape
        out = torch.empty_like(x)
        if x.numel():
            kernel[(rows,)](x, out, n, triton.next_power_of_2(n))
        return out
"""


@ON_EACH_DEVICE
def test_one_command_gives_a_plain_softmax_a_fair_verdict(device, make_suite, run_optest):
    make_suite({"mine.py": PLAIN_SOFTMAX})
    where = "contiguous and ndim == 2 and not grad" + (" and x.shape[0] < 9" if device == "cpu" else "")
    flags = "--kernel", "mine:softmax", "--dtype", "float16", "--where", where, "--device", device
    flags += ("--level", "quick") * (device == "cpu")
    finished = run_optest("run", "softmax", *flags, env={"TRITON_INTERPRET": "1"} if device == "cpu" else {})
    assert finished.code == 0, finished.output
    assert {each["check"] for each in finished.results} - {"large"} == {
        "forward",
        "special_values",
        "zero_size",
        "layout",
        "execution",
    }


@pytest.mark.gpu
def test_five_lines_give_a_plain_softmax_a_fair_verdict(make_suite, run_optest):
    spec = """
        extends: softmax
        dtypes: [float32, bfloat16]
        kernels:
          torch: {forward: mine.softmax(x), backward: none, where: contiguous and ndim == 2}
    """
    make_suite({"mine.py": PLAIN_SOFTMAX, "specs/mine.yaml": spec})
    finished = run_optest("run")
    assert finished.code == 0, finished.output
