"""`state: true`: kernels that change what the op leaves alone."""

import json

import pytest

from optest.errors import OptestError

KERNELS = """
import numpy as np
import torch

def added(cache, x, slots):
    cache[slots[slots >= 0]] += x[slots >= 0]
    return cache

def raised(cache, x, slots):
    cache[slots[slots >= 0]] = np.maximum(cache[slots[slots >= 0]], x[slots >= 0])
    return cache

def in_torch(cache, x, slots):
    return cache.index_put((slots[slots >= 0],), cache[slots[slots >= 0]] + x[slots >= 0])

def wraps(cache, x, slots):
    cache[slots] += x

def drifts(cache, x, slots):
    cache[0] = torch.nextafter(cache[0], cache[0] + 1)
    added(cache, x, slots)

def adds_zeros(cache, x, slots):
    cache += added(torch.zeros_like(cache), x, slots)

def one_nan(cache, x, slots):
    added(cache, x, slots)[cache.isnan()] = torch.nan

def flips_zeros(cache, x, slots, update):
    rows = slots[slots >= 0]
    new = update(cache[rows], x[slots >= 0])
    cache[rows] = torch.where(new == 0, -new, new)
"""
SPEC = """
inputs:
  cache: {{shape: [T + 3, D]}}
  x: {{shape: [T, D]}}
  slots: {{dtype: int64, make: "np.where(np.arange(T) == 1, -1, 1 + rng.permutation(T))"}}
dims: {{T: [4], D: [9]}}
dtypes: [float32]
outputs:
  new_cache: {{in_place: cache, state: {}}}
reference: {}(cache, x, slots)
kernels: {}
"""


@pytest.fixture
def run(make_suite, run_optest):
    def results(calls, reference="k.added", state="true", options=("--check", "forward,special_values")):
        kernels = {name: {"backend": "torch", "forward": call} for name, call in calls.items()}
        spec = SPEC.format(state, reference, json.dumps(kernels))
        make_suite({"k.py": KERNELS, "specs/op.yaml": spec, "pyproject.toml": "[tool.optest]"})
        finished = run_optest("run", "--device", "cpu", *options, imported=["torch"])
        assert finished.code in (0, 1), finished.output
        return finished

    return results


def calls(*names):
    return {name: f"k.{name}(cache, x, slots)" for name in names}


def kinds(finished, kernel):
    own = [each for each in finished.results if each["kernel"] == kernel]
    assert own
    return {finding["kind"] for each in own for finding in each.get("findings", ())}


@pytest.mark.parametrize("reference", ["k.added", "k.in_torch"])
def test_changes_that_a_budget_allows_are_found(run, reference):
    finished = run(calls("added", "adds_zeros", "one_nan", "drifts"), reference)
    assert kinds(finished, "added") == set()
    assert kinds(finished, "adds_zeros") == kinds(finished, "one_nan") == {"clobbered"}
    assert "clobbered" in kinds(finished, "drifts")
    assert "it was -0.0 (0x80000000), and is now 0.0 (0x00000000)" in json.dumps(finished.results)


def test_without_the_key_they_pass(run):
    assert run(calls("adds_zeros", "one_nan"), state="false").code == 0


def test_a_write_to_a_padding_slot_is_placed(run):
    finished = run(calls("wraps"), options=("--check", "forward", "--level", "quick"))
    assert "changed 9 of the 36 elements of cache that the op leaves alone, all within [6:7, 0:9]" in finished.output


@pytest.mark.parametrize(("reference", "update"), [("k.added", "torch.add"), ("k.raised", "torch.maximum")])
def test_an_element_that_an_update_happens_not_to_change_is_not_left_alone(run, reference, update):
    finished = run({"flips": f"k.flips_zeros(cache, x, slots, {update})"}, reference)
    assert finished.code == 0, finished.output


def test_a_state_needs_an_input(make_spec):
    with pytest.raises(OptestError, match=r"op.yaml:5: `state` needs `in_place`"):
        make_spec(outputs="{out: {state: true}}")
