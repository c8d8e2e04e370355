"""The parts of a block-scaled input. Scales differ widely, since equal ones hide a wrong layout."""

import numpy as np
from numpy.random import Generator

from optest.cases import values
from optest.cases.model import Case
from optest.cases.special_values import PLACED, special
from optest.formats.elements import FORMATS, Array, Format, Shape
from optest.ops.packing import Packed

_SIGMAS = 2.5  # of normal values, at the largest code
_BINADES = (-7, 1)  # of a block's typical value: far apart, and still inside float16 after a long product
_GLOBAL = 2.0**-8
# Kernels decode scales of 8 bits by hand, so some cases reach e8m0's top bit and e4m3's subnormals.
_SIZES = {"small": 2.0**-10, "x8": 8.0, "x300": 300.0}


def draw_part(packed: Packed, case: Case, kind: str, shape: Shape, stored: Format, rng: Generator) -> Array:
    assert packed.lengths
    fmt = packed.format_in({**case.dims, **case.attrs})
    lengths, elements = packed.lengths.evaluate(case.extents()), fmt.elements
    least, most = (-elements.largest, elements.largest) if elements.inexact else elements.limits
    blocks, typical = (*shape[:-2], *fmt.blocks(lengths)), (most - least) / 2 / _SIGMAS
    centre = 0 if elements.inexact else (least + most + 1) // 2
    match packed.part:
        case "global_scale":
            drawn = np.asarray(_GLOBAL * rng.uniform(1, 2))
        case "zeros" if fmt.symmetric:
            drawn = np.full(blocks, centre)
        case "zeros":
            drawn = rng.integers(int(least) + fmt.zero_offset, int(most), blocks, endpoint=True)
        case "scales":
            drawn = 2 ** rng.uniform(*_BINADES, blocks) / typical / (_GLOBAL if fmt.global_scale else 1)
            size = _SIZES.get(kind, 1.0) if stored.itemsize == 1 else 1.0
            drawn = stored.round(np.minimum(drawn * size, stored.largest))
        case "codes":
            drawn = centre + typical * _standardised(kind, rng, (*shape[:-2], *lengths), elements)
            drawn = np.where(np.isinf(drawn) & elements.infinite, drawn, np.clip(drawn, least, most))
            drawn = elements.round(drawn if elements.inexact else np.rint(drawn))
    return fmt.packed(packed.part, drawn, lengths, stored)


def _standardised(kind: str, rng: Generator, shape: Shape, elements: Format) -> Array:
    """Of a size near 1, as a block's scale has taken out the rest."""
    if kind in PLACED and elements.inexact and elements.nans != "none":
        return special(kind, rng, shape, elements, 0, elements.largest)
    drawn = values.floats(kind, rng, shape, FORMATS["float32"])
    if kind == "small" and not elements.bits:  # subnormal codes. With fewer bits, all would be zero
        return drawn
    if kind == "limits":
        return drawn * 1e9
    return drawn / (np.sqrt(np.mean(drawn**2)) or 1.0) if drawn.size else drawn
