extends: relu
dtypes: [float64, float32]
kernels:
  torch: torch_operators.relu(x)
  paddle: paddle_operators.relu(x)
