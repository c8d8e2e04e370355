"""A reference as a list of operations that can be run again in other arithmetic. No framework is named here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from optest.errors import OptestError
from optest.formats.buffers import Buffer
from optest.formats.elements import Array, Format, Shape

Tensor = Any  # of the framework that was traced, in float64
Kind = Literal[
    "exact",  # moves or selects values, or works on integers
    "rounded",  # a multiplication or a division
    "difference",  # an addition or a subtraction, whose operands may cancel
    "function",  # such as exp
    "sum",  # of many terms
    "dot",  # a sum of products, spelled as a multiplication and then a sum
    "product",  # of matrices, or a convolution
    "step",  # its result jumps: a comparison, a rounding or an argmax
    "ranking",  # a step whose order of equal values is unspecified
    "stored",  # the reference holds this value in 16 bits
    "saved",  # a backward may read this value from a 16-bit copy
    "statistic",  # a backward may subtract a 16-bit copy of this mean, as far as that is within this `size`
    "log_sum",  # another stable algorithm subtracts a log-sum-exp of this `size` here
    "start",  # a kernel may start a sum of `count` terms from the bias, of this `size`, that was added here
    "row_sum",  # a flash backward takes this sum from its stored output, whose terms have this `size`
    "term",  # of a recurrence's state, which is added to the unrolled state with a random sign
    "unrolled",  # a chunked kernel takes this product of a state term by term. The second operand is its size
]


class OutsideDomain(OptestError):
    """The reference refuses this call."""


class TooLarge(OutsideDomain):
    def __init__(self, size: float) -> None:
        super().__init__("the call needs too much memory")
        self.bytes = size


class Undefined(OutsideDomain):
    """The reference takes this call, but its result is an accident."""


@dataclass(eq=False, slots=True)
class Operation:
    kind: Kind
    apply: Callable[[Sequence[Tensor]], Any]
    written: Format | None  # the dtype that the reference does it in
    # For each floating-point operand: the narrowest format that holds it exactly, and the one that the reference
    # holds it in. Both are None for any other operand.
    holds: tuple[Format | None, ...] = ()
    kept: tuple[Format | None, ...] = ()
    # Of a sum, from its operands and result: the number of terms, and the sum of their magnitudes.
    terms: Callable[[Sequence[Tensor], Tensor], tuple[Any, Tensor]] | None = None
    size: Tensor = None  # what its error is proportional to, once that is known
    decided: Any = None  # the result of a step when it was traced
    arguments: Sequence[Tensor] = ()  # the true operands of a function, where they are at hand
    total: Tensor = None  # that of a sum in a backward
    tf32: bool = False  # the caller's switches let this product use TF32
    in_backward: bool = False
    repeats: bool = False  # the terms of a sum are alike
    count: int = 0  # of the terms that follow a `start`, or that an `unrolled` product sums
    in_parts: bool = False  # a few partial sums may be held in 16 bits, in a backward or under `native`
    parts_size: Tensor = None  # as `size`, for those


class Arithmetic:
    """Plain float64, with each step taken as it was traced. The oracle derives others from it."""

    def entering(self, values: Tensor) -> Tensor:
        """A floating-point input."""
        return values

    def evaluate(self, operation: Operation, operands: Sequence[Tensor]) -> Any:
        return operation.apply(operands) if operation.decided is None else operation.decided


class KeepingArguments(Arithmetic):
    """Gives each function its `arguments`. A square root counts as one, though it is only `rounded`."""

    def evaluate(self, operation: Operation, operands: Sequence[Tensor]) -> Any:
        if operation.kind == "function" or (operation.kind == "rounded" and len(operands) == 1):
            operation.arguments = [each * 1 for each in operands]  # copies, as they may be written later
        return super().evaluate(operation, operands)


class Decisions(Arithmetic):
    """Notes the steps that another arithmetic takes otherwise than the trace did."""

    def __init__(self, arithmetic: Arithmetic, are_equal: Callable[[Any, Any], bool]) -> None:
        self.arithmetic, self.are_equal, self.changed = arithmetic, are_equal, dict[Operation, Any]()

    def entering(self, values: Tensor) -> Tensor:
        return self.arithmetic.entering(values)

    def evaluate(self, operation: Operation, operands: Sequence[Tensor]) -> Any:
        result = self.arithmetic.evaluate(operation, operands)
        if operation.decided is not None and not self.are_equal(result, operation.decided):
            self.changed[operation] = result
        return result


class Decided(Arithmetic):
    """Plain float64, with some steps taken in another way."""

    def __init__(self, decisions: Mapping[Operation, Any]) -> None:
        self.decisions = decisions

    def evaluate(self, operation: Operation, operands: Sequence[Tensor]) -> Any:
        return self.decisions[operation] if operation in self.decisions else super().evaluate(operation, operands)


@dataclass(frozen=True)
class Call:
    """One call of a reference. Tensors are wide, and go by their leaves."""

    inputs: Mapping[str, Array]
    formats: Mapping[str, Format]
    scalars: Mapping[str, Any]
    strides: Mapping[str, tuple[int, ...]] = field(default_factory=dict)  # of those that are not contiguous
    wrt: tuple[str, ...] = ()
    resident: bool = False  # inputs and results are the framework's tensors, and its indices are known to be valid


class Trace(Protocol):
    """Results go by their subjects: `out`, `grad_x` and `grad2_x`."""

    truth: dict[str, Array]
    formats: dict[str, Format]  # of the results, as the reference gives them
    has_dtypes: bool  # the reference is written in a kernel's dtypes, and so has results and overflows of its own
    xp: Any  # the framework's namespace of array functions

    @property
    def has_steps(self) -> bool: ...

    @property
    def selects(self) -> bool:
        """Whether it picks among values, so that an integer result may be an index."""

    def differentiate(self, upstream: Mapping[str, Array], tangents: Mapping[str, Array]) -> None:
        """Add the gradients and, given tangents, the second derivatives. Only the first call has an effect."""

    def run(self, arithmetic: Arithmetic) -> dict[str, Array]: ...

    def other_side(self, arithmetic: Arithmetic) -> dict[str, Array]:
        """The float64 results, with each step taken as `arithmetic` takes it. Empty if that changes nothing."""

    def as_traced(self, subject: str) -> Array | None:
        """What the reference gave in its own dtypes, with each step taken as in float64."""

    def as_written(self, strides: Mapping[str, tuple[int, ...]]) -> dict[str, Array]:
        """What the reference gives when it is simply called on these layouts. Empty if it refuses them."""

    def array(self, values: Tensor) -> Array:
        """On the host."""

    def tensor(self, array: Array, like: Tensor) -> Tensor:
        """On the same device."""

    def cast(self, values: Tensor, fmt: Format) -> Tensor:
        """Rounded to a format, and wide again."""

    def window(self, pool: Tensor, start: int, shape: Shape) -> Tensor:
        """A view of a part of a flat tensor."""


class Tracer(Protocol):
    def trace(self, call: Call) -> Trace: ...

    def survey(self, call: Call, most_bytes: float) -> tuple[dict[str, Shape], float]:
        """The shapes of the results, and the bytes of all the forward's tensors in float64. May raise TooLarge."""

    # For model-sized calls.

    def unhurried(self) -> "Tracer":
        """One that has the whole timeout for each call."""

    def free_bytes(self) -> int | None:
        """On its GPU, if it has one, once what is only cached there has been released."""

    def wide(self, carried: Array, fmt: Format, like: Tensor = None) -> Tensor:
        """An array that is in a format's carrier, on its device or on that of another tensor."""

    def normal(self, shape: Shape, fmt: Format, seed: int, scale: float, positive: bool) -> Array:
        """Drawn on its device, and given in the format's carrier."""

    def buffer(self, shape: Shape, fmt: Format, carried: Array | None) -> Buffer | None:
        """A contiguous one on its device, with these values or with poison. None if it is small enough for the host."""


def fits(narrow: Format, wide: Format) -> bool:
    """Whether each number of one format is a number of the other."""
    return narrow.precision <= wide.precision and narrow.max_exponent <= wide.max_exponent


def ordered_strides(shape: Shape, order: Sequence[int]) -> tuple[int, ...]:
    """The strides of a dense array whose axes lie in memory in this order."""
    strides, stride = [0] * len(shape), 1
    for axis in reversed(order):
        strides[axis] = stride
        stride *= max(shape[axis], 1)
    return tuple(strides)


def span(shape: Shape, strides: tuple[int, ...]) -> int:
    """The elements of memory from a tensor's first to its last."""
    last = sum((length - 1) * stride for length, stride in zip(shape, strides, strict=True))
    return last + 1 if all(shape) else 0
