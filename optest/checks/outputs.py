"""Pairing what a kernel returned with the outputs that were due."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from optest.backends.calls import Outcome, Tensor
from optest.checks.readings import Reading, read_as
from optest.formats.elements import FORMATS, Array
from optest.ops.leaves import nested, owner
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Finding, distinct


@dataclass(frozen=True)
class Outputs:
    """What the kernel returned, as far as it can be read as the tensors that were due."""

    findings: tuple[Finding, ...]  # about their forms
    draws: list[dict[str, Reading]]

    @property
    def values(self) -> dict[str, Array]:
        """Of the first call, without those that cannot be judged."""
        return {leaf: each.values for leaf, each in self.draws[0].items() if each.values is not None}


def decoded(tensor: Tensor) -> Array:
    return FORMATS[tensor.dtype].decode(tensor.data)


def holds_bits(expectation: Expectation, leaf: str, tensor: Tensor) -> bool:
    """Whether an output's bytes stand for a format of under 8 bits, or for a block-scaled part's 8-bit floats."""
    due, is_part = expectation.formats[leaf], expectation.job.op.outputs[owner(leaf)].packed
    return tensor.dtype == due.carrier and bool(due.bits or (is_part and due.inexact and due.itemsize == 1))


def _read(expectation: Expectation, leaf: str, tensor: Tensor) -> Reading:
    due, expected = expectation.formats[leaf], expectation.sample.outputs[leaf]
    tensor = replace(tensor, dtype=due.name) if holds_bits(expectation, leaf, tensor) else tensor
    return read_as(leaf, tensor, due, expected.shape, expectation.job.device, expected)


def read_outputs(expectation: Expectation, outcome: Outcome) -> Outputs:
    expected = expectation.sample.outputs
    findings, draws = [], []
    for tensors in outcome.draws:
        if tensors.keys() != expected.keys():
            text = f"gave {_listed(tensors)}, where {_listed(expected)} was expected"
            findings.append(Finding("malformed", facts={"text": text}))
        draws.append({leaf: _read(expectation, leaf, each) for leaf, each in tensors.items() if leaf in expected})
        findings += [each for reading in draws[-1].values() for each in reading.findings]
    return Outputs(distinct(findings), draws)


def _listed(leaves: Mapping[str, object]) -> str:
    named = nested(leaves).items()
    words = (f"{name} as a list of {len(each)}" if isinstance(each, list) else name for name, each in named)
    return ", ".join(words) or "an empty list"
