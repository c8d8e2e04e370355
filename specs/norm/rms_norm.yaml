inputs:
  x: {shape: [..., N]}
  weight: {shape: [N], optional: true}
attrs:
  eps: [1e-6, 1e-2]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.norm.rms_norm(x, weight, eps)
large:                            # Llama 3 8B in prefill, and Llama 3 70B in decoding
  - {x: [2, 4096, 4096]}
  - {x: [64, 1, 8192]}
grad: [x, weight]
kernels:
  torch:
    forward: torch.nn.functional.rms_norm(x, [N], weight, eps)
    accepts: [omitted_inputs]
  paddle:
    forward: paddle.incubate.nn.functional.fused_rms_norm(x, weight, None, eps, x.ndim - 1)[0]
    double_backward: none
