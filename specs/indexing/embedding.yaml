inputs:
  index: {shape: any, index_into: V}
  weight: {shape: [V, D]}
dtypes: [float64, float32, float16, bfloat16]
reference: weight[index]
accumulates: reference.indexing.repeats(index)   # in the backward
tolerance: exact
grad: [weight]
kernels:
  torch: torch.nn.functional.embedding(index, weight)
  paddle:
    forward: paddle.nn.functional.embedding(index, weight)
    double_backward: none
  jax:
    forward: weight[index]
    accepts: [negative_indices]
