issues:
  random-no-16-bit:
    ops: [dirichlet, exponential, gumbel_softmax, multinomial, poisson, randperm, uniform_inplace]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: No 16-bit kernel is registered for the CPU.

  dropout-axis-no-float16:
    ops: [dropout_nd]
    dtypes: [float16]
    where: axis is not None
    findings: [unsupported]
    versions: ">=3.3"
    cause: With an axis it is composed from multiply, which has no float16 kernel on the CPU.

  dirichlet-empty-batch:
    ops: [dirichlet]
    checks: [zero_size]
    findings: [raised]
    error: must be at least one dimensional
    versions: ">=3.3"
    cause: The constructor's check of the rank also refuses any tensor with no elements.
    repro: |
      import paddle
      assert paddle.distribution.Dirichlet(paddle.ones([0, 3])).sample().shape == [0, 3]

  dropout-probability-in-float32:
    ops: [dropout_nd]
    dtypes: [float64]
    where: p in (0.1, 0.9)
    findings: [inaccurate]
    ceiling: 4e8
    versions: ">=3.3"
    cause: The kernel reads p as a float32, so a float64 result is scaled to only seven digits.
    repro: |
      import paddle
      out = paddle.nn.functional.dropout(paddle.ones([999], "float64"), 0.9)
      assert abs(out.max().item() - 10) < 1e-12

  dropout-inference-rank-0:
    ops: [dropout_nd]
    where: ndim == 0 and not training and mode == "downscale_in_infer"
    findings: [raised]
    error: num_col_dims
    versions: ">=3.3"
    cause: The inference path views its input as a matrix, which a 0-d tensor cannot be.
    repro: |
      import paddle
      assert paddle.nn.functional.dropout(paddle.ones([]), 0.5, training=False, mode="downscale_in_infer") == 0.5

  gumbel-softmax-grad-ignores-temperature:
    ops: [gumbel_softmax]
    where: tau != 1
    findings: [inaccurate]
    subjects: [grad_x]
    ceiling: 1e9
    versions: ">=3.3"
    cause: The backward is softmax's, and is never given the temperature, so the gradient is too large by that factor.
    repro: |
      import paddle
      x = paddle.zeros([2])
      x.stop_gradient = False
      y = paddle.nn.functional.gumbel_softmax(x, temperature=4.0)
      assert abs(paddle.grad(y[0], x)[0][0] / (y[0] * y[1] / 4) - 1) < 0.01
