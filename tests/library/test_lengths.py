"""No spec of the library keeps a dim short that a kernel loops over."""

from dataclasses import replace

from optest.cases.space import space_of
from optest.errors import OptestError
from optest.ops.specs.suites import library

BLOCK = 256  # the longest that kernels commonly use
SHORT = {
    "a format fixes it": "block_scaled_fp4_gemm.BLOCK mla_cache_append_packed.R silu_mul_quant.GROUP",
    "a group's size, where the groups are long": "w4a16_awq_gemm.GROUP w4a16_gptq_gemm.GROUP",
    "it is only indexed": "mla_cache_append_packed.N mrope.P qk_norm_rope.P",
    "it counts axes": "scatter_nd.R",
    "it is never read": "causal_conv1d.SPARE causal_conv1d_update.SPARE grouped_gemm.SPARE lora_segment_matmul.OFFSET",
    "the reference is too slow": "eigvals.N fused_multi_head_attention.D hyper_connection_mix.S",
}


def longest(op, name):
    dim = op.dims[name]
    bound = max(dim.lengths) if dim.lengths else dim.most or 2**16
    return max(bound, op.alone.get(name, 0), *(case.dims.get(name, 0) for case in op.cases))


def is_a_length(op, name):
    """A switch is declared as a dim too."""
    space = space_of(op, op.kernels[0], op.dtypes[0])
    base = space.free.base()
    try:
        case = space.case(replace(base, dims={**base.dims, name: 2 * BLOCK}))
    except OptestError:  # it counts axes
        return False
    return case and any(length >= 2 * BLOCK for shape in case.shapes.values() for length in shape)


def test_every_length_goes_past_a_block():
    bounded = [(op, name) for op in library().specs() for name in op.dims if longest(op, name) <= BLOCK]
    found = {f"{op.name}.{name}" for op, name in bounded if is_a_length(op, name)}
    assert found == {each for names in SHORT.values() for each in names.split()}
