extends: softmax
dtypes: [float32, float16, bfloat16]
kernels:
  triton:
    backend: torch
    forward: row_kernels.softmax(x)           # it does not name `axis`, so that stays at -1
    backward: row_kernels.softmax_backward(grad_out, out)
    # The interpreter is slow, and its bfloat16 is wrong.
    where: ndim > 0 and (device == "cuda" or (dtype != "bfloat16" and x.size <= 64 * x.shape[-1] and x.size < 20000))
