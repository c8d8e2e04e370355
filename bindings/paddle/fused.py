import paddle
from paddle import Tensor
from paddle.incubate.nn import functional


def geglu(x: Tensor, y: Tensor) -> Tensor:
    halves = paddle.stack([x.flatten(), y.flatten()]).reshape([1, -1])
    return functional.fused_bias_act(halves, act_method="geglu").reshape(x.shape)


def rotary_embedding(x: Tensor, cos: Tensor, sin: Tensor, position_ids: Tensor, interleaved: bool) -> Tensor:
    """Paddle's tables have an entry for each feature, and what it calls the NeoX style pairs neighbours."""
    sin, cos = (paddle.stack([each, each], 2 if interleaved else 1).flatten(1) for each in (sin, cos))
    return functional.fused_rotary_position_embedding(x, None, None, sin, cos, position_ids, interleaved)[0]
