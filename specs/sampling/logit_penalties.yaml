dims:
  B: {max: 130}
  V: {min: 1, max: 4099}
  P: {max: 300}                   # the longest prompt
  S: {max: 1100}                  # the longest output
alone: {B: 577, P: 577}
inputs:
  logits: {shape: [B, V]}
  prompt_ids: {shape: [B, P], dtype: int64, make: "reference.sampling_inputs.history(rng, (B, P), V)", optional: true}
  output_ids: {shape: [B, S], dtype: int64, make: "reference.sampling_inputs.history(rng, (B, S), V)"}
  repetition: {shape: [B], dtype: float32, range: [0.5, 2]}
  frequency: {shape: [B], dtype: float32, range: [-2, 2]}
  presence: {shape: [B], dtype: float32, range: [-2, 2]}
attrs:
  repetition_first: [true, false] # as in vLLM; SGLang subtracts first
dtypes: [float32, float16, bfloat16]
outputs:
  out: {in_place: logits}
reference: >-
  reference.sampling.penalties(logits, prompt_ids, output_ids, repetition, frequency, presence, repetition_first)
cases:
  - {B: 2, V: 5, S: 2051}         # counts past what 8 bits hold
large:                            # Llama 3
  - {B: 256, V: 128256, P: 1024, S: 512}
kernels:
  torch:
    forward: >-
      bindings.torch.sampling.penalties(
        logits, prompt_ids, output_ids, repetition, frequency, presence, repetition_first)
    accepts: [omitted_inputs]
