"""The factors that decide a case's values: their kind, and which input gets them."""

from collections.abc import Iterable, Sequence

from optest.cases.design import Factor, Level
from optest.cases.space import Space
from optest.cases.special_values import MASKS, PLACED, SPREAD
from optest.cases.traits import takes_masks
from optest.cases.values import INDEX_KINDS, INTEGER_KINDS, PADDINGS
from optest.ops.model import MATRIX_KINDS

_EVERYWHERE = ("normal", "positive", "negative", "small", "x8", "x300", "offset", "ties", "zeros", "all_zero")
_IN_ROWS = ("negative_offset", "very_negative", "constant", "ascending", "descending", "outlier")
_BROAD = {"normal": "centred", "positive": "one sign", "x300": "large", "offset": "far from 0"}
_FLOATS = frozenset({"floats"})


def ordinary_values(space: Space) -> Factor:
    in_rows = () if space.elementwise else _IN_ROWS
    return values(space, (*_EVERYWHERE, "dyadic", *in_rows, *_structured(space), *_indexed(space)))


def gradient_values(space: Space) -> Factor:
    if space.elementwise:
        return values(space, (*_EVERYWHERE, "wide_range", "extreme", "dense"))
    masks = MASKS if takes_masks(space.op) else ()
    return values(space, (*_EVERYWHERE, "constant", *masks, *_structured(space), *_indexed(space)))


def special_values(space: Space) -> Factor:
    places = ("body", "first", "tail", *("row", "all") * (not space.elementwise))
    placed = [f"{value}_{place}" for place in places for value in ("nan", "inf", "-inf")]
    spread = ("pairs", "signed_zeros", "subnormal", "ladder", "dense", "near_one", "scattered", "limits")
    factor = values(space, (*placed, *MASKS * (not space.elementwise), *spread))
    # 0 times NaN or infinity is NaN, which a kernel that skips zeros gets wrong.
    beside = [each for each in factor.levels if each.name in ("nan_body", "inf_body") and len(space.tensors) > 1]
    zeros = [Level(f"{each.name} beside zeros", (each.name, "zeros"), meets=(), needs=_FLOATS) for each in beside]
    return Factor(factor.name, factor.kind, [*factor.levels, *zeros])


def values(space: Space, kinds: Iterable[str]) -> Factor:
    """Those of these kinds that the inputs can hold."""
    return Factor("values", "values", [_level(kind) for kind in kinds if _can_hold(space, kind)])


def _structured(space: Space) -> Sequence[str]:
    masks = any(space.op.inputs[name].dtypes[:1] == ("bool",) for name in space.tensors)
    return (*MATRIX_KINDS * space.free.is_square, *PADDINGS * (masks and not space.elementwise))


def _indexed(space: Space) -> Sequence[str]:
    if not any(space.op.inputs[name].index_into for name in space.inputs):
        return ()
    return (*INDEX_KINDS, "confident", *["negative_index"] * ("negative_indices" in space.accepts))


def _can_hold(space: Space, kind: str) -> bool:
    if kind in ("normal", *INDEX_KINDS, "negative_index"):
        return True
    formats = {space.format_of(name).kind for name in space.tensors}
    if "complex" in formats and kind in ("ladder", "scattered"):
        return "full_range" in space.op.tolerance.for_output(space.dtype, next(iter(space.op.outputs))).keeps
    if "complex" in formats and kind in (*PLACED, "pairs", "subnormal", "extreme"):
        return False  # C, NumPy and the frameworks each have their own complex infinities
    if kind == "limits":
        return "int" in formats
    return bool(formats & {"float", "complex"}) or (kind in (*INTEGER_KINDS, *PADDINGS) and bool(space.inputs))


def _level(kind: str) -> Level:
    value = kind, "normal"
    needs = frozenset() if kind in (*INTEGER_KINDS, *PADDINGS, *INDEX_KINDS) else _FLOATS
    if kind in MATRIX_KINDS:  # only small ones are exact in every format
        return Level(kind, value, meets=("attr",), masking=True, needs=needs, denies=frozenset({"long"}))
    if kind in MASKS:
        return Level(kind, value, broad="masked prefix" * (kind == MASKS[0]), needs=needs)
    if kind in PLACED:
        special, _, place = kind.partition("_")
        if place == "all":
            return Level(kind, value, meets=(), masking=True, needs=needs)
        return Level(kind, value, (special, place), special * (special != "-inf"), needs=needs)
    return Level(kind, value, broad=_BROAD.get(kind, ""), masking=kind in ("all_zero", "constant"), needs=needs)


def targets(space: Space) -> Factor:
    """The only input that gets the values, where that is not `usual_target`."""
    alone = [
        Level(name, name, meets=(), masking=True, denies=frozenset() if space.format_of(name).inexact else _FLOATS)
        for name in space.tensors
    ]
    return Factor("values of", "target", [Level("usual"), *alone] if len(alone) > 1 else [])


def usual_target(space: Space, kind: str) -> str | None:
    """A NaN in every input would hide that one was dropped, and extreme values in all of them would overflow."""
    together = (
        "pairs",
        "signed_zeros",
        "limits",
        *("subnormal", "ladder", "scattered", "near_one") * space.elementwise,
    )
    floats = [name for name in space.tensors if space.format_of(name).inexact]
    alone = kind in (*PLACED, *SPREAD) and kind not in together
    return floats[0] if alone and floats and len(space.tensors) > 1 else None
