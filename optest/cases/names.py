"""A case's name, which spells its factors."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from optest.cases.model import Factors
from optest.formats.elements import Shape
from optest.ops.expressions import Expression
from optest.ops.model import Op


def case_name(
    op: Op, factors: Factors, shapes: Mapping[str, Shape], attrs: Mapping[str, Any], dtypes: Mapping[str, str]
) -> str:
    """`attrs` are those that are not at their defaults, and any dims that the shapes do not show."""
    shown = [shape for leaf, shape in shapes.items() if not (leaf in op.inputs and op.inputs[leaf].is_state)]
    sizes = ["x".join(map(str, shape)) or "scalar" for shape in shown]
    literal = factors.listed and factors.listed.literals
    values = (factors.history, factors.history_target) if factors.history else (factors.values, factors.target)
    words = [
        "_".join(sizes if len(set(sizes)) > 1 else sizes[:1]),
        "listed" if literal else ".".join(filter(None, values)),
        factors.others * (factors.others != "normal"),
        *(f"{name}={spelled(value)}" for name, value in attrs.items()),
        *(f"{name}={dtype}" for name, dtype in dtypes.items() if dtype != op.inputs[name].dtypes[0]),
        *(f"{name}=number" for name in factors.numbers),
        *(f"no_{name}" for name in factors.omitted),
        (factors.layout + f".{factors.layout_target}" * bool(factors.layout_target)) * (factors.layout != "contiguous"),
        ("", "grad", "grad2")[factors.order],
        *(f"frozen_{_member(name)}" for name in factors.frozen),
        *(f"unused_{_member(name)}" for name in factors.unused),
    ]
    return "-".join(word for word in words if word)


def _member(leaf: str) -> str:
    return leaf.replace("[", ".").removesuffix("]")


def spelled(value: Any) -> str:
    """Safe to paste into a shell."""
    text = ",".join(map(spelled, value)) if isinstance(value, list | tuple) else str(value)
    text += "," * (isinstance(value, tuple) and len(value) == 1)  # or it would be the number itself
    return re.sub(r"[^A-Za-z0-9_.,+-]", "_", text)[:40]


@cache
def hidden_dims(op: Op) -> tuple[str, ...]:
    """Those that no input's shape shows."""
    forms = (form if isinstance(form, tuple) else (form,) for each in op.inputs.values() for form in each.forms)
    shown = {name for form in forms for axis in form if isinstance(axis, Expression) for name in axis.names}
    return (
        tuple(name for name in op.dims if name not in shown) if any(each.forms for each in op.inputs.values()) else ()
    )
