dims:
  T: {max: 1031}                  # each step waits for the next
inputs:
  ids: {shape: [T, B, W]}
  parents: {shape: [T, B, W], make: rng.integers(0, max(W, 1), parents.shape)}
dtypes: [int64, int32]
reference: reference.indexing.gather_tree(ids, parents)
kernels:
  torch: bindings.torch.indexing.gather_tree(ids, parents)
  paddle: paddle.nn.functional.gather_tree(ids, parents)
