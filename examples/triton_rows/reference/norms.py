import numpy as np


def residual_rms_norm(
    x: np.ndarray, residual: np.ndarray, weight: np.ndarray, eps: float
) -> tuple[np.ndarray, np.ndarray]:
    """The sum is normalised before it is rounded."""
    total = x + residual
    mean_square = np.square(total).sum(-1, keepdims=True) / max(total.shape[-1], 1)
    return total / np.sqrt(mean_square + eps) * weight, total
