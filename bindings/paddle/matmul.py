from typing import Any

import paddle
from paddle import Tensor


def scaled_matmul(a: Tensor, b: Tensor, scale_a: Tensor, scale_b: Tensor, bias: Tensor | None, dtype: Any) -> Tensor:
    scale, name = float(scale_a) * float(scale_b), str(dtype).removeprefix("paddle.")
    return paddle.linalg.fp8_fp8_half_gemm_fused(a, b, bias=bias, scale=scale, output_dtype=name)
