"""What crosses between the engine and a backend: a Request, and its Outcome."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from optest.cases.model import Stretch
from optest.formats.buffers import Buffer
from optest.formats.elements import FORMATS, Array, Shape
from optest.ops.leaves import owner

Stage = Literal["forward", "backward", "double_backward"]
Trial = Literal["threads", "autotune", "stream", "graph", "repeats", "batch", "steps"]

SPENT = ("crashed", "out_of_memory", "broken_capture")  # the aborts after which a process is of no more use
OUT_OF_MEMORY = "the GPU ran out of memory"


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
    earlier: "Request | None" = None  # a call to make first, which leaves its mark on any cache
    scratch: tuple[str, ...] = ()  # the inputs that the earlier call is known to overwrite
    backward_twice: bool = False  # through the same graph
    numbers: tuple[str, ...] = ()  # the inputs to pass as Python numbers
    seed: int = 0
    draws: int = 1  # calls to make of a random op
    stretch: Stretch | None = None
    timed: bool = False  # time the forward call, or given `wrt` the backward, with nothing of optest's in its way
    resident: bool = False  # large results stay on the device, as the large buffers are there
    trial: Trial | None = None  # another way to make the call
    configuration: tuple[str, str] | None = None  # for the trial `autotune`: a Triton kernel, and the one to force

    def buffers(self) -> dict[str, Buffer]:
        """Every buffer of this call, under the name that expressions and messages know it by."""
        return {
            **{leaf: buffer for leaf, buffer in self.inputs.items() if buffer is not None},
            **self.destinations,
            **{f"grad_{leaf}": buffer for leaf, buffer in self.upstream.items()},
            **{f"tangent_{leaf}": buffer for leaf, buffer in self.tangents.items()},
            **{f"decoy_{leaf}": buffer for leaf, buffer in self.decoys.items()},
        }

    def reused(self) -> list[str]:
        """The inputs that the earlier call gets in the same tensor."""
        pairs = (
            (leaf, each, self.inputs.get(leaf)) for leaf, each in (self.earlier.inputs if self.earlier else {}).items()
        )
        return [leaf for leaf, old, new in pairs if old and new and (old.dtype, old.shape) == (new.dtype, new.shape)]

    def refilled(self) -> list[str]:
        """Those of them that need new contents. The rest stay untouched, as a weight does between two calls."""
        before, now = self.earlier.buffers() if self.earlier else {}, self.buffers()
        written = {*self.in_place.values(), *self.scratch}
        return [
            leaf
            for leaf in self.reused()
            if owner(leaf) in written or before[leaf].memory.tobytes() != now[leaf].memory.tobytes()
        ]

    def python_numbers(self) -> dict[str, Any]:
        given = ((leaf, self.inputs.get(leaf)) for leaf in self.numbers)
        return {leaf: FORMATS[each.dtype].decode(each.view()).item() for leaf, each in given if each}


@dataclass(frozen=True)
class Tensor:
    """A tensor that a kernel produced."""

    dtype: str  # a format's name, or the framework's name for a type that optest lacks
    data: Array  # in the format's carrier
    device: str  # empty for what is no tensor, whose type `dtype` then names
    shares: tuple[str, ...] = ()  # the buffers that it lies in


@dataclass(frozen=True)
class Abort:
    """Why a call gave no result, or only its forward result."""

    kind: Literal[
        "raised",
        "unsupported",
        "malformed",
        "no_backward",
        "no_layout",
        "out_of_memory",
        "crashed",
        "timeout",
        "uncapturable",
        "broken_capture",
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
class InnerTile:
    """What `count` of the repeated tiles of the stretched outputs hold."""

    data: Mapping[str, Array]
    first: int  # the number of the first of them
    count: int


@dataclass
class Outcome:
    outputs: dict[str, Tensor] = field(default_factory=dict)
    redrawn: list[dict[str, Tensor]] = field(default_factory=list)  # by a random op's further calls
    reseeded: list["Outcome"] = field(default_factory=list)  # of such an op, with the same seed and with the next
    gradients: dict[str, Tensor | None] = field(default_factory=dict)
    # The gradients of <tangent, gradient>: by input leaf, and by output leaf for the upstream.
    second: dict[str, Tensor | None] = field(default_factory=dict)
    memory: dict[str, Array] = field(default_factory=dict)  # each buffer's memory after the call
    margins: list[Margins] = field(default_factory=list)
    inner_tiles: list[InnerTile] = field(default_factory=list)
    abort: Abort | None = None
    tf32: str = ""  # the switch that let float32 products use TF32, if one did
    seconds: float | None = None  # of a timed call
    # What the trials show.
    repeats: list["Outcome"] = field(default_factory=list)
    configurations: dict[str, list[str]] = field(default_factory=dict)  # of each autotuned kernel that was launched
    misregistered: list[tuple[str, str, str]] = field(default_factory=list)  # an op, a part of it, and its fault
    has_streams: bool = False

    @property
    def draws(self) -> list[dict[str, Tensor]]:
        return [self.outputs, *self.redrawn]

    def digest(self) -> str:
        """Of all the bits that the kernel returned."""
        tensors = [each for group in (self.outputs, self.gradients, self.second) for each in group.values() if each]
        hashed = hashlib.sha256(repr([(each.dtype, each.data.shape) for each in tensors]).encode())
        for tensor in tensors:
            data: Any = tensor.data  # or a `Resident`, which would take seconds to fetch
            hashed.update(str(data.checksum()).encode() if hasattr(data, "checksum") else data.tobytes())
        return hashed.hexdigest()[:12] if tensors else ""
