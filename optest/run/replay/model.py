"""One line of a file of calls, in a spec's own terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from optest.formats.elements import Shape
from optest.ops.model import Kernel, Op


@dataclass(frozen=True)
class Operand:
    dtype: str
    shape: Shape
    strides: tuple[int, ...] | None = None  # in elements; None if contiguous
    values: Any = None  # where the call gives them, as it does for a Python scalar


@dataclass(frozen=True)
class Call:
    line: int
    op: Op
    operands: Mapping[str, Operand]  # by leaf; an optional input that is absent is omitted
    attrs: Mapping[str, Any] = field(default_factory=dict)  # one that is absent is at the spec's default
    wrt: tuple[str, ...] = ()  # the leaves whose gradients are judged too
    dims: Mapping[str, int] = field(default_factory=dict)  # those that no shape shows, such as a spec's switches
    dtype: str | None = None  # the case's; by default, that of the operands together
    kernel: Kernel | None = None  # what the line itself calls; by default, the spec's kernel
    returning: Op | None = None  # the spec with the outputs of that kernel, which may be fewer
    name: str = ""  # of the API
    vetted: bool = True  # a program has made this call, so it is valid
    invalid: str = ""  # why it is not valid, if its reader can tell
    caveat: str = ""  # why the reference may not speak for it
    refusable: str = ""  # why its API may raise, although the spec has an answer


@dataclass(frozen=True)
class Unmapped:
    line: int
    name: str  # of the API, if it could be read
    reason: str


class Skip(Exception):
    """This line gets no verdict, for the reason given."""


NO_SPEC = "no spec"  # in the reason of a line whose API has none
