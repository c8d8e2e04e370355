"""Between the block-scaled tensors that a spec names and the parts that a kernel takes or returns."""

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from optest.formats.blocks import BlockFormat, Part
from optest.formats.elements import FORMATS, Array
from optest.ops.expressions import Expression


@dataclass(frozen=True)
class Packed:
    """One part of a block-scaled input or output."""

    whole: str  # the name that the spec gives all the parts together
    part: Part
    format: Expression  # its options may depend on attrs and dims
    lengths: Expression | None = None  # of an input's last two axes, before they are packed
    ignore: Expression | None = None  # an output's elements that are not judged
    is_unpacked: bool = False  # it stands for the output with each code on its own

    def format_in(self, scope: Mapping[str, Any]) -> BlockFormat:
        """`scope` has a case's attrs and dims. Without the input that `groups` names, blocks are in order."""
        return self.format.evaluate({**dict.fromkeys(self.format.variables), **scope})

    def dtype_in(self, scope: Mapping[str, Any]) -> str | None:
        """None for the case's."""
        return self.format_in(scope).dtype_of(self.part, packed=not self.is_unpacked)


def with_values(expression: Expression, inputs: Mapping[str, Packed]) -> Expression:
    """In which the name of each block-scaled input stands for its exact values. `inputs` are the parts."""
    source = replace(expression, text=expression.written or expression.text)
    values, given = {}, dict(source.given)
    for whole in {each.whole for each in inputs.values()} & source.names:
        parts = {name: each for name, each in inputs.items() if each.whole == whole}
        first = next(iter(parts.values()))
        assert first.lengths
        values[whole] = ast.parse(f"{first.format.text}.values({first.lengths.text}, {', '.join(parts)})", mode="eval")
        given |= first.format.given
    if not values:
        return source if expression.written else expression

    class Substitution(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return values[node.id].body if node.id in values else node

    text = ast.unparse(Substitution().visit(ast.parse(source.canonical, mode="eval")))
    return replace(source, text=text, written=source.text, given=given)


def returning_parts(reference: Expression, formats: Sequence[Expression | None], packed: bool) -> Expression:
    """`formats` are those of the outputs that the spec names. The reference gives a tuple for each that has one."""
    listed = "".join(f"{each.text if each else None}, " for each in formats)
    given = {name: value for each in (reference, *formats) if each for name, value in each.given.items()}
    return replace(
        reference,
        text=f"_parts({reference.canonical}, ({listed}), dtype, {packed})",
        written=reference.written or reference.text,
        given={**given, "_parts": _parts},
    )


def _parts(returned: Any, formats: Sequence[BlockFormat | None], dtype: str, packed: bool) -> tuple[Any, ...]:
    if len(formats) > 1 and not (isinstance(returned, tuple | list) and len(returned) == len(formats)):
        raise ValueError(f"{len(formats)} results are due, one for each output")
    found = []
    for value, fmt in zip(returned if len(formats) > 1 else [returned], formats, strict=True):
        found += _parts_of(value, fmt, dtype, packed) if fmt else [value]
    return tuple(found)


def _parts_of(returned: Any, fmt: BlockFormat, dtype: str, packed: bool) -> list[Any]:
    if not isinstance(returned, tuple | list) or len(returned) != len(fmt.parts):
        raise ValueError(f"an output with this format is a tuple of {', '.join(('elements', *fmt.parts[1:]))}")
    lengths = np.shape(returned[0])[-2:]
    if len(lengths) < 2:
        raise ValueError(f"blocks lie in the last two axes, but the elements have the shape {list(lengths)}")
    if not fmt.fits(lengths):
        raise ValueError(f"the last two lengths of the elements must be multiples of {fmt.multiples()}, not {lengths}")
    parts = []
    for part, values in zip(fmt.parts, returned, strict=True):
        due = () if part == "global_scale" else (*np.shape(returned[0])[:-2], *fmt.blocks(lengths))
        if part != "codes" and np.shape(values) != due:
            raise ValueError(f"the {part} must have the shape {list(due)}, not {list(np.shape(values))}")
        values = _rounded(values, fmt.dtype_of(part, packed=False) or dtype, part)
        if packed:
            values = fmt.packed(part, np.asarray(values), lengths, FORMATS[fmt.scale or dtype])
        parts.append(values)
    return parts


def _rounded(values: Any, dtype: str, part: Part) -> Any:
    """To a code, with saturation. A wider scale stays as it is, since it has a budget."""
    fmt = FORMATS[dtype]
    if fmt.itemsize > 1:
        return values
    if not fmt.inexact:
        return np.rint(values if part == "zeros" else np.clip(values, *fmt.limits)).astype(np.int64)
    clipped = np.clip(values, fmt.smallest_normal if fmt.is_exponent else -fmt.largest, fmt.largest)
    return fmt.round(clipped) if isinstance(clipped, np.ndarray) else clipped.rounded(fmt)


def unjudged(mask: Array | bool, elements: Array, scales: Array, fmt: BlockFormat, part: Part) -> Array:
    """Of one part: each block that has an element of `mask`, and the codes under a NaN scale, which mean nothing."""
    mask, lengths = np.broadcast_to(mask, elements.shape), elements.shape[-2:]
    if mask.dtype != bool:
        raise ValueError(f"`ignore` is a mask of booleans, not of {mask.dtype}")
    if part == "global_scale":
        return np.asarray(mask.any())
    found, own = np.zeros(scales.shape, bool), (..., *fmt.block_of(lengths))
    if mask.any():
        np.logical_or.at(found, own, mask)  # type: ignore[arg-type]
    return (found | np.isnan(scales))[own] if part == "codes" else found
