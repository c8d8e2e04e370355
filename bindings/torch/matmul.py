from torch import Tensor


def transposed(x: Tensor, wanted: bool) -> Tensor:
    return x.mT if wanted and x.ndim > 1 else x
