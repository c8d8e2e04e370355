# Self-attention with its projections, residual and layer norm; no dropout and no cache.
dims:
  B: [2, 1]
  D: [2, 8]                       # a head's width
  S: {max: 67}
alone: {B: 577, S: 259, D: 67}
inputs:                           # bounded, so that the projections and logits fit float16
  x: {shape: [B, S, num_heads * D], range: [-8, 8]}
  qkv_weight:
    shape: "[num_heads * D, 3 * num_heads * D] if transpose_qkv_wb else [3, num_heads, D, num_heads * D]"
    range: [-1, 1]
  linear_weight: {shape: [num_heads * D, num_heads * D], range: [-1, 1]}
  # Of the one layer norm that runs: before the attention or after it.
  ln_scale: {shape: [num_heads * D], range: [-2, 2], optional: true}
  ln_bias: {shape: [num_heads * D], range: [-2, 2], optional: true}
  qkv_bias: {shape: "[3 * num_heads * D] if transpose_qkv_wb else [3, num_heads, D]", range: [-2, 2], optional: true}
  linear_bias: {shape: [num_heads * D], range: [-2, 2], optional: true}
  attn_mask:
    shape: [[B, num_heads, S, S], [B, 1, S, S]]
    range: [-8, 8]
    make: reference.attention.additive_mask(rng, attn_mask)
    optional: true
attrs:
  pre_layer_norm: [false, true]
  epsilon: [1e-5, 1e-2]
  add_residual: [true, false]
  num_heads: [2, 3]
  transpose_qkv_wb: [false, true]
dtypes: [float64, float32, float16, bfloat16]
reference: >-
  reference.attention.multi_head_attention(x, (qkv_weight, qkv_bias), (linear_weight, linear_bias), (ln_scale, ln_bias),
  attn_mask, num_heads, pre_layer_norm, epsilon, add_residual)
zero_size:
  - {B: 0}
grad: [x, qkv_weight, linear_weight, ln_scale, ln_bias, qkv_bias, linear_bias]
kernels:
  torch:
    forward: >-
      bindings.torch.attention.multi_head_attention(x, (qkv_weight, qkv_bias), (linear_weight, linear_bias),
      (ln_scale, ln_bias), attn_mask, num_heads, pre_layer_norm, epsilon, add_residual, transpose_qkv_wb)
    accepts: [omitted_inputs]
  paddle:
    forward: >-
      paddle.incubate.nn.functional.fused_multi_head_attention(x, qkv_weight, linear_weight, pre_layer_norm, ln_scale,
      ln_bias, ln_scale, ln_bias, epsilon, qkv_bias, linear_bias, None, attn_mask, 0.0, 0.0, epsilon,
      add_residual=add_residual, num_heads=num_heads, transpose_qkv_wb=transpose_qkv_wb)
    double_backward: none
    accepts: [omitted_inputs]
