dims:
  S: {max: 70}                    # sequences
  T: [1, 3]                       # new tokens of each
  G: [2, 1]                       # groups of B and C
  H: [2, 1, 3]                    # heads in each group
  P: [4, 5, 80]
  N: [8, 5, 128]
  TIED: [1, 0]                    # Mamba-2 has one dt, A and D for a head, which its callers expand with strides of 0
alone: {S: 577, T: 577, G: 577, H: 577, P: 577, N: 577}
inputs:
  x: {shape: [S, T, G * H, P]}
  dt: {shape: [S, T, G * H, 1 if TIED else P], make: dt if dt_softplus else abs(dt)}
  A: {shape: [G * H, 1 if TIED else P, 1 if TIED else N], dtype: float32, range: [-inf, 0]}
  B: {shape: [S, T, G, N]}
  C: {shape: [S, T, G, N]}
  D: {shape: [G * H, 1 if TIED else P]}
  z: {shape: [S, T, G * H, P], optional: true}
  dt_bias: {shape: [G * H, 1 if TIED else P], make: dt_bias if dt_softplus else abs(dt_bias)}
  state_indices: {shape: [S], holds: slots(S + 2)}
  state: {shape: [S + 2, G * H, P, N], dtype: [float32, bfloat16, float16]}
attrs:
  dt_softplus: [true, false]
dtypes: [float16, bfloat16]
outputs:
  out: {ignore: "state_indices[:, None, None, None] < 0"}
  new_state: {in_place: state, state: true}
reference: >-
  reference.recurrent.selective_state_update(x, dt, (A, B, C, D), z, dt_bias, state_indices, state, dt_softplus)
steps: {along: T}
kernels:
  torch:
    forward: >-
      bindings.torch.recurrent.selective_state_update(
        x, dt, (A, B, C, D), z, dt_bias, state_indices, state, dt_softplus)
    accepts: [omitted_inputs]
