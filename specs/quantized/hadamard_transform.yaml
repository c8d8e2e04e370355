dims:
  N: {max: 1100}
inputs:
  x: {shape: [..., N]}
  signs: {shape: [block_size or N], dtype: int8, make: "rng.choice([-1, 1], signs.shape)", optional: true}
attrs:
  block_size: [None, 16, 128]
  scale: [None, 1.0, 0.3]
dtypes: [float32, float16, bfloat16]
reference: reference.hadamard.hadamard_transform(x, signs, block_size, scale)
large:                            # the indexer's heads in DeepSeek V3.2
  - {x: [4096, 64, 128], signs: null}
grad: [x]
kernels:
  torch:
    forward: bindings.torch.hadamard.hadamard_transform(x, signs, block_size, scale)
    double_backward: none
    accepts: [omitted_inputs]
