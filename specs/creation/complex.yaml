inputs:
  real: {shape: any, broadcast: true}
  imag: {shape: any, broadcast: true}
dtypes: [float64, float32, float16, bfloat16]
reference: reference.creation.from_parts(real, imag)
tolerance: exact
grad: [real, imag]
kernels:
  torch: bindings.torch.creation.from_parts(real, imag)
  paddle:
    forward: paddle.complex(real, imag)
    double_backward: none
  jax: jax.lax.complex(*jax.numpy.broadcast_arrays(real, imag))
