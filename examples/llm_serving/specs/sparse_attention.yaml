extends: sparse_attention
dims:
  K: [4, 1, 8]                    # its backward needs a power of two
  G: [16]                         # the shortest side of a tile
  BLOCK: [16, 64]
  D: [16, 64]                     # it does not compile for 8 or fewer
attrs:
  is_causal: [true]
cases:
  - {T: 19, S: 19, H: 1, LISTS: 0}
kernels:
  fla:
    backend: torch
    forward: attention_kernels.fla_sparse(query, key, value, indices, BLOCK, scale)
    accuracy: native              # it scales the query in 16 bits
    double_backward: none
    where: size > 0 and (T == S or (T < S and not grad))   # its backward needs as many queries as keys
