"""Serving attention and cache writes: worked examples of the references, and kernels that fall into known traps."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from reference import kv_cache, paged_attention, serving_attention

NAN, INF, LN2, LN3 = math.nan, math.inf, math.log(2), math.log(3)


def tokens(*values):
    """Of one head of width 1."""
    return np.array(values, float).reshape(-1, 1, 1)


# Through the table [2, 0], a query of 1 gives the values 6, 12 and 18 the weights 1, 2 and 3.
K_CACHE = np.array([[LN3, NAN], [NAN, NAN], [0, LN2]]).reshape(3, 2, 1, 1)
V_CACHE = np.array([[18, NAN], [NAN, NAN], [6, 12]]).reshape(3, 2, 1, 1)
TABLE = np.array([[2, 0], [2, 1], [1, 1]])
KEY, VALUE = tokens(0, LN2, LN3), tokens(6, 12, 18)


@pytest.mark.parametrize("layout", ["NHD", "HND"])
def test_decoding_reads_only_the_used_slots_of_its_pages(layout):
    k_cache, v_cache = (each if layout == "NHD" else each.swapaxes(1, 2) for each in (K_CACHE * 4, V_CACHE / 2))
    out = paged_attention.decode(tokens(1, 1, 1), k_cache, v_cache, TABLE, np.array([3, 2, 0]), None, 0.25, 2, layout)
    assert_allclose(out.ravel(), [14, 10, 0])


def test_consecutive_query_heads_share_a_key_head():
    cache, one = np.array([5.0, 7.0]).reshape(1, 1, 2, 1), np.array([1])
    out = paged_attention.decode(np.ones((1, 6, 1)), cache, cache, np.array([[0]]), one, None, 1, 1, "NHD")
    assert_allclose(out.ravel(), [5, 5, 5, 7, 7, 7])


def test_the_queries_of_a_prefill_are_the_last_tokens():
    lengths, offsets = np.array([3, 1, 0]), np.array([0, 2, 3, 3])
    out = paged_attention.prefill(tokens(1, 1, 1), K_CACHE, V_CACHE, TABLE, lengths, offsets, True, None, 1, 1, "NHD")
    assert_allclose(out.ravel(), [10, 14, 6])


def test_packed_sequences_keep_to_their_own_keys():
    key, value = tokens(0, LN2, NAN, 5), tokens(6, 12, NAN, 7)
    offsets = np.array([0, 3, 3, 4]), np.array([0, 2, 3, 4])
    out = serving_attention.varlen_attention(tokens(1, 1, 1, 1, NAN), key, value, *offsets, True, None)
    assert_allclose(out.ravel(), [0, 6, 10, 7, 0])


@pytest.mark.parametrize(("window", "counts_self"), [(2, True), (1, False)])
def test_a_sink_joins_the_denominator_of_a_window(window, counts_self):
    operands = tokens(1, 1, 1)[None], KEY[None], VALUE[None], np.array([LN3])
    out = serving_attention.windowed_softcap_sink_attention(*operands, window, counts_self, None, None)
    assert_allclose(out.ravel(), [6 / 4, 30 / 6, 78 / 8])


def test_the_cap_follows_the_scale_and_spares_the_sink():
    operands = tokens(1)[None], tokens(2 * LN3)[None], tokens(1)[None], np.array([5.0])
    out = serving_attention.windowed_softcap_sink_attention(*operands, None, True, 2.0, 0.5)
    assert_allclose(out.item(), 1 / (1 + math.exp(4)))  # 2 * tanh(ln(3) / 2) is 1


@pytest.mark.parametrize(("log2", "lse"), [(False, 2 * LN2), (True, 2)])
@np.errstate(divide="ignore")
def test_the_rotary_part_is_in_the_key_and_not_in_the_value(log2, lse):
    cache = np.array([[[4, -4], [8, 2 * LN3 - 8], [NAN, NAN]]])
    query, table = np.ones((2, 1, 1)), np.array([[0], [0]])
    found = paged_attention.mla_decode(query, query, cache, table, np.array([2, 0]), 0.5, 1, log2)
    assert_allclose(np.concatenate([each.ravel() for each in found]), [7, 0, lse, -INF])


@pytest.mark.parametrize(("log2", "unit"), [(False, 1), (True, LN2)])
@np.errstate(divide="ignore")
def test_a_merge_skips_empty_parts(log2, unit):
    lses = np.array([[0, INF, -INF], [LN3, LN2, -INF]])[:, None] / unit
    parts = np.stack([tokens(4, NAN, NAN), tokens(8, 5, NAN)])
    out, lse = serving_attention.merge_attention_states(lses, parts, log2, heads_first=True)
    assert_allclose(out.ravel(), [7, 5, 0])
    assert_allclose(lse * unit, [[2 * LN2, LN2, -INF]])


@pytest.mark.parametrize(
    ("lists", "block", "is_causal", "due"),
    [
        ([[2, -1, 0], [-1, -1, -1], [0, 1, 0]], 1, False, [15, 0, 9]),
        ([[1, 0], [1, -1], [1, 0]], 2, True, [6, 0, 14]),
    ],
)
def test_sparse_attention_sees_what_is_listed(lists, block, is_causal, due):
    indices = np.array(lists)[:, None]
    out = serving_attention.sparse_attention(tokens(1, 1, 1), KEY, VALUE, indices, block, is_causal, None)
    assert_allclose(out.ravel(), due)


def test_the_indexer_weighs_heads_after_the_relu():
    query, weights = np.tile([[1.0], [-1.0]], (1, 2, 1, 1)), np.tile([2.0, -1.0], (1, 2, 1))
    keys, scales = np.array([[[1], [NAN]], [[3], [-4]]]), np.array([[8, NAN], [0.5, 1]])
    logits, indices = paged_attention.sparse_indexer_topk(query, weights, keys, scales, np.array([[1, 0]]), [3], 3)
    assert_array_equal(logits, [[[3, -4, -INF, -INF], [3, -4, 16, -INF]]])
    assert_array_equal(indices, [[[0, 1, -1], [2, 0, 1]]])


def test_a_selection_may_take_any_tied_key_but_none_twice_or_unseen():
    def selection(*indices):
        return paged_attention.selection(np.array([[[0, 2, 0, -INF]]]), np.array([[indices]]), np.array([3])).tolist()

    assert selection(1, 0) == selection(2, 1) == [[[2, 0]]]
    assert (selection(0, 2), selection(1, -1)) == ([[[2, 1]]], [[[1, 0]]])
    for indices in ((1, 1), (1, 3), (1, -2)):
        with pytest.raises(IndexError):
            selection(*indices)


def test_a_page_of_the_indexer_has_its_scales_after_all_its_keys():
    page = kv_cache.indexer_pages(np.array([[[1.0], [-2.0]]]), np.array([[1.0, 0.5]]))
    assert bytes(page[0].tolist()) == bytes.fromhex("38 c0 0000803f 0000003f")


def test_an_fp8_cache_saturates_and_skips_padding():
    new, slots = tokens(1, 2, -1000), np.array([2, -1, 1])
    cache = kv_cache.append(np.full((2, 1, 2, 1), 9.0), new, slots, 0.5, "HND", "float8_e4m3fn")
    assert_array_equal(cache.ravel(), [9, -448, 2, 9])


def test_a_latent_row_ends_in_its_rotary_part():
    latent, rope = np.array([[1.0, 2.0], [4.0, 5.0]]), np.array([[3.0], [6.0]])
    cache = kv_cache.mla_append(np.zeros((1, 2, 3)), latent, rope, np.array([-1, 0]), 1, "bfloat16")
    assert_array_equal(cache, [[[4, 5, 6], [0, 0, 0]]])


@pytest.mark.parametrize(("ue8m0", "code", "scale"), [(False, "7e", "0000403f"), (True, "7a", "0000803f")])
def test_a_packed_row_has_its_scale_between_its_parts(ue8m0, code, scale):
    latent = np.pad([[336.0]], [(0, 0), (0, 127)])  # 448 times 0.75, and a tie between 320 and 352
    cache = kv_cache.mla_append_packed(np.ones((1, 1, 134), int), latent, np.array([[-2.0]]), np.array([0]), ue8m0)
    assert bytes(cache.ravel().tolist()) == bytes.fromhex(code + "00" * 127 + scale + "00c0")


def test_only_rounding_is_forgiven_in_a_packed_row():
    latent, slots = np.pad([[336.0, 12.75]], [(0, 0), (0, 126)]), np.array([0])  # 17 times 0.75 is a tie
    due = kv_cache.mla_append_packed(np.ones((1, 1, 134), int), latent, np.ones((1, 1)), slots, False)

    def is_forgiven(byte, step):
        return np.array_equal(kv_cache.settled(due + step * (np.arange(134) == byte), latent, slots, False), due)

    assert [is_forgiven(*each) for each in ((1, 1), (128, 1))] == [True, True]
    assert [is_forgiven(*each) for each in ((1, -1), (0, -1), (128, 16), (132, 1))] == [False] * 4


KERNELS = """
    import torch
    import torch.nn.functional as F

    def masked_by_weights_alone(query, k_cache, v_cache, block_table, seq_lens):
        key, value = (each[block_table.long()].flatten(1, 2).transpose(1, 2) for each in (k_cache, v_cache))
        seen = (torch.arange(key.shape[2]) < seq_lens[:, None])[:, None, None]
        out = F.scaled_dot_product_attention(query[:, :, None], key.nan_to_num(), value, seen, enable_gqa=True)
        return out[:, :, 0]

    def aligned_top_left(query, key, value, cu_seqlens_q, cu_seqlens_k):
        out = torch.zeros(*query.shape[:2], value.shape[2])
        for a, b, c, d in zip(cu_seqlens_q, cu_seqlens_q[1:], cu_seqlens_k, cu_seqlens_k[1:]):
            operands = (each.transpose(0, 1) for each in (query[a:b], key[c:d], value[c:d]))
            out[a:b] = F.scaled_dot_product_attention(*operands, is_causal=True, enable_gqa=True).transpose(0, 1)
        return out

    def padding_wraps_around(key, value, k_cache, v_cache, slots):
        for cache, rows in ((k_cache, key), (v_cache, value)):
            cache[slots // cache.shape[1], slots % cache.shape[1]] = rows

    def unsaturated(latent, rope, cache, slots, scale):
        rows, slots = torch.cat([latent, rope], 1)[slots >= 0].float() / scale, slots[slots >= 0]
        rows = rows.where(rows.abs() <= 464, torch.nan)
        cache[slots // cache.shape[1], slots % cache.shape[1]] = rows.to(cache.dtype)
"""

TRAPS = {
    "paged_attention_decode": (
        "masked_by_weights_alone(query, k_cache, v_cache, block_table, seq_lens)",
        "float32",
        ("non_finite", "out"),
    ),
    "varlen_attention": (
        "aligned_top_left(query, key, value, cu_seqlens_q, cu_seqlens_k)",
        "float32",
        ("inaccurate", "out"),
    ),
    "kv_cache_append": (
        "padding_wraps_around(key, value, k_cache, v_cache, slots)",
        "bfloat16",
        ("clobbered", "new_k_cache"),
    ),
    "mla_cache_append": (
        "unsaturated(latent, rope, cache, slots, scale)",
        "float8_e4m3fn",
        ("non_finite", "new_cache"),
    ),
}


@pytest.mark.parametrize("op", TRAPS)
def test_a_kernel_that_falls_into_a_trap_is_caught(op, make_suite, run_optest):
    call, dtype, finding = TRAPS[op]
    spec = f"extends: {op}\nkernels: {{torch: 'kernels.{call}'}}"
    make_suite({"pyproject.toml": "[tool.optest]", "kernels.py": KERNELS, "specs/own.yaml": spec})
    run = run_optest("run", "--device", "cpu", "--check", "forward", "--dtype", dtype, "--level", "quick")
    found = {(each["kind"], each["subject"]) for result in run.results for each in result.get("findings", ())}
    assert finding in found, run.output
    assert any(each["status"] == "passed" for each in run.results), run.output
