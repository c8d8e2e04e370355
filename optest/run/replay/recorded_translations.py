"""Three ways to put a recorded call in a spec's terms. Each accounts for every argument that the program set."""

import ast
import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from optest.ops.model import Op
from optest.run.replay.model import Skip
from optest.run.replay.recorded_lines import Recorded, RecordedTensor


@dataclass(frozen=True)
class Translation:
    op: str
    arguments: Mapping[str, Any]  # by the names of the spec's inputs and attrs
    dims: Mapping[str, int] = field(default_factory=dict)


Rule = Callable[..., Translation]


def as_op(op: str, /, **arguments: Any) -> Translation:
    return Translation(op, arguments)


class Rules(dict[str, Rule]):
    """By function. A rule's parameters are torch's, and `returns` is the dtype of the result."""

    def of(self, *functions: str) -> Callable[[Rule], Rule]:
        def register(rule: Rule) -> Rule:
            self.update(dict.fromkeys(functions, rule))
            return rule

        return register


def by_rule(call: Recorded, rule: Rule) -> Translation:
    signature = inspect.signature(rule)
    positional = [value for name, value in call.arguments.items() if name.isdigit()]
    named = {**call.arguments, "returns": call.returns}
    named = {name: value for name, value in named.items() if name in signature.parameters}
    try:
        translation = rule(*positional, **named)
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError):
        raise Skip(f"no spec takes this form of {call.name}") from None
    _require_used(call, [*named, *filter(str.isdigit, call.arguments)], translation.op)
    return translation


@dataclass(frozen=True)
class Pattern:
    """A spec's torch kernel that is one call, with nothing but names and constants in it."""

    op: Op
    function: str
    arguments: Mapping[int | str, ast.Name | ast.Constant]  # by position or keyword


def patterns(op: Op) -> Iterator[Pattern]:
    for kernel in op.kernels:
        call = kernel.forward.tree.body
        if kernel.backend != "torch" or not isinstance(call, ast.Call) or not isinstance(call.func, ast.Attribute):
            continue
        function = ast.unparse(call.func)
        positional = [each.value if isinstance(each, ast.Starred) else each for each in call.args]
        if isinstance(call.func.value, ast.Name) and call.func.value.id in op.inputs:
            function, positional = f"torch.Tensor.{call.func.attr}", [call.func.value, *positional]
        arguments: dict[Any, Any] = {**dict(enumerate(positional)), **{each.arg: each.value for each in call.keywords}}
        if all(isinstance(each, ast.Name | ast.Constant) for each in arguments.values()):
            yield Pattern(op, function.removesuffix(".default"), arguments)


def by_pattern(call: Recorded, pattern: Pattern) -> Translation:
    op, names = pattern.op, dict[int | str, str](enumerate(call.arguments))
    arguments, used = {}, []
    for place, node in pattern.arguments.items():
        if isinstance(node, ast.Name) and node.id in {"dtype", "device"} - op.attrs.keys():
            used.append(names.get(place, place))  # the result's dtype becomes the case's
            continue
        if (name := names.get(place, str(place))) not in call.arguments:
            raise Skip(f"no spec takes this form of {call.name}")
        used.append(name)
        if isinstance(node, ast.Name) and node.id in (*op.inputs, *op.attrs) and node.id not in arguments:
            arguments[node.id] = call.arguments[name]
        elif not isinstance(node, ast.Constant) or node.value != call.arguments[name]:
            raise Skip(f"{op.name} has only {name}={ast.unparse(node)}")
    _require_used(call, used, op.name)
    return Translation(op.name, arguments)


def by_names(call: Recorded, op: Op) -> Translation:
    """As for `--kernel`: attrs go by name, and inputs by name or else in order."""
    sources = {name: name for name in call.arguments if name in op.attrs or name in op.inputs}
    if "dim" in call.arguments and "axis" in op.attrs.keys() - sources.keys() and "dim" not in sources:
        sources["axis"] = "dim"
    tensors = [name for name, value in call.arguments.items() if value is None or _holds_tensors(value)]
    tensors = [name for name in tensors if name not in sources.values()]
    sources |= zip((name for name in op.inputs if name not in sources), tensors, strict=False)
    _require_used(call, sources.values(), op.name)
    return Translation(op.name, {name: call.arguments[source] for name, source in sources.items()})


def _holds_tensors(value: Any) -> bool:
    return any(isinstance(each, RecordedTensor) for each in (value if isinstance(value, list) else [value]))


def _require_used(call: Recorded, used: Collection[Any], op: str) -> None:
    for name in call.arguments:
        if name not in used and name not in call.unset:
            raise Skip(f"{op} has no counterpart of the argument {name}")
