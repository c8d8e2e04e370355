"""The recipes of each check. They cover pairs of features, not their product."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace

from optest.calls import owner
from optest.cases.frames import Frame, fixed_rank
from optest.cases.geometry import axis_alternatives
from optest.cases.layouts import LAYOUTS
from optest.cases.model import CALLED_TWICE, REDRAWN, RESEEDED, UPSTREAM, Recipe
from optest.cases.special_values import PLACED
from optest.cases.traits import first_members
from optest.specs.model import MATRIX_KINDS, VALUE_KINDS, Shape

# Just past each block size that kernels use, and on a few of them.
_LENGTHS = (1, 2, 8, 9, 33, 64, 67, 128, 129, 257, 515, 1024, 1031, 2051, 4096, 4099, 16411, 65539)
_KEY_LENGTHS = (1, 9, 129, 1031, 4099, 65539)
_LONG_VALUES = (
    *(("negative", length) for length in (9, 129, 1031)),
    *(("positive", length) for length in (1031, 4099, 65539)),
    *((values, 1031) for values in ("offset", "negative_offset", "ascending", "descending", "outlier", "x8")),
    *((values, 4099) for values in ("constant", "x300", "small", "ties")),
    ("all_zero", 65539),
)
_GRADIENT_VALUES = ("positive", "negative", "small", "x8", "x300", "offset", "ties", "zeros", "all_zero", "constant")
_BATCHES = ((), (5,), (3, 5), (2, 3, 5), (2, 3, 4, 5), (2, 1, 3, 2, 3), (2, 3, 1, 2, 2, 3))
_ELEMENTS = 270_000
_GRADIENT_ELEMENTS = 17_000
_REDRAWN_ELEMENTS = 64
_LONG_ELEMENTS = 40_000  # past this, a long axis leaves the others at 2 or 1


def recipes(frame: Frame, elementwise: bool) -> Iterator[Recipe]:
    yield from _forward(frame, elementwise)
    yield from _special_values(frame, elementwise)
    yield from _zero_size(frame)
    yield from _layouts(frame)
    if frame.spec.grad:
        yield from _gradients(frame, elementwise)
        yield from _double_gradients(frame, elementwise)


def _forward(frame: Frame, elementwise: bool) -> Iterator[Recipe]:
    base = frame.base()
    yield base
    yield from _ranks(frame, base, range(7))
    yield from _combinations(frame, base)
    yield from (replace(base, picks=picks) for picks in frame.bare_pairs)
    yield from _singles_with_a_batch(frame, base)
    for values in VALUE_KINDS:
        valued = replace(base, values=values)
        yield from _combinations(frame, valued) if values in ("small", "ties") else [_turned(frame, valued)]
        yield from _varied(frame, frame.matrix(valued, 5, 37))
        yield from frame.matrix(valued, 131, 4)
        if len(frame.tensors) > 1 and values in ("small", "x300", "offset", "zeros", "all_zero"):
            yield from (each for name in frame.tensors for each in frame.matrix(replace(valued, target=name), 5, 9))
    yield from _exact_matrices(frame, base)
    yield from _lengths(frame, base, _LENGTHS, _KEY_LENGTHS, _ELEMENTS)
    for values, length in _LONG_VALUES:
        yield from _long_rows(frame, replace(base, values=values), length, _ELEMENTS)
    yield from _long_sums(frame, base)
    # A sum that overflows float16, where the mean that an attr asks for does not.
    for picks in () if elementwise else frame.singles:
        yield from frame.matrix(replace(base, values="x300", picks=picks), 3, 1031)
    yield from _tiled(frame, base, _ELEMENTS)
    for pair in itertools.combinations(frame.few_axes, 2):
        yield from frame.fitted(base, dict(zip(pair, (131, 259), strict=True)), _ELEMENTS // 4)
    # Where all lengths are equal, no shape gives away a mix-up of two axes.
    yield from _combinations(frame, frame.sized(base, dict.fromkeys(frame.axes, 4)))
    yield from (
        each for wide in frame.matrix(replace(base, values="dyadic"), 5, 37) for each in _combinations(frame, wide)
    )
    yield replace(base, values=CALLED_TWICE)
    if frame.spec.is_random and frame.axes:
        yield from frame.fitted(replace(base, values=RESEEDED), {frame.axes[0]: 1031}, _ELEMENTS)
        yield from frame.fitted(replace(base, values=REDRAWN), {frame.axes[-1]: 13}, _REDRAWN_ELEMENTS)
    yield from _broadcasts(frame, base, long=1031)
    yield from _opt_ins(frame, base)
    yield from (replace(base, along=(), values=each.values, listed=each) for each in frame.spec.cases)


def _special_values(frame: Frame, elementwise: bool) -> Iterator[Recipe]:
    base = frame.base("special_values")
    targets = frame.tensors if len(frame.tensors) > 1 else (None,)
    for values, target in itertools.product(PLACED, targets):
        if not elementwise or values.endswith(("first", "body", "tail")):
            for placed in frame.matrix(replace(base, values=values, target=target), 3, 139):
                yield from (placed, _turned(frame, placed))
    for values, target in itertools.product(("nan_body", "inf_body"), targets if len(targets) > 1 else ()):
        yield from frame.matrix(replace(base, values=values, target=target, others="zeros"), 9, 37)
    # A row shorter than one vector takes a scalar loop, whose comparisons may drop a NaN.
    for values, target in () if elementwise else itertools.product(("nan_first", "nan_body"), targets):
        yield from frame.matrix(replace(base, values=values, target=target), 3, 5)
    for picks in () if elementwise else frame.singles:
        for values in ("nan_body", "inf_body", "-inf_row", "signed_zeros"):
            yield from frame.matrix(replace(base, values=values, target=targets[0], picks=picks), 3, 139)
    yield from frame.matrix(replace(base, values="limits"), 3, 4)
    for values in ("nan_tail", "-inf_prefix", "inf_body"):
        yield from frame.matrix(replace(base, values=values, target=targets[0]), 2, 4099)
    for values in ("nan_row", "inf_row", "-inf_row"):
        yield from frame.matrix(replace(base, values=values), 1, 1)
    for values in ("pairs", "signed_zeros", "subnormal", "ladder", "dense", "near_one", "scattered", "limits"):
        rows, columns = (131, 37) if elementwise or values in ("ladder", "dense") else (67, 5)
        whole = list(frame.matrix(replace(base, values=values), rows, columns))
        if elementwise or len(frame.tensors) == 1 or values in ("pairs", "signed_zeros", "limits"):
            yield from _with_alongs(frame, whole)
            yield from (
                replace(each, picks=picks) for each in whole for picks in frame.combinations[1:16] * elementwise
            )
        if values not in ("pairs", "limits"):
            yield from (replace(each, target=name) for each in whole for name in targets)
    if not elementwise and len(frame.tensors) == 1:
        # The other lengths are odd, and an even one may take another formula, as in a median.
        yield from frame.matrix(replace(base, values="ladder"), 132, 6)


def _zero_size(frame: Frame) -> Iterator[Recipe]:
    base = frame.base("zero_size")
    empty = [frame.sized(base, {axis: 0}) for axis in frame.axes] + [frame.sized(base, dict.fromkeys(frame.axes, 0))]
    found = list(_varied(frame, _with_alongs(frame, empty), also_default=True))
    if (fixed := fixed_rank(frame.spec)) is not None:
        batches = [(0,)] + [(0, 3, 2), (2, 0, 3), (2, 3, 0)] * (fixed < 2)
        found += _varied(frame, _with_alongs(frame, (replace(base, batch=batch) for batch in batches)))
        found += (replace(each, batch=(2,)) for each in empty[:-1] if not frame.batch_rank)
    for name in _broadcastable(frame):
        for batch, own in (((0, 3), (1, 3)), ((3, 0), (3, 1)), ((0, 3), (3,)), ((2, 0), ())):
            found.append(replace(base, batch=batch, broadcast={name: own}))
    if optional := tuple(name for name, input_ in frame.spec.inputs.items() if input_.optional):
        found += (replace(each, omitted=optional, opt_in="omitted_inputs") for each in empty[:-1])
    found += (replace(base, along=(), listed=each) for each in frame.spec.zero_size)
    for recipe in found:
        case = frame.case(recipe)
        if case and (recipe.listed or 0 in case.dims.values() or any(0 in shape for shape in case.shapes.values())):
            yield recipe
            if frame.spec.grad and not case.raises:
                yield replace(recipe, order=1)


def _layouts(frame: Frame) -> Iterator[Recipe]:
    base = frame.base("layout")
    fixed = fixed_rank(frame.spec)
    targets = [None, *frame.spec.inputs] if len(frame.spec.inputs) > 1 else [None]
    for layout in LAYOUTS:
        laid = replace(base, layout=layout)
        if layout == "channels_last":
            sized = (
                [laid] if fixed is None else [replace(laid, batch=_BATCHES[max(0, rank - fixed)]) for rank in (4, 5)]
            )
        else:
            sized = [*frame.matrix(laid, 5, 37), *frame.matrix(laid, 8, 128)]
            sized += [replace(laid, batch=(2, 3, 5)[fixed:] or (2,))] if fixed is not None else []
            sized += [replace(laid, batch=(19,))] if fixed == 0 else []
        yield from _with_alongs(frame, sized[:1])
        yield from _varied(frame, sized)
        yield from (replace(each, layout_target=target) for each in sized[:1] for target in targets)
        if layout in ("transposed", "channels_last"):
            # Such a layout often has a kernel of its own, with another formula.
            yield from (replace(each, values="offset") for each in sized[:1])
        if frame.spec.grad:
            for target in (None, UPSTREAM):
                yield from (replace(each, order=1, layout_target=target) for each in sized[:1])


def _gradients(frame: Frame, elementwise: bool) -> Iterator[Recipe]:
    spec, base = frame.spec, replace(frame.base("gradient"), order=1)
    yield from _ranks(frame, base, range(6), every_axis=3)
    yield from _combinations(frame, base)
    yield from _singles_with_a_batch(frame, base)
    for values in _GRADIENT_VALUES:
        valued = replace(base, values=values)
        yield valued
        yield from _varied(frame, frame.matrix(valued, 7, 19))
        if len(frame.tensors) > 1 and values in ("x300", "zeros"):
            yield from (replace(valued, target=name) for name in frame.tensors)
    for values in ("wide_range", "extreme", "dense") if elementwise else ():
        for target in frame.tensors if len(frame.tensors) > 1 else (None,):
            yield from frame.matrix(replace(base, values=values, target=target), 31, 37)
    yield from _extreme_singles(frame, base) if elementwise else ()
    yield from _exact_matrices(frame, base)
    yield from _lengths(frame, base, (1, 2, 9, 128, 129, 1031, 2048, 4099), (1, 129, 4099), _GRADIENT_ELEMENTS)
    for values in ("positive", "constant"):
        yield from _long_rows(frame, replace(base, values=values), 4099, _GRADIENT_ELEMENTS)
    if not frame.few_axes:
        yield from itertools.islice(_long_rows(frame, base, 65539, _LONG_ELEMENTS), 1)
    if any(not each.forms for each in frame.spec.inputs.values()):
        # An input that is only made, such as ragged lengths, may mask a short tail. These tails are half a block.
        yield from _lengths(frame, base, (250, 500, 1000), (), 8 * _GRADIENT_ELEMENTS)
    for axis in frame.few_axes[-1:] if elementwise else frame.few_axes:
        yield from frame.fitted(replace(base, values="positive"), {axis: 65539}, _LONG_ELEMENTS)
    yield from _long_sums(frame, base)
    yield from _tiled(frame, base, _GRADIENT_ELEMENTS)
    yield replace(base, values=CALLED_TWICE)
    yield from _broadcasts(frame, base, long=4099)
    yield from _opt_ins(frame, base)
    yield from (replace(base, frozen=frozen) for frozen in _proper_subsets(spec.grad))
    lists = (name for name in spec.grad if spec.inputs[name].counts)
    yield from (replace(base, frozen=(f"{name}[{member}]",)) for name in lists for member in (0, 1))
    yield from (replace(base, unused=(leaf,)) for leaf in first_members(spec) if owner(leaf) in spec.differentiable)
    yield from (replace(base, unused=unused) for unused in _proper_subsets(spec.differentiable))
    yield from (replace(base, along=(), values=each.values, listed=each) for each in spec.cases if not each.raises)


def _double_gradients(frame: Frame, elementwise: bool) -> Iterator[Recipe]:
    base = replace(frame.base("double_gradient"), order=2)
    yield from _with_alongs(frame, [base])
    yield from _varied(frame, _ranks(frame, base, (0, 1, 3), every_axis=0))
    yield from (replace(base, values=values) for values in ("positive", "x8", "x300", "ties", "zeros"))
    yield from frame.matrix(base, 3, 131, 2000)
    for target in (frame.tensors if len(frame.tensors) > 1 else (None,)) if elementwise else ():
        yield from frame.matrix(replace(base, values="dense", target=target), 31, 37)
    yield from itertools.islice(_broadcasts(frame, base, long=0), 0, None, 3)
    yield from (replace(base, frozen=(name,)) for name in frame.spec.grad if len(frame.spec.grad) > 1)
    yield from (replace(base, along=(), listed=each) for each in frame.spec.cases if each.literals and not each.raises)


def _extreme_singles(frame: Frame, base: Recipe) -> Iterator[Recipe]:
    """Another attr may select another formula, as gelu's `approximate` does, with an overflow of its own."""
    target = frame.tensors[0] if len(frame.tensors) > 1 else None
    for values, picks in itertools.product(("extreme", "dense"), frame.singles):
        yield from frame.matrix(replace(base, values=values, target=target, picks=picks), 31, 37)


def _with_alongs(frame: Frame, found: Iterable[Recipe]) -> Iterator[Recipe]:
    return (replace(recipe, along=along) for recipe in found for along in frame.alongs)


def _turn(recipe: Recipe) -> int:
    """Derived from the recipe, so that adding a case elsewhere does not rename this one."""
    return sum(repr((recipe.batch, recipe.dims, recipe.along, recipe.values, recipe.layout)).encode())


def _turned(frame: Frame, recipe: Recipe) -> Recipe:
    """The recipe along one of the other axes, if the op has a choice."""
    others = frame.alongs[1:] or frame.alongs
    return replace(recipe, along=others[_turn(recipe) % len(others)])


def _exact_matrices(frame: Frame, base: Recipe) -> Iterator[Recipe]:
    for values, length in itertools.product(MATRIX_KINDS, (2, 4)) if frame.is_square else ():
        yield frame.sized(replace(base, values=values), dict.fromkeys(frame.main_axes[-1:], length))


def _varied(frame: Frame, found: Iterable[Recipe], also_default: bool = False) -> Iterator[Recipe]:
    """Each recipe with some other alternatives of the attrs, so that these meet every feature."""
    for recipe in found:
        if also_default:
            yield recipe
        yield replace(recipe, picks=frame.combinations[_turn(recipe) % len(frame.combinations)])


def _combinations(frame: Frame, base: Recipe) -> Iterator[Recipe]:
    return _with_alongs(frame, (replace(base, picks=picks) for picks in frame.combinations))


def _ranks(frame: Frame, base: Recipe, ranks: Iterable[int], every_axis: int = 4) -> Iterator[Recipe]:
    """Each rank, and up to rank `every_axis` each axis too."""
    fixed = fixed_rank(frame.spec)
    batches = [base.batch] if fixed is None else [_BATCHES[rank - fixed] for rank in ranks if rank >= fixed]
    attr = next((each for name, each in frame.spec.attrs.items() if each.is_axis and name in frame.named_attrs), None)
    for batch in batches:
        ranked = replace(base, batch=batch, along=())
        yield ranked
        case = frame.case(ranked)
        if attr is None or case is None:
            yield from _varied(frame, [ranked])
            continue
        rank = next(len(shape) for leaf, shape in case.shapes.items() if leaf.partition("[")[0] == attr.of)
        alternatives = axis_alternatives(attr, rank)
        along = [replace(ranked, along=(axis,)) for axis in alternatives[:: 1 if rank <= every_axis else 3]]
        yield from _varied(frame, along, also_default=base.order == 0 and rank <= 2)


def _singles_with_a_batch(frame: Frame, base: Recipe) -> Iterator[Recipe]:
    """In a matrix, the first axis and all but the last are the same thing."""
    if (fixed := fixed_rank(frame.spec)) is not None:
        yield from (replace(base, batch=_BATCHES[max(3 - fixed, 1)], picks=picks) for picks in frame.singles)


def _lengths(frame: Frame, base: Recipe, every: Shape, key: Shape, elements: int) -> Iterator[Recipe]:
    """Each axis at each length; where the op does not run along that axis, at the key lengths."""
    for axis, along in itertools.product(frame.axes, frame.alongs):
        central = along == frame.alongs[0] and (
            axis in frame.main_axes[-1:] or (isinstance(axis, str) and axis in frame.few_axes)
        )
        # With several axes to run along, the longest lengths go to the default, and to the axis that is run along.
        lengths = every if central else key if along in (frame.alongs[0], (axis,)) else key[:-1:2]
        for length in lengths:
            room = max(_LONG_ELEMENTS, length * (2 if central else 1)) if length > _KEY_LENGTHS[-2] else elements
            stretched = list(frame.fitted(replace(base, along=along), {axis: length}, min(room, elements)))
            yield from stretched
            if length == 129:
                yield from _varied(frame, stretched)
    if fixed_rank(frame.spec) == 0 or (fixed_rank(frame.spec) and not frame.batch_rank):
        for length in key[1:]:
            yield from frame.fitted(replace(base, batch=(1,)), {0: length}, elements)


def _long_rows(frame: Frame, base: Recipe, length: int, elements: int) -> Iterator[Recipe]:
    yield from frame.matrix(base, 3 if length < 10_000 else 1, length, elements)
    if len(frame.alongs) > 1 and length <= 4099:
        yield from frame.matrix(replace(base, along=(0,)), length, 3, elements)
    for axis in (name for name in frame.few_axes if isinstance(name, str) and length == 4099):
        yield from frame.fitted(base, {axis: length}, elements)


def _long_sums(frame: Frame, base: Recipe) -> Iterator[Recipe]:
    """Terms of one sign under each other attr, which may select a kernel that accumulates."""
    axes = [name for name in frame.few_axes if isinstance(name, str)]
    for turn, picks in enumerate(frame.singles if axes else ()):
        positive = replace(base, values="positive", picks=picks)
        for axis in axes if base.order == 0 else [axes[turn % len(axes)]]:
            yield from frame.fitted(positive, {axis: 1031}, 4000)


def _tiled(frame: Frame, base: Recipe, elements: int) -> Iterator[Recipe]:
    """Several tiles on every axis at once, with a remainder and without."""
    for lengths in ((131, 259, 67), (64, 128, 32)):
        for shrink in (1, 2, 4, 8, 16):
            wanted = {axis: max(2, n // shrink) for axis, n in zip(frame.axes, itertools.cycle(lengths))}
            if fitted := list(frame.fitted(base, wanted, elements // 4)):
                yield from _varied(frame, _with_alongs(frame, fitted), also_default=base.order == 0)
                break
    yield from frame.matrix(base, 67, 131, elements)


def _broadcastable(frame: Frame) -> list[str]:
    return [name for name, input_ in frame.spec.inputs.items() if input_.broadcast]


def _broadcasts(frame: Frame, base: Recipe, long: int) -> Iterator[Recipe]:
    names = _broadcastable(frame)
    patterns: list[tuple[Shape, Shape]] = [((3, 5), own) for own in ((), (5,), (3, 1), (1, 5), (1, 1))]
    patterns += [((2, 3, 4), own) for own in ((2, 1, 4), (3, 1))]
    patterns += [((2, 3, 2, 3, 2, 3), own) for own in ((2, 1, 2, 1, 2, 1), (1, 3, 1, 3, 1, 3))]
    for name, (batch, own) in itertools.product(names, patterns):
        yield replace(base, batch=batch, broadcast={name: own})
    for name in names if len(names) > 2 else ():
        yield replace(base, batch=(3, 5), broadcast={other: (5,) for other in names if other != name})
    for name in names if long else ():
        small = frame.sized(base, dict.fromkeys(frame.axes[frame.batch_rank :], 2))
        yield replace(small, batch=(long, 3), broadcast={name: (3,)})
        yield replace(small, batch=(3, long), broadcast={name: (3, 1)})
    for first, second in itertools.permutations(names, 2):
        yield from _varied(frame, [replace(base, batch=(3, 5), broadcast={first: (3, 1), second: (5,)})], True)


def _opt_ins(frame: Frame, base: Recipe) -> Iterator[Recipe]:
    spec = frame.spec
    optional = [name for name, input_ in spec.inputs.items() if input_.optional]
    for omitted in (*_proper_subsets(optional), tuple(optional)) if optional else ():
        yield from frame.matrix(replace(base, omitted=omitted, opt_in="omitted_inputs"), 5, 37)
    if optional:
        # With none of them is often the usual call.
        bare = replace(base, omitted=tuple(optional), opt_in="omitted_inputs")
        yield from (replace(bare, picks=picks) for picks in frame.singles)
        yield from frame.matrix(replace(bare, values="positive"), 3, 4099)
    if any(input_.index_into for input_ in spec.inputs.values()):
        yield from _with_alongs(frame, [replace(base, values="negative_index", opt_in="negative_indices")])
    if any(attr.flatten and name in frame.named_attrs for name, attr in spec.attrs.items()):
        flat = replace(base, along=(None,), opt_in="axis_none")
        yield from (flat, *frame.matrix(flat, 5, 131))


def _proper_subsets(names: Iterable[str]) -> Iterator[tuple[str, ...]]:
    """All of them for up to four names; beyond that, one name and all but one."""
    names = tuple(names)
    sizes = range(1, len(names)) if len(names) <= 4 else (1, len(names) - 1)
    return (subset for size in sizes for subset in itertools.combinations(names, size))
