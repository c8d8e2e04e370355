"""A bound on the work of planning. It is counted and not timed, so a spec is refused on every machine or on none."""

from dataclasses import dataclass

from optest.cases.model import Factors
from optest.errors import Place
from optest.ops import limits
from optest.ops.model import Op


def steps_of(op: Op, factors: Factors) -> int:
    """One for each attr and dim, and for each entry in the shape of each tensor."""
    steps = len(op.attrs) + len(op.dims)
    for name, input_ in op.inputs.items():
        members = input_.counts[factors.picks.get(f"{name}.count", 0) % len(input_.counts)] if input_.counts else 1
        steps += members * max([1, *(len(form) for form in input_.forms if isinstance(form, tuple))])
    return steps * (1 + len(op.dims) // limits.NAMES)  # each entry is evaluated among all the dims


@dataclass
class Effort:
    op: Op
    spent: int = 0

    def require(self, steps: int) -> None:
        """Refuse the spec if there is no room for this many more steps."""
        if self.spent + steps > limits.PLANNING_STEPS:
            cause = f"planning this spec is over the limit of {limits.PLANNING_STEPS:,} steps"
            advice = "give it fewer inputs, list members, dims or alternatives, or split it into several"
            raise Place(str(self.op.path), 1).error(f"{cause}; {advice}")

    def spend(self, steps: int) -> None:
        self.require(steps)
        self.spent += steps
