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
    sound, limited, *_ = run.results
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
