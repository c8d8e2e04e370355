"""One line of a file of calls, in a spec's own terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from optest.specs.model import Shape, Spec


@dataclass(frozen=True)
class Operand:
    dtype: str
    shape: Shape
    strides: tuple[int, ...] | None = None  # in elements; None if contiguous
    values: Any = None  # where the call gives them, as it does for a Python scalar


@dataclass(frozen=True)
class Call:
    line: int
    spec: Spec
    operands: Mapping[str, Operand]  # by leaf; an optional input that is absent is omitted
    attrs: Mapping[str, Any] = field(default_factory=dict)  # one that is absent is at the spec's default
    wrt: tuple[str, ...] = ()  # the leaves whose gradients are judged too


@dataclass(frozen=True)
class Unmapped:
    line: int
    name: str  # of the API, if it could be read
    reason: str
