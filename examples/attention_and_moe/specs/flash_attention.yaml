dims:
  D: [64, 128]
  G: [1, 4]                       # query heads for each key head
  S: {max: 300}
  B: {max: 3}
  H: {max: 2}
inputs:
  q: {shape: [B, H*G, S, D]}
  k: {shape: [B, H, S, D]}
  v: {shape: [B, H, S, D]}
  lengths:
    dtype: int32
    make: reference.attention.lengths(rng, B, S)
attrs:
  causal: [false, true]
dtypes: [float16, bfloat16]
outputs:
  out:
    ignore: reference.attention.padding(lengths, S)
  lse: {dtype: float32, grad: false}
reference: reference.attention.attend(q, k, v, lengths, causal)
accumulates: S
grad: [q, k, v]
kernels:
  flash:
    backend: torch
    forward: flash.forward(q, k, v, lengths, causal)
    backward: flash.backward(grad_out, q, k, v, out, lse, lengths, causal)
    # The interpreter is slow, and its bfloat16 is wrong.
    where: contiguous and S > 0 and (device == "cuda" or (dtype == "float16" and B * H * G * (S + 63) < 450))
