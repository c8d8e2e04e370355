inputs:
  x: {shape: [..., N]}
  residual: {shape: [..., N]}
  weight: {shape: [N], optional: true}
attrs:
  eps: [1e-6, 1e-2]
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:
  residual_out:
reference: reference.norm.add_rms_norm(x, residual, weight, eps)
tolerance:
  residual_out: exact
grad: [x, residual, weight]
kernels:
  torch:
    forward: bindings.torch.norm.add_rms_norm(x, residual, weight, eps)
    accepts: [omitted_inputs]
  paddle:
    forward: paddle.incubate.nn.functional.fused_rms_norm(x, weight, None, eps, x.ndim - 1, residual=residual)[:2]
    double_backward: none
