dims:
  B: {max: 300}
  V: {min: 1, max: 4099}
  ROWS: [0, 1, 2]                 # distinct, equal, with tokens exactly on the threshold
  ALIKE: [0, 1]                   # each row has its own fraction; all have 1/2
inputs:
  probs: {shape: [B, V], make: "reference.sampling_inputs.probabilities(probs, ROWS)"}
  min_p: {shape: [B], dtype: float32, make: "reference.sampling_inputs.min_ps(rng, B, ALIKE)"}
dtypes: [float32, float16, bfloat16]
outputs:
  out: {dtype: int32, cdf: "any_tied_cdf(out, drawn_out, probs, min_p=min_p)"}
reference: reference.sampling.draw(rng, reference.sampling.above_min_p(probs, min_p))
cases:                            # a row gives one draw, so the distribution needs many rows
  - {B: 32771, V: 5}
  - {B: 1031, V: 13, ROWS: 2, ALIKE: 1}
  - {B: 1031, V: 37, ROWS: 1}
  - {B: 3, V: 128256, values: x8}
kernels:
  torch: bindings.torch.sampling.min_p_sample(probs, min_p)
