inputs:
  index: {shape: any, index_into: V}
  weight: {shape: [V, D]}
attrs:
  max_norm: [1.5, 0.25, 100.0]
  norm_type: [2.0, 1.0, 1.5]
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:
  new_weight: {in_place: weight}
reference: reference.indexing.embedding_max_norm(index, weight, max_norm, norm_type)
accumulates: D
kernels:
  torch: (torch.nn.functional.embedding(index, weight, max_norm=max_norm, norm_type=norm_type), weight)
  paddle: (paddle.nn.functional.embedding(index, weight, max_norm=max_norm, norm_type=norm_type), weight)
