from paddle import Tensor


def with_long_indices(results: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
    """Paddle's pools give int32 indices."""
    out, indices = results
    return out, indices.astype("int64")
