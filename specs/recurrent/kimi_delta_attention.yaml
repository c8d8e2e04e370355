aliases: [kda]
dims:
  T: {max: 131}                   # tokens, of all the sequences
  B: [2, 1]
  H: [2, 1]
  G: [1, 2]                       # value heads for each key head
  K: [4, 5]
  V: [4, 3]
  DECAY: [0, 1, 2, 3]             # mild, strong, none, with some gates of -inf
  REPEATED: [0, 1]                # 1: there are only two keys
alone: {T: 577, H: 577, K: 577, G: 577, V: 577, B: 577}
inputs:
  q: {shape: [T, H, K]}
  k: {shape: [T, H, K], make: reference.recurrent.drawn_keys(rng, k, REPEATED, use_qk_l2norm)}
  v: {shape: [T, H * G, V]}
  g: {shape: [T, H * G, K], range: [-inf, 0], make: reference.recurrent.drawn_gates(rng, g, DECAY)}
  beta: {shape: [T, H * G], range: [0, 1], make: reference.recurrent.drawn_betas(rng, beta)}
  initial_state:
    shape: [B, H * G, V if state_v_first else K, K if state_v_first else V]
    dtype: float32
    optional: true
  cu_seqlens: {shape: [B + 1], holds: offsets(T)}
attrs:
  scale: [None, 0.3]
  use_qk_l2norm: [false, true]
  state_v_first: [false, true]
dtypes: [float32, float16, bfloat16]
outputs:
  out:                            # a chunked kernel may spread a NaN over its own sequence and head
    ignore: reference.recurrent.spoiled_tokens(final_state, cu_seqlens)
  final_state:
    dtype: float32
    ignore: >-
      reference.recurrent.spoiled(final_state)
      & ~reference.recurrent.due_nans(final_state, k, v, initial_state)
reference: >-
  reference.recurrent.delta_rule(q, k, v, g, beta, initial_state, cu_seqlens, scale, use_qk_l2norm, state_v_first)
steps: {along: T, carry: {initial_state: final_state}}
cases:
  - {T: 63, B: 1, DECAY: 1}
  - {T: 65, B: 1, REPEATED: 1}
  - {T: 5, B: 4, H: 1, K: 72, V: 67}
  - {T: 1, B: 1, H: 1, G: 24, K: 1, V: 1, values: positive}
grad: [q, k, v, g, beta, initial_state]
kernels:
  torch:
    forward: >-
      bindings.torch.recurrent.linear_attention(
        q, k, v, g, beta, initial_state, cu_seqlens, scale, use_qk_l2norm, state_v_first)
    double_backward: none
    accepts: [omitted_inputs]
