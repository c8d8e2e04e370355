extends: windowed_softcap_sink_attention
attrs:
  softcap: [None, 2.0, 50.0]
kernels:
  transformers:
    backend: torch
    forward: attention_kernels.transformers_eager(query, key, value, sinks, window, softcap, scale)
    accuracy: native
    double_backward: none
    accepts: [omitted_inputs]
    where: S >= max(L, 1) and (softcap is None or "sinks" in omitted)   # no model has both
  fla:
    backend: torch
    forward: attention_kernels.fla_windowed(query, key, value, sinks, window, scale)
    double_backward: none
    accepts: [omitted_inputs]
    where: L == 0 and size > 0
