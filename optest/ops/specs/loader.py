"""From one YAML file to a Spec."""

import builtins
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from optest.errors import OptestError, Place, unknown
from optest.formats.elements import FORMATS
from optest.ops import limits
from optest.ops.expressions import Expression
from optest.ops.model import Dim, Input, Op
from optest.ops.specs.blocks import merged, with_formats
from optest.ops.specs.document import Node, read_document, read_expression
from optest.ops.specs.kernels import KERNEL, read_kernel
from optest.ops.specs.keys import (
    DTYPE,
    EXPRESSION,
    NUMBER,
    TEXT,
    TOLERANCE,
    declare,
    each_named,
    one_or_more,
    word_list,
)
from optest.ops.specs.listed import LISTED, inherited, read_listed
from optest.ops.specs.operands import (
    ATTR,
    DIM,
    INPUT,
    OUTPUT,
    in_multiples,
    named,
    optional_expression,
    read_attr,
    read_dim,
    read_dtypes,
    read_input,
    read_output,
)
from optest.ops.specs.steps import STEPS, read_steps
from optest.ops.specs.tolerances import read_tolerance
from optest.ops.tolerances import Tolerance

KEYS = {
    "version": declare("The format's version.", {"enum": [1, "1"]}),
    "extends": declare("A built-in op to start from.", TEXT),
    "aliases": declare("Other names for the op.", word_list(TEXT)),
    "dims": declare("Bounds on the named lengths: a list of those to try, or `min` and `max`.", each_named(DIM)),
    "alone": declare("For a dim that is bounded only to save time: the longest to try it alone.", each_named(NUMBER)),
    "inputs": declare("The tensors, in the order that a function takes them.", each_named(INPUT)),
    "attrs": declare("The arguments that are not tensors. The first alternative is the default.", each_named(ATTR)),
    "dtypes": declare("The dtypes to try, for every input that has no `dtype` of its own.", word_list(DTYPE)),
    "outputs": declare("The results, in the order returned. Default: one, named `out`.", each_named(OUTPUT)),
    "reference": declare("The right answer: a Python expression over float64 NumPy arrays.", TEXT),
    "reference_grad": declare("An analytic gradient for each input in `grad`.", EXPRESSION),
    "branch": declare("The outputs with the kernel's own choices held, for gradients.", EXPRESSION),
    "accumulates": declare("How many terms are summed into one output.", EXPRESSION),
    "requires": declare("A condition that a valid call meets. No other case is planned.", EXPRESSION),
    "raises": declare("A condition under which the kernel must raise an error.", EXPRESSION),
    "tolerance": declare("How close a result must be. Default: strict.", TOLERANCE),
    "cases": declare("Cases to add. Their shapes also meet other values and layouts.", one_or_more(LISTED)),
    "zero_size": declare("Cases to add to the check of empty tensors.", one_or_more(LISTED)),
    "large": declare("Model-sized cases to add to the check `large`, on a GPU.", one_or_more(LISTED)),
    "grad": declare("The inputs that have a gradient. Without it, none is checked.", word_list(TEXT)),
    "steps": declare("For an op with state: many steps must equal one call.", STEPS),
    "kernels": declare("The kernels to judge. One named after its backend can be just its call.", each_named(KERNEL)),
}
REQUIRED = ("inputs", "dtypes", "reference")  # of a spec that extends no other
_LISTS = ("cases", "zero_size", "large")
_EXPRESSIONS = ("reference_grad", "branch", "accumulates", "requires", "raises")


def require_version(keys: Mapping[str, Node]) -> None:
    if "version" in keys and keys["version"].integer() != 1:
        raise keys["version"].error("this optest reads format version 1; upgrade optest")


def load_spec(path: Path, root: Path, family: str, built_in: Callable[[Node], Op]) -> Op:
    """The spec in `path`. `built_in` finds the one that an `extends` names."""
    document = read_document(path)
    keys = document.mapping(KEYS)
    require_version(keys)
    # `\w` alone lacks the combining marks that many scripts are written with.
    if not re.match(r"\w", path.stem) or not all(re.match(r"[\w.-]", c) or f"_{c}".isidentifier() for c in path.stem):
        raise Place(str(path), 1).error("the file's name is the op's name: use letters, digits, _ and - only")
    if "extends" in keys:
        op = built_in(keys["extends"])
        op = replace(op, name=path.stem, family=family, path=path, root=root, aliases=(), parent=op)
        if "reference" in keys:
            op = replace(op, reference_grad=None, branch=None, parent=None)
        # The parent's kernels stay behind: they are the frameworks' own, not the user's.
        op = replace(op, kernels=())
    else:
        for key in REQUIRED:
            if key not in keys:
                raise document.error(f"the spec has no `{key}`")
        op = Op(path.stem, family, path, root, {}, (), read_expression(keys["reference"], root))
    parent, op = op, _with_operands(op, keys, root)
    op = with_formats(_with_definition(op, keys, root))
    _check_names(op.unpacked or op)
    _check_ranges(op)
    _check_clashes(op)
    listed = {key: keys[key].items() for key in _LISTS if key in keys}
    if sum(map(len, listed.values())) > limits.LISTED_CASES:
        raise keys[next(iter(listed))].error(f"a spec is limited to {limits.LISTED_CASES:,} listed cases")
    own = {key: [read_listed(node, op, key == "large") for node in listed.get(key, ())] for key in _LISTS}
    kernels = keys["kernels"].mapping() if "kernels" in keys else {}
    return replace(
        op,
        alone=_alone(keys.get("alone"), parent, op),
        cases=(*inherited(parent.cases, parent, op), *own["cases"]),
        zero_size=(*inherited(parent.zero_size, parent, op), *own["zero_size"]),
        large=(*inherited(parent.large, parent, op), *own["large"]),
        steps=read_steps(keys, op, root),
        kernels=tuple(read_kernel(name, node, root, op) for name, node in kernels.items()),
        lines={key: node.key_line for key, node in keys.items()},
    )


def _alone(node: Node | None, parent: Op, op: Op) -> dict[str, int]:
    """Bounds that are put in place of a parent's are those of the user's kernel, so nothing goes past them."""
    kept = {name: length for name, length in parent.alone.items() if op.dims[name] is parent.dims[name]}
    return kept | {name: each.integer(1) for name, each in (node.mapping(op.dims, "dim") if node else {}).items()}


def _with_operands(op: Op, keys: Mapping[str, Node], root: Path) -> Op:
    inputs = merged(op.inputs, ((name, node, read_input(name, node, root)) for name, node in named(keys.get("inputs"))))
    attrs = {**op.attrs, **{name: read_attr(node, root, inputs) for name, node in named(keys.get("attrs"))}}
    results = [(name, node, read_output(name, node, root, inputs, attrs)) for name, node in named(keys.get("outputs"))]
    outputs = merged({}, results)
    taken = dict.fromkeys((*inputs, *(each.packed.whole for each in inputs.values() if each.packed)), "an input")
    roles = [(name, node, "an attr") for name, node in named(keys.get("attrs"))]
    roles += [(name, node, "an output") for whole, node, parts in results for name in dict.fromkeys((whole, *parts))]
    for name, node, role in roles:
        if name in taken:
            raise node.key_error(f"{name!r} is already the name of {taken[name]}")
        taken[name] = role
    if not outputs and "out" in taken:
        raise keys["inputs"].error("`out` is the output's name; rename this one, or name the output under `outputs`")
    _check_format_names(inputs, (*attrs, *op.dims, *(name for name, _ in named(keys.get("dims")))))
    used = [name for name in _dim_names(inputs) if name not in taken and name not in attrs]
    dims = {name: op.dims.get(name, Dim()) for name in used}
    for name, node in named(keys.get("dims")):
        others = [*(each.make for each in inputs.values()), *(each.index_into for each in inputs.values())]
        others += [each.packed.format for each in outputs.values() if each.packed]
        made = any(name in each.names for each in (*others, *(attr.values for attr in attrs.values())) if each)
        if name not in used and not (made and name not in taken) and name not in op.reference.names - taken.keys():
            raise node.key_error(unknown("dim", name, used) + " (no shape uses it)")
        multiple = op.dims[name].multiple if name in op.dims and "reference" not in keys else 1
        dims[name] = _usual_length_first(name, read_dim(node, multiple), inputs)
    for input_ in inputs.values():
        for name in input_.multiples.keys() & dims.keys():
            dims[name] = in_multiples(dims[name], input_.multiples[name], input_.place)
    return replace(op, inputs=inputs, attrs=attrs, outputs=outputs or op.outputs, dims={**op.dims, **dims})


def _check_format_names(inputs: Mapping[str, Input], declared: Iterable[str]) -> None:
    """The shapes of its parts are worked out from a format, so a mistyped name there would pass for a new dim."""
    parts = [each.packed for each in inputs.values() if each.packed]
    written = [axis for each in inputs.values() for axis in _shape_expressions(each) if not axis.given]
    written += [each.lengths for each in parts if each.lengths]
    known = dict.fromkeys((*inputs, *declared, *(name for each in written for name in sorted(each.variables))))
    for each in parts:
        each.format.require_names(known)


def _usual_length_first(name: str, dim: Dim, inputs: Mapping[str, Input]) -> Dim:
    """Most cases get the first length, so a 0 there would leave them no values. A 0 that is only a switch stays."""

    def empties(axis: Expression) -> bool:
        try:
            return not np.all(axis.evaluate({**dict.fromkeys(axis.variables, 64), name: 0}))
        except OptestError:  # it needs more than lengths
            return False

    axes = (axis for each in inputs.values() for axis in _shape_expressions(each) if name in axis.variables)
    if dim.lengths[:1] == (0,) and any(map(empties, axes)):
        return replace(dim, lengths=tuple(sorted(dim.lengths, key=lambda length: length == 0)))
    return dim


def _shape_expressions(input_: Input) -> Iterator[Expression]:
    for form in input_.forms:
        yield from (axis for axis in (form if isinstance(form, tuple) else (form,)) if isinstance(axis, Expression))


def _dim_names(inputs: Mapping[str, Input]) -> Iterator[str]:
    for input_ in inputs.values():
        for expression in _shape_expressions(input_):
            names = sorted(expression.variables, key=expression.text.find)
            yield from (name for name in names if not (name == "i" and input_.counts) and not hasattr(builtins, name))


def _with_definition(op: Op, keys: Mapping[str, Node], root: Path) -> Op:
    expressions = {key: optional_expression(keys, key, root) for key in _EXPRESSIONS if key in keys}
    op = replace(op, **expressions)  # type: ignore[arg-type]
    if "reference" in keys:
        op = replace(op, reference=read_expression(keys["reference"], root))
    if "dtypes" in keys:
        op = replace(op, dtypes=read_dtypes(keys["dtypes"]))
    if "aliases" in keys:
        op = replace(op, aliases=tuple(word.text() for word in keys["aliases"].words()))
    if "tolerance" in keys:
        own = read_tolerance(keys["tolerance"], root, op.outputs, (*_operand_names(op), *op.outputs))
        op = replace(op, tolerance=Tolerance((*op.tolerance.scoped, *own.scoped)))
    if "grad" in keys:
        op = replace(op, grad=tuple(dict.fromkeys(_differentiable(word, op) for word in keys["grad"].words())))
    return op


def _differentiable(word: Node, op: Op) -> str:
    if (name := word.text()) not in op.inputs:
        raise word.error(unknown("input", name, op.inputs) + " (`grad` lists inputs)")
    if not any(FORMATS[dtype].inexact for dtype in op.inputs[name].dtypes or op.dtypes):
        raise word.error(f"{name} is never a floating-point tensor, so it has no gradient")
    if not op.differentiable:
        raise word.error("no output has a gradient; one with `invariant` or `cdf` needs a `branch`")
    return name


def _operand_names(op: Op) -> tuple[str, ...]:
    return (*op.inputs, *op.attrs, *op.dims, "dtype")


def _check_names(op: Op) -> None:
    operands = _operand_names(op)
    shaped = [name for name in operands if name not in op.inputs or op.inputs[name].forms]
    earlier: list[str] = []
    for name, input_ in op.inputs.items():
        for expression in _shape_expressions(input_):
            expression.require_names((*shaped, "i"))
        if input_.index_into:
            input_.index_into.require_names(shaped)
        if input_.make:
            own = [name] if input_.forms else []
            input_.make.require_names((*earlier, *own, *op.attrs, *op.dims, "dtype", "rng"))
        if input_.needs:
            input_.needs.require_names(shaped)
        earlier.append(name)
    on_shapes = (op.requires, op.raises, *(attr.values for attr in op.attrs.values()))
    upstream = [f"grad_{name}" for name in op.outputs]
    scoped = [
        *((expression, shaped) for expression in on_shapes),
        (op.reference, (*operands, "rng")),
        (op.accumulates, operands),
        (op.branch, (*operands, *op.outputs)),
        (op.reference_grad, (*operands, *op.outputs, *upstream)),
        *((each, (*operands, *op.outputs)) for out in op.outputs.values() for each in (out.ignore, out.invariant)),
        *((output.cdf, (*operands, *op.outputs, f"drawn_{name}")) for name, output in op.outputs.items()),
    ]
    for scoped_expression, names in scoped:
        if scoped_expression:
            scoped_expression.require_names(names)


def _check_ranges(op: Op) -> None:
    for input_ in op.inputs.values():
        for dtype in input_.dtypes or op.dtypes:
            if input_.range and not FORMATS[dtype].reaches(*input_.range):
                raise input_.place.error(f"no {dtype} lies in the range {list(input_.range)}")


def _check_clashes(op: Op) -> None:
    gradients = [f"grad_{name}" for name in (*op.outputs, *op.grad)] if op.grad else []
    for name, input_ in op.inputs.items():
        if name in gradients:
            raise input_.place.error(f"{name!r} is also the name of a gradient; rename this input")
        for axis in (axis for form in input_.forms if isinstance(form, tuple) for axis in form):
            if isinstance(axis, Expression) and axis.text.isidentifier():
                is_length = axis.text in (*op.dims, *op.attrs) or (axis.text == "i" and input_.counts)
                if not is_length or axis.text in op.outputs:
                    raise axis.place.error(f"{axis.text!r} already has a meaning; give this length another name")
