"""Reductions, scans and sorts."""

import numpy as np

from optest.formats.elements import FORMATS
from optest.run.replay.model import Skip
from optest.run.replay.paddle_drafts import Draft, drawn, fill, view
from optest.run.replay.paddle_syntax import dtype_named

from .registry import amends


@amends("sum", "nansum", "mean", "prod", "cumsum", "cumprod", "logcumsumexp", "F.softmax", "F.log_softmax")
def computed_in(line: Draft) -> None:
    """`dtype` casts x first. The spec sees the result of that, in values that both dtypes hold."""
    x, dtype = line["x"], line.take("dtype")
    if dtype is None:
        return
    own, to = FORMATS[x.dtype], FORMATS[dtype_named(dtype)]
    line.output_dtypes["out"] = to.name
    if own != to:
        values = drawn(x) * (1 if own.inexact and to.inexact else 3)
        name, line.gradients = own.name, False
        view(x, lambda seen: seen.cast(name), dtype=to.name)
        fill(x, own.round(to.round(np.abs(values) if "uint8" in (name, to.name) else values)))


@amends("sum", "nansum")
def counts(line: Draft) -> None:
    if line["x"].dtype == "bool":
        line.output_dtypes.setdefault("out", "int64")


@amends("logsumexp")
def logsumexp(line: Draft) -> None:
    if line["x"].ndim > 4:
        line.refusable = "Paddle takes at most four axes"


@amends("cumprod")
def cumprod(line: Draft) -> None:
    if line["dim"] == -1 and not line["x"].ndim:
        line.refusable = "Paddle's range for the axis is [-rank, rank)"


@amends("bincount")
def bincount(line: Draft) -> None:
    """Paddle documents float64 sums of whole weights."""
    if line["weights"] and "int" in line["weights"].dtype:
        line.output_dtypes["out"] = "float64"


@amends("histogram")
def histogram(line: Draft) -> None:
    """Paddle sums any weights in float32."""
    if line["weight"] and line["input"].dtype != "float32":
        raise Skip("cannot be mapped: histogram sums weights in their own dtype, and Paddle in float32")


@amends("topk", "kthvalue")
def kth(line: Draft) -> None:
    line["axis"] = axis = -1 if line["axis"] is None else line["axis"]
    line["k"], shape = line.numbers(line["k"], 1), line["x"].shape
    if isinstance(axis, int) and -len(shape) <= axis < len(shape) and line["k"] > shape[axis] > 0:
        line.invalid = "k is past the length of the axis"


@amends("median", "nanmedian")
def median(line: Draft) -> None:
    line.finish = lambda returned: returned[0] if isinstance(returned, tuple) else returned


@amends("median")
def narrow_median(line: Draft) -> None:
    """Paddle documents a float32 mean of the middle two for 16-bit inputs."""
    if line["mode"] == "avg" and FORMATS[line["x"].dtype].computed_in:
        line.output_dtypes["out"] = "float32"


@amends("var")
def var(line: Draft) -> None:
    if (unbiased := line.take("unbiased")) is not None:
        if line["correction"] != 1:
            raise Skip("cannot be mapped: both unbiased and correction are given")
        line["correction"] = int(unbiased)


@amends("sort")
def sort(line: Draft) -> None:
    line.outputs = ("out",)


@amends("unique")
def unique(line: Draft) -> None:
    """Paddle's inverse is flat."""
    line.outputs = ("out", *(name for name in ("index", "inverse", "counts") if line.take(f"return_{name}")))
    line.op = "unique_with_index" if "index" in line.outputs else "unique"
    line.output_dtypes = dict.fromkeys(line.outputs[1:], dtype_named(line.take("dtype")))
    if "inverse" in line.outputs and line["axis"] is None and (shape := line["x"].shape) and 0 not in shape:
        at = line.outputs.index("inverse")
        line.finish = lambda returned: (*returned[:at], returned[at].reshape(shape), *returned[at + 1 :])


@amends("searchsorted", "bucketize")
def searchsorted(line: Draft) -> None:
    line.given["index_dtype"] = "int32" if line.take("out_int32") else "int64"
