inputs:
  param: {shape: any}
  gradient: {shape: any}
  exp_avg: {shape: any}
  exp_avg_sq: {shape: any, range: [0, inf]}
attrs:
  step: [1, 3, 1000]
  lr: [1e-3, 0.5]                 # the larger makes the update show in 16 bits
  beta1: [0.9, 0.25]
  beta2: [0.999, 0.75]
  eps: [1e-8, 0.125]
  weight_decay: [0.01, 0.0, 0.5]
  maximize: [false, true]
dtypes: [float64, float32, float16, bfloat16]
outputs:
  new_param: {in_place: param}
  new_exp_avg: {in_place: exp_avg}
  new_exp_avg_sq: {in_place: exp_avg_sq}
reference: >-
  reference.optimizer.adamw(param, gradient, exp_avg, exp_avg_sq, step, lr, beta1, beta2, eps, weight_decay, maximize)
kernels:
  torch:
    forward: >-
      bindings.torch.optimizer.adamw(param, gradient, exp_avg, exp_avg_sq, step, lr, beta1, beta2, eps, weight_decay,
      maximize)
    accuracy: native              # composed of several kernels, with a rounding after each
  fused:
    backend: torch
    forward: >-
      bindings.torch.optimizer.adamw(param, gradient, exp_avg, exp_avg_sq, step, lr, beta1, beta2, eps, weight_decay,
      maximize, fused=True)
  paddle: >-
    bindings.paddle.optimizer.adamw(param, gradient, exp_avg, exp_avg_sq, step, lr, beta1, beta2, eps, weight_decay)
