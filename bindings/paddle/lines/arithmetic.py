"""Elementwise ops, comparisons and products."""

import math

import numpy as np

from optest.run.replay.paddle_drafts import Draft, drawn, fill, view
from optest.run.replay.paddle_syntax import PaddleTensor

from .registry import amends


@amends("isclose")
def one_shape(line: Draft) -> None:
    shapes = line["x"].shape, line["y"].shape
    if shapes[0] != shapes[1] and all(a == b or 1 in (a, b) for a, b in zip(*map(reversed, shapes), strict=False)):
        line.refusable = "Paddle does not promise to broadcast here"


@amends("add")
def add(line: Draft) -> None:
    line.op = "add" if line["alpha"] == 1 else "add_scaled"


@amends("divide")
def divide(line: Draft) -> None:
    line.op = "divide_complex" if _has_complex(line) else "divide"


@amends("expm1")
def expm1(line: Draft) -> None:
    line.op = "expm1_complex" if _has_complex(line) else "expm1"


def _has_complex(line: Draft) -> bool:
    return any(isinstance(each, PaddleTensor) and "complex" in each.dtype for each in line.arguments.values())


@amends("atan2")
def atan2(line: Draft) -> None:
    """Paddle documents float64 for whole numbers."""
    if "int" in line["x"].dtype:
        line.output_dtypes["out"] = "float64"


@amends("where")
def where(line: Draft) -> None:
    if not all(isinstance(line[name], PaddleTensor) for name in ("x", "y")):
        line.caveat = "Paddle gives a Python number a dtype of its own"


@amends("F.gelu")
def gelu(line: Draft) -> None:
    line["approximate"] = {"tanh": True, "none": False}.get(line["approximate"], line["approximate"])


@amends("F.swiglu", "incubate.F.swiglu")
def swiglu(line: Draft) -> None:
    """Without y, the operands are the halves of x's last axis."""
    x = line["x"]
    if line["y"] is None and x.shape[-1] % 2 == 0:
        line["y"] = line["x"] = None
        line.given = {name: PaddleTensor((*x.shape[:-1], x.shape[-1] // 2), x.dtype) for name in ("x", "y")}
        halves = np.split(fill(x, drawn(x)), 2, -1)
        for tensor, half in zip(line.given.values(), halves, strict=True):
            tensor.values = half
        line.gradients = False


@amends("assign")
def assign(line: Draft) -> None:
    if output := line.take("output"):
        fill(output, 0)


@amends("bernoulli")
def bernoulli(line: Draft) -> None:
    """With p, x gives only the shape and dtype."""
    if (p := line.take("p")) is not None:
        fill(line["x"], line.numbers(p, 0.3))
        view(line["x"], lambda seen: seen.clone().zero_())


@amends("cross")
def cross(line: Draft) -> None:
    """The default of 9 stands for the first axis of length 3."""
    if line["axis"] in (9, None):
        shape = line["x"].shape
        line["axis"] = shape.index(3) if 3 in shape else 0
        line.invalid = "" if 3 in shape else "no axis has length 3"
    elif line["x"].shape[line["axis"]] != 3:
        line.invalid = "the axis does not have length 3"


@amends("einsum")
def einsum(line: Draft) -> None:
    """The spec counts terms by its own four letters."""
    inputs, arrow, result = line["equation"].replace(" ", "").partition("->")
    lengths: dict[str, int] = {}
    for subscript, operand in zip(inputs.split(","), line["operands"], strict=False):
        head, _, tail = subscript.partition("...")
        for letter, length in (
            *zip(head, operand.shape, strict=False),
            *zip(tail[::-1], operand.shape[::-1], strict=False),
        ):
            lengths[letter] = max(lengths.get(letter, 0), length)
    summed = (
        length for letter, length in lengths.items() if (letter not in result if arrow else inputs.count(letter) > 1)
    )
    line.dims["terms"], line.accumulates = math.prod(summed), "terms"


@amends("linalg.lu")
def lu(line: Draft) -> None:
    if line.take("get_infos"):
        line.finish = lambda returned: returned[:2]


@amends("linalg.qr")
def qr(line: Draft) -> None:
    line.op = "qr_r" if line["mode"] == "r" else "qr"
