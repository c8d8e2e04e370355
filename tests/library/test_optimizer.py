"""The optimizer steps in small worked cases."""

import pytest
from numpy.testing import assert_allclose


@pytest.mark.parametrize("gradient", [1e-4, -300.0])
def test_the_first_adamw_step_has_the_length_of_the_rate(reference, gradient):
    param, _, _ = reference("adamw", 2.0, gradient, 0.0, 0.0, lr=0.5, eps=0.0, weight_decay=0.5)
    assert_allclose(param, 1.5 - 0.5 * gradient / abs(gradient))


def test_adamw_adds_eps_after_the_bias_correction(reference):
    attrs = {"step": 2, "lr": 1.0, "beta1": 0.5, "beta2": 0.5, "eps": 1.0, "weight_decay": 0.0}
    assert_allclose(reference("adamw", 0.0, 2.0, 1.0, 2.0, **attrs), [-2 / 3, 1.5, 3])


@pytest.mark.parametrize(
    ("found_inf", "before", "after"),
    [
        (False, (8.0, 998, 1), (8.0, 999, 0)),
        (False, (8.0, 999, 0), (16.0, 0, 0)),
        (False, (3e38, 999, 0), (3e38, 0, 0)),
        (True, (8.0, 999, 0), (8.0, 0, 1)),
        (True, (8.0, 0, 1), (4.0, 0, 0)),
        (True, (1.5, 0, 1), (1.0, 0, 0)),
    ],
)
def test_loss_scaling_moves_only_after_a_full_run_of_steps(reference, found_inf, before, after):
    (x,), *state = reference("update_loss_scaling", [[7.0]], [found_inf], *([each] for each in before))
    assert x == (0 if found_inf else 7)
    assert tuple(each.item() for each in state) == after
