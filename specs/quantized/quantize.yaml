dims:
  AFFINE: [0, 1]                  # 0: the zero point is in the middle of the range
inputs:
  x: {shape: any}
  scale:                          # one for each channel along the axis, or one in all
    shape: [["length(x, axis)"], []]
    dtype: float32
    make: reference.quantized.scales(rng, scale.shape)
  zero_point: {dtype: int32, make: reference.quantized.zero_points(rng, scale.shape, to, AFFINE)}
attrs:
  axis: {axis_of: x}
  to: {dtypes: [int8, uint8]}
requires: x.ndim >= scale.ndim
dtypes: [float32, float16, bfloat16]
outputs:
  out: {dtype: to, ignore: np.isnan(x)}
reference: reference.quantized.quantize(x, scale, zero_point, axis, to, dtype)
kernels:
  torch:
    forward: bindings.torch.quantized.quantize(x, scale, zero_point, axis, to)
    dtypes: [float32]
  composed:
    backend: torch
    forward: bindings.torch.quantized.composed_quantize(x, scale, zero_point, axis, to)
    dtypes: [float16, bfloat16]
  paddle:                         # symmetric, along one of the first two axes
    forward: bindings.paddle.quantized.quantize(x, scale, zero_point, axis)
    where: not AFFINE and (not scale.ndim or axis % x.ndim < 2)
