dims:
  E: [4, 7]                       # experts
  K: [2, 1, 4]                    # of them for each token
  T: {max: 260}
  D: {max: 260}
  F: {max: 260}                   # an expert's hidden width
alone: {T: 577, D: 577, E: 259, F: 577}
inputs:
  x: {shape: [T, D], range: [-8, 8]}
  # Scaled as they would be initialised, so that the hidden layer fits float16.
  w_in: {shape: [E, 2 * F, D], range: [-4, 4], make: "w_in / max(D, 1) ** 0.5"}
  w_out: {shape: [E, D, F], range: [-4, 4], make: "w_out / max(F, 1) ** 0.5"}
  topk_weights: {shape: [T, K], dtype: float32, range: [0, 2.5]}
  topk_ids: {shape: [T, K], holds: "experts(E, padding=-1)"}
  expert_map: {shape: [E], holds: slots(E), optional: true}
attrs:
  activation: [silu, gelu]
  gate_first: [true, false]       # FlashInfer's CUTLASS kernel has the gate's half of w_in second
  weight_on_input: [false, true]  # as in Llama 4
dtypes: [float32, float16, bfloat16]
reference: >-
  reference.moe.fused_moe(x, w_in, w_out, topk_weights, topk_ids, expert_map, activation, gate_first, weight_on_input)
grad: [x, w_in, w_out, topk_weights]
kernels:
  torch:
    forward: >-
      bindings.torch.moe.fused_moe(
        x, w_in, w_out, topk_weights, topk_ids, expert_map, activation, gate_first, weight_on_input)
    double_backward: none
    accepts: [omitted_inputs]
