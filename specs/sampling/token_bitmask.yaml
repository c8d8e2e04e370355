inputs:
  logits: {shape: [B, V]}
  bitmask: {shape: [B, (V + 31) // 32], dtype: int32, make: "reference.sampling_inputs.mask_words(rng, bitmask.shape)"}
  indices: {shape: [(B + 1) // 2], holds: "slots(B, padding=None)", optional: true}
attrs:
  compact: [false, true]          # the masks are in the order of `indices`, as in vLLM
dtypes: [float32, float16, bfloat16]
outputs:
  out: {in_place: logits}
reference: reference.sampling.token_bitmask(logits, bitmask, indices, compact)
tolerance: exact
cases:
  - {B: 2, V: 50257}              # GPT-2
kernels:
  torch:
    forward: bindings.torch.sampling.token_bitmask(logits, bitmask, indices, compact)
    accepts: [omitted_inputs]
