inputs:
  x: {shape: any}
  target: {shape: any, range: [0, 1], make: reference.loss.partly_hard(rng, target)}
  weight: {shape: any, range: [0, 8], broadcast: true, optional: true}
  pos_weight: {shape: "x.shape[-1:]", range: [0, 8], optional: true}
attrs:
  reduction: [mean, sum, "none"]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.loss.binary_cross_entropy_with_logits(x, target, weight, pos_weight, reduction)
accumulates: 1 if reduction == "none" else x.size
tolerance:                        # x less its softplus, which is the logarithm of a sum near 1
  floor: reference.loss.weighted(1 + abs(x), weight, reduction)
grad: [x, target]
kernels:
  torch:
    forward: torch.nn.functional.binary_cross_entropy_with_logits(x, target, weight, None, None, reduction, pos_weight)
    accepts: [omitted_inputs]
    accuracy: native              # composed of several kernels, with a rounding after each
  paddle:
    forward: paddle.nn.functional.binary_cross_entropy_with_logits(x, target, weight, reduction, pos_weight)
    double_backward: none
    accepts: [omitted_inputs]
    accuracy: native
