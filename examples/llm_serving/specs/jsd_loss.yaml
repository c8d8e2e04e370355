extends: jsd_loss
kernels:
  liger:
    backend: torch
    forward: layer_kernels.liger_jsd(x, target, label, beta, ignore_index)
    where: size > 0
    accepts: [omitted_inputs]
    double_backward: none
