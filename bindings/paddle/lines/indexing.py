"""Reading and writing by index."""

from typing import Any

import numpy as np

from optest.run.replay.model import Skip
from optest.run.replay.paddle_drafts import Draft, drawn, fill, require_small
from optest.run.replay.paddle_syntax import PaddleTensor, tensors_in

from .registry import amends


@amends("gather")
def gather(line: Draft) -> None:
    line["axis"] = line["axis"] or 0


@amends("scatter", "put_along_axis", "index_put")
def with_repeats(line: Draft) -> None:
    """A line may have more indices than places."""
    line.dims["distinct"] = 0


@amends("put_along_axis")
def put_along_axis(line: Draft) -> None:
    line["reduce"] = {"multiply": "mul"}.get(line["reduce"], line["reduce"])
    if not line["broadcast"] and getattr(line["values"], "shape", line["indices"].shape) != line["indices"].shape:
        line.caveat = "the spec has one value for each index"


@amends("scatter")
def scatter(line: Draft) -> None:
    if line["updates"].shape[:1] > line["index"].shape[:1] > ():
        line.caveat = "the spec has no more updates than indices"


@amends("scatter_nd")
def scatter_nd(line: Draft) -> None:
    """The spec draws indices for shapes of its own."""
    index, updates = line["index"], line["updates"]
    leading = [3] * index.shape[-1]
    line["shape"] = shape = line.numbers(line["shape"], [*leading, *updates.shape[index.ndim - 1 :]], sequence=True)
    if index.size:
        fill(index, np.floor(1000 * drawn(index)) % np.maximum(shape[: index.shape[-1]], 1))


@amends("index_put")
def index_put(line: Draft) -> None:
    """The spec draws whole numbers in tensors of one shape."""
    indices, shape = line["indices"], line["x"].shape
    if len({each.shape for each in indices}) > 1 or any(each.dtype == "bool" for each in indices):
        _subscripts(tuple(indices), shape, line["value"])


@amends("Tensor.__setitem__")
def set_value(line: Draft) -> None:
    key = line["item"] if isinstance(line["item"], tuple) else (line["item"],)
    key = tuple(
        slice(*line.numbers([each.start, each.stop, each.step], [0, 2, 1])) if isinstance(each, slice) else each
        for each in key
    )
    line.dims["advanced"] = int(any(isinstance(each, PaddleTensor | list | bool) for each in key))
    line.given["key"] = _subscripts(key, line["self"].shape, line["value"])
    line["item"] = None
    if isinstance(line["value"], PaddleTensor) and line["value"].dtype != line["self"].dtype:
        line.gradients = False
        fill(line["value"], drawn(line["value"]) > 0)  # any dtype holds these


def _subscripts(key: tuple[Any, ...], shape: tuple[int, ...], value: Any) -> tuple[Any, ...]:
    """The key for NumPy. Its tensors get indices that repeat as little as may be, and masks that suit the value."""
    widths = [
        0 if each is None or each is ... or isinstance(each, bool) else each.ndim if _is_mask(each) else 1
        for each in key
    ]
    subscripts, axis = [], 0
    for each, width in zip(key, widths, strict=True):
        if _is_mask(each):
            wanted = value.shape[0] if isinstance(value, PaddleTensor) and value.ndim > len(shape) - width else 1
            order = drawn(each).argsort(None).reshape(each.shape)
            each = fill(each, order < (wanted if wanted != 1 else (each.size + 1) // 2))
        elif isinstance(each, PaddleTensor):
            if (
                each.size > shape[axis] > 0
                and isinstance(value, PaddleTensor)
                and value.size > 1
                and len(list(tensors_in(key))) == 1
            ):
                raise Skip("cannot be mapped: indices must repeat, and which write then stands is open")
            require_small(each)
            each = fill(each, (np.arange(each.size)[::-1] % max(shape[axis], 1)).reshape(each.shape))
        elif any(tensors_in(each)):
            raise Skip("cannot be mapped: a subscript is a list of tensors")
        subscripts.append(each)
        axis += len(shape) - sum(widths) if each is ... else width
    return tuple(subscripts)


def _is_mask(subscript: Any) -> bool:
    return isinstance(subscript, PaddleTensor) and subscript.dtype == "bool"


@amends("F.embedding")
def embedding(line: Draft) -> None:
    """A sparse gradient is no tensor."""
    line.gradients = not line.take("sparse")
    if line["max_norm"] is None:
        line.take("norm_type")
    if line["scale_grad_by_freq"]:
        line.op = "embedding_scaled_grad"


@amends("geometric.send_u_recv", "geometric.send_ue_recv")
def out_size(line: Draft) -> None:
    size = line.numbers(line["out_size"], 5)
    line["out_size"] = size if size and size > 0 else None
