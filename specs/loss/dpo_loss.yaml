dims:
  B: [2, 1, 5]                    # pairs
  T: {min: 1, max: 67 }           # tokens
  D: [8, 5, 193]
  C: {min: 2, max: 577}           # classes
alone: {B: 577, T: 577, D: 577}
inputs:                           # the weights are of mixed signs and scaled, so that a logit is as large as a feature
  x: {shape: [2 * B, T, D]}
  weight: {shape: [C, D], range: [-2, 2], make: "weight * rng.choice([-1, 1], D) / np.sqrt(D)"}
  bias: {shape: [C], optional: true}
  ref_x: {shape: [2 * B, T, D]}
  ref_weight: {shape: [C, D], range: [-2, 2], make: "ref_weight * rng.choice([-1, 1], D) / np.sqrt(D)"}
  ref_bias: {shape: [C], optional: true}
  target: {shape: [2 * B, T], index_into: C, make: reference.post_training.responses(rng, target, ignore_index)}
attrs:
  beta: [0.1, 2.0]
  average_log_prob: [false, true]
  ignore_index: [-100, -1]
dtypes: [float32, float16, bfloat16]
outputs:
  loss: {dtype: float32}
  rewards: {dtype: float32, grad: false}
reference: >-
  reference.post_training.dpo_loss((x, weight, bias), (ref_x, ref_weight, ref_bias), target, beta, average_log_prob,
  ignore_index)
cases:
  - {B: 5, T: 9, C: 67, beta: 2.0, values: x300}   # margins far past where exp overflows
grad: [x, weight, bias]
kernels:
  torch:
    forward: >-
      bindings.torch.post_training.dpo_loss((x, weight, bias), (ref_x, ref_weight, ref_bias), target, beta,
      average_log_prob, ignore_index)
    double_backward: none
    accepts: [omitted_inputs]
