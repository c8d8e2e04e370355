extends: gated_rms_norm
kernels:
  fla:
    backend: torch
    forward: layer_kernels.fla_gated_rms_norm(x, gate, weight, N, eps, norm_before_gate)
    where: size > 0
    double_backward: none
  fla_fused:
    backend: torch
    forward: layer_kernels.fla_fused_norm_gate(x, gate, weight, eps, activation)
    where: size > 0 and G == 1
    double_backward: none
