"""Each pattern is named for the fault that has it, and for no fault that only looks like it."""

import re

import pytest

KERNELS = """
    import numpy as np

    def tail(x):
        out = np.array(2 * x).reshape(-1)
        out[out.size // 16 * 16 :] = 0
        return out.reshape(x.shape)

    def limit(x):
        return np.array(2 * x + (x.size > 512), x.dtype)

    def strides(x):
        return np.array(2 * x.ravel("K")).reshape(x.shape)

    def factor(x):
        return np.array(x * 2.01, x.dtype)

    def truncated(x):
        return 2 * (np.array(x).view("uint32") & 0xFFFFF000).view("float32")

    def rare_value(x):
        return np.array(np.where(abs(abs(x) - 3.5) < 0.3, 0, 2 * x))

    def rounded(x):
        return np.array(2 * x.astype("float16").astype("float32"))

    def shifted(x):
        return np.array(2 * x + 0.01, x.dtype)

    def narrow(x):
        return np.cumsum(x, -1, dtype=x.dtype)[:, -1]

    def last_dropped(x):
        return x[:, :-1].sum(-1, dtype="float32").astype(x.dtype)
"""
DOUBLING = {
    "tail": "only in the tail of the tensor, after its last whole block of 16",
    "limit": r"fails only with 5\d\d elements or more",
    "strides": "fails only in the layouts? transposed.*never in contiguous",
    "factor": r"1\.005 times what they should be",
    "truncated": "lean toward zero",
    **dict.fromkeys(("rare_value", "rounded", "shifted")),
}
SUMMING = {"narrow": "as when a sum is kept in float16", "last_dropped": None}
SPECS = {
    "twice": ("inputs: {x: {shape: any}}\ndtypes: [float32]\nreference: 2 * x\n", DOUBLING),
    "total": (
        "dims: {N: {min: 1}}\ninputs: {x: {shape: [M, N]}}\ndtypes: [float16]\nreference: x.sum(-1)\naccumulates: N\n",
        SUMMING,
    ),
}


@pytest.mark.parametrize("op", SPECS)
def test_patterns(op, numpy_suite, run_optest):
    head, patterns = SPECS[op]
    kernels = "".join(f"  {name}: {{backend: numpy, forward: faulty.{name}(x)}}\n" for name in patterns)
    numpy_suite({f"specs/{op}.yaml": f"{head}kernels:\n{kernels}", "faulty.py": KERNELS})
    finished = run_optest("run", "--check", "forward,layout")
    for name, pattern in patterns.items():
        failures = [text for text in finished.output.split("\n\n") if text.splitlines()[0].endswith(f"  ({name})")]
        hints = set(re.findall(r"pattern: (.*)", "\n".join(failures)))
        assert failures
        assert [bool(pattern and re.search(pattern, hint)) for hint in hints] == [True] * bool(pattern), (name, hints)
    assert not any("symptoms" in each for each in finished.results if each["status"] == "passed")
