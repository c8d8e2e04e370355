"""What `optest replay` must know of Paddle's APIs beyond the specs' own kernels. None of it imports Paddle."""

from . import (  # noqa: F401 - they register their amendments
    lines_arithmetic,
    lines_creation,
    lines_indexing,
    lines_layers,
    lines_losses,
    lines_reductions,
    lines_shapes,
    lines_windows,
)
from .lines_registry import AMENDMENTS
from .lines_tables import CALLS, TENSOR_ATTRS

__all__ = ["AMENDMENTS", "CALLS", "TENSOR_ATTRS"]
