"""PaddleAPITest's lines, which look like Python. They are parsed and never evaluated."""

import ast
import math
import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from optest.backends.paddle.lines import Dtype
from optest.formats.elements import FORMATS, Array, Shape
from optest.run.replay.model import Skip

_API = re.compile(r"paddle(\.[A-Za-z_]\w*)+(?=\s*\()", re.ASCII)
# What Python's grammar lacks. A string is matched first, so that it stays as it is.
_FOREIGN = re.compile(r"""("[^"]*"|'[^']*')|\b(?P<list>list)(?=\[)|(?P<place>\bPlace\([\w:]*\))""")
_NAMES = {
    "Ellipsis": ...,
    **{f"{name}j": complex(0, getattr(math, name)) for name in ("inf", "nan")},  # as Python prints them
    **{f"{module}{name}": getattr(math, name) for module in ("", "math.") for name in ("inf", "nan")},
}
_OTHER_DTYPE_NAMES = {
    "uint16": "bfloat16",
    "bool_": "bool",
    "int": "int64",
    "float": "float64",
    "complex": "complex128",
}
_OTHER_DTYPE_NAMES |= {"double": "float64", "fp16": "float16", "fp32": "float32", "fp64": "float64", "bf16": "bfloat16"}


@dataclass(eq=False)
class PaddleTensor:
    """A line gives no values. Those that matter to the call's meaning are filled in as it is mapped."""

    shape: Shape
    dtype: str
    strides: tuple[int, ...] | None = None
    values: Array | None = None
    # Where the spec sees it in another shape or dtype: from that tensor to the line's.
    restore: Callable[[Any], Any] | None = None

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)


@dataclass(frozen=True)
class Line:
    api: str
    arguments: tuple[Any, ...]
    keywords: dict[str, Any]


def api_of(text: str) -> str:
    found = _API.match(text)
    return found[0][:200] if found else ""


def parse(text: str) -> Line:
    if not api_of(text):
        raise Skip('cannot be read: expected a call such as paddle.abs(Tensor([2, 3],"float32"), )')
    source = _FOREIGN.sub(lambda found: "" if found["list"] else "Place()" if found["place"] else found[0], text)
    try:
        with warnings.catch_warnings(action="ignore"):
            call = ast.parse(source, mode="eval").body
        if not isinstance(call, ast.Call) or _dotted(call.func) != api_of(text):
            raise Skip("cannot be read: a line holds one call")
        return Line(api_of(text), tuple(map(_value, call.args)), _keywords(call))
    except (SyntaxError, ValueError, OverflowError) as error:
        raise Skip(f"cannot be read: {getattr(error, 'msg', error)}") from None
    except (RecursionError, MemoryError):
        raise Skip("cannot be read: it is too deeply nested") from None


def dtype_named(value: Any) -> str:
    """To Paddle, uint16 is bfloat16."""
    name = value.name if isinstance(value, Dtype) else value
    if isinstance(name, str):
        name = name.rpartition(".")[2].lower()
        if (name := _OTHER_DTYPE_NAMES.get(name, name)) in FORMATS:
            return name
    raise Skip(f"unknown dtype: {value!r:.60}")


def tensors_in(value: Any) -> Iterator[PaddleTensor]:
    if isinstance(value, PaddleTensor):
        yield value
    elif isinstance(value, list | tuple | slice):
        for each in (value.start, value.stop, value.step) if isinstance(value, slice) else value:
            yield from tensors_in(each)


def _dotted(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else "?"


def _keywords(call: ast.Call) -> dict[str, Any]:
    keywords = {each.arg: _value(each.value) for each in call.keywords if each.arg}
    if len(keywords) < len(call.keywords):
        raise Skip("cannot be read: each keyword needs a name of its own")
    return keywords


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value) if not isinstance(value, bytes):
            return value
        case ast.Name() | ast.Attribute() if _dotted(node) in _NAMES:
            return _NAMES[_dotted(node)]
        case ast.UnaryOp(ast.USub(), operand) if isinstance(number := _value(operand), int | float | complex):
            return -number
        case ast.UnaryOp(ast.UAdd(), operand) if isinstance(number := _value(operand), int | float | complex):
            return number
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):  # Python prints a complex number as (1-2j)
            real, imaginary = _value(left), _value(right)
            if isinstance(real, int | float) and isinstance(imaginary, complex) and not imaginary.real:
                return complex(real, imaginary.imag if isinstance(sign, ast.Add) else -imaginary.imag)
        case ast.List(members):
            return list(map(_value, members))
        case ast.Tuple(members) | ast.Call(ast.Name("tuple"), members, []):
            return tuple(map(_value, members))
        case ast.Call(ast.Name("slice"), [_, _, _] as ends, []):
            return slice(*map(_value, ends))
        case ast.Call(ast.Name("complex"), [_, _] as parts, []):
            real, imaginary = map(_value, parts)
            if isinstance(real, int | float) and isinstance(imaginary, int | float):
                return complex(real, imaginary)
        case ast.Call(ast.Name("Dtype" | "VarType" | "type" as spelling), [name], []):
            return Dtype(dtype_named(_dotted(name)), _dotted(name) if spelling == "type" else spelling)
        case ast.Call(ast.Attribute(ast.Name("paddle"), "Size"), [lengths], []):
            return _value(lengths)
        case ast.Call(ast.Name("Tensor"), [shape, dtype], keywords):
            return _tensor(_value(shape), _value(dtype), [each for each in keywords if each.arg != "place"])
    raise Skip(f"cannot be read: {ast.unparse(node):.60} is not a value of this format")


def _tensor(shape: Any, dtype: Any, keywords: list[ast.keyword]) -> PaddleTensor:
    options = {each.arg: _value(each.value) for each in keywords}
    strides, contiguous = options.pop("strides", None), options.pop("is_contiguous", True)
    if options or not (contiguous or strides):
        raise Skip(f"cannot be read: a Tensor with {next(iter(options), 'is_contiguous=False and no strides')}")
    for lengths in (shape, shape if strides is None else strides):
        whole = isinstance(lengths, list | tuple) and all(type(each) is int and each >= 0 for each in lengths)
        if not whole or len(lengths) != len(shape):
            raise Skip(f"cannot be read: {lengths!r:.60} is no shape or strides of a Tensor")
    return PaddleTensor(tuple(shape), dtype_named(dtype), None if strides is None else tuple(strides))
