# a user's specs/flash_attention.yaml
dims:                             # the lengths to try, or a cap; the rest are swept
  D: [64, 128]
  G: [1, 4]
  S: {max: 1100}
inputs:
  q: {shape: [B, H*G, S, D]}
  k: {shape: [B, H, S, D]}
  v: {shape: [B, H, S, D]}
  lengths:
    dtype: int32                  # one or a list; `dtypes` governs the inputs that have none
    make: reference.attention.lengths(rng, B, S)
attrs:
  causal: [false, true]
dtypes: [float16, bfloat16]
outputs:                          # in the order returned
  out:
    ignore: reference.attention.padding(lengths, S)   # a mask of elements not to judge
  lse: {dtype: float32, grad: false}
reference: reference.attention.attend(q, k, v, lengths, causal)
accumulates: S
grad: [q, k, v]
kernels:
  flash:                          # any name; a backend can have several kernels
    backend: torch
    forward: my_kernels.forward(q, k, v, lengths, causal)
    backward: my_kernels.backward(grad_out, q, k, v, out, lse, lengths, causal)   # optional: else autograd
    where: contiguous and S > 0
