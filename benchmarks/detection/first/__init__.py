"""A blind set of faulty and sound CPU kernels, written from the specs alone. It is model-written and model-labelled.

Judge one with `optest run OP --kernel first:NAME --dtype DTYPE`.
"""

from . import activations, attention, indexing, losses, matmuls, norms, reductions, softmaxes, updates, windows
from .registry import REGISTERED, Kernel

FAMILIES = (activations, attention, indexing, losses, matmuls, norms, reductions, softmaxes, updates, windows)
KERNELS: list[Kernel] = list(REGISTERED)
globals().update({kernel.name: kernel.call for kernel in KERNELS})
