version: 1
issues:
  matmul-no-16-bit-kernels:
    ops: [addmm, attention, bmm, dot, einsum, fc, linear, matmul_with_flatten, multi_dot, quantize]
    dtypes: [float16, bfloat16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The CPU build registers no kernel for float16 or bfloat16.

  matmul-no-int8-kernels:
    ops: [matmul, matmul_with_flatten]
    dtypes: [int8]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The plain CPU kernels do not take int8.

  outer-no-float16-kernel:
    ops: [outer]
    dtypes: [float16]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      It is a multiply, which has no float16 kernel on the CPU.

  outer-no-bfloat16-double-backward:
    ops: [outer]
    dtypes: [bfloat16]
    checks: [double_gradient]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      The double backward needs a kernel that the CPU build does not have in bfloat16.

  fused-gpu-only:
    ops: [fused_linear, fused_linear_activation, fused_multi_head_attention, geglu, rotary_embedding, scaled_matmul_fp8,
      softmax_mask_fuse_upper_triangle]
    findings: [unsupported]
    versions: ">=3.3"
    cause: >-
      These ops have kernels only for the GPU.

  addmm-float32-scalars:
    ops: [addmm]
    dtypes: [float64]
    where: float(np.float32(alpha)) != alpha or float(np.float32(beta)) != beta
    findings: [inaccurate]
    ceiling: 1.1e8
    versions: ">=3.3"
    cause: >-
      alpha and beta are passed as float32, so a float64 result has only seven digits.
    repro: |
      import paddle
      one = paddle.ones([1, 1], "float64")
      assert paddle.addmm(0 * one, one, one, alpha=0.1).item() == 0.1

  bmm-empty-sum-unwritten:
    ops: [bmm]
    where: K == 0 and B * M * N > 0
    findings: [unwritten, inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e300   # any number
    sometimes: true
    versions: ">=3.3"
    cause: >-
      With an empty operand the kernel returns at once, so a result that should be zeros is whatever its memory held.
    repro: |
      import paddle
      for _ in range(20):
          paddle.full([3, 5, 7], 7.0)  # freed at once
          assert (paddle.bmm(paddle.ones([3, 5, 0]), paddle.ones([3, 0, 7])) == 0).all()

  matmul-with-flatten-empty-y:
    ops: [matmul_with_flatten]
    where: y.size == 0
    findings: [raised]
    error: has not been initialized
    versions: ">=3.3"
    cause: >-
      Shape inference takes an empty y for a parameter that was never initialised.
    repro: |
      import paddle
      assert paddle._legacy_C_ops.mul(paddle.ones([3, 5]), paddle.ones([5, 0])).shape == [3, 0]

  multi-dot-frozen-operand:
    ops: [multi_dot]
    where: len(frozen) > 0
    findings: [raised]
    error: Required tensor shall not be nullptr
    versions: ">=3.3"
    cause: >-
      The backward allocates a gradient for every operand, including one that needs none.
    repro: |
      import paddle
      paddle.linalg.multi_dot([paddle.ones([2, 2]), paddle.ones([2, 2], requires_grad=True)]).sum().backward()

  outer-complex-second-derivative:
    ops: [outer]
    dtypes: [complex64]
    checks: [double_gradient]
    findings: [inaccurate]
    subjects: [grad2_x, grad2_y]
    ceiling: 1e6
    versions: ">=3.3"
    cause: >-
      It is a multiply, whose double backward does not conjugate the tangent.
    repro: |
      import paddle
      x, y = (paddle.to_tensor([1 + 0j], stop_gradient=False) for _ in range(2))
      (grad_x,) = paddle.grad(paddle.outer(x, y), x, paddle.to_tensor([[1 + 0j]]), create_graph=True)  # conj(y)
      assert paddle.grad(grad_x, y, paddle.to_tensor([1j]))[0].item() == -1j

  quantize-empty-channels-crash:
    ops: [quantize, dequantize]
    where: x.size == 0 and scale.ndim == 1
    findings: [crashed]
    error: SIGFPE
    versions: ">=3.3"
    cause: >-
      The kernels for a scale on each channel divide the number of elements by a length of zero.
    repro: |
      import paddle
      paddle._legacy_C_ops.quantize_linear(paddle.ones([0, 5]), paddle.ones([5]), paddle.zeros([5]), "quant_axis", 1)

  dequantize-later-axes-unwritten:
    ops: [dequantize]
    where: scale.ndim == 1 and axis % x.ndim > 1
    findings: [unwritten, inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e300   # any number
    sometimes: true
    versions: ">=3.3"
    cause: >-
      Only axes 0 and 1 are implemented. Any other gives no error, and a result that was never written.
    repro: |
      import paddle
      x, scale = paddle.full([2, 3, 4], 5, "int8"), paddle.full([4], 127.0)
      assert (paddle._legacy_C_ops.dequantize_linear(x, scale, paddle.zeros([4]), "quant_axis", 2) == 5).all()

  fc-no-columns-crash:
    ops: [fc]
    where: N == 0
    findings: [crashed]
    error: SIGFPE
    versions: ">=3.3"
    cause: >-
      The number of rows is worked out by dividing the result's size by its columns.
    repro: |
      import paddle
      paddle._legacy_C_ops.fc(paddle.ones([3, 5]), paddle.ones([5, 0]), None)

  fc-empty-sum-unwritten:
    ops: [fc]
    where: K == 0 and M * N > 0
    findings: [unwritten, inaccurate, non_finite]
    subjects: [out]
    ceiling: 1e300   # any number
    sometimes: true
    versions: ">=3.3"
    cause: >-
      BLAS refuses the leading dimension of 0, so a product that should be zeros is whatever its memory held.
    repro: |
      import paddle
      for _ in range(20):
          paddle.full([3, 4], 7.0)  # freed at once
          assert (paddle._legacy_C_ops.fc(paddle.ones([3, 0]), paddle.ones([0, 4]), None) == 0).all()

  cast-float8-rounds-twice:
    ops: [cast]
    dtypes: [float64]
    where: to.startswith("float8")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 2   # ulp, as the op is exact
    versions: ">=3.3"
    cause: >-
      float64 goes to float8 by way of float32, so a value just past a tie rounds the wrong way.
    repro: |
      import paddle
      assert paddle.to_tensor(1 + 2**-4 + 2**-40, "float64").cast("float8_e4m3fn").cast("float32").item() == 1.125

  cast-nan-to-e4m3fn:
    ops: [cast]
    where: to == "float8_e4m3fn" and (values == "pairs" or values.startswith("nan_"))
    findings: [non_finite]
    subjects: [out]
    versions: ">=3.3"
    cause: >-
      NaN is saturated along with the large numbers, and becomes 448.
    repro: |
      import paddle
      assert paddle.to_tensor([float("nan")]).cast("float8_e4m3fn").cast("float32").isnan()

  attention-fully-masked-rows:
    ops: [attention]
    where: MASK == 3 and not omitted
    findings: [non_finite]
    versions: ">=3.3"
    cause: >-
      A query that sees no key gives NaN, which the backward spreads to the gradients of all keys and values.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.ones([1, 2, 1, 4], "float64")
      assert (F.scaled_dot_product_attention(x, x, x, paddle.zeros([2, 2], "bool")) == 0).all()

  attention-causal-mask-leaks:
    ops: [attention]
    where: is_causal and (not MASK or omitted) and values in ("x300", "ladder", "scattered")
    findings: [inaccurate]
    ceiling: 5e16
    versions: ">=3.3"
    cause: >-
      The causal mask only subtracts 10,000, so a query attends to a later key whose logit is higher by that much.
    repro: |
      import paddle
      import paddle.nn.functional as F
      query, key = paddle.ones([1, 2, 1, 1]), paddle.to_tensor([1.0, 2e4]).reshape([1, 2, 1, 1])
      assert F.scaled_dot_product_attention(query, key, key, is_causal=True)[0, 0].item() == 1

  attention-softmax-clamped:
    ops: [attention]
    where: values in ("ties", "zeros", "dyadic")
    findings: [inaccurate]
    subjects: [out]
    ceiling: 1e280
    versions: ">=3.3"
    cause: >-
      The softmax clamps its argument at -64, so even a masked key weighs 1.6e-28. It shows where the other values are 0.
    repro: |
      import paddle
      import paddle.nn.functional as F
      x = paddle.to_tensor([0.0, 1.0]).reshape([1, 2, 1, 1])
      assert F.scaled_dot_product_attention(x, x, x, paddle.to_tensor([[True, False]] * 2))[0, 0].item() == 0

  attention-softmax-hides-infinity:
    ops: [attention]
    dtypes: [float32]
    where: values.startswith(("nan_", "inf_", "-inf_")) or values == "pairs"
    findings: [non_finite, inaccurate]
    subjects: [out]
    ceiling: 1e6
    sometimes: true
    versions: ">=3.3"
    cause: >-
      The softmax's vectorised clamp replaces NaN with a number, so a row with an infinite logit comes out as a plain
      mean of the values.
    repro: |
      import paddle
      import paddle.nn.functional as F
      key, value = paddle.zeros([1, 131, 1, 1]), paddle.zeros([1, 131, 1, 1])
      key[0, 0], value[0, 0] = float("inf"), 1
      assert not F.scaled_dot_product_attention(paddle.ones([1, 1, 1, 1]), key, value).item() < 1
