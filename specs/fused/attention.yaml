dims:
  H: [2, 1]
  G: [1, 3]                       # query heads for each key head
  D: [8, 64, 5, 128, 577]
  S: {max: 1100}                  # keys
  L: [0, 1, 19, 130]              # queries; 0: as many as keys
  MASK: [0, 1, 2, 3, 4]           # all true, padded on the right, scattered, with empty rows, padded on the left
alone: {H: 577, G: 577, L: 577, D: 577}
inputs:
  query: {shape: [B, H * G, L or S, D]}
  key: {shape: [B, H, S, D]}
  value: {shape: [B, H, S, D]}
  attn_mask: {dtype: bool, make: reference.attention.mask(rng, MASK, query.shape, S), optional: true}
attrs:
  is_causal: [false, true]
  scale: [None, 0.3]
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:
    ignore: >-
      reference.attention.may_seem_masked(query, key, attn_mask, is_causal)
      | reference.attention.undecided(query, key, attn_mask, is_causal, dtype)
reference: reference.attention.attention(query, key, value, attn_mask, is_causal, scale)
cases:
  - {S: 263, H: 1, is_causal: true}
  - {S: 1031, L: 19, MASK: 3, values: x8}
  - {S: 4099, L: 1, G: 3}
  - {S: 37, D: 128, H: 1, is_causal: true}
  - {S: 9, is_causal: true, values: x300}   # hidden logits far above the visible ones
  - {S: 9, MASK: 2, values: x300}
  - {S: 259, L: 2}                          # speculative decoding
zero_size:
  - {B: 0}
  - {H: 0}
  - {L: 3, S: 0}
  - {query: [1, 2, 0, 8], S: 3}
large:                            # Llama 3 8B, in prefill and in decoding
  - {B: 4, H: 8, G: 4, D: 128, S: 512, is_causal: true, attn_mask: null}
  - {B: 16, H: 8, G: 4, D: 128, S: 4096, L: 1, attn_mask: null}
grad: [query, key, value]
kernels:                          # without a mask they can pick their fastest path
  torch:
    forward: bindings.torch.attention.attention(query, key, value, attn_mask if MASK else None, is_causal, scale)
    double_backward: none
  paddle:
    forward: bindings.paddle.attention.attention(query, key, value, attn_mask if MASK else None, is_causal, scale)
    double_backward: none
  jax: bindings.jax.attention.attention(query, key, value, attn_mask if MASK else None, is_causal, scale)
