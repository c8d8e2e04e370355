dims:
  G: [1, 3]                       # groups
  N: {max: 4099}                  # features in each
alone: {G: 577}
inputs:
  x: {shape: [..., G * N]}
  gate: {shape: [..., G * N]}
  weight: {shape: [G * N], optional: true}
attrs:
  eps: [1e-6, 1e-2]
  activation: [silu, sigmoid]
  norm_before_gate: [true, false] # as in Gated DeltaNet, or as in Mamba 2
dtypes: [float32, float16, bfloat16]
reference: reference.norm.gated_rms_norm(x, gate, weight, G, eps, activation, norm_before_gate)
cases:                            # exp(-gate) overflows float16 from -12 on, and float32 from -89 on
  - {x: [2, 4], G: 1, N: 4, gate: {values: [[-12, -20, -89, -200], [-1000, -30000, 100, 1]]}}
large:                            # the value heads of Qwen3-Next
  - {x: [4096, 32, 128], G: 1, N: 128}
grad: [x, gate, weight]
kernels:
  torch:
    forward: bindings.torch.norm.gated_rms_norm(x, gate, weight, G, eps, activation, norm_before_gate)
    double_backward: none
    accepts: [omitted_inputs]
