"""A line from `optest record`, as a call of a spec."""

import importlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache, partial
from types import ModuleType
from typing import Any

from optest.formats.elements import FORMATS
from optest.ops.imports import LIBRARY, import_leading
from optest.ops.leaves import owner
from optest.ops.model import Attr, Op
from optest.ops.specs.suites import Suite, library
from optest.run.replay.cases import KINDS
from optest.run.replay.model import Call, Operand, Skip, Unmapped
from optest.run.replay.recorded_lines import Recorded, RecordedTensor, Withheld, decoded, read_line
from optest.run.replay.recorded_translations import Pattern, Translation, by_names, by_pattern, by_rule, patterns


def read_recorded(line: int, text: str, suite: Suite) -> Call | Unmapped | None:
    """None for the header."""
    name = ""
    try:
        name, fields = read_line(line, text)
        if fields is None:
            return None
        call = _without_placement(decoded(fields))
        refusals = []
        for attempt in _attempts(call, suite):
            try:
                return _call(line, call, *attempt())
            except Skip as refusal:
                refusals.append(refusal)
        if not refusals:
            raise Skip(f"no spec for {name}")
        raise refusals[-1 if _own_spec(call, suite) else 0]  # the reason that concerns the user's spec, if any
    except Skip as skip:
        return Unmapped(line, name, str(skip))


@cache
def _catalogue() -> ModuleType:
    """What the library knows of torch's functions beyond its specs."""
    return importlib.import_module(f"{import_leading('bindings', LIBRARY).__name__}.torch.recorded")


def _without_placement(call: Recorded) -> Recorded:
    """Drops from torch's own functions the arguments that only say where a result goes."""
    if call.name.startswith("torch.ops.") and not call.name.startswith("torch.ops.aten."):
        return call
    dtypes = {each.dtype for each in call.arguments.values() if isinstance(each, RecordedTensor)}
    converting = {"out"} if len(dtypes - {"bool"}) > 1 else set()
    return replace(call, unset=call.unset | (_catalogue().PLACEMENT - converting))


def _key(function: str) -> str:
    """One name for a function, its method, its aten op and its aliases."""
    for prefix in ("torch.Tensor.", "torch.ops.aten."):
        if function.startswith(prefix):
            function = f"torch.{function.removeprefix(prefix)}"
    return _catalogue().ALIASES.get(function, function)


def _keys(function: str) -> list[str]:
    """A call in place is judged as the plain op, if there is one."""
    plain = function if function.endswith("__") else function.removesuffix("_")
    return list(dict.fromkeys((_key(plain), _key(function))))


@cache
def _patterns(suite: Suite) -> Mapping[str, list[Pattern]]:
    found = defaultdict(list)
    for op in suite.specs():
        for pattern in patterns(op):
            found[_key(pattern.function)].append(pattern)
    return dict(found)


def _own_spec(call: Recorded, suite: Suite) -> Op | None:
    """A name is evidence only in a user's suite: the library's `gather` and `max`, for two, are not torch's."""
    names = [key.rpartition(".")[2] for key in (call.name, *_keys(call.name))]
    return None if suite == library() else next(filter(None, map(suite.find, names)), None)


def _attempts(call: Recorded, suite: Suite) -> Iterator[Callable[[], tuple[Op, Translation]]]:
    keys = _keys(call.name)

    def own(pattern: Pattern) -> tuple[Op, Translation]:
        return pattern.op, by_pattern(call, pattern)

    def built_in(translate: Callable[[], Translation]) -> tuple[Op, Translation]:
        translation = translate()
        op, original = suite.resolve(translation.op), library().load(translation.op)
        if op.reference.place != original.reference.place:  # one that extends it has the same terms
            raise Skip(f"the suite's {op.name} is not the library's, and its torch kernel is not this call")
        return op, translation

    if suite != library():
        yield from (partial(own, each) for key in keys for each in _patterns(suite).get(key, ()))
    rules = [partial(by_rule, call, _catalogue().RULES[key]) for key in keys if key in _catalogue().RULES]
    matches = [partial(by_pattern, call, each) for key in keys for each in _patterns(library()).get(key, ())]
    yield from (partial(built_in, each) for each in rules or matches)
    op = _own_spec(call, suite)
    # A spec that extends the library's has had its turn: by names, `linear` would get its weight the wrong way round.
    if op and not (op.reference.root == LIBRARY and (rules or matches)):
        yield lambda: (op, by_names(call, op))


def _call(line: int, call: Recorded, op: Op, translation: Translation) -> Call:
    if strays := translation.arguments.keys() - {*op.inputs, *op.attrs}:
        raise Skip(f"{op.name} has no input or attr {min(strays)}")
    given = {name: value for name, value in translation.arguments.items() if name in op.inputs and value is not None}
    tensors = _tensors(call, op, dict(_leaves(op, given)))
    attrs = {name: _attr(op, name, value) for name, value in translation.arguments.items() if name in op.attrs}
    dtype = None if any(not op.inputs[name].dtypes for name in given) else call.returns
    dtypes = [each.dtype for each in tensors.values()] + [attrs.get(name) for name in attrs if _is_dtype(op, name)]
    for each in dtypes + [dtype] * bool(dtype):
        if not isinstance(each, str) or each not in FORMATS:
            raise Skip(f"optest has no dtype {each}")
    return Call(
        line,
        op,
        {leaf: Operand(each.dtype, each.shape, each.strides, each.values) for leaf, each in tensors.items()},
        attrs,
        wrt=tuple(leaf for leaf, each in tensors.items() if each.grad and owner(leaf) in op.grad),
        dims=translation.dims,
        dtype=dtype,
        name=call.name,
    )


def _is_dtype(op: Op, attr: str) -> bool:
    return op.attrs[attr].kind == "dtypes"


def _leaves(op: Op, inputs: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in inputs.items():
        if isinstance(value, list) != bool(op.inputs[name].counts):
            raise Skip(f"{op.name} takes {'a list' if op.inputs[name].counts else 'one tensor'} as {name}")
        if isinstance(value, list):
            yield from ((f"{name}[{i}]", each) for i, each in enumerate(value))
        else:
            yield name, value


def _tensors(call: Recorded, op: Op, leaves: Mapping[str, Any]) -> dict[str, RecordedTensor]:
    free = [
        leaf for leaf, each in leaves.items() if isinstance(each, RecordedTensor) and not op.inputs[owner(leaf)].dtypes
    ]
    # Autocast converts below the level that is recorded, so only the result shows what the kernel was given.
    if call.autocast and _is_float(call.returns) and not any(_is_dtype(op, name) for name in op.attrs):
        leaves = {**leaves, **{leaf: leaves[leaf].to(call.returns) for leaf in free if _is_float(leaves[leaf].dtype)}}
    dtype = leaves[free[0]].dtype if free else call.returns or op.dtypes[0]
    return {
        leaf: each if isinstance(each, RecordedTensor) else _scalar(op, leaf, each, dtype)
        for leaf, each in leaves.items()
    }


def _is_float(dtype: str | None) -> bool:
    return dtype in FORMATS and FORMATS[dtype].kind == "float"


def _scalar(op: Op, leaf: str, number: Any, dtype: str) -> RecordedTensor:
    """A number in a tensor's place. One that is withheld is drawn, as a tensor's values are."""
    kind = number.kind if isinstance(number, Withheld) else type(number).__name__
    dtype = next(iter(op.inputs[owner(leaf)].dtypes), dtype)
    if kind not in KINDS:
        raise Skip(f"{op.name} takes no {kind} as {leaf}")
    if dtype in FORMATS and KINDS.index(kind) > KINDS.index(FORMATS[dtype].kind):
        raise Skip(f"{op.name} does not mix {dtype} with a Python {kind}")
    return RecordedTensor(dtype, (), values=None if isinstance(number, Withheld) else number)


def _attr(op: Op, name: str, value: Any) -> Any:
    attr = op.attrs[name]
    if isinstance(value, Withheld) and value.kind in ("int", "float") and attr.listed and type(attr.listed[0]) is float:
        return attr.listed[0]  # such as `eps`: the shapes and strides are still worth judging
    members = list(_flattened(value))
    if any(isinstance(each, Withheld) for each in members):
        raise Skip(f"the recording withholds {name}")
    if any(isinstance(each, RecordedTensor) for each in members):
        raise Skip(f"{op.name} takes no tensor as {name}")
    # Words are a closed set, unless they are a formula.
    if isinstance(value, str) and attr.kind == "listed" and value not in attr.listed and "," not in str(attr.listed[0]):
        raise Skip(f"{op.name} has no {name} {value!r}")
    return _as_listed(attr, value) if isinstance(value, list) else value


def _flattened(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        for each in value:
            yield from _flattened(each)
    else:
        yield value


def _as_listed(attr: Attr, values: list[Any]) -> Any:
    """Modules repeat a number for each axis. It is given once where it is the default, or the spec has no lists."""
    if attr.kind == "listed" and type(attr.listed[0]) is int and values and values.count(values[0]) == len(values):
        has_lists = any(isinstance(each, list | tuple) for each in attr.listed)
        return values if has_lists and values[0] != attr.listed[0] else values[0]
    return tuple(values) if attr.is_axis else values
