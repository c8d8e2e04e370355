dims:
  T: {max: 300}
  E: {min: 1, max: 577}           # experts
alone: {T: 577}
inputs:
  logits: {shape: [T, E]}
  bias: {shape: [E], dtype: float32, range: [-4, 4], optional: true}   # it selects, but does not weigh
attrs:
  k: {values: reference.routing.choices_of_k(E)}
  scoring: [softmax, sigmoid]
  renormalize: [false, true]
dtypes: [float32, float16, bfloat16]
outputs:
  weights:
    dtype: float32
    invariant: reference.routing.as_scores(weights, ids, logits, scoring, renormalize)
    ignore: reference.routing.sum_vanishes(logits, ids, scoring, renormalize)
  ids: {dtype: int32, invariant: "reference.routing.are_best(ids, logits, bias, scoring)"}
reference: reference.routing.topk(logits, bias, k, scoring, renormalize)
branch: (reference.routing.weights_of(logits, ids, scoring, renormalize), ids)
cases:
  - {T: 33, E: 60, k: 4}          # Qwen1.5-MoE
grad: [logits]
kernels:
  torch:
    forward: bindings.torch.routing.topk(logits, bias, k, scoring, renormalize)
    double_backward: none
    accepts: [omitted_inputs]
