"""Ops that move elements about."""

import math

from optest.formats.elements import FORMATS
from optest.run.replay.model import Skip
from optest.run.replay.paddle_drafts import Draft, view
from optest.run.replay.paddle_syntax import PaddleTensor, tensors_in

from .registry import amends

_CHANNELS_LAST = ("NLC", "NHWC", "NDHWC")


@amends("reshape")
def reshape(line: Draft) -> None:
    """A length of 0 copies the input's, unless that is empty. Of tensors, the first takes what the rest leave."""
    x, shape = line["x"], line["shape"]
    listed = shape if isinstance(shape, list | tuple) else [shape]
    copied = [x.shape[at] if each == 0 and x.size and at < x.ndim else each for at, each in enumerate(listed)]
    known = [each for each in copied if isinstance(each, int)]
    rest = 1 if -1 in known else x.size // max(math.prod(known), 1)
    if isinstance(shape, PaddleTensor):
        line["shape"] = line.numbers(shape, [rest, 1], sequence=True)
    else:
        first = next((at for at, each in enumerate(copied) if isinstance(each, PaddleTensor)), None)
        line["shape"] = line.numbers(copied, [rest if at == first else 1 for at in range(len(copied))])
    lengths = line["shape"] if isinstance(line["shape"], list) else [line["shape"]]
    if min(lengths, default=0) >= 0 and math.prod(lengths) != x.size:
        line.invalid = "the shape has another number of elements"


@amends("flatten")
def flatten(line: Draft) -> None:
    shape = line["x"].shape or (1,)
    start, stop = (range(len(shape))[line.take(name)] for name in ("start_axis", "stop_axis"))
    line.given["shape"] = [*shape[:start], math.prod(shape[start : stop + 1]), *shape[stop + 1 :]]
    line.invalid = "start_axis is past stop_axis" if start > stop else ""


@amends("unsqueeze")
def unsqueeze(line: Draft) -> None:
    shape, axes = list(line["x"].shape), line.numbers(line.take("axis"), 0)
    for axis in [axes] if isinstance(axes, int) else axes:
        shape.insert(range(len(shape) + 1)[axis], 1)
    line.given["shape"] = shape


@amends("t")
def t(line: Draft) -> None:
    line.given["perm"] = list(range(line["input"].ndim))[::-1]
    line.invalid = "it has over two axes" if line["input"].ndim > 2 else ""


@amends("expand", "broadcast_to")
def expand(line: Draft) -> None:
    x, shape = line["x"], line.take("shape")
    count = max(shape.size, 1) if isinstance(shape, PaddleTensor) else len(shape)
    own = [*[1] * count, *x.shape][-count:] if count else []
    shape = line.numbers(shape, own, sequence=True)
    shape = [kept if each == -1 else each for each, kept in zip(shape, own, strict=True)]
    if min(shape, default=0) < 0:
        raise Skip("cannot be mapped: a length is negative")
    line.given["y"] = PaddleTensor(tuple(shape), "bool")


@amends("expand_as")
def expand_as(line: Draft) -> None:
    """Only y's shape counts, so the spec has a mask."""
    if (dtype := line["y"].dtype) != "bool":
        view(line["y"], lambda seen: seen.cast(dtype), dtype="bool")


@amends("split")
def split(line: Draft) -> None:
    sections, shape = line["num_or_sections"], line["x"].shape
    line["axis"] = axis = line.numbers(line["axis"], len(shape) - 1)
    length = shape[axis]
    if isinstance(sections, int):
        line.op = "split_with_num"
        line.invalid = "the pieces cannot be equal" if sections < 1 or length % sections else ""
        return
    known = [each for each in sections if isinstance(each, int)]
    share, extra = divmod(
        length - sum(max(each, 0) for each in known), len(list(tensors_in(sections))) + (-1 in known) or 1
    )
    last = max(
        (at for at, each in enumerate(sections) if isinstance(each, PaddleTensor) and -1 not in known), default=None
    )
    sections = line.numbers(list(sections), [share + extra * (at == last) for at in range(len(sections))])
    sections = [share + extra if each == -1 else each for each in sections]
    line.op, line["num_or_sections"] = "split", sections
    if sum(sections) != length or min(sections) < 0:
        line.invalid = "the sections do not add up to the length of the axis"


@amends("chunk")
def chunk(line: Draft) -> None:
    line["axis"] = line.numbers(line["axis"], 0)
    if line["x"].shape[line["axis"]] % line["chunks"]:
        raise Skip("cannot be mapped: split_with_num has equal pieces")


@amends("unstack")
def unstack(line: Draft) -> None:
    if line["num"] == line["x"].shape[line["axis"]]:
        line.take("num")


@amends("flip")
def flip(line: Draft) -> None:
    if line["axis"] in ([], ()) and line["x"].ndim:
        raise Skip("cannot be mapped: flip has no call with no axes")


@amends("crop")
def crop(line: Draft) -> None:
    own = line["x"].shape
    shape = line.numbers(line["shape"], [(each + 1) // 2 for each in own], sequence=True)
    line["shape"] = list(own) if shape is None else shape
    line["offsets"] = line.numbers(line["offsets"], 0, sequence=True)
    ends = [
        start + max(length, 0) for start, length in zip(line["offsets"] or [0] * len(own), line["shape"], strict=True)
    ]
    if line["x"].size and any(end > length for end, length in zip(ends, own, strict=True)):
        line.invalid = "the window reaches past the tensor"


@amends("F.pad")
def pad(line: Draft) -> None:
    """A constant pad with a pair for each axis starts at the first. The spec's starts at the last."""
    x, widths = line["x"], line.numbers(line["pad"], 1, sequence=True)
    widths = [widths] * 2 * (x.ndim - 2) if isinstance(widths, int) else list(widths)
    whole = line["mode"] == "constant" and len(widths) == 2 * x.ndim
    if whole and isinstance(line["pad"], PaddleTensor):
        line.caveat = "Paddle does not say how it reads a tensor with a pair for each axis"
    if whole and line["pad_from_left_axis"]:
        widths = [each for at in reversed(range(0, len(widths), 2)) for each in widths[at : at + 2]]
    last = line["data_format"] in _CHANNELS_LAST and not whole
    lengths = [each for length in x.shape[::-1][last:] for each in (length, length)]
    if line["mode"] == "reflect" and any(width >= length > 0 for width, length in zip(widths, lengths, strict=False)):
        line.refusable = "Paddle reflects less than the length of an axis"
    if last and len(widths) != 2 * (x.ndim - 2):
        line.caveat = "Paddle does not say where it pads with fewer pairs than spatial axes"
    line["pad"], line["pad_from_left_axis"], line["data_format"] = widths, False, line["data_format"] if last else None


@amends("Tensor.set_")
def set_storage(line: Draft) -> None:
    """Paddle counts the offset in bytes from the start of the storage, so the source gets one of its own."""
    source, shape = line["source"], line["shape"]
    if source is None:
        raise Skip("cannot be mapped: set_storage needs a source")
    line["offset"], odd = divmod(line["offset"], FORMATS[source.dtype].itemsize)
    if odd:
        raise Skip("cannot be mapped: the offset is not a whole number of elements")
    for tensor in (line["x"], source):
        view(tensor, lambda seen: seen.clone())
    if shape is not None and not source.size and math.prod(shape):
        line.invalid = "it views elements of an empty source"
