aliases: [mamba_chunk_scan_combined]
dims:
  T: {max: 140}                   # tokens, of all the sequences
  S: [3, 1]                       # sequences
  G: [1, 2]                       # groups of B and C
  H: [2, 1]                       # heads in each group
  P: [5]
  N: [4, 3]
  DECAY: [0, 1, 2]                # mild, strong, none
alone: {T: 577, G: 577, H: 577, P: 577, N: 577, S: 577}
inputs:
  x: {shape: [T, G * H, P]}
  dt: {shape: [T, G * H]}
  A: {shape: [G * H], dtype: float32, range: [-inf, 0], make: reference.recurrent.drawn_gates(rng, A, DECAY)}
  B: {shape: [T, G, N]}
  C: {shape: [T, G, N]}
  D: {shape: [[G * H], [G * H, P]]}
  z: {shape: [T, G * H, P], optional: true}
  dt_bias: {shape: [G * H]}
  initial_state: {shape: [S, G * H, P, N], dtype: float32, optional: true}
  cu_seqlens: {shape: [S + 1], holds: offsets(T)}
attrs:
  chunk_size: [64, 16]
  dt_softplus: [true, false]
  dt_limit: [[0.0, inf], [0.25, 1.0]]
dtypes: [float32, float16, bfloat16]
outputs:
  out:                            # a chunked kernel may spread a NaN over its own sequence and head
    ignore: >-
      reference.recurrent.spoiled_tokens(final_state, cu_seqlens)
      & ~reference.recurrent.due_nans(out, x, dt, B, dt_bias, initial_state)
  final_state:
    dtype: float32
    ignore: >-
      reference.recurrent.spoiled(final_state)
      & ~reference.recurrent.due_nans(final_state, x, dt, B, dt_bias, initial_state)
reference: >-
  reference.recurrent.mamba2_chunk_scan(
    x, dt, (A, B, C, D), z, dt_bias, initial_state, cu_seqlens, dt_softplus, dt_limit)
steps: {along: T, carry: {initial_state: final_state}}
cases:
  - {T: 63, S: 1}
  - {T: 65, S: 1}
  - {T: 5, H: 1, P: 64, N: 128}
  - {T: 5, S: 1, G: 1, H: 1, P: 67, N: 35}
  - {T: 1, S: 1, H: 24, P: 1, N: 1}
grad: [x, dt, A, B, C, D, z, dt_bias, initial_state]
kernels:
  torch:
    forward: >-
      bindings.torch.recurrent.mamba2_chunk_scan(
        x, dt, (A, B, C, D), z, dt_bias, initial_state, cu_seqlens, chunk_size, dt_softplus, dt_limit)
    double_backward: none
    accepts: [omitted_inputs]
