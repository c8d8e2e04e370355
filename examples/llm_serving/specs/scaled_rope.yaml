extends: scaled_rope
kernels:
  transformers:
    backend: torch
    forward: >-
      layer_kernels.transformers_scaled_rope(query, key, positions, R, rope_type, theta, factor, original_context,
      turns, truncate, attention_factor, interleaved)
    where: rope_type == "yarn" or attention_factor is None
    double_backward: none
