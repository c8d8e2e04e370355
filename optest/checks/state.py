"""The elements of a state that the reference leaves alone keep their bits."""

from collections.abc import Iterator

import numpy as np

from optest.checks.copies import differing
from optest.checks.evidence import Evidence
from optest.errors import OptestError
from optest.formats.elements import FORMATS, Array
from optest.ops.leaves import owner
from optest.ops.marks import Marks
from optest.oracle.expectations import Expectation
from optest.oracle.verdict import Elements, Finding, Verdict

_INFINITY = np.uint64(0x7FF << 52)  # a small payload makes it a signalling NaN
_FAR = 2.0**40


def judge_state(evidence: Evidence) -> Verdict:
    return Verdict(tuple(each for leaf in evidence.outputs.values for each in _clobbered(evidence, leaf)))


def _clobbered(evidence: Evidence, leaf: str) -> Iterator[Finding]:
    expectation, output = evidence.expectation, evidence.expectation.job.op.outputs[owner(leaf)]
    source = f"{output.in_place}{leaf.removeprefix(owner(leaf))}"
    if not (output.state and (buffer := evidence.request.inputs.get(source))):
        return
    before, after = buffer.view(), evidence.outcome.outputs[leaf]
    if (after.dtype, after.data.shape) != (buffer.dtype, before.shape):  # which is a finding of its own
        return
    ignored = expectation.ignored(leaf)
    changed = differing(before, after.data) & (True if ignored is None else ~ignored)
    # A sound kernel changes nothing that the reference passes through, so it rarely costs a probe.
    if not (changed & _passed(expectation.inputs[source], expectation.sample.outputs[leaf])).any():
        return
    alone = left_alone(expectation, source, leaf)
    if not (wrong := changed & alone).any():
        return
    places, fmt = np.argwhere(wrong), FORMATS[buffer.dtype]
    at, was, got = tuple(map(int, places[0])), fmt.decode(before), fmt.decode(after.data)
    facts = {
        "input": source,
        "count": len(places),
        "size": int(alone.sum()),
        "box": tuple(zip(places.min(0).tolist(), places.max(0).tolist(), strict=True)),
        "index": at,
        "got": got[at].item(),
        "expected": was[at].item(),
        "codes": tuple(each[at].tobytes()[::-1].hex() for each in (before, after.data)),
        "dtype": fmt.name,
    }
    yield Finding("clobbered", leaf, facts=facts, elements=Elements(wrong, wrong * 1.0, got, was))


def left_alone(expectation: Expectation, source: str, leaf: str) -> Array:
    """The elements that pass from the input `source` to the output `leaf` unchanged, whatever that input holds."""
    sample = expectation.sample
    alone = _passed(sample.inputs[source], sample.outputs[leaf])
    # A maximum with -inf lets everything through, and is an update all the same.
    others = {name: np.nan_to_num(each, nan=1.0, posinf=1.0, neginf=1.0) for name, each in sample.inputs.items()}
    for contents in _other_contents(sample.inputs[source]):
        try:
            alone &= _passed(contents, sample.reference({**others, source: contents}, Marks())[leaf])
        except OptestError:  # the state has a structure that the reference relies on, and the other probes must do
            continue
    return alone


def _other_contents(state: Array) -> Iterator[Array]:
    """Each element gets a value of its own, so that a move from elsewhere shows."""
    numbers = np.arange(1, state.size + 1).reshape(state.shape)
    if state.dtype.kind not in "fc":
        yield from (np.asarray(~state), np.asarray(numbers).astype(state.dtype))
        return
    # A maximum or a clamp lets only one of these through.
    yield from (np.asarray(sign * (_FAR + numbers), state.dtype) for sign in (1, -1))
    # Arithmetic makes a signalling NaN quiet, even `1 * state + 0`, from which a kernel may get other bits.
    signalling = np.asarray(_INFINITY | numbers.astype(np.uint64)).view(np.float64)
    yield signalling.astype(state.dtype)


def _passed(before: Array, after: Array) -> Array:
    is_alike = (before.shape, before.dtype) == (after.shape, after.dtype)
    return np.asarray(~differing(before, after)) if is_alike else np.zeros(before.shape, bool)
