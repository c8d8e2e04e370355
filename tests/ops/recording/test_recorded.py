"""Reading a recording, which needs no torch."""

import json
import random

import pytest

from optest.errors import OptestError
from optest.ops.specs.suites import Suite, library
from optest.run.replay.model import Call, Unmapped
from optest.run.replay.recorded import read_recorded

SCALED = """
    inputs:
      x: {shape: any}
    attrs:
      scale: [1.0, 2.0]
    dtypes: [float32]
    reference: x * scale
"""


def tensor(*shape):
    return {"tensor": "float32", "shape": shape}


def line(function, /, unset=(), **args):
    return json.dumps({"call": function, "args": args, "unset": unset, "returns": ["float32"], "count": 1})


def test_the_header_is_no_call_and_a_newer_one_is_refused():
    assert read_recorded(1, '{"format": "optest record", "version": 1}', library()) is None
    with pytest.raises(OptestError, match="version 2"):
        read_recorded(1, '{"format": "optest record", "version": 2}', library())


def test_mapping_imports_no_torch(run_python):
    text = line("torch.nn.functional.linear", input=tensor(2, 3), weight=tensor(4, 3))
    finished = run_python(
        "-c",
        "import sys; from optest.run.replay.recorded import *; from optest.ops.specs.suites import library;"
        f"print(read_recorded(1, {text!r}, library()).op.name, 'torch' in sys.modules)",
    )
    assert finished.output == "linear False\n"


def test_a_custom_op_reaches_the_users_spec_of_its_name(make_suite):
    suite = Suite(make_suite({"specs/scaled.yaml": SCALED}) / "specs")
    call = read_recorded(2, line("torch.ops.mine.scaled", values=tensor(5), scale=3.0), suite)
    assert (call.op.name, call.operands["x"].shape, call.attrs) == ("scaled", (5,), {"scale": 3.0})
    refused = read_recorded(2, line("torch.ops.mine.scaled", values=tensor(5), scale=3.0, inplace=True), suite)
    assert refused == Unmapped(2, "torch.ops.mine.scaled", "scaled has no counterpart of the argument inplace")


def test_a_custom_op_reaches_the_spec_whose_kernel_calls_it(make_suite):
    spec = SCALED + "    kernels:\n      torch: torch.ops.mine.times(scale, x)\n"
    suite = Suite(make_suite({"specs/scaled.yaml": spec}) / "specs")
    call = read_recorded(2, line("torch.ops.mine.times", factor=3.0, values=tensor(5)), suite)
    assert (call.op.name, call.attrs) == ("scaled", {"scale": 3.0})


def test_a_custom_op_is_not_taken_for_the_librarys(make_suite):
    text = line("torch.ops.mine.softmax", x=tensor(2, 5), dim=0)
    assert isinstance(read_recorded(2, text, library()), Unmapped)
    suite = Suite(make_suite({"specs/softmax.yaml": "extends: softmax"}) / "specs")
    assert read_recorded(2, text, suite).attrs == {"axis": 0}


def test_a_spec_that_extends_the_librarys_takes_its_calls(make_suite):
    suite = Suite(make_suite({"specs/linear.yaml": "extends: linear"}) / "specs")
    call = read_recorded(2, line("torch.nn.functional.linear", input=tensor(2, 3), weight=tensor(4, 3)), suite)
    assert (call.op, call.operands["weight"].shape) == (suite.load("linear"), (3, 4))


def test_a_withheld_operand_is_drawn_and_a_withheld_attr_is_not_guessed():
    withheld = {"withheld": "float"}
    call = read_recorded(2, line("torch.mul", input=tensor(2), other=withheld), library())
    assert (call.operands["y"].shape, call.operands["y"].values) == ((), None)
    refused = read_recorded(2, line("torch.clamp", input=tensor(2), min=withheld, max=None), library())
    assert refused.reason == "the recording withholds min"


def test_a_withheld_attr_that_is_any_real_number_takes_its_default():
    given = line("torch.nn.functional.leaky_relu", input=tensor(2), negative_slope={"withheld": "float"})
    call = read_recorded(2, given, library())
    assert call.attrs == {"negative_slope": call.op.attrs["negative_slope"].listed[0]}


def test_a_damaged_line_never_raises():
    rng, x = random.Random(0), tensor(2, 4, 5, 5)
    junk = [None, True, -1, 0, 1e9, "", "...", [], [[]], {}, x, [x], tensor(), tensor(-1), {"slice": [1, "a", 0]}]
    calls = {
        "torch.nn.functional.layer_norm": {"input": x, "normalized_shape": [5], "weight": None, "bias": None, "eps": 1},
        "torch.nn.functional.conv2d": {
            "input": x,
            "weight": x,
            "bias": None,
            "stride": 1,
            "padding": 0,
            "d": 1,
            "g": 1,
        },
        "torch.Tensor.__getitem__": {"input": x, "key": [0]},
        "torch.Tensor.to": {"input": x, "dtype": {"torch": "float16"}},
        "torch.cat": {"tensors": [x, x], "dim": 0},
        "torch.split": {"tensor": x, "split_size_or_sections": 2, "dim": 0},
    }
    for name, args in rng.choices(list(calls.items()), k=2000):
        text = line(name, **{**args, rng.choice(list(args)): rng.choice(junk)})
        fields = {**json.loads(text), rng.choice(["call", "args", "unset", "returns"]): rng.choice(junk)}
        for damaged in (text, text[: rng.randrange(len(text))], json.dumps(fields)):
            assert isinstance(read_recorded(1, damaged, library()), Call | Unmapped)
