from paddle import Tensor
from paddle.nn import functional


def soft_cross_entropy(x: Tensor, target: Tensor, reduction: str, label_smoothing: float, axis: int) -> Tensor:
    """Paddle's unreduced loss keeps the class axis."""
    loss = functional.cross_entropy(
        x, target, reduction=reduction, soft_label=True, axis=axis, label_smoothing=label_smoothing
    )
    return loss.squeeze(axis) if reduction == "none" else loss
