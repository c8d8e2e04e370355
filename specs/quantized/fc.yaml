aliases: [FC]
inputs:
  x: {shape: [[M, K], [M, 3, K]]}
  weight: {shape: ["K * (3 if x.ndim > in_num_col_dims + 1 else 1)", N], dtype: int8}
  scale_weights: {shape: [N], dtype: float32, range: [0.01, 4]}
  bias: {shape: [N], optional: true}
attrs:
  in_num_col_dims: [1, 2]
  activation_type: ["", relu]
  scale_in: [0.25, 1.0, 0.37]
  quant_round_type: [1, 0]
  quant_max_bound: [127.0, 100.0] # 127 times a power of two meets only the tie 63.5, on which both roundings agree
  quant_min_bound: [-127.0, -128.0, -30.0]
requires: in_num_col_dims < x.ndim
dtypes: [float64, float32, float16, bfloat16]
outputs:
  out: {ignore: reference.quantized.has_nan(x, in_num_col_dims)}
reference: >-
  reference.quantized.fc(x, weight, scale_weights, bias, in_num_col_dims, activation_type, scale_in, quant_round_type,
  (quant_min_bound, quant_max_bound), dtype)
accumulates: 1                    # the sum is of integers, and exact
cases:                            # exact ties, at 12.5 times an odd number, where the two roundings part
  - {M: 5, K: 33, N: 7, values: ties, quant_round_type: 0, quant_max_bound: 100.0}
kernels:
  torch:
    forward: >-
      bindings.torch.quantized.fc(x, weight, scale_weights, bias, in_num_col_dims, activation_type, scale_in,
      quant_round_type, (quant_min_bound, quant_max_bound))
    accepts: [omitted_inputs]
  paddle:
    forward: >-
      bindings.paddle.quantized.fc(x, weight, scale_weights, bias, in_num_col_dims, activation_type, scale_in,
      quant_round_type, (quant_min_bound, quant_max_bound))
    accepts: [omitted_inputs]
