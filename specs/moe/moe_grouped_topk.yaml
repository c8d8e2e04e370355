dims:
  T: {max: 300}
  G: [4, 8, 1, 3]                 # groups
  M: {min: 2, max: 130}           # experts in each
alone: {T: 577, G: 577, M: 577}
inputs:
  logits: {shape: [T, G * M]}
  bias: {shape: [G * M], dtype: float32, range: [-4, 4], optional: true}   # it selects, but does not weigh
attrs:
  k_groups: {values: "[(G + 1) // 2, 1, G]"}
  k: {values: reference.routing.choices_of_k(min(k_groups * M, 16))}
  group_top: [2, 1]               # a group counts for the sum of its best two, as in DeepSeek-V3, or for its best
  scoring: [sigmoid, softmax]
  renormalize: [true, false]
  scale: [1.0, 2.5]
dtypes: [float32, float16, bfloat16]
outputs:
  weights:
    dtype: float32
    invariant: reference.routing.as_scores(weights, ids, logits, scoring, renormalize, scale)
    ignore: reference.routing.sum_vanishes(logits, ids, scoring, renormalize)
  ids: {dtype: int32, invariant: "reference.routing.are_best(ids, logits, bias, scoring, G, k_groups, group_top)"}
reference: reference.routing.grouped_topk(logits, bias, k, scoring, renormalize, scale, G, k_groups, group_top)
branch: (reference.routing.weights_of(logits, ids, scoring, renormalize, scale), ids)
cases:
  - {T: 33, G: 8, M: 32, k_groups: 4, k: 8, scale: 2.5}     # DeepSeek-V3
  - {T: 33, G: 4, M: 3, k_groups: 2, k: 5, values: negative}    # chosen experts whose biased scores are below 0
grad: [logits]
kernels:
  torch:
    forward: bindings.torch.routing.grouped_topk(logits, bias, k, scoring, renormalize, scale, G, k_groups, group_top)
    double_backward: none
    accepts: [omitted_inputs]
