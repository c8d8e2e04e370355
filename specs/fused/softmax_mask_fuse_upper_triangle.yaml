dims:
  B: [1, 2]
alone: {B: 577, S: 259}
inputs:
  x: {shape: [B, H, S, S]}
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out:                            # in a row that is NaN, the masked places may be NaN or 0
    ignore: np.triu(np.isnan(out), 1)
reference: reference.attention.causal_softmax(x)
zero_size:
  - {B: 0}
grad: [x]
kernels:
  torch: bindings.torch.attention.causal_softmax(x)
  paddle:
    forward: paddle.incubate.softmax_mask_fuse_upper_triangle(x)
    double_backward: none
