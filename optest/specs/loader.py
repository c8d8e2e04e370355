"""From one YAML file to a Spec."""

import builtins
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from optest.errors import OptestError, Place, unknown
from optest.formats import FORMATS
from optest.specs import limits
from optest.specs.document import Node, read_document
from optest.specs.expressions import Expression, read_expression
from optest.specs.kernels import KERNEL, read_kernel
from optest.specs.keys import DTYPE, EXPRESSION, TEXT, TOLERANCE, declare, each_named, one_or_more, word_list
from optest.specs.listed import LISTED, inherited, read_listed
from optest.specs.model import Dim, Input, Spec
from optest.specs.operands import (
    ATTR,
    DIM,
    INPUT,
    OUTPUT,
    named,
    optional_expression,
    read_attr,
    read_dim,
    read_dtypes,
    read_input,
    read_output,
)
from optest.specs.tolerances import Tolerance, read_tolerance

KEYS = {
    "version": declare("The format's version.", {"enum": [1, "1"]}),
    "extends": declare("A built-in op to start from.", TEXT),
    "aliases": declare("Other names for the op.", word_list(TEXT)),
    "dims": declare("Bounds on the named lengths: a list of those to try, or `min` and `max`.", each_named(DIM)),
    "inputs": declare("The tensors, in the order that a function takes them.", each_named(INPUT)),
    "attrs": declare("The arguments that are not tensors. The first alternative is the default.", each_named(ATTR)),
    "dtypes": declare("The dtypes to try, for every input that has no `dtype` of its own.", word_list(DTYPE)),
    "outputs": declare("The results, in the order returned. Default: one, named `out`.", each_named(OUTPUT)),
    "reference": declare("The right answer: a Python expression over float64 NumPy arrays.", TEXT),
    "reference_grad": declare("An analytic gradient for each input in `grad`.", EXPRESSION),
    "branch": declare("The outputs with the kernel's own choices held, for gradients.", EXPRESSION),
    "accumulates": declare("How many terms are summed into one output.", EXPRESSION),
    "requires": declare("A condition that a valid call meets. The sweep drops the other cases.", EXPRESSION),
    "raises": declare("A condition under which the kernel must raise an error.", EXPRESSION),
    "tolerance": declare("How close a result must be. Default: strict.", TOLERANCE),
    "cases": declare("Cases to add to the forward and gradient checks.", one_or_more(LISTED)),
    "zero_size": declare("Cases to add to the check of empty tensors.", one_or_more(LISTED)),
    "grad": declare("The inputs that have a gradient. Without it, none is checked.", word_list(TEXT)),
    "kernels": declare("The kernels to judge. One named after its backend can be just its call.", each_named(KERNEL)),
}
REQUIRED = ("inputs", "dtypes", "reference")  # of a spec that extends no other
_EXPRESSIONS = ("reference_grad", "branch", "accumulates", "requires", "raises")


def require_version(keys: Mapping[str, Node]) -> None:
    if "version" in keys and keys["version"].integer() != 1:
        raise keys["version"].error("this optest reads format version 1; upgrade optest")


def load_spec(path: Path, root: Path, family: str, built_in: Callable[[Node], Spec]) -> Spec:
    """The spec in `path`. `built_in` finds the one that an `extends` names."""
    document = read_document(path)
    keys = document.mapping(KEYS)
    require_version(keys)
    # `\w` alone lacks the combining marks that many scripts are written with.
    if not re.match(r"\w", path.stem) or not all(re.match(r"[\w.-]", c) or f"_{c}".isidentifier() for c in path.stem):
        raise Place(str(path), 1).error("the file's name is the op's name: use letters, digits, _ and - only")
    if "extends" in keys:
        spec = replace(built_in(keys["extends"]), op=path.stem, family=family, path=path, root=root, aliases=())
        if "reference" in keys:
            spec = replace(spec, reference_grad=None, branch=None)
        # The parent's kernels stay behind: they are the frameworks' own, not the user's.
        spec = replace(spec, kernels=())
    else:
        for key in REQUIRED:
            if key not in keys:
                raise document.error(f"the spec has no `{key}`")
        spec = Spec(path.stem, family, path, root, {}, (), read_expression(keys["reference"], root))
    parent, spec = spec, _with_operands(spec, keys, root)
    spec = _with_definition(spec, keys, root)
    _check_names(spec)
    _check_ranges(spec)
    _check_clashes(spec)
    listed = {key: keys[key].items() for key in ("cases", "zero_size") if key in keys}
    if sum(map(len, listed.values())) > limits.LISTED_CASES:
        raise keys[next(iter(listed))].error(f"a spec is limited to {limits.LISTED_CASES:,} listed cases")
    own = {key: [read_listed(node, spec) for node in listed.get(key, ())] for key in ("cases", "zero_size")}
    kernels = keys["kernels"].mapping() if "kernels" in keys else {}
    return replace(
        spec,
        cases=(*inherited(parent.cases, parent, spec), *own["cases"]),
        zero_size=(*inherited(parent.zero_size, parent, spec), *own["zero_size"]),
        kernels=tuple(read_kernel(name, node, root, spec) for name, node in kernels.items()),
        lines={key: node.key_line for key, node in keys.items()},
    )


def _with_operands(spec: Spec, keys: Mapping[str, Node], root: Path) -> Spec:
    inputs = {**spec.inputs, **{name: read_input(node, root) for name, node in named(keys.get("inputs"))}}
    attrs = {**spec.attrs, **{name: read_attr(node, root, inputs) for name, node in named(keys.get("attrs"))}}
    outputs = {name: read_output(node, root, inputs, attrs) for name, node in named(keys.get("outputs"))}
    taken = dict.fromkeys(inputs, "an input")
    for key, role in (("attrs", "an attr"), ("outputs", "an output")):
        for name, node in named(keys.get(key)):
            if name in taken:
                raise node.key_error(f"{name!r} is already the name of {taken[name]}")
            taken[name] = role
    if not outputs and "out" in taken:
        raise keys["inputs"].error("`out` is the output's name; rename this one, or name the output under `outputs`")
    used = [name for name in _dim_names(inputs) if name not in taken and name not in attrs]
    dims = {name: spec.dims.get(name, Dim()) for name in used}
    for name, node in named(keys.get("dims")):
        others = [*(each.make for each in inputs.values()), *(each.index_into for each in inputs.values())]
        made = any(name in each.names for each in (*others, *(attr.values for attr in attrs.values())) if each)
        if name not in used and not (made and name not in taken) and name not in spec.reference.names - taken.keys():
            raise node.key_error(unknown("dim", name, used) + " (no shape uses it)")
        dims[name] = _usual_length_first(name, read_dim(node), inputs)
    return replace(spec, inputs=inputs, attrs=attrs, outputs=outputs or spec.outputs, dims={**spec.dims, **dims})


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


def _with_definition(spec: Spec, keys: Mapping[str, Node], root: Path) -> Spec:
    expressions = {key: optional_expression(keys, key, root) for key in _EXPRESSIONS if key in keys}
    spec = replace(spec, **expressions)  # type: ignore[arg-type]
    if "reference" in keys:
        spec = replace(spec, reference=read_expression(keys["reference"], root))
    if "dtypes" in keys:
        spec = replace(spec, dtypes=read_dtypes(keys["dtypes"]))
    if "aliases" in keys:
        spec = replace(spec, aliases=tuple(word.text() for word in keys["aliases"].words()))
    if "tolerance" in keys:
        own = read_tolerance(keys["tolerance"], root, spec.outputs, (*_operand_names(spec), *spec.outputs))
        spec = replace(spec, tolerance=Tolerance((*spec.tolerance.scoped, *own.scoped)))
    if "grad" in keys:
        spec = replace(spec, grad=tuple(dict.fromkeys(_differentiable(word, spec) for word in keys["grad"].words())))
    return spec


def _differentiable(word: Node, spec: Spec) -> str:
    if (name := word.text()) not in spec.inputs:
        raise word.error(unknown("input", name, spec.inputs) + " (`grad` lists inputs)")
    if not any(FORMATS[dtype].inexact for dtype in spec.inputs[name].dtypes or spec.dtypes):
        raise word.error(f"{name} is never a floating-point tensor, so it has no gradient")
    if not spec.differentiable:
        raise word.error("no output has a gradient; one with `invariant` or `cdf` needs a `branch`")
    return name


def _operand_names(spec: Spec) -> tuple[str, ...]:
    return (*spec.inputs, *spec.attrs, *spec.dims, "dtype")


def _check_names(spec: Spec) -> None:
    operands = _operand_names(spec)
    shaped = [name for name in operands if name not in spec.inputs or spec.inputs[name].forms]
    earlier: list[str] = []
    for name, input_ in spec.inputs.items():
        for expression in _shape_expressions(input_):
            expression.require_names((*shaped, "i"))
        if input_.index_into:
            input_.index_into.require_names(shaped)
        if input_.make:
            own = [name] if input_.forms else []
            input_.make.require_names((*earlier, *own, *spec.attrs, *spec.dims, "dtype", "rng"))
        earlier.append(name)
    on_shapes = (spec.requires, spec.raises, *(attr.values for attr in spec.attrs.values()))
    upstream = [f"grad_{name}" for name in spec.outputs]
    scoped = [
        *((expression, shaped) for expression in on_shapes),
        (spec.reference, (*operands, "rng")),
        (spec.accumulates, operands),
        (spec.branch, (*operands, *spec.outputs)),
        (spec.reference_grad, (*operands, *spec.outputs, *upstream)),
        *((each, (*operands, *spec.outputs)) for out in spec.outputs.values() for each in (out.ignore, out.invariant)),
        *((output.cdf, (*operands, *spec.outputs, f"drawn_{name}")) for name, output in spec.outputs.items()),
    ]
    for scoped_expression, names in scoped:
        if scoped_expression:
            scoped_expression.require_names(names)


def _check_ranges(spec: Spec) -> None:
    for input_ in spec.inputs.values():
        for dtype in input_.dtypes or spec.dtypes:
            if input_.range and not FORMATS[dtype].reaches(*input_.range):
                raise input_.place.error(f"no {dtype} lies in the range {list(input_.range)}")


def _check_clashes(spec: Spec) -> None:
    gradients = [f"grad_{name}" for name in (*spec.outputs, *spec.grad)] if spec.grad else []
    for name, input_ in spec.inputs.items():
        if name in gradients:
            raise input_.place.error(f"{name!r} is also the name of a gradient; rename this input")
        for axis in (axis for form in input_.forms if isinstance(form, tuple) for axis in form):
            if isinstance(axis, Expression) and axis.text.isidentifier():
                is_length = axis.text in (*spec.dims, *spec.attrs) or (axis.text == "i" and input_.counts)
                if not is_length or axis.text in spec.outputs:
                    raise axis.place.error(f"{axis.text!r} already has a meaning; give this length another name")
