dims:
  AFFINE: [0, 1]                  # 0: the zero point is in the middle of the range
inputs:
  x: {shape: any}
  scale:                          # one for each channel along the axis, or one in all
    shape: [["length(x, axis)"], []]
    dtype: float32
    make: reference.quantized.scales(rng, scale.shape)
  zero_point: {make: reference.quantized.zero_points(rng, scale.shape, dtype, AFFINE)}
attrs:
  axis: {axis_of: x}
  to: {dtypes: [float32, float16, bfloat16]}
requires: x.ndim >= scale.ndim
dtypes: [int8, uint8]
outputs:
  out: {dtype: to}
reference: reference.quantized.dequantize(x, scale, zero_point, axis)
kernels:
  torch: bindings.torch.quantized.dequantize(x, scale, zero_point, axis).to(to)
  paddle:                         # symmetric
    forward: bindings.paddle.quantized.dequantize(x, scale, zero_point, axis).cast(to)
    dtypes: [int8]
    where: not AFFINE
