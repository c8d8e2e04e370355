"""Ops that make a tensor from numbers."""

import numpy as np

from optest.run.replay.model import Skip
from optest.run.replay.paddle_drafts import Draft, fill, unused, view
from optest.run.replay.paddle_syntax import PaddleTensor, dtype_named, tensors_in

from .registry import amends

_NATURAL = {bool: "bool", complex: "complex128"}


@amends("zeros_like", "ones_like", "full_like")
def like(line: Draft) -> None:
    x = line["x"]
    unused(x)
    line["x"], line.dtype = x.shape, x.dtype


@amends("full")
def full(line: Draft) -> None:
    line.dtype = _NATURAL.get(type(line["fill_value"]))


@amends("full", "zeros", "ones", "empty")
def one_length(line: Draft) -> None:
    if isinstance(line["shape"], int):
        line["shape"] = [line["shape"]]


@amends("zeros", "zeros_like")
def zeros(line: Draft) -> None:
    line.given["fill_value"] = 0


@amends("ones", "ones_like")
def ones(line: Draft) -> None:
    line.given["fill_value"] = 1


@amends("Tensor.zero_")
def zero(line: Draft) -> None:
    line.given["value"] = 0


@amends("empty_like")
def empty_like(line: Draft) -> None:
    if (dtype := line.take("dtype")) is not None:
        line.output_dtypes["out"] = dtype_named(dtype)


@amends("normal")
def normal(line: Draft) -> None:
    """The spec has one mean and one deviation, so a tensor of them holds equal ones."""
    if any(
        isinstance(line[name], complex) or "complex" in getattr(line[name], "dtype", "") for name in ("mean", "std")
    ):
        raise Skip("cannot be mapped: gaussian has no complex mean")
    tensors = list(tensors_in([line["mean"], line["std"]]))
    if len({each.shape for each in tensors}) > 1:
        raise Skip("cannot be mapped: gaussian has one mean and one std")
    for name, number in (("mean", 3.0), ("std", 0.25)):
        if isinstance(line[name], PaddleTensor):
            fill(line[name], number)
            line[name] = number
    if tensors:
        unused(line["shape"])
        line["shape"] = tensors[0].shape
    line.dtype = tensors[0].dtype if tensors else "float32"


@amends("logspace")
def logspace(line: Draft) -> None:
    for name, number in {"start": 0, "stop": 3, "num": 7, "base": 2}.items():
        line[name] = line.numbers(line[name], number)


@amends("meshgrid")
def meshgrid(line: Draft) -> None:
    if len(line["args"]) == 1 and isinstance(line["args"][0], list | tuple):
        line["args"] = line["args"][0]
    line["kwargs"] = {name: each for name, each in line["kwargs"].items() if name != "name"}


@amends("multinomial")
def multinomial(line: Draft) -> None:
    line["num_samples"] = line.numbers(line["num_samples"], 1)
    if not line["replacement"] and line["num_samples"] > np.prod(line["x"].shape[-1:]):
        line.invalid = "there are more samples than categories, without replacement"


@amends("F.dropout")
def dropout(line: Draft) -> None:
    if isinstance(line["axis"], int):
        line["axis"] = [line["axis"]]
    if min(line["axis"] or [0]) < 0:
        line.refusable = "Paddle takes no negative axis here"
    if line.take("inplace"):
        view(line["x"], lambda seen: seen.clone())
