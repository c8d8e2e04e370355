dims:
  B: {max: 300}
  V: {min: 1, max: 4099}
  ROWS: [0, 2]                    # distinct, with ratios that are powers of two
alone: {B: 577}
inputs:
  probs: {shape: [B, V], make: "reference.sampling_inputs.probabilities(probs, ROWS)"}
  top_k: {shape: [B], dtype: int32, make: "reference.sampling_inputs.top_ks(rng, B, V)", optional: true}
  top_p: {shape: [B], dtype: float32, make: "reference.sampling_inputs.top_ps(rng, B)", optional: true}
attrs:
  joint: [false, true]            # p is a share of the whole row, and not of what top-k leaves
dtypes: [float32, float16, bfloat16]
outputs:
  out: {invariant: "any_tied_probs(out, probs, k=top_k, p=top_p, joint=joint)"}
reference: reference.sampling.filtered(probs, top_k, top_p, joint)
cases:
  - {B: 259, V: 8, values: constant}    # the mass meets p exactly
  - {B: 3, V: 128256, values: x8}
kernels:
  torch:
    forward: bindings.torch.sampling.top_k_top_p_renorm(probs, top_k, top_p, joint)
    accepts: [omitted_inputs]
