"""The low-bit quantisers and products: worked examples, and kernels with the faults that real ones have."""

import shutil

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose, assert_array_equal

from optest.ops.imports import LIBRARY
from optest.ops.specs.suites import library

E2M1_TIES = [0.25, 0.75, 1.25, 1.75, 2.5, 3.5, 5.0]


def row(values, length):
    return np.pad(np.array([values], float), [(0, 0), (0, length - len(values))])


def words(*nibbles):
    """An int32, from its lowest bits."""
    return np.array([[sum(each << 4 * at for at, each in enumerate(nibbles))]], np.uint32).view(np.int32).astype(int)


def test_fp8_dynamic_quant(reference):
    x = np.array([[896.0, 34, -38], [0, 0, 0]])
    codes, scales = reference("fp8_dynamic_quant", x)
    assert_array_equal(codes, [[448, 16, -20], [0, 0, 0]])  # 17 and 19 are ties
    assert_allclose(scales, [[2], [1 / (448 * 512)]])
    codes, scales = reference("fp8_dynamic_quant", x, per_token=False, amax_bound=56, q_max=224, inverse=True)
    assert_array_equal(codes[0], [224, 128, -160])
    assert_array_equal(scales, [[4]])


def test_fp8_group_quant_rounds_a_scale_up_only_past_a_power_of_two(reference):
    x = np.concatenate([row([448, 3], 64), row([450, 3], 5)], 1)
    codes, scales = reference("fp8_group_quant", x, group_size=64, power_of_two=True)
    assert_array_equal(scales, [[1, 2]])
    assert_array_equal(codes[0, [0, 1, 64, 65]], [448, 3, 224, 1.5])


@pytest.mark.parametrize(
    ("rule", "due"),
    [("floor", [1, 1, 1, 1, 2]), ("ceil", [1, 2, 2, 2, 2]), ("even", [1, 1, 1, 2, 2]), ("rceil", [1, 1, 2, 2, 2])],
)
def test_the_scale_rules_of_mx(reference, rule, due):
    x = np.concatenate([row([amax], 32) for amax in (4, 6, 6.5, 7, 8)], 1)
    assert_array_equal(reference("mxfp4_quant", x, rule=rule)[1], [due])


def test_mxfp4_takes_ties_to_even_and_packs_the_first_code_low(reference):
    codes, _ = reference("mxfp4_quant", row([*E2M1_TIES, -7.5, -0.1], 32))
    assert_array_equal(codes[0, :5], [0x20, 0x42, 0x64, 0xF6, 0x08])
    assert reference("mxfp4_quant", row([4, -0.1], 32), negative_zero=False)[0][0, 0] == 0x06


def test_mxfp8_of_blocks_that_clip_or_hold_zeros_nan_or_infinity(reference):
    x = np.concatenate([row([first], 32) for first in (500, 0, np.nan, np.inf)])
    codes, scales = reference("mxfp8_quant", x)
    assert_array_equal(scales[:, 0], [1, 2.0**-127, np.nan, 2.0**120])
    assert_array_equal(codes[[0, 1, 3], 0], [448, 0, 448])
    assert np.isnan(reference("mxfp8_quant", x.T, columnwise=True, inf_is_nan=True)[1][3, 0])


def test_nvfp4_divides_by_the_rounded_scale(reference):
    # 12.6 / 6 / 2 = 1.05 is stored as 1, so 5.1 becomes 2.55 and not 2.43.
    x = np.concatenate([row([12.6, 5.1], 16), row([0.001], 16)])
    for global_scale, inverse in ((2.0, False), (0.5, True)):
        codes, scales = reference("nvfp4_quant", x, global_scale, inverse=inverse)
        assert_array_equal(scales, [[1], [0]])
        assert_array_equal(codes[:, 0], [0x57, 0])
    assert reference("nvfp4_quant", x, 2.0, least_scale=2**-6)[1][1, 0] == 2**-6


def test_scale_swizzle(reference):
    scales = np.zeros((130, 5), int)
    scales[1, 0], scales[32, 1], scales[0, 4], scales[129, 2] = 1, 2, 3, 4
    out = reference("scale_swizzle", scales, None, dtype="uint8")
    assert out.shape == (256, 8)
    assert {at: out.flat[at] for at in np.flatnonzero(out)} == {16: 1, 5: 2, 512: 3, 1024 + 18: 4}
    out = reference("scale_swizzle", [[1], [2], [3]], [0, 1, 1, 3], layout="8x4", dtype="uint8")
    assert out.shape == (27, 4)
    assert {at: out.flat[at] for at in np.flatnonzero(out)} == {0: 1, 32: 2, 36: 3}


def test_rms_norm_quant(reference):
    x, residual = [[1.0, 2, -1, -4]], [[1.0, 0, -1, 2]]
    codes, scales, total = reference(
        "rms_norm_quant", x, residual, [254.0, 5, 7, 0.5], eps=0, to="int8", dtype="float32"
    )
    assert_array_equal(total, [[2, 2, -2, -2]])
    assert_array_equal(codes, [[127, 2, -4, 0]])
    assert_array_equal(scales, [[2]])


def test_silu_mul_quant_takes_amax_before_or_after_rounding_and_leaves_masked_rows(reference):
    x, before = np.array([[[1.0, 0, 2, 5], [1, 1, 1, 1]]]), (np.full((1, 2, 2), 7.0), np.full((1, 2, 1), 9.0))
    for rounding, amax in (("none", 2 / (1 + np.exp(-1))), ("result", 187 / 128)):
        codes, scales = reference("silu_mul_quant", x, [1], *before, GROUP=2, rounding=rounding, dtype="bfloat16")
        assert_array_equal(codes, [[[448, 0], [7, 7]]])
        assert_allclose(scales, [[[amax / 448], [9]]])


def test_fp8_block_gemm(reference):
    a, b = np.ones((1, 130)), np.full((129, 130), 2.0)
    out = reference("fp8_block_gemm", a, [[1.0, 10]], b, [[1.0, 2], [3, 4]], M=1, N=129, K=130, ROWS=128)
    assert_array_equal(out[0, [0, 127, 128]], [256 + 80, 256 + 80, 768 + 160])


def test_block_scaled_fp4_gemm(reference):
    a, b = row([0x72], 8).astype(int), row([0x93], 8).astype(int)  # 1 and 6, and 1.5 and -0.5
    out = reference("block_scaled_fp4_gemm", a, [[2.0]], b, [[3.0]], 0.5, M=1, N=1, BLOCKS=1, BLOCK=16, layout="linear")
    assert_array_equal(out, [[(1.5 - 3) * 2 * 3 * 0.5]])


def test_gptq_adds_one_to_a_stored_zero_and_follows_g_idx(reference):
    x, codes = row([1, 0, 0, 0, 0, 0, 0, 10], 8), words(3, 0, 0, 0, 0, 0, 0, 15).repeat(8, 1)
    scales, zeros = np.array([[1.0] * 8, [2] * 8]), np.concatenate([words(0), words(7)])
    dims = {"GROUPS": 2, "GROUP": 4, "N": 8, "PER_CHANNEL": 0}

    def first(g_idx, **attrs):
        return reference("w4a16_gptq_gemm", x, g_idx, codes, scales, zeros, None, **dims, **attrs)[0, 0]

    assert first(None) == (3 - 1) + 10 * (15 - 8) * 2
    assert first(None, zero_offset=0) == 3 + 10 * (15 - 7) * 2
    assert first([1, 1, 1, 1, 0, 0, 0, 0]) == (3 - 8) * 2 + 10 * (15 - 1)


def test_awq_interleaves_the_columns_of_weights_and_zeros(reference):
    parts = words(0, 1, 2, 3, 4, 5, 6, 7), np.ones((1, 8)), words(0, 15)
    out = reference("w4a16_awq_gemm", [[1.0]], *parts, None, GROUPS=1, GROUP=1, N=8, PER_CHANNEL=0)
    assert_array_equal(out, [[0, 4, 1 - 15, 5, 2, 6, 3, 7]])


def test_w8a8_int8_gemm(reference):
    weight = [[1], [-128]]
    assert reference("w8a8_int8_gemm", [[254.0, 5]], weight, [0.5], [1.0]) == 127 - 2 * 128 + 1
    assert reference("w8a8_int8_gemm", [[254.0, 5]], weight, [0.5], None, ties="away") == 127 - 3 * 128
    assert reference("w8a8_int8_gemm", [[500.4, -9.6]], weight, [0.5], None, symmetric=False) == 250 + 5 * 128


KERNELS = """
    import torch
    from bindings.torch import block_scaling as sound, fused_quantisers as fused, low_bit_matmul as products

    def nudged(x):
        return x.float().nextafter(2 * x.float())

    def mxfp4_ties_away(x):
        levels, scales = sound._mx(x, 6.0, 1, "floor", False)
        return sound.pack_e2m1(nudged(levels)), scales

    def fp8_ties_away(x):
        scales = sound.by_amax(x, (1, -1), torch.float8_e4m3fn, 2**-9)[1]
        return nudged(x / scales).clamp(-448, 448).to(torch.float8_e4m3fn), scales

    def swapped(codes):
        return codes << 4 | codes >> 4

    def with_swapped_nibbles(codes, scales):
        return swapped(codes), scales

    def with_wrong_swizzle(x, global_scale):
        codes, scales = sound.nvfp4(x, global_scale)
        padded = sound._padded(scales.view(torch.uint8), 128, 4)
        tiles = padded.reshape(-1, 128, padded.shape[1] // 4, 4).transpose(1, 2)
        return codes, tiles.reshape(padded.shape).view(scales.dtype)

    def with_dirty_padding(codes, scales):
        return codes, scales.view(torch.uint8).clamp(min=1).view(scales.dtype)

    def by_the_unrounded_scale(x, global_scale):
        blocks = x.float().unflatten(-1, (-1, 16))
        levels = blocks * 6 / blocks.abs().amax(-1, keepdim=True)
        return sound.pack_e2m1(levels.flatten(-2)), sound.nvfp4(x, global_scale)[1]
"""
MXFP4 = "kernels.sound.mxfp4(x, rule, inf_is_nan, negative_zero, layout)"
FP4 = "kernels.products.fp4_gemm((kernels.swapped(a_codes), a_scales), (b_codes, b_scales), alpha, 16, layout, dtype)"
GPTQ = "kernels.products.gptq_gemm(x, w_codes, w_scales, w_zeros, g_idx, bias, 0)"
SILU = "kernels.fused.silu_mul_quant(x, counts * 0 + T, buffer_codes, buffer_scales, rounding, GROUP, (1e-10, inf), 0)"
NORM = "kernels.fused.rms_norm_quant(x, None, weight, eps, 'none', to, group_size, (amax_floor, inf), 1.0)"
TILED = {"layout": "128x4"}
# The op, the kernel, the output that it gets wrong, and the attrs that are not at their defaults.
TRAPS = {
    "ties_away": ("mxfp4_quant", "kernels.mxfp4_ties_away(x)", "q_codes", {}),
    "fp8_ties_away": ("fp8_dynamic_quant", "kernels.fp8_ties_away(x)", "q_codes", {}),
    "swapped_nibbles": ("mxfp4_quant", f"kernels.with_swapped_nibbles(*{MXFP4})", "q_codes", {}),
    "dirty_padding": ("mxfp4_quant", f"kernels.with_dirty_padding(*{MXFP4})", "q_scales", TILED),
    "wrong_swizzle": ("nvfp4_quant", "kernels.with_wrong_swizzle(x, global_scale)", "q_scales", TILED),
    "unrounded_scale": ("nvfp4_quant", "kernels.by_the_unrounded_scale(x, global_scale)", "q_codes", {}),
    "masked_rows_written": ("silu_mul_quant", SILU, "q_scales", {}),
    "amax_before_rounding": ("rms_norm_quant", NORM, "q_scales", {"rounding": "result"}),
    "forgotten_zero_offset": ("w4a16_gptq_gemm", GPTQ, "out", {}),
    "one_operand_swapped": ("block_scaled_fp4_gemm", FP4, "out", {}),
}


def spec_with(op, kernel, changed):
    """With one alternative of each attr and dim, which spares planning for the others and trying them on failures."""
    parent = library().load(op)
    dims = {name: each.lengths[0] for name, each in parent.dims.items() if each.lengths[1:]}
    attrs = {name: [changed.get(name, each.listed[0])] for name, each in parent.attrs.items()}
    attrs |= {"to": {"dtypes": attrs["to"]}} if "to" in attrs else {}
    kernels = {"torch": {"forward": kernel, "where": "values == 'normal'"}}
    return yaml.dump({"extends": op, "dims": dims, "attrs": attrs, "kernels": kernels})


def test_each_trap_is_caught(make_suite, run_optest):
    specs = {f"specs/{name}.yaml": spec_with(op, kernel, attrs) for name, (op, kernel, _, attrs) in TRAPS.items()}
    folder = make_suite({"pyproject.toml": "[tool.optest]", "kernels.py": KERNELS, **specs})
    shutil.copytree(LIBRARY / "bindings", folder / "bindings")  # the wrong kernels are made from the sound ones
    run = run_optest("run", "--device", "cpu", "--check", "forward", "--dtype", "bfloat16", "--level", "quick")
    found = {(each["op"], one["kind"], one["subject"]) for each in run.results for one in each.get("findings", ())}
    assert {(name, "inaccurate", subject) for name, (_, _, subject, _) in TRAPS.items()} <= found, run.output
    assert {kind for _, kind, _ in found} <= {"inaccurate", "clobbered", "zero_sign", "bias", "scale"}, run.output


def test_a_value_may_cross_its_tie_while_the_maximum_of_its_block_stays_short_of_one(run_optest):
    # At this seed, the kernel's codes come only from less noise than the worst case of the long sum.
    case = "1x65552_1x65552_65552-offset-to=int8-rounding=result-global_scale=0.03-group_size=64"
    run = run_optest("run", "rms_norm_quant", "--device", "cpu", "--dtype", "float16", "--seed", "7", "--case", case)
    assert [each["status"] for each in run.results] == ["passed"], run.output
