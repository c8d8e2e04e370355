inputs:
  x: {shape: any, count: [2, 1, 3]}
  found_inf: {dtype: bool, make: rng.random(1) < 0.5}
  prev_loss_scaling: {dtype: float32, make: "rng.choice([1.0, 1.5, 1000.1, 65536.0, 3e38], 1)"}
  num_good_steps: {dtype: int32, make: reference.optimizer.steps_so_far(rng, incr_every_n_steps)}
  num_bad_steps: {dtype: int32, make: reference.optimizer.steps_so_far(rng, decr_every_n_nan_or_inf)}
attrs:
  incr_every_n_steps: [1000, 1]
  decr_every_n_nan_or_inf: [2, 1]
  incr_ratio: [2.0, 3.0]
  decr_ratio: [0.5, 0.75]
  stop_update: [false, true]
dtypes: [float32, float16, bfloat16]   # those that go with a float32 scale
outputs:
  out: {in_place: x}
  loss_scaling: {in_place: prev_loss_scaling}
  good_steps: {in_place: num_good_steps}
  bad_steps: {in_place: num_bad_steps}
reference: >-
  reference.optimizer.update_loss_scaling(x, found_inf, prev_loss_scaling, num_good_steps, num_bad_steps,
  incr_every_n_steps, decr_every_n_nan_or_inf, incr_ratio, decr_ratio, stop_update)
tolerance: exact
kernels:
  torch: >-
    bindings.torch.optimizer.update_loss_scaling(x, found_inf, prev_loss_scaling, num_good_steps, num_bad_steps,
    incr_every_n_steps, decr_every_n_nan_or_inf, incr_ratio, decr_ratio, stop_update)
  paddle: >-
    (paddle.static.amp.amp_nn.update_loss_scaling(x, found_inf, prev_loss_scaling, num_good_steps, num_bad_steps,
    incr_every_n_steps, decr_every_n_nan_or_inf, incr_ratio, decr_ratio, stop_update),
    prev_loss_scaling, num_good_steps, num_bad_steps)
