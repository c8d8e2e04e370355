"""The references of a mixture of experts on worked examples, and their specs against kernels with known traps."""

import math

import numpy as np
import pytest
import torch
from scipy import special

import optest


def test_the_bias_selects_but_does_not_weigh(reference):
    logits = np.log([[1.0, 4, 2, 3]])
    weights, ids = reference("moe_topk_softmax", logits, None, k=2)
    assert (ids.tolist(), weights.round(12).tolist()) == ([[1, 3]], [[0.4, 0.3]])
    weights, ids = reference("moe_topk_softmax", logits, [1.0, 0, 0, 0], k=2, renormalize=True)
    assert (ids.tolist(), weights.round(12).tolist()) == ([[0, 1]], [[0.2, 0.8]])


@pytest.mark.parametrize(("group_top", "ids", "weights"), [(2, [3, 2], [1.2, 0.8]), (1, [0, 1], [1.8, 0.2])])
def test_a_group_counts_for_its_best_two_or_its_best(reference, group_top, ids, weights):
    logits = special.logit([[0.9, 0.1, 0.5, 0.75]])
    found = reference("moe_grouped_topk", logits, [-2.0] * 4, G=2, k_groups=1, k=2, group_top=group_top, scale=2.0)
    np.testing.assert_allclose(found[0], [weights])
    assert found[1].tolist() == [ids]


def clamps_the_sum(logits, bias, k, scoring, renormalize):
    scores = logits.softmax(1) if scoring == "softmax" else logits.sigmoid()
    ids = (scores + bias).topk(k).indices
    weights = scores.gather(1, ids)
    return weights / weights.sum(1, keepdim=True).clamp(min=1e-15), ids.to(torch.int32)


def test_a_router_may_guard_a_vanishing_sum_in_its_own_way():
    where = 'renormalize and values == "x300" and not omitted'
    optest.check("moe_topk_softmax", clamps_the_sum, dtypes=["float32"], checks=["gradient"], where=where)


IDS = [[2, 0], [2, -1], [0, 2]]


def test_alignment(reference):
    slots, experts, length = reference("moe_align_block_size", IDS, E=3, block_size=2)
    assert (slots[:6].tolist(), experts[:3].tolist(), length.tolist()) == ([1, 4, 0, 2, 5, 6], [0, 2, 2], [6])
    slots, experts, length = reference("moe_align_block_size", IDS, E=3, block_size=2, keep_dropped=True)
    assert (slots[:4].tolist(), experts[:4].tolist(), length.tolist()) == ([3, 6, 1, 4], [-1, 0, 2, 2], [8])


def test_permutation(reference):
    x, y = [[7.0], [8], [9]], [[1.0], [10], [100], [1000], [10000], [np.nan]]
    permuted, offsets, combined = reference("moe_permute_unpermute", x, IDS, [[1.0, 2], [3, 4], [5, 6]], y, E=3)
    assert (permuted[:5, 0].tolist(), offsets.tolist()) == ([7, 9, 7, 8, 9], [0, 2, 2, 5])
    assert combined[:, 0].tolist() == [102, 3000, 60050]


def test_grouped_product(reference):
    x, weight = [[1.0, 2], [3, 4], [5, 6], [np.nan] * 2], [[[1.0, 10]], [[7, 7]], [[-1, 1]]]
    assert reference("grouped_gemm", [0, 2, 2, 3], x, weight)[:3, 0].tolist() == [21, 43, 1]


def silu(x):
    return x / (1 + math.exp(-x))


@pytest.mark.parametrize(
    ("expert_map", "attrs", "due"),
    [
        (None, {}, 0.5 * 5 * silu(2) * 4 + 0.25 * 7 * silu(-2) * 6),
        ([1, -1], {}, 0.5 * 7 * silu(-2) * 6),
        ([0, -1], {"gate_first": False}, 0.5 * 5 * silu(4) * 2),
        ([0, -1], {"weight_on_input": True}, 5 * silu(1) * 2),
        ([0, -1], {"activation": "gelu"}, 0.5 * 5 * (1 + math.erf(math.sqrt(2))) * 4),
    ],
)
def test_routed_mlp(reference, expert_map, attrs, due):
    w_in, w_out = [[[1.0], [2]], [[-1], [3]]], [[[5.0]], [[7]]]
    out = reference("fused_moe", [[2.0]], w_in, w_out, [[0.5, 0.25, 1]], [[0, 1, -1]], expert_map, **attrs)
    np.testing.assert_allclose(out, [[due]])


@pytest.mark.parametrize(("accumulate", "due"), [(True, [1 + 5, 1, 1 + 31]), (False, [5, 1, 31])])
def test_adapters(reference, accumulate, due):
    a, b = [[[1.0], [2]], [[3], [4]]], [[[5.0, 6]], [[5, 4]]]
    inputs = np.ones((3, 3)), np.full((3, 1), 2.0), a, b, [0, -1, 1], [1, 2]
    out = reference("lora_segment_matmul", *inputs, OFFSET=1, scale=0.5, accumulate=accumulate)
    assert out.tolist() == [[1, each, 1] for each in due]


KERNELS = """
    import torch

    def last_best(keys, k):
        return keys.sort(stable=True).indices[:, -k:]

    def route(logits, bias, k, groups, k_groups, mask=-torch.inf, weighs=False):
        scores = logits.float().sigmoid()
        keys = (scores + bias).unflatten(1, (groups, -1))
        is_open = torch.zeros(keys.shape[:2]).scatter(1, last_best(keys.topk(2).values.sum(2), k_groups), 1) > 0
        ids = last_best(keys.where(is_open[..., None], mask).flatten(1), k)
        weights = (scores + weighs * bias).gather(1, ids)
        return weights / (weights.sum(1, keepdim=True) + 1e-20), ids.int()

    def repeated_argmax(logits, k):
        scores = logits.float().softmax(1)
        keys, ids = scores.nan_to_num(-torch.inf), []
        for _ in range(k):
            ids.append(keys.argmax(1, keepdim=True))
            keys = keys.scatter(1, ids[-1], -torch.inf)
        return scores.gather(1, torch.cat(ids, 1)), torch.cat(ids, 1).int()

    def align(ids, experts, block_size, sentinel):
        slots, owners = torch.full((ids.numel() + experts * (block_size - 1),), sentinel), []
        for expert in range(experts):
            own, start = (ids.flatten() == expert).nonzero()[:, 0].flip(0), len(owners) * block_size
            slots[start : start + len(own)] = own
            owners += [expert] * -(-len(own) // block_size)
        free = [0] * (-(-len(slots) // block_size) - len(owners))
        return slots.int(), torch.tensor(owners + free).int(), torch.tensor([len(owners) * block_size]).int()

    def permute(x, y, weights, ids, experts, accumulator):
        buckets, order = ids.where(ids >= 0, experts).flatten().sort(stable=True)
        terms = (y[order.argsort().view(ids.shape)] * weights[..., None]).where(ids[..., None] >= 0, 0)
        offsets = torch.searchsorted(buckets, torch.arange(experts + 1)).int()
        return x[order // ids.shape[1]], offsets, sum(terms.to(accumulator).unbind(1)).to(y.dtype)

    def whole_tiles(x, weight, offsets):
        groups = torch.bucketize(torch.arange(len(x)) // 16 * 16, offsets[1:-1].contiguous(), right=True)
        return (x.float() @ weight.float().mT)[groups, torch.arange(len(x))].to(x.dtype)

    def wraps_to_the_last_adapter(y, x, a, b, ids):
        update = (x.float() @ a.float().mT @ b.float().mT)[ids, torch.arange(len(x))]
        y.copy_(y + update)
"""


@pytest.fixture
def findings(make_suite, run_optest):
    def run(op, check="forward", dtype="bfloat16", more="", **kernels):
        calls = "".join(f"\n  {name}: {{backend: torch, forward: 'kernels.{call}'}}" for name, call in kernels.items())
        spec = f"extends: {op}\n{more}\nkernels:{calls}"
        make_suite({"pyproject.toml": "[tool.optest]", "kernels.py": KERNELS, "specs/own.yaml": spec})
        run = run_optest("run", "--device", "cpu", "--check", check, "--dtype", dtype, "--level", "quick")
        assert {each["kernel"] for each in run.results} == {*kernels}, run.output
        found = {name: set() for name in kernels}
        for result in run.results:
            found[result["kernel"]] |= {(each["kind"], each["subject"]) for each in result.get("findings", ())}
        return found

    return run


def test_a_router_may_break_ties_but_not_mask_with_zero_or_weigh_by_the_bias(findings):
    call = "route(logits, bias, k, G, k_groups{})".format
    assert findings("moe_grouped_topk", sound=call(""), zero=call(", 0"), weighs=call(", weighs=True")) == {
        "sound": set(),
        "zero": {("inaccurate", "ids")},
        "weighs": {("inaccurate", "weights")},
    }


def test_a_row_of_nan_still_needs_distinct_experts(findings):
    found = findings("moe_topk_softmax", "special_values", repeats="repeated_argmax(logits, k)")
    assert found == {"repeats": {("malformed", "ids")}}


def test_slots_may_come_in_any_order_but_the_sentinel_is_fixed(findings):
    call = "align(topk_ids, E, block_size, {})".format
    found = findings("moe_align_block_size", dtype="int32", sound=call("topk_ids.numel()"), tokens=call("T"))
    assert found == {"sound": set(), "tokens": {("inaccurate", "sorted_ids")}}


def test_a_sum_over_experts_in_16_bits_is_found(findings):
    call = "permute(x, y, topk_weights, topk_ids, E, {})".format
    found = findings("moe_permute_unpermute", sound=call("torch.float32"), narrow=call("dtype"))
    assert not found["sound"]
    assert ("inaccurate", "combined") in found["narrow"]


def test_a_tile_that_straddles_groups_is_found(findings):
    assert ("inaccurate", "out") in findings("grouped_gemm", tiles="whole_tiles(x, weight, offsets)")["tiles"]


def test_an_id_of_minus_one_must_leave_its_row_alone(findings):
    call = "wraps_to_the_last_adapter(y, x, lora_a, lora_b, lora_ids)"
    assert findings("lora_segment_matmul", more="dims: {OFFSET: [0]}", wraps=call) == {"wraps": {("inaccurate", "out")}}
