aliases: [dropout]
inputs:                           # a zero would hide its mask
  x: {shape: any, make: "np.where(x == 0, 0.5, x)"}
attrs:
  p: [0.5, 0.1, 0.9, 0.0, 1.0]
  axis: {values: "[None, *([0], [x.ndim - 1], [0, x.ndim - 1])[:max(2 * x.ndim - 1, 0)]]"}
  training: [true, false]
  mode: [upscale_in_train, downscale_in_infer]
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:
    cdf: reference.dropout.mask_cdf(out, drawn_out, x, p, axis, training)
    invariant: reference.dropout.undropped(out, x, p, axis, training, mode)
    may_alias: x
reference: reference.dropout.dropout(rng, x, p, axis, training, mode)
branch: reference.dropout.under_mask(x, out, p, training, mode)
cases:                            # enough draws to show a small lean
  - {x: [131, 259], p: 0.1}
  - {x: [4099, 3], p: 0.9, axis: [0]}
grad: [x]
kernels:
  torch: bindings.torch.random.dropout(x, p, axis, training, mode)
  paddle:
    forward: paddle.nn.functional.dropout(x, p, axis, training, mode=mode)
    double_backward: none
