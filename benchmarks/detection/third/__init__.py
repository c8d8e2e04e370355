"""A third set of faulty and sound kernels, written without sight of the engine. The labels are model-labelled.

Judge one with `optest run OP --kernel third:NAME --dtype DTYPE`.
"""

from . import activations, attention, indexing, losses, norms, products, reductions, softmaxes, training
from .registry import KERNELS, Kernel

__all__ = [
    "KERNELS",
    "Kernel",
    "activations",
    "attention",
    "indexing",
    "losses",
    "norms",
    "products",
    "reductions",
    "softmaxes",
    "training",
]

globals().update({kernel.name: kernel.call for kernel in KERNELS})
