inputs:
  x: {shape: any}
  y: {shape: any}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.fused.swiglu(x, y)
large:                            # Llama 3 8B's MLP
  - {x: [2048, 14336], y: [2048, 14336]}
grad: [x, y]
kernels:
  torch:
    forward: torch.nn.functional.silu(x) * y
    accuracy: native              # two kernels, with a rounding between them
  paddle:
    forward: paddle.nn.functional.swiglu(x, y)
    double_backward: none
  jax:
    forward: jax.nn.silu(x) * y
    accuracy: native
