# Nearest upsampling at rank 3. upsample has rank 4. Paddle refuses this rank, and JAX defines it in another way.
dims:
  C: {max: 131}
  W: {max: 1031}
alone: {C: 577}
inputs:
  x: {shape: [B, C, W]}
attrs:
  size: {values: "[None] if scale_factor else reference.resampling.sizes([W])"}
  scale_factor: [None, 2.0, 1.5, 0.75, 1.0]
requires: W > 0 and (not scale_factor or W * scale_factor >= 1)
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out: {ignore: 'reference.resampling.undecided(x, size, scale_factor, "nearest", false, 0, "NCW")'}
reference: reference.resampling.interpolate(x, size, scale_factor, "nearest", false, 0, "NCW")
grad: [x]
kernels:
  torch: torch.nn.functional.interpolate(x, size, scale_factor, "nearest")
