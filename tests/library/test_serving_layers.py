"""The rotary embeddings, norms, activations and losses of language models: worked examples, and their usual faults."""

from dataclasses import dataclass
from pathlib import Path

import mpmath as mp
import numpy as np
import pytest
from numpy import cos, exp, inf, log, nan, pi, sin
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import hadamard


def sigmoid(x):
    return 1 / (1 + exp(-x))


def turned_units(reference, position, **attrs):
    """Each of the four pairs starts as 1 + 0i. With theta 10,000 their frequencies are 1, 0.1, 0.01 and 0.001."""
    units = np.repeat([1.0, 0.0], 4).reshape(1, 1, 8)
    query, key = reference("scaled_rope", units, 2 * units, [position], R=8, theta=1e4, **attrs)
    assert_allclose(key, 2 * query)
    return query[0, 0, :4] + 1j * query[0, 0, 4:]


def test_llama3_slows_a_pair_by_its_number_of_turns(reference):
    # They make 200, 20, 2 and 0.2 turns, so the third keeps a third of its frequency and has the rest divided by 8.
    frequencies = np.array([1, 0.1, 0.01 / 3 + 0.01 * 2 / 3 / 8, 0.001 / 8])
    assert_allclose(turned_units(reference, 7, original_context=400 * pi), exp(7j * frequencies))


@pytest.mark.parametrize(("truncate", "slowed"), [(False, [0, 0.25, 0.75, 1]), (True, [0, 1 / 3, 2 / 3, 1])])
def test_yarn_slows_a_pair_by_its_index(reference, truncate, slowed):
    # The band runs from the index 0.5 to 2.5.
    attrs = {"original_context": 2 * pi * 10**2.5, "turns": (1, 100), "truncate": truncate, "rope_type": "yarn"}
    frequencies = 0.1 ** np.arange(4) * (1 - np.array(slowed) * 7 / 8)
    assert_allclose(turned_units(reference, 7, **attrs), (1 + log(8) / 10) * exp(7j * frequencies))


@pytest.mark.parametrize(("alternate", "axes"), [(False, [0, 0, 0, 1, 1, 2]), (True, [0, 1, 2, 0, 1, 0])])
def test_mrope_gives_each_pair_one_position(reference, alternate, axes):
    x, positions = np.array([[[1.0, 0] * 6 + [9]]]), np.array([[2], [0], [1]])
    table = np.arange(3.0)[:, None] + np.arange(6) / 10
    attrs = {"sections": [3, 2, 1], "interleaved_sections": alternate, "interleaved": True}
    query, _ = reference("mrope", x, x, cos(table), sin(table), positions, **attrs)
    angles = positions[axes, 0] + np.arange(6) / 10
    assert_allclose(query[0, 0], [*np.stack([cos(angles), sin(angles)], 1).flat, 9])


def test_qk_norm_rope_weighs_turns_and_leaves_the_values(reference):
    qkv = [[1.0, 7, -2, 2, 5, 6]]  # the roots of the mean squares are 5 and 2, and the rotation is a quarter turn
    assert_allclose(
        reference("qk_norm_rope", qkv, [5.0, 10], [3.0, 4], [[1.0], [0]], [[0.0], [1]], [1], H=1, eps=0),
        [[-14, 1, -4, -3, 5, 6]],
    )


ROW, GATES = [1.0, 7.0], [log(3), 0.0]  # the root of the mean square is 5, and the sigmoids are 3/4 and 1/2
EXAMPLES = [
    ("gemma_rms_norm", [ROW, [-1.0, 4.0]], {"eps": 75}, [0, 3.5]),
    ("l2_norm_eps", [[[3.0, 4], [0, 0]]], {"eps": 11}, [[1 / 2, 2 / 3], [0, 0]]),
    ("gated_rms_norm", [ROW, GATES, [20.0, 10]], {"G": 1, "eps": 0, "activation": "sigmoid"}, [3, 7]),
    ("gated_rms_norm", [ROW, GATES, None], {"G": 2, "eps": 0}, [0.75 * log(3), 0]),
    ("gated_rms_norm", [ROW, GATES, [2.0, 3]], {"G": 1, "eps": 0, "norm_before_gate": False}, [8**0.5, 0]),
    ("act_and_mul_packed", [[1.0, -2, 3, 4]], {}, [3 * sigmoid(1), -8 * sigmoid(-2)]),
    ("act_and_mul_packed", [[3.0, 1]], {"activation": "gelu", "gate_first": False}, [3 * float(mp.ncdf(1))]),
    ("act_and_mul_packed", [[1.0, 3]], {"activation": "gelu_tanh"}, [3 * sigmoid(2 * 1.044715 * (2 / pi) ** 0.5)]),
    ("clamped_swiglu", [[9.0, 9, -9, -9]], {}, [56 * sigmoid(7 * 1.702), 54 * sigmoid(-9 * 1.702)]),
    ("clamped_swiglu", [[1.0, nan, 3, 4]], {"interleaved": False, "alpha": 1, "beta": 0}, [3 * sigmoid(1), nan]),
    ("relu_squared", [[-3.0, 3, -inf, nan]], {}, [0, 9, 0, nan]),
    ("hadamard_transform", [[1.0, 2, 4, 8], None], {}, [7.5, -2.5, -4.5, 1.5]),
    ("hadamard_transform", [[1.0, 2, 4], None], {}, [3.5, 1.5, -0.5]),
    ("hadamard_transform", [[1.0, 2, 4, 8, 5], [1, -1]], {"block_size": 2, "scale": 1}, [-1, 3, -4, 12, 5]),
]


@pytest.mark.parametrize(("op", "inputs", "attrs", "expected"), EXAMPLES)
def test_worked_examples(reference, op, inputs, attrs, expected):
    assert_allclose(reference(op, *inputs, **attrs), expected, rtol=1e-13)


@pytest.mark.parametrize(
    ("beta", "expected"),
    [(0, log(2)), (1, inf), (0.25, log(8 / 5) / 4 + 3 / 8 * (log(4 / 5) + log(4 / 3)))],
)
def test_jsd_skips_masked_classes_and_ignored_rows(reference, beta, expected):
    student, teacher = [[-log(2), -log(2), -inf], [0, -inf, -inf]], [[0, -inf, -inf], [-inf, 0, -inf]]
    assert_allclose(reference("jsd_loss", student, teacher, [0, -100], beta=beta), expected)
    assert reference("jsd_loss", student, teacher, [-100, -100], beta=beta) == 0


@pytest.mark.parametrize(("average", "ratios"), [(False, [9 / 4, 1 / 2]), (True, [3 / 2, 1 / 2])])
def test_dpo_rewards_the_log_ratio_to_the_reference(reference, average, ratios):
    # The policy gives the two classes 3/4 and 1/4, and the reference 1/2 each.
    x, weight, target = np.ones((2, 2, 1)), [[log(3)], [0]], [[0, 0], [-100, 1]]
    loss, rewards = reference(
        "dpo_loss", x, weight, None, x, weight, [0, log(3)], target, beta=2, average_log_prob=average
    )
    assert_allclose(rewards, 2 * log(ratios))
    assert_allclose(loss, log(1 + (ratios[1] / ratios[0]) ** 2))


PENALTY = (1 - log(2)) / 10
GRPO = np.array([[PENALTY - 1.28, PENALTY - 0.5], [PENALTY + 1.6, 0], [0, 0]])


@pytest.mark.parametrize(
    ("reduction", "expected"),
    [
        ("none", GRPO),
        ("grpo", (GRPO[0].mean() + GRPO[1, 0]) / 3),
        ("dapo", GRPO.sum() / 3),
        ("dr_grpo", GRPO.sum() / 6),
    ],
)
def test_grpo_clips_by_the_sign_of_the_advantage(reference, reduction, expected):
    logits, logp = np.tile([0, 2 * log(3)], (3, 2, 1)), np.full((3, 2), -log(4))
    ratios, mask = [[2, 0.5], [0.5, 1], [1, 1]], np.arange(2) < [[2], [1], [0]]
    inputs = logits, np.zeros((3, 2), int), [1.0, -2, 5], logp - log(ratios), logp + log(2), mask
    assert_allclose(reference("grpo_loss", *inputs, temperature=2, beta=0.1, reduction=reduction), expected)


def test_hyper_connections_normalise_rows_and_then_columns(reference):
    inputs = [[[1.0], [10]]], [[100.0]], log([[[1, 1], [1, 3]]]), [[1.0, 2]]
    out, matrix = reference("hyper_connection_mix", *inputs, iterations=1, eps=0)
    assert_allclose(matrix[0], [[2 / 3, 2 / 5], [1 / 3, 3 / 5]])
    assert_allclose(out[0, :, 0], [104, 206.4])
    _, matrix = reference("hyper_connection_mix", *inputs, iterations=1, eps=0.25)
    assert_allclose(matrix[0], [[1 / 2, 3 / 8], [1 / 3, 1 / 2]])
    out, matrix = reference("hyper_connection_mix", *inputs, iterations=20, eps=0, transposed=False)
    assert_allclose(matrix[0], np.array([[3**0.5, 1], [1, 3**0.5]]) / (1 + 3**0.5))  # which keeps the cross ratio


def test_hadamard_is_in_sylvesters_order(reference):
    assert_array_equal(reference("hadamard_transform", np.eye(32), None, scale=1), hadamard(32))


KERNELS = """
    import torch
    import torch.nn.functional as F
    from bindings.torch import hyper_connections, position, post_training

    def llama3_rope(query, key, positions, width):
        return position.scaled_rope(query, key, positions, width, "llama3", 5e5, 8.0, 8192, (1, 4), True, None, False)

    def cast_before_the_product(x, weight, eps):
        return (F.rms_norm(x.float(), weight.shape, None, eps).to(x.dtype) * (1 + weight.float())).to(x.dtype)

    def gate_clamped_below(x, alpha, limit):
        clamped = x.float().clamp(-limit, limit)
        gate, up = clamped[..., ::2], clamped[..., 1::2]
        return (gate * torch.sigmoid(alpha * gate) * (up + 1)).to(x.dtype)

    def unguarded_kl(x, target):
        return (target.float().exp() * (target.float() - x)).sum(1).mean().to(x.dtype)

    def rounded_butterflies(x):
        out = x
        for stage in range(x.shape[-1].bit_length() - 1):
            low, high = out.reshape(-1, 2, 2**stage).unbind(1)
            out = torch.stack([low + high, low - high], 1)
        return (out.float() * x.shape[-1] ** -0.5).to(x.dtype).reshape(x.shape)
"""


@dataclass(frozen=True)
class Trap:
    op: str
    kernel: str
    subject: str = "out"
    finding: str = "inaccurate"
    more: str = ""  # of the spec

    @property
    def spec(self):
        return f'extends: {self.op}\n{self.more}\nkernels: {{torch: "{self.kernel}"}}'


TRAPS = {
    "positions_in_16_bits": Trap("scaled_rope", "kernels.llama3_rope(query, key, positions.to(dtype), R)", "new_query"),
    "height_and_width_swapped": Trap(
        "mrope", "kernels.position.mrope(query, key, cos, sin, positions[[0, 2, 1]], sections, False, False)", "new_key"
    ),
    "one_weight_for_queries_and_keys": Trap(
        "qk_norm_rope",
        "kernels.position.qk_norm_rope(qkv, q_weight, q_weight, cos, sin, positions, H, eps, interleaved)",
        "new_qkv",
    ),
    "scale_in_16_bits": Trap(
        "gemma_rms_norm", "torch.nn.functional.rms_norm(x.float(), [N], (1 + weight).float(), eps).to(dtype)"
    ),
    "cast_before_the_product": Trap(
        "gemma_rms_norm", "kernels.cast_before_the_product(x, weight, eps)", more="dims: {N: [4096]}"
    ),
    "clamped_norm": Trap("l2_norm_eps", "torch.nn.functional.normalize(x.float(), dim=-1, eps=eps**0.5).to(dtype)"),
    "gate_clamped_below": Trap("clamped_swiglu", "kernels.gate_clamped_below(x, alpha, limit)"),
    "zero_times_infinity": Trap(
        "jsd_loss", "kernels.unguarded_kl(x, target)", finding="non_finite", more="attrs: {beta: [0.0]}"
    ),
    "advantages_taken_for_positive": Trap(
        "grpo_loss",
        "advantages.sign()[:, None] * kernels.post_training.grpo_loss("
        "logits, tokens, advantages.abs(), old_logp, ref_logp, mask, 1.0, 0.0, 0.2, 0.28, 'none')",
        more="attrs: {beta: [0.0]}",
    ),
    "one_more_iteration": Trap(
        "hyper_connection_mix",
        "kernels.hyper_connections.hyper_connection_mix(residual, x, logits, post, iterations + 1, eps, transposed)",
        "matrix",
    ),
    "butterflies_in_16_bits": Trap("hadamard_transform", "kernels.rounded_butterflies(x)", more="dims: {N: [128]}"),
}


def test_the_usual_faults_are_caught(make_suite, run_optest):
    """In one run, which imports torch once."""
    specs = {f"specs/{name}.yaml": trap.spec for name, trap in TRAPS.items()}
    suite = make_suite({"pyproject.toml": "[tool.optest]", "kernels.py": KERNELS, **specs})
    (suite / "bindings").symlink_to(Path(__file__).parents[2] / "bindings")
    few = "--level", "quick", "--dtype", "bfloat16", "--check", "forward", "--where", "values == 'normal'"
    run = run_optest("run", "--device", "cpu", *few)
    assert run.document, run.output
    found = {(case["op"], each["subject"], each["kind"]) for case in run.results for each in case.get("findings", ())}
    assert {(name, trap.subject, trap.finding) for name, trap in TRAPS.items()} - found == set(), run.output
