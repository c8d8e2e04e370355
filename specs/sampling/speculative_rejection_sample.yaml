dims:
  B: {max: 130}
  N: [3, 1, 8]                    # drafted tokens
  V: {min: 1, max: 1100}
  ROWS: [0, 1]                    # the target's are distinct, or equal
alone: {N: 577}
inputs:
  target_probs: {shape: [B, N + 1, V], make: "reference.sampling_inputs.probabilities(target_probs, ROWS)"}
  draft_probs:
    shape: [B, N, V]
    make: reference.sampling_inputs.draft_probabilities(rng, draft_probs, target_probs)
    optional: true
  draft_ids: {shape: [B, N], dtype: int32, make: "reference.sampling_inputs.drafts(rng, draft_probs, target_probs)"}
dtypes: [float32, float16, bfloat16]
outputs:
  out: {dtype: int32, cdf: "reference.sampling.rejection_cdf(out, drawn_out, target_probs, draft_ids, draft_probs)"}
reference: reference.sampling.rejection_sample(rng, target_probs, draft_ids, draft_probs)
cases:                            # enough rows to show the distribution
  - {B: 4099, N: 1, V: 5}
  - {B: 2051, N: 3, V: 5, ROWS: 1}
  - {B: 1, N: 1, V: 128256, values: x8}
kernels:
  torch:
    forward: bindings.torch.sampling.rejection_sample(target_probs, draft_probs, draft_ids)
    accepts: [omitted_inputs]
