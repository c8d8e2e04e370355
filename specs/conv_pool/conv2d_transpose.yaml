aliases: [conv_transpose2d]
dims:
  C: {max: 131}
  F: {max: 131}
  H: {min: 1, max: 67}
  W: {min: 1, max: 1031}
  KH: [3, 1]
  KW: {min: 1}
alone: {C: 577, H: 577, F: 577, KH: 577}
inputs:
  x: {shape: reference.images.shape(data_format, B, C * groups, H, W)}
  weight: {shape: [C * groups, F, KH, KW]}
  bias: {shape: [F * groups], optional: true}
attrs:
  stride: [1, 2, [1, 3]]
  padding: [0, 1, [0, 2]]
  output_padding: {values: reference.conv_pool.output_paddings(stride, 2)}
  groups: [1, 2]
  dilation: [1, [2, 3]]
  data_format: [NCHW, NHWC]
requires: min(reference.conv_pool.transposed_lengths((H, W), (KH, KW), stride, padding, output_padding, dilation)) > 0
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:                            # a kernel may put zeros around its inputs, and multiply them by an infinite weight
    ignore: np.isfinite(out) & ~np.isfinite(weight).all()
reference: >-
  reference.conv_pool.conv_transpose(x, weight, bias, stride, padding, output_padding, groups, dilation, data_format)
cases:                            # depthwise convolutions have kernels of their own
  - {C: 1, F: 1, groups: 8, padding: 1}
  - {C: 1, F: 2, groups: 5, stride: 2}
  - {B: 4099, C: 1, F: 2, H: 1, W: 1, values: positive}   # a weight's gradient is a sum over the batch
  - {KH: 4, KW: 4, stride: 2, padding: 1}
grad: [x, weight, bias]
kernels:
  torch:
    forward: torch.nn.functional.conv_transpose2d(x, weight, bias, stride, padding, output_padding, groups, dilation)
    accepts: [omitted_inputs]
    compute: tf32                 # cuDNN's default for float32
  paddle:
    forward: >-
      paddle.nn.functional.conv2d_transpose(
      x, weight, bias, stride, padding, output_padding, groups=groups, dilation=dilation, data_format=data_format)
    accepts: [omitted_inputs]
    compute: tf32
  jax:
    forward: bindings.jax.conv_pool.conv_transpose(x, weight, bias, stride, padding, output_padding, dilation)
    accepts: [omitted_inputs]
    accuracy: native              # the bias is added to a rounded result
