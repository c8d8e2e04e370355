"""Python source that reads packed codes and swizzled scales, which is what a finding's indices refer to."""

import numpy as np

from optest.formats.blocks import BlockFormat, Part
from optest.formats.elements import Format, Shape
from optest.report.reproducers.literals import array_source


def decoded(source: str, fmt: Format) -> str:
    """The values of a tensor that holds one code in each byte."""
    codes = np.arange(2 ** (fmt.bits or 8))
    table = fmt.decode(codes.astype(np.uint8)) if fmt.inexact else fmt.round(codes)
    return f"np.array({array_source(table)})[{source}]"


def unpacked(source: str, fmt: BlockFormat, part: Part, shape: Shape, lengths: Shape) -> str:
    """`shape` is the part's once it is unpacked, and `lengths` are the last two of the whole tensor."""
    if part == "scales" and fmt.scale_layout != "linear":
        stored = fmt.lengths_of(part, lengths)
        places = fmt.unpacked(part, np.arange(np.prod(stored)).reshape(stored), lengths)
        return f"{source}.reshape(*{shape[:-2]}, -1)[..., np.array({array_source(places)})]"
    if part in ("scales", "global_scale"):
        return source
    if fmt.word:
        axis, bits = fmt.axis if part == "codes" else -1, fmt.elements.bits or 8
        fields = f"[{source}.astype('int64') >> shift & {2**bits - 1} for shift in {fmt.shifts.tolist()}]"
        source = decoded(f"np.stack({fields}, {axis}).reshape({shape})", fmt.elements)
    return f"({source} + {fmt.zero_offset})" if part == "zeros" else source
