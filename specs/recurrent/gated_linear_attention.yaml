aliases: [gla]
dims:
  T: {max: 140}                   # tokens, of all the sequences
  B: [2, 1]
  H: [2, 1]
  K: [4, 5]
  V: [4, 3]
  DECAY: [0, 1, 2, 3]             # mild, strong, none, with some gates of -inf
alone: {H: 577, K: 577, V: 577, B: 577}
inputs:
  q: {shape: [T, H, K]}
  k: {shape: [T, H, K]}
  v: {shape: [T, H, V]}
  g: {shape: [T, H, K], range: [-inf, 0], make: reference.recurrent.drawn_gates(rng, g, DECAY)}
  initial_state: {shape: [B, H, V if state_v_first else K, K if state_v_first else V], dtype: float32, optional: true}
  cu_seqlens: {shape: [B + 1], holds: offsets(T)}
attrs:
  scale: [None, 0.3]
  state_v_first: [false, true]
dtypes: [float32, float16, bfloat16]
outputs:
  out:                            # a chunked kernel may spread a NaN over its own sequence and head
    ignore: >-
      reference.recurrent.spoiled_tokens(final_state, cu_seqlens)
      & ~reference.recurrent.due_nans(out, k, v, initial_state)
  final_state:
    dtype: float32
    ignore: >-
      reference.recurrent.spoiled(final_state)
      & ~reference.recurrent.due_nans(final_state, k, v, initial_state)
reference: reference.recurrent.gated_linear_attention(q, k, v, g, initial_state, cu_seqlens, scale, state_v_first)
steps: {along: T, carry: {initial_state: final_state}}
cases:
  - {T: 63, B: 1}
  - {T: 65, B: 1}
  - {T: 577, B: 1, H: 1, DECAY: 2}
  - {T: 5, B: 4, H: 1, K: 72, V: 67}
grad: [q, k, v, g, initial_state]
kernels:
  torch:
    forward: >-
      bindings.torch.recurrent.linear_attention(
        q, k, v, g, None, initial_state, cu_seqlens, scale, false, state_v_first)
    double_backward: none
    accepts: [omitted_inputs]
