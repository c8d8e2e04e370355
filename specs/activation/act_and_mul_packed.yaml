inputs:
  x: {shape: [..., 2 * N]}
attrs:
  activation: [silu, gelu, gelu_tanh]
  gate_first: [true, false]
dtypes: [float32, float16, bfloat16]
reference: reference.fused.act_and_mul_packed(x, activation, gate_first)
large:                            # Llama 3 8B's MLP
  - {x: [2048, 28672]}
grad: [x]
kernels:
  torch:
    forward: bindings.torch.fused.act_and_mul_packed(x, activation, gate_first)
    double_backward: none
