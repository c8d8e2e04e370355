inputs:
  x: {shape: any}
attrs:
  max_norm: [1.0, 0.001, 5.0, 1000.0]
dtypes: [float64, float32, float16, bfloat16]
reference: reference.norm.clip_by_norm(x, max_norm)
kernels:
  torch: bindings.torch.norm.clip_by_norm(x, max_norm)
  paddle: paddle.nn.clip.clip_by_norm(x, max_norm)
