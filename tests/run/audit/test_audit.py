import pytest

from optest.run.audit.auditing import audit

SCALED = {
    "dims": "{N: [300, 15, 14, 13, 12]}",
    "inputs": "{x: {shape: [N]}}",
    "attrs": "{scale: [3.0, 3.1], hint: [0, 1]}",
    "dtypes": "[bfloat16]",
    "reference": "x * scale",
    "grad": "[x]",
}


def test_a_derived_budget_rejects_every_mutant_that_differs(make_spec):
    found = audit(make_spec(**SCALED), "bfloat16", 0)
    assert [name for name, fate in found.fates.items() if fate != "rejected"] == ["an ignored hint"]
    assert (found.survivors, found.false_alarms) == ([], [])


@pytest.mark.parametrize(
    ("keys", "survivors"),
    [
        ({"tolerance": "{rtol: 0.1, reason: x}"}, {"a 1% scale of out", "an ignored scale", "a 2% scale of grad_x"}),
        ({"outputs": "{out: {ignore: N > 100}}"}, {"a dropped tail of out"}),
    ],
)
def test_a_weak_spec_leaves_survivors(make_spec, keys, survivors):
    assert set(audit(make_spec(**SCALED, **keys), "bfloat16", 0).survivors) >= survivors


def test_the_command_names_survivors_and_a_spec_that_fails_its_own_reference(make_spec, run_optest):
    make_spec(**SCALED | {"grad": None, "tolerance": "{rtol: 1e-6, reason: too tight}"})
    run = run_optest("audit")
    assert (run.code, "FALSE ALARM" in run.output) == (1, True)
    make_spec(**SCALED | {"grad": None, "tolerance": "{rtol: 0.1, reason: too loose}"})
    run = run_optest("audit", "-n", 2)
    assert (run.code, "SURVIVED: a 1% scale of out (bfloat16)" in run.output) == (1, True)
