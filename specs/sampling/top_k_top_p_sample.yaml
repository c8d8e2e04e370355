dims:
  B: {max: 300}
  V: {min: 1, max: 4099}
  ROWS: [0, 1, 2]                 # distinct, equal, with ratios that are powers of two
  ALIKE: [0, 1]                   # each row has its own k and p; all have 3 and 0.6, where both filters cut
inputs:
  probs: {shape: [B, V], make: "reference.sampling_inputs.probabilities(probs, ROWS)"}
  top_k: {shape: [B], dtype: int32, make: "reference.sampling_inputs.top_ks(rng, B, V, ALIKE)", optional: true}
  top_p: {shape: [B], dtype: float32, make: "reference.sampling_inputs.top_ps(rng, B, ALIKE)", optional: true}
attrs:
  joint: [false, true]            # p is a share of the whole row, as in SGLang, and not of what top-k leaves
dtypes: [float32, float16, bfloat16]
outputs:
  out: {dtype: int32, cdf: "any_tied_cdf(out, drawn_out, probs, k=top_k, p=top_p, joint=joint)"}
reference: reference.sampling.draw(rng, reference.sampling.filtered(probs, top_k, top_p, joint))
cases:                            # a row gives one draw, so the distribution needs many rows
  - {B: 32771, V: 5}              # shows a temperature that is a fifth off
  - {B: 1031, V: 13, ALIKE: 1}
  - {B: 1031, V: 13, ALIKE: 1, joint: true}
  - {B: 1031, V: 7, ROWS: 2, ALIKE: 1}
  - {B: 1031, V: 37, ROWS: 1}
  - {B: 3, V: 128256, values: x8}
kernels:
  torch:
    forward: bindings.torch.sampling.top_k_top_p_sample(probs, top_k, top_p, joint)
    accepts: [omitted_inputs]
