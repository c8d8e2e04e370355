inputs:
  x: {shape: [B, C, H, W]}        # or [B, H, W, C], on the way back
attrs:
  dst_layout: [NHWC, NCHW]
dtypes: [float64, float32, float16, bfloat16, int8]
reference: np.moveaxis(x, 1, -1) if dst_layout == "NHWC" else np.moveaxis(x, -1, 1)
tolerance: {accuracy: exact, keeps: [limits, signed_zero, subnormals]}
kernels:
  torch: bindings.torch.shape.transfer_layout(x, dst_layout)
  paddle: bindings.paddle.shape.to_channels_last(x)
