inputs:
  x: {shape: [..., N]}
  residual: {shape: [..., N]}
  bias: {shape: [N], optional: true}
  ln_scale: {shape: [N], optional: true}
  ln_bias: {shape: [N], optional: true}
attrs:
  dropout_rate: [0.25, 0.0, 1.0]
  ln_epsilon: [1e-5, 1e-3]
  training: [false, true]
  mode: [upscale_in_train, downscale_in_infer]
dtypes: [float64, float32, float16, bfloat16]
requires: not training or dropout_rate in (0, 1)   # a random mask cannot be read back through the norm
reference: >-
  reference.norm.bias_dropout_residual_layer_norm(x, residual, bias, ln_scale, ln_bias, dropout_rate, ln_epsilon,
  training, mode)
grad: [x, residual, bias, ln_scale, ln_bias]
kernels:
  torch:
    forward: >-
      bindings.torch.norm.bias_dropout_residual_layer_norm(x, residual, bias, ln_scale, ln_bias, dropout_rate,
      ln_epsilon, training, mode)
    accepts: [omitted_inputs]
  paddle:
    forward: >-
      paddle.incubate.nn.functional.fused_bias_dropout_residual_layer_norm(x, residual, bias, ln_scale, ln_bias,
      dropout_rate, ln_epsilon, training, mode)
    double_backward: none
    accepts: [omitted_inputs]
