"""All that a check may look at."""

from dataclasses import dataclass
from functools import cached_property

from optest.backends.calls import Outcome, Request
from optest.checks.outputs import Outputs, read_outputs
from optest.oracle.expectations import Expectation


@dataclass(frozen=True)
class Evidence:
    expectation: Expectation
    request: Request
    outcome: Outcome

    @cached_property
    def outputs(self) -> Outputs:
        return read_outputs(self.expectation, self.outcome)
