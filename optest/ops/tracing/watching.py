"""Calling a reference as it is written, while noting what it does and keeping it from doing harm."""

import math
import sys
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import cycle, zip_longest
from typing import Any
from weakref import WeakSet

import torch
from torch._C import DispatchKey
from torch._ops import HigherOrderOperator

from optest.ops.deadlines import require_time_left
from optest.ops.recording.describing import tensors_in
from optest.ops.traces import OutsideDomain, TooLarge
from optest.ops.tracing.draws import without_chance
from optest.ops.tracing.recorder import Mode, no_rule
from optest.ops.tracing.schemas import ASSERTING, Operator, Schema, by_name, for_a_trial, schema_of, written_by
from optest.ops.tracing.tensors import whole, with_tensors
from optest.ops.tracing.weights import PRODUCTS, Weights

_OPERATOR_WORK = 10_000  # calling an operator takes as long as working on so many elements
_PRODUCTS_PER_ELEMENT = 16  # and an element as long as so many multiplications in a matrix product
_WIDE_BYTES = 8


class Watcher(Mode):
    """For one call, and its backward."""

    supports_higher_order_operators = True

    def __init__(
        self,
        given: Sequence[torch.Tensor],
        most_work: float = math.inf,
        most_bytes: float = math.inf,
        checks_indices: bool = True,
    ) -> None:
        super().__init__()
        self._most_work, self._most_bytes, self._checks_indices = most_work, most_bytes, checks_indices
        self.bytes = float(_WIDE_BYTES * sum(each.numel() for each in given))  # in float64, but for weights
        self.work = 0.0  # in elements
        self.largest = 0  # the elements of the largest tensor that it made
        self.clashes = False  # whether it wrote twice to one element, in an order that is not defined
        self.operators: set[str] = set()
        self._own = WeakSet(each.untyped_storage() for each in given)
        self._read, self._written = WeakSet[Any](), WeakSet[Any]()
        self._weights = Weights(self._own, self._written)
        self._borrowed: dict[Any, tuple[torch.Tensor, torch.Tensor]] = {}  # the caller's storages, and their values

    def has_read(self, tensor: torch.Tensor) -> bool:
        return tensor.untyped_storage() in self._read

    def has_written(self, tensor: torch.Tensor) -> bool:
        return tensor.untyped_storage() in self._written

    def __torch_dispatch__(self, operator: Operator, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        require_time_left()
        if isinstance(operator, HigherOrderOperator):
            return self._spelled_out(operator, args, kwargs or {})
        kwargs, schema = kwargs or {}, schema_of(operator)
        if schema.is_random:
            with self:
                return without_chance(schema.name, by_name(schema, args, kwargs))()
        operands, written = list(tensors_in([*args, *kwargs.values()])), written_by(schema, args, kwargs)
        for each in written:
            self._before_writing(each)
        if schema.name in ASSERTING:
            self._check_indices(operator, schema, args, kwargs, operands)
        is_weight = self._weights.derives(schema.name, operands, kwargs)
        if min(self._most_work, self._most_bytes) < math.inf:
            size, work = _foreseen(operator, schema, args, kwargs, operands)
            if work > self._most_work:
                raise OutsideDomain("the call is too much work")
            if self.bytes + _WIDE_BYTES * size > self._most_bytes and not is_weight:
                raise TooLarge(self.bytes + _WIDE_BYTES * size)
        if is_weight:
            self._weights.add(returned := operator(*args, **kwargs))
            self.defer(operator, args, kwargs, returned)
        else:
            returned = self.call(operator, args, kwargs, operands, written)
        if not operator.is_view:
            self.operators.add(schema.name)
            known = {each.untyped_storage() for each in operands}
            self._read.update(known)
            results = list(tensors_in(returned))
            made = [each for each in results if each.untyped_storage() not in known]
            self._own.update(each.untyped_storage() for each in made)
            self.bytes += 0 if is_weight else _WIDE_BYTES * sum(each.numel() for each in made)
            self.largest = max([self.largest, *(each.numel() for each in results)])
            self.work += _work(schema, operands, results)
            if self.work > self._most_work:
                raise OutsideDomain("the call is too much work")
        return returned

    def _spelled_out(self, operator: Operator, args: Any, kwargs: Any) -> Any:
        """Of the operators that take functions, only these have an eager form that runs under a mode."""
        if not operator.name().startswith("flex_attention"):
            raise no_rule(operator.name())
        with self:
            return operator.py_kernels[DispatchKey.CompositeExplicitAutograd](*args, **kwargs)

    def call(self, operator: Operator, args: Any, kwargs: Any, operands: Any, written: Any) -> Any:
        return operator(*args, **kwargs)

    def defer(self, operator: Operator, args: Any, kwargs: Any, weight: torch.Tensor) -> None:
        """In place of `call`, once an operator has made a weight."""

    def _before_writing(self, tensor: torch.Tensor) -> None:
        self._written.add(storage := tensor.untyped_storage())
        if storage not in self._own and storage not in self._borrowed:
            self._borrowed[storage] = whole(tensor), whole(tensor).clone()

    def _check_indices(self, operator: Operator, schema: Schema, args: Any, kwargs: Any, operands: Any) -> None:
        if self._checks_indices and any(each.is_cuda for each in operands):
            copies = with_tensors([args, list(kwargs.values())], partial(for_a_trial, schema.name))
            operator(*copies[0], **dict(zip(kwargs, copies[1], strict=True)))
        self.clashes = self.clashes or _clashes(schema.name.strip("_"), by_name(schema, args, kwargs))

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Afterwards, any tensor of the caller's that the reference wrote into is as it was."""
        with ExitStack() as stack:
            if "torch._dynamo" in sys.modules:
                stack.enter_context(torch.compiler.set_stance("force_eager"))
            stack.enter_context(warnings.catch_warnings(action="ignore"))
            stack.enter_context(torch.autograd.set_multithreading_enabled(False))
            stack.callback(self._give_back)
            stack.callback(torch.clear_autocast_cache)
            with self:
                yield

    def _give_back(self) -> None:
        while self._borrowed:
            target, values = self._borrowed.popitem()[1]
            target.copy_(values)


def _foreseen(
    operator: Operator, schema: Schema, args: Any, kwargs: Any, operands: Sequence[torch.Tensor]
) -> tuple[float, float]:
    """The elements and the work of an operator, before it runs. One alone can take the square of a long length."""
    if operator.is_view:
        return 0, 0
    if schema.name in PRODUCTS:
        left, right = operands[-2:]
        size = left.shape[:-1].numel() * right.shape[-1]
        return size, size * (1 + left.shape[-1] / _PRODUCTS_PER_ELEMENT)
    if schema.name == "convolution" and not args[6]:  # a transposed one's padding only crops
        x, weight, _, stride, padding = args[:5]
        axes = zip(x.shape[2:], weight.shape[2:], cycle(stride), cycle(padding))
        places = math.prod(max(length + 2 * pad - taps, 0) // max(step, 1) + 1 for length, taps, step, pad in axes)
        return len(x) * places * len(weight), len(x) * places * weight.numel() / _PRODUCTS_PER_ELEMENT
    if torch.Tag.pointwise in operator.tags:
        size = math.prod(max(axis) for axis in zip_longest(*(each.shape[::-1] for each in operands), fillvalue=1))
        return size, size
    arguments = by_name(schema, args, kwargs)
    shape = [arguments["n"], arguments.get("m", arguments["n"])] if schema.name == "eye" else arguments.get("size")
    size = max([math.prod(shape or ()), *(each.numel() for each in operands)])
    return size, size


def _work(schema: Schema, operands: Sequence[torch.Tensor], results: Sequence[torch.Tensor]) -> float:
    work = _OPERATOR_WORK + max((each.numel() for each in (*operands, *results)), default=0)
    if schema.name in PRODUCTS:
        return work + results[0].numel() * operands[-2].shape[-1] / _PRODUCTS_PER_ELEMENT
    if schema.name == "convolution":
        return work + results[0].numel() * operands[1].shape[1:].numel() / _PRODUCTS_PER_ELEMENT
    return work


def _clashes(name: str, arguments: Mapping[str, Any]) -> bool:
    if arguments.get("accumulate") or arguments.get("reduce"):
        return False
    target = arguments["self"] if name in ("index_put", "index_put_impl", "index_copy", "scatter") else None
    values = arguments.get("values", arguments.get("source", arguments.get("src")))
    if target is None or values is None or values.numel() < 2:
        return False
    places = torch.arange(target.numel(), device=target.device).view(target.shape)
    if name == "scatter":
        reached = places.gather(arguments["dim"], arguments["index"])
    elif name == "index_copy":
        reached = places.index_select(arguments["dim"], arguments["index"])
    else:
        reached = torch.ops.aten.index(places, arguments["indices"])
    return reached.unique().numel() < reached.numel()
