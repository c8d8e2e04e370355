"""Reading the entries of `cases`, `zero_size` and `large`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from optest.errors import OptestError, Place
from optest.formats.elements import Shape
from optest.ops import limits
from optest.ops.expressions import Expression
from optest.ops.model import VALUE_KINDS, Listed, Op, has_rank
from optest.ops.specs.document import Node
from optest.ops.specs.keys import ANYTHING, FLAG, choice, declare, either, mapping
from optest.ops.specs.operands import read_dtype

_KEYS = {
    # An attr or an input may be named `values` too.
    "values": declare("The kind of values to draw.", choice(VALUE_KINDS), ANYTHING),
    "raises": declare("The kernel must raise an error.", FLAG),
}
_LITERAL_KEYS = {"values": declare("The input's elements.", ANYTHING)}
LISTED = {
    "type": ["object", "null"],
    "properties": _KEYS,
    "additionalProperties": either(mapping(_LITERAL_KEYS, "values"), {"not": {"type": "object"}}),
}


def read_listed(node: Node, op: Op, may_omit: bool) -> Listed:
    keys = node.mapping((*op.dims, *op.attrs, *op.inputs, *_KEYS), "dim, attr or input")
    attrs = {
        name: read_dtype(keys[name]) if attr.kind == "dtypes" else keys[name].value()
        for name, attr in op.attrs.items()
        if name in keys
    }
    for name in attrs:
        if op.attrs[name].is_axis and isinstance(attrs[name], list):
            attrs[name] = tuple(attrs[name])
    optional = (name for name, each in op.inputs.items() if each.optional and name in keys and may_omit)
    omitted = tuple(name for name in optional if not keys[name].is_mapping and keys[name].value() is None)
    given = {name: keys[name] for name in op.inputs if name in keys and name not in omitted}
    literals = {name: _literal(child) for name, child in given.items() if child.is_mapping}
    shapes = {name: literals[name].shape if name in literals else _shape(child) for name, child in given.items()}
    dims = {name: keys[name].integer() for name in op.dims if name in keys}
    raises = "raises" in keys and keys["raises"].flag()
    if not raises:
        _fitting_lengths(node.place, shapes, dims, op)
    has_kind = "values" in keys and "values" not in (*op.attrs, *op.inputs, *op.dims)
    return Listed(
        place=node.place,
        dims=dims,
        attrs=attrs,
        shapes=shapes,
        literals=literals,
        values=keys["values"].choice(VALUE_KINDS, "kind of values") if has_kind else "normal",
        raises=raises,
        omitted=omitted,
    )


def inherited(cases: Iterable[Listed], parent: Op, op: Op) -> Iterator[Listed]:
    """The parent's cases that fit the inputs, dims and attrs that `spec` puts in place of the parent's."""
    dims = {name: dim for name, dim in op.dims.items() if dim is not parent.dims.get(name)}
    attrs = {name: attr.listed for name, attr in op.attrs.items() if attr is not parent.attrs.get(name)}
    for case in cases:
        try:
            lengths = case.dims if case.raises else _fitting_lengths(case.place, case.shapes, case.dims, op)
        except OptestError:
            continue
        if all(dims[name].admits(length) for name, length in lengths.items() if name in dims) and all(
            value in attrs[name] for name, value in case.attrs.items() if attrs.get(name)
        ):
            yield replace(case, inherited=True)


def _fitting_lengths(place: Place, shapes: Mapping[str, Shape], dims: Mapping[str, int], op: Op) -> dict[str, int]:
    """A kernel that refuses a call outside the spec must not be blamed for it."""
    lengths = dict(dims)
    for name, shape in shapes.items():
        forms = [form for form in op.inputs[name].forms if has_rank(form, len(shape))]
        if op.inputs[name].forms and not forms:
            raise place.error(f"{list(shape)} has the wrong number of axes for the shape of {name}")
        form = forms[0] if len(forms) == 1 and isinstance(forms[0], tuple) else ()
        for position, axis in enumerate(form):
            if isinstance(axis, Expression) and axis.text in op.dims:
                length = shape[position - len(form) if ... in form[:position] else position]
                if lengths.setdefault(axis.text, length) != length:
                    raise place.error(f"this case makes {axis.text} both {lengths[axis.text]} and {length}")
    return lengths


def _shape(node: Node) -> Shape:
    shape = node.value()
    if not isinstance(shape, list | tuple) or not all(type(length) is int and length >= 0 for length in shape):
        raise node.error("give an input its shape, such as [3, 4], or its elements, as {values: [1.5, 2]}")
    if len(shape) > limits.RANK:
        raise node.error(f"a shape is limited to {limits.RANK} axes")
    return tuple(shape)


def _literal(node: Node) -> np.ndarray:
    if "values" not in (keys := node.mapping(_LITERAL_KEYS)):
        raise node.error("give the elements as {values: [1.5, 2]}")
    try:
        array = np.array(keys["values"].value())
    except ValueError:
        raise node.error("the rows of `values` differ in length") from None
    if array.dtype.kind not in "biuf":
        raise node.error("`values` must hold numbers")
    return array
