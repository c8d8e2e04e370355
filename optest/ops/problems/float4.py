"""float4 tensors, which optest holds as bytes of two codes each."""

from collections.abc import Callable, Collection
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from optest.ops.examples.arguments import mapped
from optest.ops.tracing.tensors import PACKED, as_bytes

NAMES = ("float4_e2m1", "float4_e2m1fn_x2")


def taking_bytes(function: Callable[..., Any], places: Collection[int]) -> Callable[..., Any]:
    """`places` are those of its float4 arguments. It returns bytes for float4 too."""

    def call(*arguments: Any) -> Any:
        given = (each.view(PACKED) if at in places else each for at, each in enumerate(arguments))
        return mapped(function(*given), lambda _, each: as_bytes(each))

    return call


def packed(values: torch.Tensor) -> torch.Tensor:
    """The nearest codes, with the first of each pair in the low bits."""
    grid = _decoded(torch.arange(8, device=values.device))
    codes = torch.bucketize(values.abs(), (grid[1:] + grid[:-1]) / 2, out_int32=True) + 8 * (values < 0)
    return (codes[..., :-1:2] + 16 * codes[..., 1::2]).to(torch.uint8)


def _decoded(codes: torch.Tensor) -> torch.Tensor:
    """By arithmetic, as a lookup's indices would have to be checked on the host."""
    mantissa, exponent, sign = codes & 1, codes >> 1 & 3, 1 - 2 * (codes >> 3)
    return (torch.where(exponent > 0, (2 + mantissa) << (exponent - 1).clamp(min=0), mantissa) * sign).float() / 2


class SpelledProducts(TorchFunctionMode):
    """Only the newest GPUs have torch's product of float4 matrices, and a reference has to run anywhere."""

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        is_spelled = function is torch._scaled_mm and args[0].dtype == PACKED
        return (_product if is_spelled else function)(*args, **(kwargs or {}))


def _product(
    left: torch.Tensor,
    right: torch.Tensor,
    scale_a: torch.Tensor,
    scale_b: torch.Tensor,
    bias: torch.Tensor | None = None,
    scale_result: None = None,
    out_dtype: torch.dtype = torch.bfloat16,
    use_fast_accum: bool = False,
) -> torch.Tensor:
    product = _scaled(as_bytes(left), scale_a) @ _scaled(as_bytes(right).T, scale_b).T
    return (product if bias is None else product + bias).to(out_dtype)


def _scaled(pairs: torch.Tensor, scales: torch.Tensor) -> torch.Tensor:
    """The scales are in cuBLAS's tiles of 128 rows by 4 blocks. NVFP4 has blocks of 16, and MXFP4 of 32."""
    values = _decoded(torch.stack([pairs & 15, pairs >> 4], -1).flatten(1).to(torch.int8))
    block = 16 if scales.dtype == torch.float8_e4m3fn else 32
    rows, blocks = len(values), values.shape[1] // block
    tiles = scales.float().reshape(-(-rows // 128), -(-blocks // 4), 32, 4, 4).permute(0, 3, 2, 1, 4)
    return (values.view(rows, blocks, block) * tiles.flatten(0, 2).flatten(1)[:rows, :blocks, None]).flatten(1)
