"""Pairing what a kernel returned with the outputs that were due."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from optest.backends.calls import Outcome, Tensor
from optest.checks.readings import Reading, read_as
from optest.formats.elements import FORMATS, Array
from optest.ops.leaves import nested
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


def with_bytes_read(expectation: Expectation, outcome: Outcome) -> Outcome:
    """A part of a block-scaled output may come as uint8, which then holds the bits of its 8-bit floats."""
    if expectation.case.raises or not expectation.job.op.unpacked:
        return outcome
    outputs = dict(outcome.outputs)
    for leaf, output in expectation.job.op.outputs.items():
        due = expectation.formats.get(leaf)
        if output.packed and due and due.inexact and leaf in outputs and outputs[leaf].dtype == due.carrier == "uint8":
            outputs[leaf] = replace(outputs[leaf], dtype=due.name)
    return replace(outcome, outputs=outputs)


def read_outputs(expectation: Expectation, outcome: Outcome) -> Outputs:
    expected, device = expectation.sample.outputs, expectation.job.device
    findings, draws = [], []
    for tensors in outcome.draws:
        if tensors.keys() != expected.keys():
            text = f"gave {_listed(tensors)}, where {_listed(expected)} was expected"
            findings.append(Finding("malformed", facts={"text": text}))
        draws.append(
            {
                leaf: read_as(leaf, tensor, expectation.formats[leaf], expected[leaf].shape, device, expected[leaf])
                for leaf, tensor in tensors.items()
                if leaf in expected
            }
        )
        findings += [each for reading in draws[-1].values() for each in reading.findings]
    return Outputs(distinct(findings), draws)


def _listed(leaves: Mapping[str, object]) -> str:
    named = nested(leaves).items()
    words = (f"{name} as a list of {len(each)}" if isinstance(each, list) else name for name, each in named)
    return ", ".join(words) or "an empty list"
