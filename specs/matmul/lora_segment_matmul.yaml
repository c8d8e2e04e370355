dims:
  L: [3, 1]                       # adapters
  R: [8, 1, 16, 67]               # the highest rank
  OFFSET: [0, 5, 64]              # the slice of y has so many columns on either side, as k has in qkv
  T: {max: 300}
  D: {max: 1100}
  N: {max: 300}
alone: {T: 577, N: 577, L: 577, R: 577}
inputs:
  y: {shape: [T, N + 2 * OFFSET]}
  x: {shape: [T, D]}
  lora_a: {shape: [L, R, D]}
  lora_b: {shape: [L, N, R]}
  lora_ids: {shape: [T], dtype: int32, make: "reference.lora.adapter_ids(rng, T, L)"}
  ranks: {shape: [L], holds: "lengths(R, 16, least=1)", optional: true}
attrs:
  scale: [1.0, 0.3]
  accumulate: [true, false]
dtypes: [float32, float16, bfloat16]
outputs:
  out: {in_place: y}
reference: reference.lora.segment_matmul(y, x, lora_a, lora_b, lora_ids, ranks, scale, OFFSET, accumulate)
kernels:
  torch:
    forward: bindings.torch.lora.segment_matmul(y, x, lora_a, lora_b, lora_ids, ranks, scale, OFFSET, accumulate)
    accepts: [omitted_inputs]
