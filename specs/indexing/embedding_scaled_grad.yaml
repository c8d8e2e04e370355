# embedding with `scale_grad_by_freq`: a row's gradient is divided by how often the row is read.
inputs:
  index: {shape: any, index_into: V}
  weight: {shape: [V, D]}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.indexing.embedding(index, weight)
branch: reference.indexing.embedding_scaled_grad(index, weight)
tolerance: exact
grad: [weight]
kernels:
  torch: torch.nn.functional.embedding(index, weight, scale_grad_by_freq=True)
  paddle:
    forward: paddle.nn.functional.embedding(index, weight, scale_grad_by_freq=True)
    double_backward: none
