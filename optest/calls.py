"""What crosses between the engine and a backend: a Request, and its Outcome.

Tensors are keyed by *leaf*: a name such as `x`, or `xs[1]` for a member of a list.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from optest.formats import Array
from optest.specs.model import Shape

Stage = Literal["forward", "backward", "double_backward"]

GUARD_BYTES = 1024  # a multiple of any alignment that a kernel may assume
OUT_OF_MEMORY = "the GPU ran out of memory"


@dataclass(frozen=True)
class Buffer:
    """A strided tensor inside guarded memory. `offset` and `strides` count elements."""

    dtype: str
    memory: Array  # flat, in the format's carrier
    offset: int
    shape: Shape
    strides: tuple[int, ...]
    layout: str = "contiguous"

    def view(self, memory: Array | None = None) -> Array:
        """The tensor's elements, in its own memory or in another array of that length."""
        memory = self.memory if memory is None else memory
        strides = tuple(stride * memory.itemsize for stride in self.strides)
        return np.ndarray(self.shape, memory.dtype, memory, self.offset * memory.itemsize, strides)


@dataclass(frozen=True)
class Stretch:
    """These inputs and outputs are three tiles along their first axis, and the kernel gets the middle one repeated."""

    tiles: int  # in all
    leaves: frozenset[str]

    def shape(self, leaf: str, small: Shape) -> Shape:
        return (small[0] // 3 * self.tiles, *small[1:]) if leaf in self.leaves else small

    def order(self) -> Array:
        """Which of the three each tile is."""
        return np.repeat(np.arange(3), [1, self.tiles - 2, 1])


@dataclass(frozen=True)
class Request:
    dtype: str
    inputs: Mapping[str, Buffer | None]
    scalars: Mapping[str, Any]  # attrs and dims
    dtype_attrs: tuple[str, ...]
    output_names: tuple[str, ...]
    expected: Mapping[str, tuple[str, Shape]]  # the dtype and shape of each output leaf
    in_place: Mapping[str, str] = field(default_factory=dict)  # output -> the input that receives it
    destinations: Mapping[str, Buffer] = field(default_factory=dict)  # poisoned, for a kernel that asks for them
    gradient_names: tuple[str, ...] = ()  # the inputs that an explicit backward gives gradients for
    wrt: tuple[str, ...] = ()
    upstream: Mapping[str, Buffer] = field(default_factory=dict)  # by output leaf
    tangents: Mapping[str, Buffer] = field(default_factory=dict)  # by input leaf; given for second derivatives
    # Inputs for a call in between, which spoils a result or a saved tensor that the kernel keeps in a global.
    decoys: Mapping[str, Buffer] = field(default_factory=dict)
    seed: int = 0
    draws: int = 1  # calls to make of a random op
    stretch: Stretch | None = None
    timed: bool = False  # time the forward call, with nothing of optest's in its way

    def buffers(self) -> dict[str, Buffer]:
        """Every buffer, under the name that expressions and messages know it by."""
        return {
            **{leaf: buffer for leaf, buffer in self.inputs.items() if buffer is not None},
            **self.destinations,
            **{f"grad_{leaf}": buffer for leaf, buffer in self.upstream.items()},
            **{f"tangent_{leaf}": buffer for leaf, buffer in self.tangents.items()},
            **{f"decoy_{leaf}": buffer for leaf, buffer in self.decoys.items()},
        }


@dataclass(frozen=True)
class Tensor:
    """A tensor that a kernel produced."""

    dtype: str  # a format's name, or the framework's name for a type that optest lacks
    data: Array  # in the format's carrier
    device: str  # empty for what is no tensor, whose type `dtype` then names
    shares: tuple[str, ...] = ()  # the buffers that it lies in


@dataclass(frozen=True)
class Trouble:
    """Why a call gave no result, or only its forward result."""

    kind: Literal[
        "raised", "unsupported", "malformed", "no_backward", "no_layout", "out_of_memory", "crashed", "timeout"
    ]
    text: str
    stage: Stage = "forward"
    origin: str = ""  # the file and line, kept apart so that a known issue's `error` cannot match them


@dataclass(frozen=True)
class Margins:
    """The guard bands of something that the kernel allocated, after the call."""

    dtype: str
    shape: Shape
    before: Array  # bytes
    after: Array


@dataclass(frozen=True)
class Middle:
    """What `count` of the repeated tiles of the stretched outputs hold."""

    data: Mapping[str, Array]
    first: int  # the number of the first of them
    count: int


@dataclass
class Outcome:
    outputs: dict[str, Tensor] = field(default_factory=dict)
    redrawn: list[dict[str, Tensor]] = field(default_factory=list)  # by a random op's further calls
    gradients: dict[str, Tensor | None] = field(default_factory=dict)
    # The gradients of <tangent, gradient>: by input leaf, and by output leaf for the upstream.
    second: dict[str, Tensor | None] = field(default_factory=dict)
    memory: dict[str, Array] = field(default_factory=dict)  # each buffer's memory after the call
    margins: list[Margins] = field(default_factory=list)
    middles: list[Middle] = field(default_factory=list)
    trouble: Trouble | None = None
    tf32: str = ""  # the switch that let float32 products use TF32, if one did
    seconds: float | None = None  # of a timed call

    @property
    def draws(self) -> list[dict[str, Tensor]]:
        return [self.outputs, *self.redrawn]


def owner(leaf: str) -> str:
    """The input or output that a leaf belongs to."""
    return leaf.partition("[")[0]


def nested(leaves: Mapping[str, Any]) -> dict[str, Any]:
    """Values by name, with the members of each list put together."""
    named: dict[str, Any] = {}
    for leaf, value in leaves.items():
        if leaf.endswith("]"):
            named.setdefault(owner(leaf), []).append(value)
        else:
            named[leaf] = value
    return named


def flattened(names: Sequence[str], returned: Any) -> dict[str, Any]:
    """Values by leaf, from what a function returned for `names`."""
    if len(names) > 1 and not (isinstance(returned, list | tuple) and len(returned) == len(names)):
        count = f"{len(returned)} values" if isinstance(returned, list | tuple) else "one value"
        raise ValueError(f"returned {count} where {len(names)} were expected: {', '.join(names)}")
    leaves: dict[str, Any] = {}
    for name, value in zip(names, returned if len(names) > 1 else [returned], strict=True):
        if isinstance(value, list | tuple):
            leaves |= {f"{name}[{index}]": member for index, member in enumerate(value)}
        else:
            leaves[name] = value
    return leaves
