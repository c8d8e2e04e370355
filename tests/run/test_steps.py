"""The trial `steps`: kernels that are right in one call, and wrong when a sequence is fed in several."""

import json

import pytest

from optest.errors import OptestError

KERNELS = """
import numpy as np

def scan(x, state, decay=0.99):
    out = np.zeros_like(x)
    for t in range(x.shape[1]):
        out[:, t] = state = decay * state + x[:, t]
    return out, state

def kernel(x, state, fault=""):
    is_step = x.shape[1] == 1
    out, final = scan(x.astype(np.float32), state.astype(np.float32), np.float32(0.99))
    if is_step and fault == "stale":
        final = state.copy()
    if is_step and fault == "drifts":
        final = final * np.float32(1 + 2**-23)
    if x.shape[1] == 65 and fault == "padded":
        final = final * np.float32(0.99)
    return out.astype(x.dtype), final.astype(state.dtype)

def packed(x, offsets, state, forgets=False):
    out, ends = np.zeros_like(x), np.asarray(offsets)
    for row in range(len(state)):
        if forgets and len(x) == 1 and ends[row] == ends[row + 1]:
            state[row] = 0
        for t in range(ends[row], ends[row + 1]):
            out[t] = state[row] = state[row] + x[t]
    return out, state
"""
SCAN = {
    "inputs": "{x: {shape: [B, T, D]}, state: {shape: [B, D]}}",
    "dims": "{D: [32]}",
    "dtypes": "[float32]",
    "outputs": "{out: {}, final: {}}",
    "reference": "k.scan(x, state)",
    "steps": "{along: T, carry: {state: final}}",
}
PACKED = {
    "inputs": "{x: {shape: [T, D]}, offsets: {shape: [B + 1], holds: offsets(T)}, state: {shape: [B, D]}}",
    "outputs": "{out: {}, final: {in_place: state}}",
    "reference": "k.packed(x, offsets, state)",
    "steps": "{along: T}",
}


@pytest.fixture
def execute(numpy_suite, run_optest):
    def run(calls, **keys):
        kernels = {name: {"backend": "numpy", "forward": call} for name, call in calls.items()}
        spec = "".join(f"{key}: {value}\n" for key, value in (SCAN | keys | {"kernels": json.dumps(kernels)}).items())
        numpy_suite({"k.py": KERNELS, "specs/op.yaml": spec})
        return run_optest("run", "--check", "execution", "--level", "quick")

    return run


def faulty(*faults):
    return {fault: f"k.kernel(x, state, {fault!r})" for fault in faults}


def messages(finished):
    return {each["kernel"]: each["message"] for each in finished.results}


def test_a_fault_in_a_step_in_a_prefill_or_over_many_steps_is_named(execute):
    found = messages(execute(faulty("sound", "stale", "padded", "drifts")))
    assert found["sound"] == ""
    assert found["stale"].startswith("in call 1 of 16 single steps: ")
    assert found["padded"].startswith("in call 1 of a prefill of 65 and 3 steps: ")
    assert found["drifts"].startswith("over all the calls of 16 single steps: ")


def test_a_16_bit_state_may_drift_but_each_step_is_judged(execute):
    found = messages(execute(faulty("sound", "stale"), dtypes="[float16]"))
    assert found["sound"] == ""
    assert "single steps" in found["stale"]


def test_a_kernel_that_only_decodes_is_held_to_the_whole_reference(execute):
    found = messages(execute(faulty("sound", "drifts"), dims="{D: [32], T: [1]}"))
    assert found["sound"] == ""
    assert "over all the calls" in found["drifts"]


def test_packed_sequences_are_cut_and_an_in_place_state_carries_itself(execute):
    calls = {"sound": "k.packed(x, offsets, state)", "forgets": "k.packed(x, offsets, state, True)"}
    found = messages(execute(calls, **PACKED))
    assert found["sound"] == ""
    assert found["forgets"].startswith("in call 1 of 16 single steps: ")


@pytest.mark.parametrize(
    ("carry", "cause"),
    [("2 * final", "the reference itself gives another out in steps"), ("out", "but state has the shape")],
)
def test_a_wrong_carry_is_the_specs_fault(execute, carry, cause):
    finished = execute(faulty("sound"), steps=f"{{along: T, carry: {{state: {carry}}}}}")
    assert finished.code == 2
    assert "op.yaml:6: " in finished.output
    assert cause in finished.output


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"steps": "T"}, "expected `key: value` pairs"),
        ({"steps": "{carry: {state: final}}"}, "needs `along`"),
        ({"steps": "{along: S}"}, "unknown dim 'S'"),
        ({"steps": "{along: D}"}, "must let D be 1"),
        ({"steps": "{along: T}"}, "no state goes from step to step"),
        ({"steps": "{along: T, carry: {final: state}}"}, "unknown input 'final'"),
        ({"steps": "{along: T, carry: {state: last}}"}, "unknown name 'last'"),
        ({"steps": "{along: T, carry: {x: out}}"}, "x cannot be carried"),
        ({"inputs": "{x: {shape: [B, T + 1, D]}, state: {shape: [B, D]}}"}, "whole length of one of its axes"),
        ({"inputs": "{x: {shape: [T, T, D]}, state: {shape: [B, D]}}"}, "whole length of one of its axes"),
        ({"inputs": "{x: {shape: [T, D]}, state: {shape: [D]}, at: {make: np.arange(T)}}"}, "values depend on T"),
        ({"outputs": "{out: {invariant: out}, final: {}}"}, "out is random or not unique"),
    ],
)
def test_bad_steps_are_refused_with_their_line(make_spec, keys, cause):
    with pytest.raises(OptestError, match=f"op.yaml:6: .*{cause}"):
        make_spec(**SCAN | {"reference": "(x, state)"} | keys)
