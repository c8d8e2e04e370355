"""All that a check may look at."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from optest.backends.calls import Outcome, Request
from optest.checks.outputs import Outputs, read_outputs
from optest.formats.buffers import Buffer
from optest.formats.elements import FORMATS, Array
from optest.oracle.expectations import Expectation


@dataclass(frozen=True)
class Evidence:
    expectation: Expectation
    request: Request
    outcome: Outcome

    @cached_property
    def outputs(self) -> Outputs:
        return read_outputs(self.expectation, self.outcome)

    @cached_property
    def upstream(self) -> dict[str, Array]:
        return values_of(self.request.upstream)

    @cached_property
    def lost_outputs(self) -> dict[str, Array]:
        """Of each output that has an upstream gradient: the elements that excuse a NaN in a taped gradient."""
        return {leaf: self.expectation.lost(leaf) for leaf in self.request.upstream}

    def differentiate(self) -> None:
        """Have a traced reference do the backward that the kernel did."""
        if self.request.wrt:
            self.expectation.trace.differentiate(self.upstream, values_of(self.request.tangents))

    @cached_property
    def as_written(self) -> dict[str, Array]:
        """What a traced reference gives for this call in its own dtypes."""
        return self.expectation.trace.as_written(
            {leaf: each.strides for leaf, each in self.request.inputs.items() if each}
        )


def values_of(buffers: Mapping[str, Buffer]) -> dict[str, Array]:
    return {leaf: FORMATS[buffer.dtype].decode(buffer.view()) for leaf, buffer in buffers.items()}
