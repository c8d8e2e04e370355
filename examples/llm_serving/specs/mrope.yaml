extends: mrope
kernels:
  transformers:
    backend: torch
    forward: >-
      layer_kernels.transformers_mrope(query, key, cos, sin, positions, sections, interleaved_sections, interleaved)
    accuracy: native              # composed of several kernels, with a rounding after each
    double_backward: none
  liger:
    backend: torch
    forward: layer_kernels.liger_mrope(query, key, cos, sin, positions, sections)
    where: not KEPT and size > 0
    accuracy: native              # it computes in the tables' dtype
    scratch: [grad_new_query, grad_new_key]
    double_backward: none
