"""The calls that one kernel can get in one kind of dtype. Kernels with the same space get the same cases."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

from optest.cases.axes import FreeAxes, usual_batch_rank
from optest.cases.model import Case, Factors
from optest.cases.traits import costly_axes, is_elementwise
from optest.formats.elements import FORMATS, Format
from optest.ops.model import Kernel, Op


@dataclass(frozen=True)
class Space:
    op: Op
    dtype: str  # the op's first of this kind
    named_attrs: frozenset[str]
    unnamed: tuple[str, ...]  # the optional inputs that the kernel never takes
    omittable: tuple[str, ...]  # and those that it can do without
    accepts: frozenset[str]
    derivatives: int = 2  # for an example, whose second derivatives are costly even to plan

    @cached_property
    def elementwise(self) -> bool:
        return is_elementwise(self.op)

    @cached_property
    def free(self) -> FreeAxes:
        rank = usual_batch_rank(self.op)
        return FreeAxes(self.op, self.named_attrs, rank, {} if self.elementwise else costly_axes(self.op, rank))

    @cached_property
    def usual(self) -> Case | None:
        """The case of all the defaults."""
        return self.case(self.free.base())

    @cached_property
    def usual_size(self) -> int:
        base = self.free.base()
        return size_of(self.usual) if self.usual else math.prod((*base.batch, *base.dims.values()))

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(name for name in self.op.inputs if name not in self.unnamed)

    @cached_property
    def tensors(self) -> tuple[str, ...]:
        """The inputs whose values are swept."""
        return tuple(name for name in self.free.tensors if name not in self.unnamed)

    def format_of(self, name: str) -> Format:
        return FORMATS[(self.op.inputs[name].dtypes or (self.dtype,))[0]]

    def case(self, factors: Factors) -> Case | None:
        case = self.free.case(factors)
        return case and self.without_unnamed(case)

    def without_unnamed(self, case: Case) -> Case:
        """They are omitted from every case, so its name does not say so."""
        if not self.unnamed:
            return case
        factors = replace(case.factors, omitted=(*case.factors.omitted, *self.unnamed))
        return replace(case, factors=factors, earlier=case.earlier and self.without_unnamed(case.earlier))


def size_of(case: Case) -> int:
    """About how many elements its largest tensor has. Without inputs, only the dims tell."""
    return max(case.largest if case.shapes else math.prod(each or 1 for each in case.dims.values()), 1)


def space_of(op: Op, kernel: Kernel, dtype: str) -> Space:
    def kind(name: str) -> tuple[str, bool]:
        return FORMATS[name].kind, "full_range" in op.tolerance.for_output(name, next(iter(op.outputs))).keeps

    optional = [name for name, each in op.inputs.items() if each.optional]
    named = [name for name in optional if name in kernel.names]
    return Space(
        op=op,
        dtype=next((each for each in op.dtypes if kind(each) == kind(dtype)), dtype),
        named_attrs=frozenset(op.attrs.keys() & kernel.names),
        unnamed=tuple(name for name in optional if name not in named),
        omittable=tuple(name for name in named if "omitted_inputs" in kernel.accepts or name in kernel.takes_none),
        accepts=frozenset(kernel.accepts) - {"omitted_inputs"},
        derivatives=kernel.derivatives if op.example else 2,
    )
