dims:                             # H and W count the places where the window fits
  C: {max: 131}
  F: {max: 131}
  H: {min: 1, max: 67}
  W: {min: 1, max: 1031}
  KH: [3, 1]
  KW: {min: 1}
alone: {C: 577, H: 577, KH: 577, F: 577}
inputs:
  x:
    shape: reference.patches.shape(B, C * groups, [H, W], [KH, KW], dilation, data_format)
  weight: {shape: [F * groups, C, KH, KW]}
  bias: {shape: [F * groups], optional: true}
attrs:
  stride: [1, 2, [1, 3]]
  padding: [0, 1, [2, 0], same]
  dilation: [1, [2, 3]]
  groups: [1, 2]
  data_format: [NCHW, NHWC]
requires: padding != "same" or stride == 1
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:                            # a kernel may skip the padding, or multiply it by an infinite weight
    ignore: padding != 0 and not np.isfinite(weight).all()
reference: reference.conv_pool.conv(x, weight, bias, stride, padding, dilation, groups, data_format)
cases:
  - {padding: same, dilation: 2, KW: 4}
  - {C: 1, F: 1, groups: 8, padding: 1}   # depthwise convolutions have kernels of their own
  - {C: 1, F: 2, groups: 5, stride: 2}
  - {B: 4099, C: 1, F: 2, H: 1, W: 1, values: positive}   # a weight's gradient is a sum over the batch
  - {KH: 7, KW: 7, stride: 2, padding: 3}   # ResNet's first layer
grad: [x, weight, bias]
kernels:
  torch:
    forward: torch.nn.functional.conv2d(x, weight, bias, stride, padding, dilation, groups)
    accepts: [omitted_inputs]
    compute: tf32                 # cuDNN's default for float32
  paddle:
    forward: paddle.nn.functional.conv2d(x, weight, bias, stride, padding, dilation, groups, data_format)
    accepts: [omitted_inputs]
    compute: tf32
  jax:
    forward: bindings.jax.conv_pool.conv(x, weight, bias, stride, padding, dilation, groups)
    accepts: [omitted_inputs]
    accuracy: native              # the bias is added to a rounded result
