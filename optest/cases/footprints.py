"""How much memory a spec's reference needs for a case, from how that grows on much smaller ones."""

import math

from optest.cases.model import Case, Whole
from optest.cases.splitting import lengths_of, resized
from optest.cases.tiling import Stretched
from optest.cases.traits import peak_memory
from optest.ops.model import Op

_LONGEST_PROBED = 256
_MOST_PROBED = 2**22  # elements
_WORTH_ASKING = 2**17  # elements, below which even a square of one length fits
_LARGEST_PLANNED = 2**21  # elements, of a case from a covering array
_MANY_ELEMENTS, _MANY_BYTES = 2**24, 2**30
_BYTES_EACH = 16  # a wide copy of each input, and a result


def elements_in(case: Case) -> int:
    return sum(map(math.prod, case.shapes.values()))


def is_too_large(op: Op, case: Case) -> bool:
    """To be evaluated at once on the host. Only a call that someone has asked for by its shapes can be."""
    if isinstance(case, Whole | Stretched) or op.example:
        return isinstance(case, Whole)
    factors, elements = case.factors, elements_in(case)
    if factors.history or factors.order > 1 or case.raises or case.largest < _WORTH_ASKING:
        return False
    if case.check == "large":  # the others are as large as their reference can take
        return factors.listed is not None
    if elements <= _LARGEST_PLANNED and not factors.listed:
        return False
    return elements > _MANY_ELEMENTS or footprint(op, case, op.dtypes[0]) > _MANY_BYTES


def footprint(op: Op, case: Case, dtype: str) -> float:
    """In bytes, of the forward. All long axes shrink by one factor, which keeps the largest term the largest."""
    lengths, least = lengths_of(op, case), float(_BYTES_EACH * elements_in(case))
    halvings = max(math.ceil(math.log2(max([*lengths.values(), 1]) / _LONGEST_PROBED)), 0)
    long = {axis: length for axis, length in lengths.items() if length >= 2 ** (halvings + 1)}
    probes = [resized(op, case, {axis: n >> each for axis, n in long.items()}) for each in (halvings + 1, halvings)]
    if not all(each and each.largest <= _MOST_PROBED for each in probes):
        return least
    smaller, larger = (peak_memory(op, each, dtype) for each in probes if each)
    return max(larger * (larger / smaller) ** halvings, least) if smaller and larger else least
