"""Kernels that go wrong only past a million elements."""

import math

import pytest

# Rows of the first are independent, so it is tiled. Those of the second become columns, so it is drawn.
OPS = {"tiled": "2 * x", "drawn": "2 * x.T"}
KERNELS = """
    def limited(out):
        out = out.copy()
        out.reshape(-1)[2**20 :] = 0
        return out
"""


@pytest.mark.parametrize("op", OPS)
def test_the_large_case_shows_a_limit_and_says_where_it_is(op, numpy_suite, run_optest):
    call = OPS[op]
    spec = f"inputs: {{x: {{shape: [M, N]}}}}\ndtypes: [float32]\nreference: {call}\nkernels:\n"
    kernels = {"sound": call, "limited": f"mine.limited({call})", "negated": f"-({call})"}
    if op == "drawn":  # a second failure of this size would only take time
        del kernels["negated"]
    spec += "".join(f"  {name}: {{backend: numpy, forward: '{each}'}}\n" for name, each in kernels.items())
    numpy_suite({"specs/op.yaml": spec, "mine.py": KERNELS})
    run = run_optest("run", "--check", "large", "--reproduce", "scripts")
    sound, limited = (next(each for each in run.results if each["kernel"] == name) for name in ("sound", "limited"))
    shape = list(map(int, sound["case"].split("-")[0].split("x")))[:: -1 if op == "drawn" else 1]
    size = math.prod(shape)
    assert (sound["status"], sound["judged"], size >= 2**22) == ("passed", size, True)
    assert f"{size - 2**20:,} of {size:,} elements" in limited["message"]
    if op == "drawn":
        rows = limited["picture"]["map"]
        assert (limited["picture"]["shape"], set(rows[0]), "." in rows[-1]) == (shape, {"."}, False)
    else:  # three tiles are no picture of the whole
        assert "picture" not in limited
        assert "the first 1,048,576" in limited["message"]
        # A fault that needs no large tensor shrinks as any other does.
        assert "not for numpy\n    x = [[1.0]]" in run.output, run.output
    assert "too large to write into a script" in run.output


@pytest.mark.parametrize(
    ("op", "kernel", "message"),
    [
        ("relu", "x.relu_()", "changed"),
        ("relu", "(x.relu(), x[len(x) // 2].zero_())[0]", "changed"),
        ("relu", "x.relu() * (1 + (x.shape[-1] % 8 == len(x) % 8 == 0))", "differ"),
        ("matmul", "x @ y * (1 + (len(x) * y.shape[1] > 2**20))", "over budget"),
    ],
)
def test_a_fault_of_large_tensors_alone_fails(op, kernel, message, run_optest):
    run = run_optest("run", op, "--kernel", kernel, "--dtype", "float32", "--check", "large", "--device", "cpu")
    assert (run.code, message in run.output) == (1, True), run.output


@pytest.mark.parametrize(
    ("made", "is_valid"),
    [
        ("{shape: [T], make: np.sort(y)}", "(np.diff(y) >= 0).all()"),
        ("{dtype: int64, make: 'rng.multinomial(T, [0.5, 0.5])'}", "y.sum() == len(x)"),
    ],
)
def test_what_make_builds_holds_in_a_large_case(made, is_valid, numpy_suite, run_optest):
    spec = f"inputs:\n  x: {{shape: [T, N]}}\n  y: {made}\ndtypes: [float32]\nreference: 2 * x\n"
    numpy_suite({"specs/op.yaml": f"{spec}kernels:\n  numpy: x * (2 if {is_valid} else 3)\n"})
    assert run_optest("run", "--check", "large").statuses == {"passed"}
