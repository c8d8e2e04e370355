dims:
  B: {max: 4099}
  K: {min: 1}
inputs:
  x:
    shape: [[B, K], [K]]
    range: [0, 8]
    make: reference.random.with_enough_weights(rng, x, 1 if replacement else num_samples)
attrs:
  num_samples: {values: "[1, min(K, 3), 131 if replacement and x.size < 6000 else min(K, 9)]"}
  replacement: [false, true]
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out: {dtype: int64, cdf: "reference.random.multinomial_cdf(out, drawn_out, x, replacement)"}
reference: reference.random.multinomial(rng, x, num_samples, replacement)
cases:                            # enough draws to show a small lean, under each algorithm
  - {B: 4099, K: 5, num_samples: 5}
  - {B: 131, K: 9, num_samples: 1031, replacement: true}
  - {B: 515, K: 37, num_samples: 9}
  - {B: 1, K: 259, num_samples: 32771, replacement: true}   # and a class that is never drawn
  - {B: 1, K: 1031, num_samples: 4099, replacement: true, values: constant}   # and ties in coarse noise
kernels:
  torch: torch.multinomial(x, num_samples, replacement)
  paddle: paddle.multinomial(x, num_samples, replacement)
  jax: bindings.jax.random.multinomial(x, num_samples, replacement)
