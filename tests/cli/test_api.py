import numpy as np
import pytest

import optest

TESTS = """
import functools

import numpy as np
import pytest

import optest

check = functools.partial(optest.check, backend="numpy", dtypes=np.float32, checks="forward", where="size < 40")


def shifted(x, axis):
    return x - x.max(axis, keepdims=True) if x.ndim else x - x


def softmax(x, axis, scale=1):
    powers = np.exp(shifted(x, axis))
    return scale * powers / powers.sum(axis if x.ndim else None, keepdims=True)


def test_a_function():
    check("softmax", softmax)


def test_a_partial():
    check("softmax", functools.partial(softmax, scale=1))


def test_a_wrong_closure():
    scale = 1.01
    with pytest.raises(AssertionError, match="over budget") as failure:
        check("softmax", lambda x, axis: softmax(x, axis, scale))
    assert "add dtypes=['float32'], case='1x2x3-normal-axis=0'" in str(failure.value)
"""
SCRIPT = """
import optest
import torch

zero = torch.zeros((), dtype=torch.bfloat16)
optest.check("relu", lambda x: torch.maximum(x, zero), dtypes=[zero.dtype], device="cpu", case="3x5-normal")
"""


@pytest.mark.parametrize("mode", ["prepend", "importlib"])
def test_from_a_test_file(numpy_suite, run_python, mode):
    numpy_suite({"some.tests/test_mine.py": TESTS})
    run = run_python("-m", "pytest", "-q", "-p", "no:hypothesispytest", f"--import-mode={mode}", "some.tests")
    assert (run.code, "3 passed" in run.output) == (0, True), run.output


def test_from_a_script_on_torch(make_suite, run_python):
    make_suite({"script.py": SCRIPT})
    run = run_python("script.py")
    assert (run.code, "worst ulp  bfloat16" in run.output) == (0, True), run.output


@pytest.mark.parametrize(
    ("arguments", "choices", "cause"),
    [
        (("sofmax", abs), {}, "did you mean 'softmax'"),
        ((abs, "softmax"), {}, "the op's name comes first"),
        (("softmax", np.ones(3)), {}, "must be a callable"),
        (("softmax", abs), {"dtypes": ["int8"]}, "softmax does not declare int8"),
        (("softmax", abs), {"checks": ["backward"]}, "unknown check"),
        (("softmax", abs), {"device": "gpu"}, "unknown device"),
        (("softmax", abs), {"timeout": 0}, "timeout is a number of seconds"),
        (("softmax", abs), {"where": "rank > 1"}, "unknown name 'rank'"),
    ],
)
def test_a_wrong_argument_is_no_assertion_error(tmp_path, monkeypatch, arguments, choices, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(optest.OptestError, match=cause):
        optest.check(*arguments, **choices)
