"""Which cases need JAX's 64-bit mode. It imports no JAX, so that the engine and the reproducers can ask too."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from optest.backends.calls import Request, Tensor
from optest.formats.buffers import Buffer

# What JAX makes of each 64-bit type by default.
NARROWED = {"float64": "float32", "complex128": "complex64", "int64": "int32", "uint64": "uint32"}
INDEX_TYPES = ("int64", "uint64")


@dataclass(frozen=True)
class StandIn(Tensor):
    """A 32-bit integer tensor, where the framework has no wider one to give."""

    stands_for: str = ""


def needs_64_bits(request: Request, named: Collection[str]) -> bool:
    """Indices and counts do not: a spec calls them int64, and a JAX user has them as int32.

    `named` holds the names that the kernel uses, as an attr that it never sees asks nothing of it.
    """
    asked = {request.dtype, *(request.scalars.get(name) for name in request.dtype_attrs if name in named)}
    inputs = [buffer for buffer in request.inputs.values() if buffer]
    present = {*(buffer.dtype for buffer in inputs), *(dtype for dtype, _ in request.expected.values())}
    if request.stretch and present & set(INDEX_TYPES):  # an index into a huge tensor may pass 2**31
        return True
    return bool(NARROWED.keys() & (asked | (present - set(INDEX_TYPES)))) or not all(map(_fits, inputs))


def _fits(buffer: Buffer) -> bool:
    return buffer.dtype not in INDEX_TYPES or np.array_equal(
        buffer.view().astype(NARROWED[buffer.dtype]), buffer.view()
    )
