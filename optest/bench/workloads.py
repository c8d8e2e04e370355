"""The call to time: an op's default one, grown until it fills the device."""

import ast
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from optest.cases.frames import Frame, fixed_rank
from optest.cases.geometry import resolve
from optest.cases.layouts import LAYOUTS
from optest.cases.model import Case, Recipe
from optest.errors import OptestError, Place, unknown
from optest.specs.model import Kernel, Listed, Spec

ELEMENTS = {"cuda": 2**24, "cpu": 2**22}  # in the largest input
_FLAG = Place("--set")


@dataclass(frozen=True)
class Workload:
    spec: Spec
    kernels: Sequence[Kernel]
    device: str
    settings: Sequence[str]  # each NAME=VALUE

    def case(self, elements: int) -> Case:
        """With every free axis equally long, as far as `dims` and the kernels' `where` allow."""
        spec, fixed = self.spec, fixed_rank(self.spec)
        named = set(spec.attrs).intersection(*(kernel.names for kernel in self.kernels))
        for rank in (2, 1, 3, 4):
            frame = Frame(spec, named, 0 if fixed is None else max(rank - fixed, 0), {})
            base, best = self._adjusted(frame.base(), named), None
            # The result may be the product of two axes, as an outer product's is.
            for power in range((elements.bit_length() - 1) // min(max(len(frame.axes), 1), 2) + 1):
                case = resolve(spec, frame.sized(base, dict.fromkeys(frame.axes, 2**power)), named)
                if case and self._is_taken(case) and (not best or case.largest <= max(elements, best.largest)):
                    best = case
            if best:
                return best
        raise OptestError(f"{spec.op} has no call of about this size that the kernels take; give its dims with --set")

    def willing_kernels(self, elements: int) -> Sequence[Kernel]:
        """Those that have a call of their own. If none has, all, so that `case` says why."""
        willing = []
        for kernel in self.kernels:
            with suppress(OptestError):
                replace(self, kernels=[kernel]).case(elements)
                willing.append(kernel)
        return willing or self.kernels

    def _is_taken(self, case: Case) -> bool:
        facts = case.facts(self.spec.dtypes[0], self.device)
        wheres = (kernel.where for kernel in self.kernels if kernel.where and "dtype" not in kernel.where.names)
        return not case.raises and all(where.holds(facts) for where in wheres)

    def _adjusted(self, recipe: Recipe, named: set[str]) -> Recipe:
        spec = self.spec
        dims: dict[str, int] = {}
        attrs: dict[str, Any] = {}
        for setting in self.settings:
            name, _, text = (part.strip() for part in setting.partition("="))
            if name in spec.inputs:
                if text not in LAYOUTS:
                    raise _FLAG.error(unknown("layout", text, LAYOUTS))
                if recipe.layout_target:
                    raise _FLAG.error("only one input can have a layout")
                recipe = replace(recipe, layout=text, layout_target=name)
            elif name in spec.dims:
                if not (text.isascii() and text.isdigit() and len(text) < 12):
                    raise _FLAG.error(f"{name} is a length, such as {name}=4096")
                dims[name] = int(text)
            elif name in named:
                attrs[name] = _literal(text)
            else:
                raise _FLAG.error(unknown("name", name, (*spec.dims, *named, *spec.inputs)) + f" (for {spec.op})")
        return replace(recipe, listed=Listed(_FLAG, dims, attrs, {}, {})) if dims or attrs else recipe


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError):
        return text
