dims:
  K: {max: 4099}
inputs:                           # a larger logit leaves a 16-bit sum no room for the noise
  x: {shape: [..., K], range: [-8, 8], make: np.nan_to_num(x)}
attrs:
  tau: [1.0, 0.5, 4.0]
  hard: [false, true]
  axis: {axis_of: x}
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:
    cdf: reference.random.gumbel_softmax_cdf(out, drawn_out, x, tau, hard, axis)
    invariant: reference.random.on_simplex(out, axis)
    ignore: hard                  # for gradients: they are those of a soft draw, which a one-hot result hides
reference: reference.random.gumbel_softmax(rng, x, tau, hard, axis)
branch: reference.random.gumbel_softmax_branch(x, out, tau, axis)
requires: length(x, axis) > 0 or not hard
cases:                            # enough rows to show a small lean
  - {x: [16411, 3], tau: 0.5}
  - {x: [16411, 3], hard: true}
grad: [x]
kernels:
  torch: torch.nn.functional.gumbel_softmax(x, tau, hard, dim=axis)
  paddle:
    forward: paddle.nn.functional.gumbel_softmax(x, tau, hard, axis)
    double_backward: none
