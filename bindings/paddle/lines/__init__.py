"""What `optest replay` must know of Paddle's APIs beyond the specs' own kernels. None of it imports Paddle."""

from . import arithmetic, creation, indexing, layers, losses, reductions, shapes, windows  # noqa: F401 - they register
from .registry import AMENDMENTS
from .tables import CALLS, TENSOR_ATTRS

__all__ = ["AMENDMENTS", "CALLS", "TENSOR_ATTRS"]
