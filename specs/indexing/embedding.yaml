inputs:
  index: {shape: any, index_into: V}
  weight: {shape: [V, D]}
attrs:
  padding_idx: [None, 0, -1]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.indexing.embedding(index, weight, padding_idx)
requires: padding_idx is None or V > 0
tolerance: exact
grad: [weight]
kernels:
  torch: bindings.torch.indexing.embedding(index, weight, padding_idx)
  paddle:
    forward: paddle.nn.functional.embedding(index, weight, padding_idx)
    double_backward: none
  jax:
    forward: weight[index]
    accepts: [negative_indices]
