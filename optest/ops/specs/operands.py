"""Reading `dims`, `inputs`, `attrs` and `outputs`."""

import keyword
import math
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from optest.errors import Place, unknown
from optest.formats.elements import FORMATS, format_named
from optest.ops import limits
from optest.ops.expressions import Expression
from optest.ops.model import Attr, Dim, Form, Input, Output
from optest.ops.specs.blocks import input_parts, output_parts
from optest.ops.specs.document import Node, read_expression
from optest.ops.specs.keys import (
    ANYTHING,
    DTYPE,
    EXPRESSION,
    FLAG,
    NOTHING,
    NUMBER,
    TEXT,
    declare,
    each_named,
    either,
    list_of,
    mapping,
    one_or_more,
    word_list,
)
from optest.ops.specs.structured import with_structure

_USUAL_BLOCKS = 3
_DIM_KEYS = {
    "min": declare("The shortest length to try.", NUMBER),
    "max": declare("The longest length to try.", NUMBER),
    "multiple": declare("Try only multiples of this.", NUMBER),
}
_INPUT_KEYS = {
    "shape": declare(
        "`any`, lengths such as [M, K] or [..., N], a list of such alternatives, or one expression.",
        {"enum": ["any"]},
        TEXT,
        list_of(one_or_more(TEXT)),
    ),
    "dtype": declare("One dtype, a list, or a mapping from the case's.", word_list(DTYPE), each_named(DTYPE)),
    "range": declare("[low, high], ends included. An end may be inf.", list_of(NUMBER), {"type": "string"}),
    "broadcast": declare("Also try it broadcast along the axes under `any` or `...`.", FLAG),
    "index_into": declare("It holds indices below this length. Its dtype defaults to int64.", EXPRESSION),
    "make": declare("An expression that gives the array. Randomness comes from `rng`.", EXPRESSION),
    "holds": declare("A structure, such as offsets(T), pages(N, lengths, PAGE), experts(E) or slots(N).", TEXT),
    "format": declare("A block-scaled format, such as mxfp4 or gptq(block=(G, 1)).", TEXT),
    "optional": declare("Also try None, on kernels that accept omitted_inputs.", FLAG),
    "count": declare("It is a list of tensors, of one of these lengths.", one_or_more(NUMBER)),
}
_ATTR_KINDS = {
    "axis_of": declare("Try every axis of this input, negative ones too.", TEXT),
    "axes_of": declare("Try every axis of this input, tuples of axes, and None.", TEXT),
    "dtypes": declare("Try these dtypes. The kernel gets the framework's.", word_list(DTYPE)),
    "values": declare("An expression for alternatives that depend on the shapes.", TEXT),
}
_ATTR_KEYS = {
    **_ATTR_KINDS,
    "default": declare("The default axis. Otherwise -1 for `axis_of`, and None for `axes_of`.", EXPRESSION),
    "flatten": declare("Beside `axis_of`: also try None, on kernels that accept axis_none.", FLAG),
}
_OUTPUT_KEYS = {
    "dtype": declare("A dtype, an attr that holds one, or a mapping from the case's.", DTYPE, TEXT, each_named(DTYPE)),
    "grad": declare("Whether a gradient flows back from it.", FLAG),
    "free_phase": declare("Where it is complex, the gradient is that of its moduli.", FLAG),
    "ignore": declare("A boolean mask of elements not to judge.", EXPRESSION),
    "invariant": declare("For an output that is not unique: a value that is.", EXPRESSION),
    "cdf": declare("For a random output: the probability of a draw at or below it, or two bounds on that.", EXPRESSION),
    "in_place": declare("The input that the kernel writes it into.", TEXT),
    "state": declare("Beside `in_place`: the elements that the reference leaves alone must keep their bits.", FLAG),
    "format": declare("A block-scaled format, for which the reference gives elements and scales.", TEXT),
    "may_alias": declare("An input that it may share memory with.", TEXT),
}
DIM = either(mapping(_DIM_KEYS), one_or_more(NUMBER))
INPUT = mapping(_INPUT_KEYS)
ATTR = either(mapping(_ATTR_KEYS), list_of(ANYTHING), EXPRESSION)
OUTPUT = either(mapping(_OUTPUT_KEYS), NOTHING)
_RESERVED = ("np", "rng", "reference", "kernel", "grad", "raises")


def named(node: Node | None) -> Iterator[tuple[str, Node]]:
    """The entries of a mapping whose keys become Python names."""
    for number, (name, child) in enumerate((node.mapping() if node else {}).items()):
        if number >= limits.NAMES:
            raise child.key_error(f"a spec is limited to {limits.NAMES} names under one key")
        if not name.isidentifier() or keyword.iskeyword(name):
            raise child.key_error(f"{name!r} cannot be a name in a Python expression")
        if name in _RESERVED:
            raise child.key_error(f"the name {name!r} is reserved; choose another")
        yield name, child


def read_dtype(node: Node) -> str:
    if (fmt := format_named(node.text())) is None:
        raise node.error(unknown("dtype", node.text(), FORMATS))
    return fmt.name


def _read_dtype_mapping(node: Node) -> dict[str, str]:
    return {read_dtype(Node(to.place, case)): read_dtype(to) for case, to in node.mapping().items()}


def read_dtypes(node: Node) -> tuple[str, ...]:
    if not node.words():
        raise node.error("list at least one dtype")
    return tuple(dict.fromkeys(read_dtype(word) for word in node.words()))


def _alternatives(node: Node) -> list[Node]:
    items = node.items() if node.is_list else [node]
    if not 0 < len(items) <= limits.ALTERNATIVES:
        raise node.error(f"list between 1 and {limits.ALTERNATIVES} alternatives, not {len(items):,}")
    return items


def read_dim(node: Node, multiple: int = 1) -> Dim:
    """`multiple` is a parent's, which narrower bounds keep."""
    if not node.is_mapping:
        return Dim(lengths=tuple(item.integer() for item in _alternatives(node)))
    bounds = {key: child.integer(int(key == "multiple")) for key, child in node.mapping(_DIM_KEYS).items()}
    if bounds.get("min", 0) > bounds.get("max", bounds.get("min", 0)):
        raise node.error("min is above max")
    dim = Dim(least=bounds.get("min", 0), most=bounds.get("max"))
    return in_multiples(dim, bounds.get("multiple", multiple), node.place)


def in_multiples(dim: Dim, multiple: int, place: Place) -> Dim:
    """Most cases then get a few of them, as one block hides any mix-up between blocks."""
    if (multiple := math.lcm(dim.multiple, multiple)) == dim.multiple or dim.lengths:
        return dim
    dim = replace(dim, multiple=multiple, usual=_USUAL_BLOCKS * multiple)
    if not dim.admits(dim.nearest(0)):
        raise place.error(f"no multiple of {multiple} lies between min and max")
    return dim


def read_input(name: str, node: Node, root: Path) -> dict[str, Input]:
    """One, or with a `format` one for each part."""
    if not node.is_mapping and not node.is_null:
        raise node.error("describe an input with keys, such as {shape: any} or {shape: [M, K]}")
    keys = node.mapping(_INPUT_KEYS)
    if "shape" not in keys and "make" not in keys:
        raise node.key_error("an input needs a `shape` or a `make`")
    for key in ("range", "index_into", "broadcast", "count", "holds", "format"):
        if key in keys and "shape" not in keys:
            raise keys[key].key_error(f"`{key}` needs a `shape`")
    _refuse_beside(keys, "holds", ("shape", "dtype", "range", "optional"))
    _refuse_beside(keys, "format", ("shape",))
    forms = _read_forms(keys["shape"], root) if "shape" in keys else ()
    broadcast = "broadcast" in keys and keys["broadcast"].flag()
    if broadcast and not any(isinstance(form, tuple) and ... in form for form in forms):
        raise keys["broadcast"].error("only the axes under `any` or `...` can be broadcast, and this shape has none")
    dtype_in = _read_dtype_mapping(keys["dtype"]) if "dtype" in keys and keys["dtype"].is_mapping else {}
    dtypes = read_dtypes(keys["dtype"]) if "dtype" in keys and not dtype_in else ("int64",) * ("index_into" in keys)
    if "index_into" in keys and (dtype_in or any(FORMATS[dtype].kind != "int" for dtype in dtypes)):
        raise keys["dtype"].error("an index needs an integer dtype")
    counts = tuple(item.integer(1) for item in _alternatives(keys["count"])) if "count" in keys else ()
    if max(counts, default=0) > limits.LIST_TENSORS:
        raise keys["count"].error(f"a list is limited to {limits.LIST_TENSORS} tensors")
    input_ = Input(
        place=node.place,
        forms=forms,
        dtypes=dtypes,
        dtype_in=dtype_in,
        range=_read_range(keys["range"]) if "range" in keys else None,
        broadcast=broadcast,
        index_into=optional_expression(keys, "index_into", root),
        make=optional_expression(keys, "make", root),
        optional="optional" in keys and keys["optional"].flag(),
        counts=counts,
    )
    if "format" in keys:
        return input_parts(name, input_, keys["format"], root)
    return {name: with_structure(input_, name, keys["holds"], root) if "holds" in keys else input_}


def _refuse_beside(keys: Mapping[str, Node], key: str, allowed: Collection[str]) -> None:
    for other in keys if key in keys else ():
        if other not in (key, *allowed):
            raise keys[other].key_error(f"`{other}` cannot stand beside `{key}`")


def optional_expression(keys: Mapping[str, Node], key: str, root: Path) -> Expression | None:
    return read_expression(keys[key], root) if key in keys and not keys[key].is_null else None


def _read_forms(node: Node, root: Path) -> tuple[Form, ...]:
    if not node.is_list:
        if node.text().lower() == "any":
            return ((...,),)
        expression = read_expression(node, root)
        if expression.variables == {expression.text}:
            raise node.error(f"a shape is `any`, a list such as [{expression.text}], or an expression that gives one")
        return (expression,)
    several = node.items() and all(item.is_list for item in node.items())
    return tuple(_read_axes(form, root) for form in (_alternatives(node) if several else [node]))


def _read_axes(node: Node, root: Path) -> Form:
    axes = tuple(... if item.text() in ("...", "\u2026") else _read_length(item, root) for item in node.items())
    if axes.count(...) > 1:
        raise node.error("a shape can have only one `...`")
    if len(axes) > limits.RANK:
        raise node.error(f"a shape is limited to {limits.RANK} axes")
    return axes


def _read_length(node: Node, root: Path) -> Expression:
    if node.is_null or node.text() in ("-1", "?"):
        raise node.error("give a length that varies a name, such as N")
    if (name := node.text()) in (*_RESERVED, "dtype"):
        raise node.error(f"{name!r} already has a meaning; give this length another name")
    if re.fullmatch(r"[-+]?[0-9_.]+(e[-+]?[0-9]+)?", node.text()):
        return Expression(str(node.integer()), node.place, root)
    return read_expression(node, root)


def _read_range(node: Node) -> tuple[float, float]:
    ends = [item.number() for item in node.items()] if node.is_list else node.value()
    numeric = isinstance(ends, list | tuple) and all(isinstance(end, int | float) for end in ends)
    if not numeric or len(ends) != 2 or not ends[0] < ends[1]:
        raise node.error("a range is [low, high], with low below high")
    return float(ends[0]), float(ends[1])


def read_attr(node: Node, root: Path, inputs: Mapping[str, Input]) -> Attr:
    if not node.is_mapping:
        return Attr("listed", tuple(item.value() for item in _alternatives(node)))
    keys = node.mapping(_ATTR_KEYS)
    kinds = [kind for kind in _ATTR_KINDS if kind in keys]
    if len(kinds) != 1:
        raise node.error(f"an attr is a list of values, or has exactly one of {', '.join(_ATTR_KINDS)}")
    kind = kinds[0]
    node.mapping({"axis_of": (kind, "default", "flatten"), "axes_of": (kind, "default")}.get(kind, (kind,)))
    if kind == "dtypes":
        return Attr("dtypes", read_dtypes(keys[kind]))
    if kind == "values":
        return Attr("values", values=read_expression(keys[kind], root))
    of = _input_name(keys[kind], [name for name, input_ in inputs.items() if input_.forms])
    default = keys["default"].value() if "default" in keys else -1 if kind == "axis_of" else None
    if type(default) is not int and not (default is None and kind == "axes_of"):
        raise keys["default"].error("the default axis must be a whole number")
    if kind == "axes_of":
        return Attr("axes_of", (default,), of)
    return Attr("axis_of", (default,), of, flatten="flatten" in keys and keys["flatten"].flag())


def _input_name(node: Node, inputs: Collection[str]) -> str:
    if node.text() not in inputs:
        raise node.error(unknown("input", node.text(), inputs))
    return node.text()


def read_output(
    name: str, node: Node, root: Path, inputs: Collection[str], attrs: Mapping[str, Attr]
) -> dict[str, Output]:
    """One, or with a `format` one for each part."""
    keys = node.mapping(_OUTPUT_KEYS)
    _refuse_beside(keys, "format", ("ignore", "in_place", "state"))
    if "format" in keys:  # it can be written only into an input that has parts too
        inputs = [each.removesuffix("_codes") for each in inputs if each.endswith("_codes")]
    dtype: str | dict[str, str] | None = None
    if (given := keys.get("dtype")) and given.is_mapping:
        dtype = _read_dtype_mapping(given)
    elif given:
        held = given.text() in attrs and attrs[given.text()].kind == "dtypes"
        dtype = given.text() if held else read_dtype(given)
    if (state := "state" in keys and keys["state"].flag()) and "in_place" not in keys:
        raise keys["state"].key_error("`state` needs `in_place`, the input that holds the state")
    output = Output(
        dtype=dtype,
        grad=keys["grad"].flag() if "grad" in keys else None,
        free_phase="free_phase" in keys and keys["free_phase"].flag(),
        ignore=optional_expression(keys, "ignore", root),
        invariant=optional_expression(keys, "invariant", root),
        cdf=optional_expression(keys, "cdf", root),
        in_place=_input_name(keys["in_place"], inputs) if "in_place" in keys else None,
        state=state,
        may_alias=_input_name(keys["may_alias"], inputs) if "may_alias" in keys else None,
    )
    return output_parts(name, output, keys["format"], root) if "format" in keys else {name: output}
