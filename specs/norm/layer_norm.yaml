inputs:
  x: {shape: [..., N]}
  weight: {shape: [N], optional: true}
  bias: {shape: [N], optional: true}
attrs:
  eps: [1e-5, 1e-2]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.norm.layer_norm(x, weight, bias, eps)
large:                            # StarCoder2 15B, in prefill and in decoding
  - {x: [2, 2048, 6144]}
  - {x: [64, 1, 6144]}
grad: [x, weight, bias]
kernels:
  torch:
    forward: torch.nn.functional.layer_norm(x, [N], weight, bias, eps)
    accepts: [omitted_inputs]
  paddle:
    forward: paddle.nn.functional.layer_norm(x, [N], weight, bias, eps)
    double_backward: none
    accepts: [omitted_inputs]
  jax:
    forward: bindings.jax.norm.layer_norm(x, weight, bias, eps)
    accepts: [omitted_inputs]
    accuracy: native              # standardize, a product and a sum
