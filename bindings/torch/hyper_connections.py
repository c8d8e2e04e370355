from torch import Tensor

from .fused import widened


def hyper_connection_mix(
    residual: Tensor, x: Tensor, logits: Tensor, post: Tensor, iterations: int, eps: float, transposed: bool
) -> tuple[Tensor, Tensor]:
    """Adds one old stream at a time to an accumulator that starts from the layer's output."""
    matrix = widened(logits).softmax(2) + eps
    for step in range(iterations):
        if step:
            matrix = matrix * (matrix.sum(2, keepdim=True) + eps).reciprocal()
        matrix = matrix * (matrix.sum(1, keepdim=True) + eps).reciprocal()
    out = post[:, :, None] * widened(x)[:, None]
    for shares, stream in zip(matrix.unbind(1 if transposed else 2), widened(residual).unbind(1), strict=True):
        out = out.addcmul(shares[:, :, None], stream[:, None])
    return out.to(residual.dtype), matrix
