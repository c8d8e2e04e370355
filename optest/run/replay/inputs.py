"""The arrays of a replayed call: those that it spells out, and for the rest what the spec would draw."""

import numpy as np

from optest.cases.arrays import draw, generator, input_format
from optest.cases.layouts import lay_out
from optest.errors import OptestError
from optest.formats.elements import Array
from optest.ops.leaves import nested, owner
from optest.run.replay.cases import Staged


@np.errstate(all="ignore")
def make_inputs(staged: Staged, seed: int) -> tuple[dict[str, Array], str]:
    """Wide arrays by leaf, and why they may not be valid ones, if the spec could not make some."""
    call, case = staged.call, staged.case
    arrays: dict[str, Array] = {}
    problem = ""
    for name, input_ in call.op.inputs.items():
        if name in case.factors.omitted:
            continue
        rng = generator(seed, case.name, name)
        own = {leaf: each for leaf, each in call.operands.items() if owner(leaf) == name}
        literal = any(each.values is not None for each in own.values())
        for leaf, operand in own.items():
            fmt = input_format(case, leaf, staged.dtype)
            if operand.values is not None:
                values = np.broadcast_to(operand.values, operand.shape)
            else:
                try:
                    values = draw(call.op, case, leaf, operand.shape, fmt, rng, elementwise=False)
                except (OptestError, ValueError):  # an index with no range
                    values, problem = np.zeros(operand.shape), f"the spec has no values for {leaf} in this call"
            arrays[leaf] = _stored(staged, leaf, values)
        if input_.make and not literal:
            if (made := _made(staged, name, arrays, rng)) is not None:
                arrays |= made
            elif not own or any(arrays[leaf].size for leaf in own):
                problem = f"the spec cannot make {name} for this call"
    return arrays, problem


def _made(staged: Staged, name: str, arrays: dict[str, Array], rng: np.random.Generator) -> dict[str, Array] | None:
    case, input_ = staged.case, staged.call.op.inputs[name]
    assert input_.make
    scope = {**case.dims, **case.attrs, **dict.fromkeys(case.factors.omitted), **nested(arrays)}
    try:
        made = input_.make.evaluate({**scope, "dtype": input_format(case, name, staged.dtype).name, "rng": rng})
        members = {f"{name}[{i}]": each for i, each in enumerate(made)} if input_.counts else {name: made}
        due = {leaf: array.shape for leaf, array in arrays.items() if owner(leaf) == name}
        if due and due != {leaf: np.shape(each) for leaf, each in members.items()}:
            return None
        return {leaf: _stored(staged, leaf, np.asarray(each)) for leaf, each in members.items()}
    except (OptestError, TypeError, ValueError):
        return None


def _stored(staged: Staged, leaf: str, values: Array) -> Array:
    """`values` as the tensor holds them: rounded, and equal where its strides overlap."""
    fmt = input_format(staged.case, leaf, staged.dtype)
    rounded, strides = fmt.round(values), (staged.case.factors.strides or {}).get(leaf)
    return rounded if strides is None else fmt.decode(np.array(lay_out(rounded, fmt, strides=strides).view()))
