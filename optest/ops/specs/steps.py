"""Reading `steps`: the dim along which a call can be cut into several, and what each hands to the next."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from optest.errors import OptestError, Place, unknown
from optest.ops.expressions import Expression
from optest.ops.model import Input, Op, Steps
from optest.ops.specs.document import Node, read_expression
from optest.ops.specs.keys import NOTHING, TEXT, declare, each_named, either, mapping

_KEYS = {
    "along": declare("The dim that counts the steps.", TEXT),
    "carry": declare("For an input, its value in the next call: an output, or an expression.", each_named(TEXT)),
}
STEPS = either(mapping(_KEYS, "along"), NOTHING)


def read_steps(keys: Mapping[str, Node], op: Op, root: Path) -> Steps | None:
    """A parent's stay only where they still fit."""
    if "steps" not in keys:
        with suppress(OptestError):
            return _checked(op.steps, op) if op.steps and "reference" not in keys else None
        return None
    if (node := keys["steps"]).is_null:
        return None
    own = node.mapping(_KEYS)
    if "along" not in own:
        raise node.key_error("`steps` needs `along`, the dim that counts them")
    if (along := own["along"].text()) not in op.dims:
        raise own["along"].error(unknown("dim", along, op.dims))
    if not op.dims[along].admits(1):
        raise own["along"].error(f"`dims` must let {along} be 1, the length of a step")
    given = own["carry"].mapping(op.inputs, "input") if "carry" in own else {}
    in_place = {
        each.in_place: Expression(name, node.place, root)
        for name, each in op.outputs.items()
        if each.in_place and not _axes_with(op.inputs[each.in_place], along)
    }
    carry = in_place | {name: read_expression(child, root) for name, child in given.items()}
    return _checked(Steps(node.place, along, carry), op)


def _checked(steps: Steps, op: Op) -> Steps:
    place, along = steps.place, steps.along
    if not any(_axes_with(each, along) for each in op.inputs.values()):
        raise place.error(f"no input has an axis of length {along}")
    if not steps.carry:
        raise place.error("no state goes from step to step; add `carry: {input: output}`, or an `in_place` output")
    if free := [name for name, each in op.outputs.items() if not each.is_unique]:
        raise place.error(f"steps cannot be compared with one call, as {free[0]} is random or not unique")
    for name, expression in steps.carry.items():
        expression.require_names((*op.inputs, *op.outputs, *op.attrs, *op.dims, "dtype"))
        if _axes_with(op.inputs[name], along) or op.inputs[name].counts:
            raise expression.place.error(f"{name} cannot be carried: a state is one tensor, with no axis of {along}")
    for name, input_ in op.inputs.items():
        if name not in steps.carry:
            _require_divisible(name, input_, along, place)
    return steps


def _axes_with(input_: Input, along: str) -> list[Expression]:
    axes = (axis for form in input_.forms for axis in (form if isinstance(form, tuple) else (form,)))
    return [axis for axis in axes if isinstance(axis, Expression) and along in axis.names]


def _require_divisible(name: str, input_: Input, along: str, place: Place) -> None:
    axes = _axes_with(input_, along)
    if any(axis.text != along for axis in axes) or len(axes) > len(input_.forms):
        raise place.error(f"{name} cannot be cut into steps: {along} must be the whole length of one of its axes")
    depends = any(along in each.names for each in (input_.make, input_.index_into) if each)
    if depends and not (axes or input_.holds_offsets_to(along)):
        cause = f"{name} cannot be cut into steps: its values depend on {along}, but it has no such axis"
        raise place.error(f"{cause}; give it that shape, `holds: offsets({along})` or a `carry`")
