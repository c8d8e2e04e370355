dims:
  T: {max: 1100}                  # tokens
  H: [2, 1]                       # key heads, and as many value heads
  G: [3, 1]                       # query heads for each key head
  R: [8, 96, 10, 128]             # features that are turned
  KEPT: [0, 6]                    # trailing features that are only normalised
  P: [61]                         # positions
alone: {H: 577, G: 577, R: 578, KEPT: 578}
inputs:
  qkv: {shape: [T, H * (G + 2) * (R + KEPT)]}
  q_weight: {shape: [R + KEPT]}
  k_weight: {shape: [R + KEPT]}
  cos: {shape: [P, R // 2], range: [-1, 1]}
  sin: {shape: [P, R // 2], range: [-1, 1]}
  positions: {shape: [T], index_into: P}
attrs:
  eps: [1e-6, 1e-2]
  interleaved: [false, true]
dtypes: [float32, float16, bfloat16]
outputs:
  new_qkv: {in_place: qkv}
reference: reference.position.qk_norm_rope(qkv, q_weight, k_weight, cos, sin, positions, H, eps, interleaved)
large:                            # Qwen3 8B
  - {T: 8192, H: 8, G: 4, R: 128}
kernels:
  torch: bindings.torch.position.qk_norm_rope(qkv, q_weight, k_weight, cos, sin, positions, H, eps, interleaved)
