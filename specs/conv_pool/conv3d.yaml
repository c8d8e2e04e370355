dims:                             # D, H and W count the places where the window fits
  B: {max: 131}
  C: {max: 131}
  F: {max: 131}
  D: {min: 1, max: 131}
  H: {min: 1, max: 131}
  W: {min: 1, max: 1031}
  KD: [2, 1]
  KH: [3, 1]
  KW: [3, 1, 4]
inputs:
  x:
    shape:
      - B
      - C * groups
      - reference.conv_pool.input_size(D, KD, dilation, 0)
      - reference.conv_pool.input_size(H, KH, dilation, 1)
      - reference.conv_pool.input_size(W, KW, dilation, 2)
  weight: {shape: [F * groups, C, KD, KH, KW]}
  bias: {shape: [F * groups], optional: true}
attrs:
  stride: [1, 2, [1, 2, 3]]
  padding: [0, 1, [0, 2, 1]]
  dilation: [1, [2, 1, 2]]
  groups: [1, 2]
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:                            # a kernel may skip the padding, or multiply it by an infinite weight
    ignore: padding != 0 and not np.isfinite(weight).all()
reference: reference.conv_pool.conv(x, weight, bias, stride, padding, dilation, groups)
accumulates: C * KD * KH * KW + 1
grad: [x, weight, bias]
kernels:
  torch:
    forward: torch.nn.functional.conv3d(x, weight, bias, stride, padding, dilation, groups)
    accepts: [omitted_inputs]
    compute: tf32                 # cuDNN's default for float32
  paddle:
    forward: paddle.nn.functional.conv3d(x, weight, bias, stride, padding, dilation, groups)
    accepts: [omitted_inputs]
    compute: tf32
  jax:
    forward: bindings.jax.conv_pool.conv(x, weight, bias, stride, padding, dilation, groups)
    accepts: [omitted_inputs]
    accuracy: native              # the bias is added to a rounded result
