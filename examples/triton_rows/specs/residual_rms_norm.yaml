extends: rms_norm                 # brings x, weight, eps and the lengths to try
inputs:
  residual: {shape: [..., N]}
outputs:
  out:
  total:                          # x + residual, for the next layer
dtypes: [float32, float16, bfloat16]
reference: reference.norms.residual_rms_norm(x, residual, weight, eps)
grad: [x, residual, weight]
kernels:
  triton:
    backend: torch
    forward: row_kernels.residual_rms_norm(x, residual, weight, eps)
    backward: row_kernels.residual_rms_norm_backward(grad_out, grad_total, x, residual, weight, eps)
    # The interpreter is slow, and its bfloat16 is wrong.
    where: device == "cuda" or (dtype != "bfloat16" and x.size <= 16 * N and x.size < 20000)
