"""The call to time: an op's default one, grown until it fills the device."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from optest.cases.axes import FreeAxes, fixed_rank
from optest.cases.geometry import resolve
from optest.cases.layouts import LAYOUTS
from optest.cases.model import Case, Factors
from optest.errors import OptestError, Place, unknown
from optest.ops.model import Kernel, Listed, Op

ELEMENTS = {"cuda": 2**24, "cpu": 2**22}  # in the largest input
_CHECKS = "forward", "gradient"
_FLAG = Place("--set")


@dataclass(frozen=True)
class Workload:
    op: Op
    kernels: Sequence[Kernel]
    device: str
    settings: Sequence[str]  # each NAME=VALUE
    order: int = 0  # 1 for the backward pass

    def case(self, elements: int) -> Case:
        """With every free axis equally long, as far as `dims` and the kernels' `where` allow."""
        op, fixed = self.op, fixed_rank(self.op)
        named = set(op.attrs).intersection(*(kernel.names for kernel in self.kernels))
        for rank in (2, 1, 3, 4):
            free = FreeAxes(op, named, 0 if fixed is None else max(rank - fixed, 0), {})
            base, best = replace(self._adjusted(free.base(_CHECKS[self.order]), named), order=self.order), None
            # The result may be the product of two axes, as an outer product's is.
            for power in range((elements.bit_length() - 1) // min(max(len(free.axes), 1), 2) + 1):
                case = resolve(op, free.sized(base, dict.fromkeys(free.axes, 2**power)), named)
                if case and self._is_taken(case) and (not best or case.largest <= max(elements, best.largest)):
                    best = case
            if best:
                return best
        raise OptestError(f"{op.name} has no call of about this size that the kernels take; give its dims with --set")

    def willing_kernels(self, elements: int) -> Sequence[Kernel]:
        """Those that have a call of their own. If none has, all, so that `case` says why."""
        willing = []
        for kernel in self.kernels:
            with suppress(OptestError):
                replace(self, kernels=[kernel]).case(elements)
                willing.append(kernel)
        return willing or self.kernels

    def _is_taken(self, case: Case) -> bool:
        facts = case.facts(self.op.dtypes[0], self.device)
        wheres = (kernel.where for kernel in self.kernels if kernel.where and "dtype" not in kernel.where.names)
        return not case.raises and all(where.holds(facts) for where in wheres)

    def _adjusted(self, factors: Factors, named: set[str]) -> Factors:
        op = self.op
        dims: dict[str, int] = {}
        attrs: dict[str, Any] = {}
        for setting in self.settings:
            name, _, text = (part.strip() for part in setting.partition("="))
            if name in op.inputs:
                if text not in LAYOUTS:
                    raise _FLAG.error(unknown("layout", text, LAYOUTS))
                if factors.layout_target:
                    raise _FLAG.error("only one input can have a layout")
                factors = replace(factors, layout=text, layout_target=name)
            elif name in op.dims:
                if not (text.isascii() and text.isdigit() and len(text) < 12):
                    raise _FLAG.error(f"{name} is a length, such as {name}=4096")
                dims[name] = int(text)
            elif name in named:
                attrs[name] = _literal(text)
            else:
                raise _FLAG.error(unknown("name", name, (*op.dims, *named, *op.inputs)) + f" (for {op.name})")
        return replace(factors, listed=Listed(_FLAG, dims, attrs, {}, {})) if dims or attrs else factors


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError):
        return text
