inputs:
  x: {shape: [..., D]}
  target: {shape: [..., D]}
  var:                            # at zero, a tiny eps curves the loss too sharply for second differences
    shape: [[..., D], [..., 1], [...]]
    range: [0, inf]
    make: var if eps > 1e-3 else np.where(var == 0, 2.0**-6, var)
attrs:
  full: [false, true]
  eps: [1e-6, 0.25]
  reduction: [mean, sum, "none"]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.loss.gaussian_nll_loss(x, target, var, full, eps, reduction)
branch: reference.loss.gaussian_nll_branch(x, target, var, full, eps, reduction)
grad: [x, target, var]
kernels:
  torch:
    forward: torch.nn.functional.gaussian_nll_loss(x, target, var, full, eps, reduction)
    accuracy: native              # composed of several kernels, with a rounding after each
  paddle:
    forward: paddle.nn.functional.gaussian_nll_loss(x, target, var, full, eps, reduction)
    accuracy: native
