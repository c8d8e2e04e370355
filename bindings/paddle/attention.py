import paddle
from paddle import Tensor


def attention(
    query: Tensor, key: Tensor, value: Tensor, attn_mask: Tensor | None, is_causal: bool, scale: float | None
) -> Tensor:
    """Paddle has the heads after the sequence."""
    if is_causal and attn_mask is not None:  # it takes one or the other
        lower = paddle.arange(query.shape[2]).unsqueeze(1) >= paddle.arange(key.shape[2])
        attn_mask, is_causal = attn_mask & lower, False
    operands = (each.transpose([0, 2, 1, 3]) for each in (query, key, value))
    out = paddle.nn.functional.scaled_dot_product_attention(*operands, attn_mask, is_causal=is_causal, scale=scale)
    return out.transpose([0, 2, 1, 3])
