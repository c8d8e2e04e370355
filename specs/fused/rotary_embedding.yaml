dims:
  KEPT: [0, 4]                    # trailing features that are not turned
alone: {KEPT: 578}
inputs:
  x: {shape: [B, S, H, 2 * D + KEPT]}
  cos: {shape: [S + 2, D], range: [-1, 1]}   # tables by position, which have no gradient
  sin: {shape: [S + 2, D], range: [-1, 1]}
  position_ids: {shape: [B, S], index_into: S + 2, optional: true}
attrs:
  interleaved: [false, true]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.fused.rotary_embedding(x, cos, sin, position_ids, interleaved)
grad: [x]
kernels:
  torch:
    forward: bindings.torch.fused.rotary_embedding(x, cos, sin, position_ids, interleaved)
    accepts: [omitted_inputs]
  paddle:
    forward: bindings.paddle.fused.rotary_embedding(x, cos, sin, position_ids, interleaved)
    double_backward: none
    where: not KEPT
