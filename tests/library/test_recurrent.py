"""The recurrent ops: worked examples, and kernels with the faults that real ones have."""

import math
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

HALF = math.log(0.5)
KERNELS = """
    import torch
    from bindings.torch import recurrent as sound

    def conv_multiplies_garbage_by_zero(x, weight, bias, cu_seqlens, slots, has_state, states, activation):
        is_new = ~has_state & (slots >= 0) & (cu_seqlens.diff() > 0)
        states[slots[is_new].long()] *= 0
        return sound.causal_conv1d(x, weight, bias, cu_seqlens, slots, has_state | True, states, activation)

    def update_wraps_padding(x, weight, bias, slots, states, activation):
        return sound.causal_conv1d_update(x, weight, bias, slots % len(states), states, activation)

    def gla_divides_by_the_decay(q, k, v, g, state, cu_seqlens):
        out, final = sound.linear_attention(q, k, v, g, None, state, cu_seqlens, None, False, False)
        for n, span in enumerate(map(slice, cu_seqlens[:-1], cu_seqlens[1:])):
            sums = g[span].cumsum(0)
            queries, keys = q[span] * sums.exp() * q.shape[2] ** -0.5, k[span] * (-sums).exp()
            scores = torch.einsum("ihk,jhk->hij", queries, keys).tril()
            out[span] = torch.einsum("hij,jhv->ihv", scores, v[span]) + torch.einsum("ihk,hkv->ihv", queries, state[n])
        return out, final
"""
TRAPS = {
    "causal_conv1d": "conv_multiplies_garbage_by_zero"
    "(x, weight, bias, cu_seqlens, cache_indices, has_initial_state, conv_states, activation)",
    "causal_conv1d_update": "update_wraps_padding(x, weight, bias, cache_indices, conv_states, activation)",
    "gated_linear_attention": "gla_divides_by_the_decay(q, k, v, g, initial_state, cu_seqlens)",
}


def column(*values):
    """Tokens with one head of one channel."""
    return np.reshape(values, (-1, 1, 1)).astype(float)


def test_causal_conv1d_keeps_sequences_apart_and_reads_only_a_state_that_exists(reference):
    x, states = np.array([[1.0], [2.0], [3.0], [4.0]]), np.array([[[5.0, 6.0]], [[np.nan, np.nan]], [[7.0, 8.0]]])
    given = [0, 1, 1, 4], [1, 2, 0], [False, False, True], states
    out, new = reference("causal_conv1d", x, [[100.0, 10.0, 1.0]], [0.5], *given, activation=None)
    assert_array_equal(out[:, 0], [1.5, 562.5, 623.5, 234.5])
    assert_array_equal(new[:, 0], [[3, 4], [0, 1], [7, 8]])


def test_causal_conv1d_update_shifts_the_state_of_its_own_slot(reference):
    states = np.array([[[1.0, 2.0]], [[3.0, 4.0]]])
    out, new = reference("causal_conv1d_update", [[[5.0]], [[6.0]]], [[1.0, -1.0]], None, [0, -1], states)
    assert out[0].item() == pytest.approx(-3 / (1 + math.exp(3)))
    assert_array_equal(new[:, 0], [[2, 5], [3, 4]])


def test_mamba2_chunk_scan_limits_the_step_and_starts_each_sequence_from_its_own_state(reference):
    matrices = [HALF], column(1, 2, 1), column(1, 1, 3), [10.0]
    given = column(1, 2, 4), [[0.0], [5.0], [0.0]], *matrices, None, [1.0], column(8, 2)[..., None], [0, 2, 3]
    out, final = reference("mamba2_chunk_scan", *given, dt_softplus=False, dt_limit=(0.0, 2.0))
    assert_allclose(out.ravel(), [5 + 10, 9.25 + 20, 15 + 40])
    assert_allclose(final.ravel(), [9.25, 5])


def test_selective_state_update_decays_adds_reads_and_gates(reference):
    def one(value):
        return np.full((1, 1, 1, 1), value, float)

    given = one(3), one(-1), column(-1), one(2), one(5), [[10.0]], one(1), [[1.0]], [1], column(7, 8)[..., None]
    out, new = reference("selective_state_update", *given)
    state = 8 / 2 + math.log(2) * 3 * 2
    assert_allclose(new.ravel(), [7, state])
    assert out.item() == pytest.approx((5 * state + 30) / (1 + math.exp(-1)))


def test_gated_linear_attention_sees_its_own_token_and_forgets_at_a_gate_of_minus_infinity(reference):
    given = column(1, 1, 2), column(1, 2, 3), column(1, 1, 1), column(HALF, HALF, -np.inf), column(4)[None], [0, 3]
    out, final = reference("gated_linear_attention", *given)
    assert_allclose([*out.ravel(), final.item()], [3, 3.5, 6, 3])


def test_the_delta_rule_replaces_what_a_repeated_key_held(reference):
    ones = column(1, 1, 1)
    given = ones, ones, column(5, 7, 9), [[0.0], [0.0], [HALF]], [[1.0], [1.0], [0.5]], column(100)[None], [0, 3]
    assert_allclose(reference("gated_delta_rule", *given)[0].ravel(), [5, 7, 3.5 + (9 - 3.5) / 2])


@pytest.mark.parametrize(("op", "channels"), [("gated_delta_rule", ()), ("kimi_delta_attention", (3,))])
def test_the_delta_rule_is_its_recurrence(reference, op, channels):
    rng = np.random.default_rng(0)
    q, k, v, initial = (rng.normal(size=each) for each in [(9, 1, 3), (9, 1, 3), (9, 2, 4), (1, 2, 4, 3)])
    g, beta = -rng.random((9, 2, *channels)), rng.random((9, 2))
    out, final = reference(op, q, k, v, g, beta, initial, [0, 9], scale=0.3, use_qk_l2norm=True, state_v_first=True)
    q, k = (each[:, 0] / np.sqrt((each[:, 0] ** 2).sum(1, keepdims=True) + 1e-6) for each in (q, k))
    for head, state in enumerate(initial[0]):
        for t in range(9):
            state = state * np.exp(g[t, head])
            state += beta[t, head] * np.outer(v[t, head] - state @ k[t], k[t])
            assert_allclose(out[t, head], 0.3 * state @ q[t])
        assert_allclose(final[0, head], state)


def test_the_usual_faults_are_caught(make_suite, run_optest):
    """In one run, which imports torch once."""
    specs = {f"specs/{op}.yaml": f"extends: {op}\nkernels: {{torch: 'kernels.{call}'}}" for op, call in TRAPS.items()}
    suite = make_suite({"pyproject.toml": "[tool.optest]", "kernels.py": KERNELS, **specs})
    (suite / "bindings").symlink_to(Path(__file__).parents[2] / "bindings")
    run = run_optest("run", "--device", "cpu", "--check", "forward", "--dtype", "float32", "--level", "quick")
    assert {case["op"] for case in run.results if case["status"] == "passed"} == TRAPS.keys(), run.output
    found = {(case["op"], each["subject"], each["kind"]) for case in run.results for each in case.get("findings", ())}
    assert found >= {
        ("causal_conv1d", "out", "non_finite"),
        ("causal_conv1d_update", "new_states", "clobbered"),
        ("gated_linear_attention", "out", "non_finite"),
    }
