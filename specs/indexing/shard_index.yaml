inputs:
  x: {shape: [N, ..., 1], make: reference.indexing.shard_labels(rng, x.shape, index_num, nshards)}
attrs:
  index_num: [20, 1, 7, 100003, 2147483647]
  nshards: [3, 1, 2, 8]
  shard_id: {values: "[nshards // 2, 0, nshards - 1]"}
  ignore_value: [-1, 16]
dtypes: [int64, int32]
reference: reference.indexing.shard_index(x, index_num, nshards, shard_id, ignore_value)
kernels:
  torch: bindings.torch.indexing.shard_index(x, index_num, nshards, shard_id, ignore_value)
  paddle: paddle.shard_index(x, index_num, nshards, shard_id, ignore_value)
