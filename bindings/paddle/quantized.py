from typing import Any

import paddle
from paddle import Tensor


def _arguments(x: Tensor, scale: Tensor, zero_point: Tensor, axis: int) -> tuple[Any, ...]:
    """Paddle's scale is the value of level 127."""
    attrs = ("quant_axis", axis % x.ndim if scale.ndim else -1, "bit_length", 8, "qmin", -128, "qmax", 127)
    return x, (127 * scale).flatten(), zero_point.cast("float32").flatten(), *attrs


def quantize(x: Tensor, scale: Tensor, zero_point: Tensor, axis: int) -> Tensor:
    return paddle._legacy_C_ops.quantize_linear(*_arguments(x, scale, zero_point, axis)).cast("int8")


def dequantize(x: Tensor, scale: Tensor, zero_point: Tensor, axis: int) -> Tensor:
    return paddle._legacy_C_ops.dequantize_linear(*_arguments(x, scale, zero_point, axis))


def fc(
    x: Tensor,
    weight: Tensor,
    scale_weights: Tensor,
    bias: Tensor | None,
    in_num_col_dims: int,
    activation_type: str,
    scale_in: float,
    quant_round_type: int,
    bounds: tuple[float, float],
) -> Tensor:
    """Paddle 3's `fc` takes no int8 weight, so it sums the levels in float64, which is exact."""
    gain = bounds[1] * scale_in
    levels = paddle.clip(x * gain, *bounds)
    rounded = levels.trunc() + (2 * levels.frac()).trunc() if quant_round_type else levels.round()
    operands = rounded.cast("float64"), weight.cast("float64"), None
    sums = paddle._legacy_C_ops.fc(*operands, "in_num_col_dims", in_num_col_dims).cast(x.dtype)
    out = sums / (scale_weights.cast(x.dtype) * (bounds[1] * gain))
    out = out if bias is None else out + bias
    return paddle.nn.functional.relu(out) if activation_type == "relu" else out
