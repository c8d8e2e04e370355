dims:
  E: [4, 8]                       # experts
  T: {max: 300}                   # tokens
  D: {max: 300}
  F: {max: 300}                   # an expert's hidden width
inputs:
  x: {shape: [T, D], range: [-8, 8]}
  router: {shape: [D, E], range: [-8, 8]}
  # Scaled as they would be initialised, so that the hidden layer fits float16.
  up: {shape: [E, D, F], range: [-4, 4], make: "up / max(D, 1) ** 0.5"}
  down: {shape: [E, F, D], range: [-4, 4], make: "down / max(F, 1) ** 0.5"}
attrs:
  top_k: [2, 1]
dtypes: [float16, bfloat16]
reference: reference.experts.mixture(x, router, up, down, top_k)
accumulates: D + F
grad: [x, router, up, down]
kernels:
  routed:
    backend: torch
    forward: moe.mixture(x, router, up, down, top_k)
    double_backward: none
    # The interpreter is slow, and its bfloat16 is wrong.
    where: device == "cuda" or (dtype == "float16" and T * D * F < 3000)
