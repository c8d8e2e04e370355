"""A second set of faulty and sound kernels, written without sight of the engine. The labels are model-labelled.

Judge one with `optest run OP --kernel second:NAME --dtype DTYPE`.
"""

from . import activations, attention, convolutions, indexing, losses, norms, products, reductions, softmaxes, training
from .registry import KERNELS, Kernel

__all__ = [
    "KERNELS",
    "Kernel",
    "activations",
    "attention",
    "convolutions",
    "indexing",
    "losses",
    "norms",
    "products",
    "reductions",
    "softmaxes",
    "training",
]

globals().update({kernel.name: kernel.call for kernel in KERNELS})
