aliases: [im2col]
dims:                             # H and W count the places where the window fits
  C: {max: 131}
  H: {min: 1, max: 67}
  W: {min: 1, max: 515}
alone: {C: 577, H: 577}
inputs:
  x:
    shape: reference.patches.shape(B, C, [H, W], kernel_size, dilation)
attrs:
  kernel_size: [[2, 3], 1, 3]
  dilation: [1, [2, 3]]
  padding: [0, 1, [2, 0]]
  stride: [1, 2, [1, 3]]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.conv_pool.unfold(x, kernel_size, dilation, padding, stride)
tolerance: {accuracy: exact, keeps: [limits]}
grad: [x]
kernels:
  torch: torch.nn.functional.unfold(x, kernel_size, dilation, padding, stride)
  paddle:
    forward: paddle.nn.functional.unfold(x, kernel_size, stride, padding, dilation)
    double_backward: none
  jax: bindings.jax.conv_pool.unfold(x, kernel_size, dilation, padding, stride)
