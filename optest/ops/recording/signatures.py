"""The names of torch's functions and of their parameters. Only torch knows them, so they go into the recording."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Number
from typing import Any

import torch

Function = Callable[..., Any]
_REQUIRED = inspect.Parameter.empty
_NUMPY_NAMES = {"axis": "dim", "keepdims": "keepdim", "x": "input", "a": "input", "x1": "input", "x2": "other"}
_ENUMS = ("ScalarTypeType", "LayoutType", "MemoryFormatType")  # a schema has only a number for their defaults
_ADMITS: dict[str, Any] = {
    "TensorType": torch.Tensor,
    "IntType": Integral,
    "SymIntType": Integral,
    "FloatType": Number,
    "NumberType": Number,
    "BoolType": bool,
    "StringType": str,
    "ScalarTypeType": (torch.dtype, type),
    "LayoutType": torch.layout,
    "MemoryFormatType": torch.memory_format,
    "DeviceObjType": (torch.device, str, int),
    "GeneratorType": torch.Generator,
}


@dataclass(frozen=True)
class Argument:
    value: Any
    unset: bool = False  # at torch's default
    is_operand: bool = False  # a number here is computed with, as a tensor's elements are
    is_geometry: Callable[[int], bool] = lambda number: False  # whether an integer here is a length or an axis


def _unwrapped(function: Function) -> Function:
    """Some operators are a wrapper in Python around a method, and have its name."""
    wrapped = inspect.unwrap(function) if inspect.isfunction(function) else function
    return wrapped if inspect.ismethoddescriptor(wrapped) else function


@cache
def public_name(function: Function) -> str:
    if isinstance(function, torch._ops.OpOverload | torch._ops.OpOverloadPacket):
        return f"torch.ops.{getattr(function, 'overloadpacket', function)}"
    function = _unwrapped(function)
    own = function.__name__
    for prefix in ("nn.functional", "linalg", "special", "fft", "", "Tensor", "nn.init"):
        namespace = torch
        for part in filter(None, prefix.split(".")):
            namespace = getattr(namespace, part)
        for name in (own.removeprefix(f"{prefix}_"), own.replace("_", "")):
            if inspect.getattr_static(namespace, name, None) is function:
                return ".".join(filter(None, ("torch", prefix, name)))
    return f"{getattr(function, '__module__', None) or 'torch.Tensor'}.{own}"


def bound(function: Function, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Argument] | None:
    """Every parameter in order, or None if torch publishes no signature that fits."""
    function = _unwrapped(function)
    if inspect.isfunction(function):
        return _bound_in_python(function, args, kwargs)
    is_method = inspect.ismethoddescriptor(function)
    # torch takes a number for a tensor only where no overload takes the number itself.
    for lenient in (False, True):
        for schema in _schemas(function):
            if (arguments := _bound_to_schema(schema, args, kwargs, is_method, lenient)) is not None:
                return arguments
    return None


@cache
def _signature(function: Function) -> inspect.Signature:
    # Some functions only choose between two others by a flag, and have their signature.
    choice = torch._jit_internal.boolean_dispatched.get(function)
    return inspect.signature(choice["if_false"] if choice else function)


def _bound_in_python(function: Function, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Argument] | None:
    signature = _signature(function)
    if not signature.parameters.keys() - {"args", "kwargs"}:
        return None
    call = signature.bind(*args, **kwargs)
    call.apply_defaults()
    is_operator = function.__name__.startswith("__")
    return {
        "input" if name == "self" else name: Argument(value, _same(value, parameter.default), is_operator)
        for (name, value), parameter in zip(call.arguments.items(), signature.parameters.values(), strict=True)
    }


@dataclass(frozen=True)
class _Parameter:
    name: str
    admits: Any
    default: Any
    optional: bool
    keyword_only: bool
    length: int | None  # None: not a list; 0: of any length
    is_operand: bool

    def takes(self, value: Any, lenient: bool) -> bool:
        if value is None:
            return self.optional
        if self.length is not None and isinstance(value, list | tuple):
            return all(each is None or self._takes_one(each, lenient) for each in value)
        return self.length != 0 and self._takes_one(value, lenient)

    def _takes_one(self, value: Any, lenient: bool) -> bool:
        if isinstance(value, torch.Tensor):
            return self.admits is torch.Tensor or (lenient and self.admits in (Integral, Number))
        if self.admits is torch.Tensor:
            return lenient and isinstance(value, Number)
        return isinstance(value, self.admits) and (lenient or not (self.admits is Integral and type(value) is bool))


@cache
def _schemas(function: Function) -> list[list[_Parameter]]:
    return [[_parameter(each) for each in schema.arguments] for schema in _overloads(function)]


def _overloads(function: Function) -> Iterator[Any]:
    if isinstance(function, torch._ops.OpOverload):
        yield function._schema
        return
    name = getattr(function, "_qualified_op_name", None)
    for each in [name] if name else [f"aten::{function.__name__}", f"aten::{function.__name__.strip('_')}"]:
        for schema in torch._C._jit_get_schemas_for_operator(each):
            # TorchScript's built-ins share these names, and Python never calls them.
            if torch._C._dispatch_has_kernel(".".join(filter(None, (schema.name, schema.overload_name)))):
                yield schema


def _parameter(argument: Any) -> _Parameter:
    kind = argument.real_type
    optional = kind.kind() == "OptionalType"
    kind = kind.getElementType() if optional else kind
    length = (argument.N or 0) if kind.kind() == "ListType" else None
    while kind.kind() in ("ListType", "OptionalType"):
        kind = kind.getElementType()
    default = argument.default_value if argument.has_default_value() else _REQUIRED
    if kind.kind() in _ENUMS and default is not _REQUIRED:
        default = None
    return _Parameter(
        name=argument.name,
        admits=_ADMITS.get(kind.kind(), object),
        default=default,
        optional=optional,
        keyword_only=argument.kwarg_only,
        length=length,
        is_operand=kind.kind() in ("TensorType", "NumberType"),
    )


def _bound_to_schema(
    schema: list[_Parameter], args: Sequence[Any], kwargs: Mapping[str, Any], is_method: bool, lenient: bool
) -> dict[str, Argument] | None:
    names = [each.name for each in schema]
    given = {name if name in names else _NUMPY_NAMES.get(name, name): value for name, value in kwargs.items()}
    given.pop("requires_grad", None)  # the binding's own, as is `out=None`
    if given.get("out", True) is None:
        del given["out"]
    if "self" in names and is_method:  # which is not always the first parameter
        given["self"], args = args[0], args[1:]
    elif "self" in names and "input" in given and "input" not in names:
        given["self"] = given.pop("input")
    elif is_method:
        return None
    open_ = [each for each in schema if not each.keyword_only and not (is_method and each.name == "self")]
    if len(open_) == 1 and open_[0].length is not None and args and not isinstance(args[0], list | tuple):
        args = [args]  # x.view(2, 3)
    if len(args) > len(open_) or any(each.name in given for each in open_[: len(args)]):
        return None
    given.update((each.name, value) for each, value in zip(open_, args, strict=False))
    if not given.keys() <= set(names):
        return None
    arguments = {}
    for each in schema:
        # Python lets some optional parameters be left out that have no default in the schema.
        value = given.get(each.name, None if each.default is _REQUIRED and each.optional else each.default)
        if value is _REQUIRED or (each.name in given and not each.takes(value, lenient)):
            return None
        name = "input" if each.name == "self" and "input" not in names else each.name
        arguments[name] = Argument(value, each.name not in given or _same(value, each.default), each.is_operand)
    return arguments


def _same(value: Any, default: Any) -> bool:
    return value is default or value is torch.strided or (isinstance(value, int | float | str) and value == default)
