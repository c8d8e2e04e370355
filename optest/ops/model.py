"""An op, as frozen data. Nothing outside `optest.ops` knows what it was read from."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import EllipsisType
from typing import Any, Literal, Protocol

from optest.errors import Place
from optest.formats.elements import Array, Format, Shape
from optest.ops.expressions import Expression
from optest.ops.packing import Packed
from optest.ops.structures import STRUCTURES, Structure
from optest.ops.tolerances import Tolerance
from optest.ops.traces import Tracer

CHECKS = ("forward", "special_values", "zero_size", "layout", "gradient", "double_gradient", "large", "execution")
DEVICES = ("cpu", "cuda")
OPT_INS = ("omitted_inputs", "negative_indices", "axis_none", "python_scalars")
VALUE_KINDS = (
    *("normal", "positive", "negative", "small", "x8", "x300", "offset", "negative_offset"),
    *("ties", "zeros", "all_zero", "constant", "ascending", "descending", "outlier", "limits"),
    *(
        "dyadic",
        "very_negative",
        "confident",
        "zipf",
        "consecutive",
        "nearly_consecutive",
        "left_padded",
        "right_padded",
    ),
)
MATRIX_KINDS = ("identity", "singular")
# What the oracle can find wrong. The measured ones come with their multiple of the budget.
MEASURED_FINDINGS = ("inaccurate", "bias", "scale")
FINDINGS = (
    *MEASURED_FINDINGS,
    *("non_finite", "unwritten", "zero_sign", "distribution", "shape", "dtype", "device", "malformed"),
    *("modified", "not_in_place", "clobbered", "out_of_bounds", "aliased", "no_gradient", "no_backward"),
    *("raised", "not_raised", "unsupported", "crashed", "timeout", "sanitizer"),
    *("registration", "unjoined", "property"),
)

# One way to shape an input: a length per axis, with `...` for the swept axes, or one expression for all of it.
Form = tuple[Expression | EllipsisType, ...] | Expression


@dataclass(frozen=True)
class Dim:
    lengths: tuple[int, ...] = ()  # if given, the only ones tried
    least: int = 0
    most: int | None = None
    usual: int | None = None  # in most cases, if a short one will not do
    multiple: int = 1

    def admits(self, length: int) -> bool:
        if self.lengths:
            return length in self.lengths
        return self.least <= length and (self.most is None or length <= self.most) and not length % self.multiple

    def nearest(self, length: int) -> int:
        """Of those between its bounds. A multiple is rounded up to, if there is room."""
        step = self.multiple
        above = -(-max(self.least, length) // step) * step
        return above if self.most is None else min(above, self.most // step * step)


@dataclass(frozen=True)
class Input:
    place: Place
    forms: tuple[Form, ...] = ()
    dtypes: tuple[str, ...] = ()  # empty: the case's dtype
    dtype_in: Mapping[str, str] = field(default_factory=dict)  # its dtype in cases of these dtypes, in place of theirs
    range: tuple[float, float] | None = None
    broadcast: bool = False
    index_into: Expression | None = None
    make: Expression | None = None
    optional: bool = False
    counts: tuple[int, ...] = ()  # not empty: a list of tensors
    scale: float = 1.0  # of its ordinary values
    order: tuple[int, ...] = ()  # of its axes in memory, if they are usually not contiguous
    is_state: bool = False  # a module's parameter or buffer, which has one shape and one layout
    structure: Structure | None = None  # which its `make` gives it
    needs: Expression | None = None  # a condition on the shapes, without which it cannot be made
    packed: Packed | None = None
    multiples: Mapping[str, int] = field(default_factory=dict)  # that its format needs of some dims

    @property
    def is_swept(self) -> bool:
        """Whether the kinds of values make a difference to it."""
        if self.packed:
            return self.packed.part == "codes"
        return bool(self.forms) and not self.index_into and (not self.structure or self.structure.keeps_values)

    def holds_offsets_to(self, dim: str) -> bool:
        return self.structure is STRUCTURES["offsets"] and self.make is not None and dim in self.make.names


@dataclass(frozen=True)
class Attr:
    kind: Literal["listed", "dtypes", "axis_of", "axes_of", "values"]
    listed: tuple[Any, ...] = ()  # the alternatives; for an axis, only the default
    of: str = ""  # the input that an axis belongs to
    values: Expression | None = None
    flatten: bool = False

    @property
    def is_axis(self) -> bool:
        return bool(self.of)


@dataclass(frozen=True)
class Output:
    dtype: str | Mapping[str, str] | None = None  # a dtype, an attr that holds one, or one per case dtype
    grad: bool | None = None  # None: it has one, if that is well defined
    free_phase: bool = False
    ignore: Expression | None = None
    invariant: Expression | None = None
    cdf: Expression | None = None
    in_place: str | None = None
    state: bool = False  # what the reference leaves alone must keep its bits
    may_alias: str | None = None
    packed: Packed | None = None

    def declared_in(self, dtype: str) -> str | None:
        """The dtype or attr that the spec names for it, in cases of this dtype."""
        return self.dtype.get(dtype) if isinstance(self.dtype, Mapping) else self.dtype

    @property
    def is_unique(self) -> bool:
        return not (self.invariant or self.cdf)


@dataclass(frozen=True)
class Steps:
    """How one call of an op with state is cut into several."""

    place: Place
    along: str  # a dim
    carry: Mapping[str, Expression]  # of each input that is state: its next value


@dataclass(frozen=True)
class Listed:
    """A case that the spec spells out."""

    place: Place
    dims: Mapping[str, int]
    attrs: Mapping[str, Any]
    shapes: Mapping[str, Shape]
    literals: Mapping[str, Any]
    values: str = "normal"
    raises: bool = False
    omitted: tuple[str, ...] = ()  # where the kernel can do without them
    inherited: bool = False  # so the user cannot edit it, and it gives way to their own spec


class OwnResults(Protocol):
    """What a reference returns for a whole call, in its own dtypes."""

    @property
    def expected(self) -> dict[str, tuple[str, Shape]]: ...

    def matched(self, got: Mapping[str, tuple[Array, Format]]) -> int:
        """The number of their finite elements if these have the same bits, and otherwise 0."""

    def differing(self, name: str, got: tuple[Array, Format], axis: int) -> Array:
        """For each place along an axis of one result, whether some element there has other bits."""


@dataclass(frozen=True)
class WholeExample:
    """A model-sized call. The op was read from a shorter one."""

    given: Listed  # with its shapes, and without its elements
    strides: Mapping[str, tuple[int, ...]]
    values: Callable[[str, Format], Array]  # of one input, in the carrier of this format
    is_all: bool  # the kernel takes no smaller call
    # These are for a benchmark's problem.
    redraw: Callable[[int], Mapping[str, Array]] | None = None  # the arguments of another such call, from a seed
    as_written: Callable[[Mapping[str, Array], Mapping[str, Any]], "OwnResults | None"] | None = None


@dataclass(frozen=True)
class Example:
    """One call that the kernel must take. It may refuse any other shape, layout or dtype."""

    dtype: str
    given: Listed
    strides: Mapping[str, tuple[int, ...]]  # of the tensors that have gaps or repeats
    # Of the reference, at some dims and to a derivative's order, in elements. Infinite if it refuses them.
    work: Callable[[Mapping[str, int], int], float]
    smallest: tuple[Mapping[str, int], ...]  # short dims that the kernel takes too: of 2 or more, and then of 1
    selects: bool  # the reference picks among values, as a maximum does
    notes: tuple[str, ...]  # what is not redrawn freely
    narrows: bool = False  # it has a 16-bit float result, though its own dtype may be wider
    has_backward: bool = False  # whether the kernel has, for this call
    scratch: tuple[str, ...] = ()  # the inputs that the kernel overwrites in this call
    whole: WholeExample | None = None  # if there is one, `given` was cut from it

    @property
    def moves(self) -> list[tuple[str, ...]]:
        """The sets of dims to change at once: those that are equal in the example, and then each of them alone.

        The reference may let queries and keys differ in number, but a kernel need not, and its faults need both long.
        """
        dims = self.given.dims
        equal = dict.fromkeys(tuple(name for name in dims if dims[name] == length) for length in dims.values())
        return list(dict.fromkeys((*equal, *((name,) for name in dims))))


@dataclass(frozen=True)
class Kernel:
    name: str
    backend: str
    forward: Expression
    backward: Expression | None = None
    derivatives: int = 2  # the highest order that it claims
    where: Expression | None = None
    accepts: tuple[str, ...] = ()
    dtypes: tuple[str, ...] = ()  # empty: all of the spec's
    device: str | None = None
    compute: str | None = None
    accuracy: str | None = None
    scratch: tuple[str, ...] = ()  # the inputs and upstream gradients whose memory it may overwrite or return
    wider: tuple[str, ...] = ()  # the outputs and gradients that it may return in a wider dtype
    sources: tuple[Path, ...] = ()  # of a `c` kernel: files to compile, or one shared library
    flags: tuple[str, ...] = ()  # for its compiler
    # Stands in for the framework's kernel, under the name `kernel`: a callable, or "module:function".
    function: Callable[..., Any] | str | None = None
    takes_none: tuple[str, ...] = ()  # the optional inputs that its signature lets a caller leave out
    substitute: bool = False  # not from a spec, so no known issue applies
    is_deployed: bool = True  # if not, it is only called on the default stream, outside a graph, and on whole batches

    @property
    def names(self) -> frozenset[str]:
        return self.forward.names


@dataclass(frozen=True, eq=False)
class Op:
    name: str
    family: str
    path: Path
    root: Path
    inputs: Mapping[str, Input]
    dtypes: tuple[str, ...]
    reference: Expression
    aliases: tuple[str, ...] = ()
    dims: Mapping[str, Dim] = field(default_factory=dict)
    alone: Mapping[str, int] = field(default_factory=dict)  # how far past its bounds a dim goes, one at a time
    attrs: Mapping[str, Attr] = field(default_factory=dict)
    outputs: Mapping[str, Output] = field(default_factory=lambda: {"out": Output()})
    reference_grad: Expression | None = None
    branch: Expression | None = None
    accumulates: Expression | None = None
    requires: Expression | None = None
    raises: Expression | None = None
    tolerance: Tolerance = field(default_factory=Tolerance)
    cases: tuple[Listed, ...] = ()
    zero_size: tuple[Listed, ...] = ()
    large: tuple[Listed, ...] = ()  # for a GPU
    grad: tuple[str, ...] = ()
    steps: Steps | None = None
    kernels: tuple[Kernel, ...] = ()
    lines: Mapping[str, int] = field(default_factory=dict)  # of each key in the file
    parent: "Op | None" = None  # the built-in op whose reference it has inherited
    traced: Tracer | None = None  # stands for `reference`
    example: Example | None = None
    unpacked: "Op | None" = None  # if outputs are block-scaled: the same op, with each code and scale on its own

    @property
    def backends(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(kernel.backend for kernel in self.kernels))

    @property
    def differentiable(self) -> tuple[str, ...]:
        """The outputs that a gradient flows back from. One that is random or not unique needs a `branch`."""
        wanted = {name: each for name, each in self.outputs.items() if each.grad is not False}
        return tuple(name for name, each in wanted.items() if each.is_unique or self.branch)

    @property
    def is_random(self) -> bool:
        return any(output.cdf for output in self.outputs.values())

    @property
    def written(self) -> frozenset[str]:
        """The inputs that the op overwrites."""
        return frozenset(output.in_place for output in self.outputs.values() if output.in_place)


def has_rank(form: Form, rank: int) -> bool:
    """Whether a shape of this form can have so many axes."""
    return not isinstance(form, tuple) or (rank >= len(form) - 1 if ... in form else rank == len(form))
