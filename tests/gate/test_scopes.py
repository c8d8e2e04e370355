import json

import pytest

from optest.gate.scopes import scope_changes
from optest.report.contracts import plainly
from optest.report.scopes import scope_of

SPEC = {
    "inputs": "{x: {shape: [N]}, w: {shape: [[N], [1]], optional: true}}",
    "dims": "{N: [30, 7]}",
    "attrs": "{axis: {axes_of: x}}",
    "reference": "x * w",
    "cases": "[{N: 30}]",
    "grad": "[x]",
    "kernels": "{torch: {forward: 'torch.sum(x * w, axis)', double_backward: none}}",
}


@pytest.fixture
def narrowings(make_spec):
    def scope(keys):
        spec = make_spec(**{key: value for key, value in (SPEC | keys).items() if value})
        return json.loads(json.dumps(plainly(scope_of(spec, spec.kernels[0]))))

    return lambda old, new: [name for name, narrower in scope_changes(scope(old), scope(new)) if narrower]


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ({"grad": "[w]"}, "grad.values"),
        ({"outputs": "{out: {free_phase: true}}"}, "grad.out"),
        ({"inputs": "{x: {shape: [N]}, w: {shape: [N], optional: true}}"}, "w.values"),
        ({"inputs": "{x: {shape: [N]}, w: {shape: [[N], [1]]}}"}, "w.values"),
        ({"attrs": "{axis: {axis_of: x}}"}, "axis.values"),
        ({"cases": "[{N: 7}]"}, "cases.values"),
        ({"dims": "{N: {max: 20}}"}, "N.most"),
    ],
)
def test_an_edit_that_spares_the_kernel_calls_is_named(narrowings, keys, name):
    assert narrowings({}, keys) == [name]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"grad": None, "kernels": "{torch: 'torch.sum(x * w, axis)'}"}, {}),
        ({}, {"grad": "[x, w]"}),
        ({}, {"dims": "{N: {max: 300}}"}),
        ({}, {"cases": "[{N: 7}, {N: 30}]"}),
    ],
)
def test_an_edit_that_only_adds_calls_is_none(narrowings, old, new):
    assert narrowings(old, new) == []
