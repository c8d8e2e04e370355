"""From a name back to its case, so that any name can be run, whether or not it was planned."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, islice, product
from typing import Any

from optest.cases.fitting import fit
from optest.cases.layouts import LAYOUTS
from optest.cases.model import BACKWARD_TWICE, GROWN, HISTORIES, RECONFIGURED, REFILLED, SHRUNK, UPSTREAM, Case, Factors
from optest.cases.names import hidden_dims, spelled
from optest.cases.rows import shows_layout
from optest.cases.space import Space
from optest.cases.special_values import PLACED, SPREAD
from optest.errors import OptestError, Place
from optest.formats.elements import Shape
from optest.ops import limits
from optest.ops.model import MATRIX_KINDS, VALUE_KINDS, Listed

_SIZE = r"(?:scalar|\d{1,9}(?:x\d{1,9})*)"
_NAME = re.compile(rf"({_SIZE}(?:_{_SIZE})*)-(-?\w+)(?:\.(\w+))?((?:-.+)?)")
_WORD = re.compile(r"(?<!=)(?!(?<=,)-inf\b)-(?=[^\W\d]\w*(?:[=.-]|$))")  # a dash that is no minus sign
_KINDS = (*VALUE_KINDS, *MATRIX_KINDS, *PLACED, *SPREAD, "negative_index")
_FLAG = Place("--case")


def case_named(space: Space, name: str) -> Case | None:
    """None unless this is how a valid call of the op is spelled."""
    if not (match := _NAME.fullmatch(name)):
        return None
    sizes, values, target, rest = match.groups()
    shapes = [tuple(map(int, re.findall(r"\d+", each))) for each in sizes.split("_")]
    if max(map(len, shapes)) > limits.RANK:
        return None
    if values in HISTORIES:
        factors = Factors(history=values, history_target=target)
    elif values in _KINDS and target in (None, *space.op.inputs):
        factors = Factors(values=values, target=target)
    else:
        return None
    settings: dict[str, str] = {}
    for word in _WORD.split(rest)[1:]:
        key, is_setting, text = word.partition("=")
        if is_setting:
            settings[key] = text
        else:
            factors = _with_word(space, factors, word)
    with suppress(OptestError, LookupError, ValueError):
        for each in _with_settings(space, factors, shapes, settings):
            case = space.case(each)
            if case and _has_effect(space, case) and _without_dims(space, case.name) == _without_dims(space, name):
                case = replace(case, name=name, earlier=case.earlier and replace(case.earlier, name=name))
                return replace(case, factors=replace(case.factors, check=_check_of(case)))
    return None


def _has_effect(space: Space, case: Case) -> bool:
    """A history or a layout that changes nothing would pass without having been tried."""
    factors = case.factors
    targets = {REFILLED: (None, *space.inputs), RECONFIGURED: space.named_attrs}.get(factors.history, (None,))
    if factors.history_target not in targets and factors.history not in (GROWN, SHRUNK):
        return False
    return bool(factors.order or factors.history != BACKWARD_TWICE) and shows_layout(space, case)


def _without_dims(space: Space, name: str) -> list[str]:
    """A name may leave out a dim that has its usual length."""
    return [word for word in _WORD.split(name) if word.partition("=")[0] not in space.op.dims]


def _with_word(space: Space, factors: Factors, word: str) -> Factors:
    """An unknown one changes nothing, so the case will be spelled otherwise."""
    op, (head, _, tail) = space.op, word.partition(".")
    kind, _, name = head.partition("_")
    leaf = f"{name}[{tail}]" if tail else name
    if word in ("grad", "grad2"):
        return replace(factors, order=1 + (word == "grad2"))
    if head in LAYOUTS and tail in ("", UPSTREAM, *op.inputs):
        return replace(factors, layout=head, layout_target=tail or None)
    if kind == "no" and name in space.omittable:
        return replace(factors, omitted=(*factors.omitted, name))
    if kind == "frozen" and name in op.grad:
        return replace(factors, frozen=(*factors.frozen, leaf))
    if kind == "unused" and name in op.outputs:
        return replace(factors, unused=(*factors.unused, leaf))
    return replace(factors, others=word) if word in _KINDS else factors


def _with_settings(
    space: Space, factors: Factors, shapes: list[Shape], settings: Mapping[str, str]
) -> Iterator[Factors]:
    """One for each count of the members of a list, which the name does not give."""
    op = space.op
    dims = {name: int(text) for name, text in settings.items() if name in op.dims}
    attrs = {name: _value(space, name, text) for name, text in settings.items() if name in op.attrs}
    numbers = tuple(name for name, text in settings.items() if text == "number" and "python_scalars" in space.accepts)
    typed = {name: text for name, text in settings.items() if name in op.inputs and name not in numbers}
    picks = {f"{name}.dtype": op.inputs[name].dtypes.index(text) for name, text in typed.items()}
    shaped = {name: each for name, each in op.inputs.items() if each.forms}
    lists = {name: each.counts for name, each in shaped.items() if each.counts}
    for chosen in islice(product(*(range(len(counts)) for counts in lists.values())), limits.ALTERNATIVES):
        counts = {name: lists[name][at] for name, at in zip(lists, chosen, strict=True)}
        leaves = [f"{name}[{i}]" if name in counts else name for name in shaped for i in range(counts.get(name, 1))]
        if not leaves:
            dims, by_leaf = dict(zip(space.usual.dims if space.usual else op.dims, shapes[0], strict=False)), {}
        elif len(shapes) in (1, len(leaves)):
            by_leaf = dict(zip(leaves, cycle(shapes)))
        else:
            continue
        usual = space.usual.dims if space.usual else {}
        hidden = {name: usual[name] for name in hidden_dims(op) if name in usual}
        found = fit(op, by_leaf, {**(space.usual.attrs if space.usual else {}), **attrs}, hidden | dims)
        if found.misfits or not all(op.dims[name].admits(length) for name, length in found.dims.items()):
            continue
        if any(by_leaf.get(name) != () for name in numbers):
            continue
        single = {leaf: shape for leaf, shape in by_leaf.items() if leaf in op.inputs}
        broadcast = {}
        if factors.history in (GROWN, SHRUNK):  # the earlier call has other shapes
            broadcast = {
                name: own for name, own in found.batches.items() if name in single and op.inputs[name].broadcast
            }
            single = {}
        yield replace(
            factors,
            batch=found.batch,
            broadcast=broadcast,
            dims=found.dims,
            picks=picks | {f"{name}.count": at for name, at in zip(lists, chosen, strict=True)},
            numbers=numbers,
            listed=Listed(_FLAG, {}, attrs, single, {}),
        )


def _value(space: Space, name: str, text: str) -> Any:
    attr = space.op.attrs[name]
    if listed := [each for each in attr.listed if spelled(each) == text]:
        return listed[0]
    if not (attr.is_axis or attr.values):
        raise ValueError(text)
    try:
        return ast.literal_eval(text)
    except SyntaxError:
        raise ValueError(text) from None


def _check_of(case: Case) -> str:
    factors = case.factors
    if any(0 in shape for shape in case.shapes.values()):
        return "zero_size"
    if factors.layout != "contiguous":
        return "layout"
    is_special = factors.values in (*PLACED, *SPREAD, "limits")
    return ("special_values" if is_special else "forward", "gradient", "double_gradient")[factors.order]
