dims:
  T: {max: 33}                    # queries, which are the last tokens
  S: {max: 600}                   # keys
  K: [3, 1, 12]                   # entries in a list
  BLOCK: [1, 16]                  # keys that an entry names
  LISTS: [1, 0, 2]                # 0: sorted; 1: shuffled, with -1 anywhere or everywhere; 2: also with repeats
  H: [2, 1]
  G: [3, 1]                       # query heads for each key head
  D: [8, 64]
  V: [0, 24]                      # the width of a value; 0: that of a key
alone: {T: 577, H: 577, G: 577, D: 577, V: 577, K: 577, BLOCK: 259}
inputs:
  query: {shape: [T, H * G, D]}
  key: {shape: [S, H, D]}
  value: {shape: [S, H, V or D]}
  indices:
    shape: [T, H, K]
    dtype: int32
    make: reference.serving_attention.block_lists(rng, LISTS, indices.shape, (S + BLOCK - 1) // BLOCK)
attrs:
  is_causal: [false, true]
  scale: [None, 0.3]
dtypes: [float32, float16, bfloat16]
outputs:
  out: {ignore: reference.serving_attention.may_be_nan(out, query, key)}
reference: reference.serving_attention.sparse_attention(query, key, value, indices, BLOCK, is_causal, scale)
cases:
  - {T: 3, S: 577, K: 259, H: 1, D: 40}                       # a list of several tiles
  - {T: 5, S: 259, K: 4, H: 1, BLOCK: 64, is_causal: true}    # the last block has three keys
  - {T: 9, S: 67, K: 12, H: 1, D: 128}
grad: [query, key, value]
kernels:
  torch:
    forward: bindings.torch.serving_attention.sparse_attention(query, key, value, indices, BLOCK, is_causal, scale)
    double_backward: none
