"""Giving each of a reference's tensors a float64 shadow, on which each operator is done again.

The reference itself only shows which operators it calls, and in which dtypes. So a cast never narrows the truth.
"""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

import torch

from optest.errors import OptestError, described
from optest.formats.elements import FORMATS, Format
from optest.ops.recording.describing import tensors_in
from optest.ops.traces import Arithmetic, Undefined
from optest.ops.tracing.primitives import EXACT, STEP
from optest.ops.tracing.recorder import Recorder
from optest.ops.tracing.schemas import Operator, schema_of
from optest.ops.tracing.tensors import PACKED, as_bytes, format_of, is_inexact, whole, widened, window, with_tensors
from optest.ops.tracing.watching import Watcher
from optest.ops.tracing.weights import PRODUCTS, Deferred, in_blocks, on_meta

_CASTS = ("_to_copy", "copy_")
_BYTES = {torch.uint8, PACKED}  # which share a shadow


class Shadows(Watcher):
    def __init__(self, arithmetic: Arithmetic, checks_indices: bool) -> None:
        super().__init__((), checks_indices=checks_indices)
        self.recorder = Recorder(arithmetic)
        self.reads_floats = False  # whether Python has seen a value that has a rounding error
        self._shadows = WeakKeyDictionary[Any, torch.Tensor]()
        self._deferred = WeakKeyDictionary[Any, Deferred]()  # which have no shadow yet
        self._taken = WeakSet[Any]()  # the storages of the shadows
        self._narrow = WeakKeyDictionary[Any, Format]()  # the storages that are 16-bit, or have such a copy
        on_gpu = torch.backends.cuda.matmul, torch.backends.cudnn.conv
        self._tf32 = [each.fp32_precision == "tf32" for each in on_gpu]

    def add_input(self, tensor: torch.Tensor, wide: torch.Tensor) -> None:
        self._own.add(tensor.untyped_storage())
        self._bind(tensor, self.recorder.add_input(wide, format_of(tensor.dtype)))

    def shadow(self, tensor: torch.Tensor) -> torch.Tensor:
        storage, dtype = tensor.untyped_storage(), widened(tensor.dtype)
        base, offset = self._shadows.get(storage), tensor.storage_offset()
        if base is None and storage in self._deferred:
            rows, offset = self._deferred[storage].rows_of(tensor)
            base = self._evaluated(rows)
        elif base is None and tensor in self._weights:
            return self.recorder.add_weight(as_bytes(tensor.detach()))
        elif base is None:
            base = self._bind(tensor, whole(as_bytes(tensor.detach())).to(dtype, copy=True))
        found = window(base, dtype, tensor.shape, tensor.stride(), offset)
        return found.conj() if tensor.is_conj() else found

    def defer(self, operator: Operator, args: Any, kwargs: Any, weight: torch.Tensor) -> None:
        self._deferred[weight.untyped_storage()] = Deferred(operator, args, kwargs, on_meta(weight))

    def _evaluated(self, made: Deferred) -> torch.Tensor:
        """On the way to another operator, whose dtype the recorder then gets back."""
        recorder, shadows, outer = self.recorder, with_tensors(made.args, self.shadow), self.recorder.format
        recorder.format = format_of(made.result.dtype)
        wide = recorder.store(self._laid_out(self._redone(made.operator, shadows, made.kwargs), made.result))
        recorder.format = outer
        return wide

    def _before_writing(self, tensor: torch.Tensor) -> None:
        written = tensor.untyped_storage()
        for storage, made in list(self._deferred.items()):
            if storage is written or made.reads(written):
                self._shadows[storage] = wide = self._evaluated(made)
                self._taken.add(wide.untyped_storage())
                del self._deferred[storage]
        super()._before_writing(tensor)

    def begin_backward(self) -> None:
        """What is still alive is what autograd has saved."""
        self.recorder.in_backward = True
        for storage, fmt in list(self._narrow.items()):
            if storage in self._shadows:  # a weight has none
                self.recorder.save(whole(self._shadows[storage]), fmt)

    def call(self, operator: Operator, args: Any, kwargs: Any, operands: Any, written: Any) -> Any:
        name, recorder = schema_of(operator).name, self.recorder
        if name == "_local_scalar_dense":
            return self._number(args[0])
        if operator is torch.ops.aten.view.dtype and args[0].dtype != args[1] and {args[0].dtype, args[1]} != _BYTES:
            return self._reinterpreted(*args)
        if operator.is_view or name == "_unsafe_view" or torch.Tag.inplace_view in operator.tags:
            return operator(*args, **kwargs)
        for each in written:  # a caller's tensor gets its shadow before it changes
            self.shadow(each)
        returned = operator(*args, **kwargs)
        results = written or list(tensors_in(returned))
        if not results:
            recorder.is_dynamic |= not all(recorder.contents(self.shadow(each)).is_constant for each in operands)
            return returned
        self._choose_format(name, [*results, *operands])
        # There is nothing to redo, and some float64 kernels crash on it. Any further results are for the backward.
        is_empty = not any(each.numel() for each in (results if "backward" in name else results[:1]))
        if is_empty and not (written or "softmax" in name or isinstance(returned, list)):
            return returned
        if name in PRODUCTS and operator._overloadname == "default" and any(at in self._weights for at in args[-2:]):
            return self._paired(name, returned, self._product(operator, args, kwargs))
        shadows = with_tensors([args, list(kwargs.values())], self.shadow)
        source = operands[-1] if name in _CASTS else None
        if source is not None and _quantises(source, results[0].dtype):
            wide = self._quantised(self.shadow(source), results[0].dtype)
            wide = recorder.write(shadows[0][0], wide) if written else wide
        else:
            wide = self._redone(operator, shadows[0], dict(zip(kwargs, shadows[1], strict=True)))
        for each in written:
            self._settle(each, self.shadow(each), is_stored=True)
        if source is not None and source.is_floating_point() and results[0].dtype in (torch.float16, torch.bfloat16):
            self._narrow[source.untyped_storage()] = format_of(results[0].dtype)
        return returned if written and name != "native_batch_norm" else self._paired(name, returned, wide)

    def _product(self, operator: Operator, args: Any, kwargs: Any) -> torch.Tensor:
        """With a weight, of which one block at a time is in float64."""
        axis, blocks = in_blocks(args, is_left=args[-1] not in self._weights)
        parts = []
        for block in blocks:
            parts.append(self._redone(operator, with_tensors(block, self.shadow), kwargs))
            self.recorder.contents(parts[-1]).product = None  # which would keep its factors
        return parts[0] if len(parts) == 1 else self._redone(torch.ops.aten.cat.default, [parts, axis], {})

    def _redone(self, operator: Operator, args: Any, kwargs: Any) -> Any:
        try:
            return self.recorder.apply(operator, args, kwargs)
        except OptestError:
            raise
        except Exception as error:  # the operator itself has just taken these arguments
            cause = described(error).partition("\n")[0][:200]
            raise Undefined(
                f"the reference's {schema_of(operator).name} cannot be redone in float64 ({cause})"
            ) from error

    def _choose_format(self, name: str, tensors: Sequence[torch.Tensor]) -> None:
        first = next(filter(is_inexact, tensors), None)
        self.recorder.format = FORMATS["float64"] if first is None else format_of(first.dtype).real
        is_single = first is not None and first.is_cuda and first.dtype == torch.float32
        self.recorder.tf32 = is_single and self._tf32["conv" in name]

    def _paired(self, name: str, returned: Any, wide: Any, is_stored: bool = True) -> Any:
        """Further results are statistics, which a kernel keeps in float32, unless all are gradients or one list."""
        if isinstance(returned, tuple | list):
            alike = isinstance(returned, list) or "backward" in name
            pairs = enumerate(zip(returned, wide, strict=True))
            return type(returned)(self._paired(name, own, each, alike or not at) for at, (own, each) in pairs)
        if not isinstance(returned, torch.Tensor) or wide is None or returned.untyped_storage() in self._shadows:
            return returned
        if returned.shape != wide.shape:
            if returned.numel() != wide.numel() and is_inexact(returned) and not self.recorder.is_dynamic:
                return returned  # a statistic that this device leaves empty
            if returned.numel() != wide.numel():
                returned = wide.to(returned.dtype, copy=True)
            wide = wide.reshape(returned.shape) if wide.is_contiguous() else self._copy(wide, None).view(returned.shape)
        self._settle(returned, self._bind(returned, self._laid_out(wide, returned)), is_stored)
        return returned

    def _laid_out(self, wide: torch.Tensor, like: torch.Tensor) -> torch.Tensor:
        """In a storage of its own, in which each element lies where it does in `like`."""
        same = wide.stride() == like.stride() and wide.storage_offset() == like.storage_offset() and not wide.is_conj()
        is_fit = same and wide.dtype == widened(like.dtype) and wide.untyped_storage() not in self._taken
        return wide if is_fit else self._copy(wide, like)

    def _bind(self, tensor: torch.Tensor, wide: torch.Tensor) -> torch.Tensor:
        self._shadows[tensor.untyped_storage()] = wide
        self._taken.add(wide.untyped_storage())
        return wide

    def _copy(self, wide: torch.Tensor, like: torch.Tensor | None) -> torch.Tensor:
        if like is None:
            return self.recorder.record(EXACT, torch.clone, wide, memory_format=torch.contiguous_format)
        dtype, size = widened(like.dtype), like.untyped_storage().nbytes() // like.element_size()
        place = like.shape, like.stride(), like.storage_offset()
        return self.recorder.record(
            EXACT, lambda each: each.new_zeros(size, dtype=dtype).as_strided(*place).copy_(each), wide
        )

    def _settle(self, tensor: torch.Tensor, wide: torch.Tensor, is_stored: bool) -> None:
        if not is_inexact(tensor):
            if not self.recorder.contents(wide).is_constant:
                as_bytes(tensor).copy_(wide)  # so that the reference goes on as float64 has decided
        elif is_stored:
            self.recorder.store(wide, fmt := format_of(tensor.dtype).real)
            if fmt.computed_in:
                self._narrow[tensor.untyped_storage()] = fmt

    def _number(self, tensor: torch.Tensor) -> Any:
        wide = self.shadow(tensor)
        found = self.recorder.contents(wide)
        self.recorder.is_dynamic |= not found.is_constant
        self.reads_floats |= is_inexact(tensor) and not found.is_constant
        return wide.item()

    def _quantised(self, wide: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
        """A cast to an integer, or to 8 bits or fewer, is a part of the op."""
        if not dtype.is_floating_point and dtype != torch.bool:
            limits = torch.iinfo(dtype)
            if not ((wide > limits.min - 1.0) & (wide < limits.max + 1.0)).all():
                raise Undefined("the reference casts a value to an integer dtype that cannot hold it")
        return self.recorder.record(STEP, lambda each: each.to(dtype).to(widened(dtype)), wide)

    def _reinterpreted(self, tensor: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
        """The bits of a number are a step, and no longer a view of it."""
        own = tensor.dtype
        wide = self.recorder.record(
            STEP, lambda each: each.to(own, copy=True).view(dtype).to(widened(dtype)), self.shadow(tensor)
        )
        returned = wide.to(dtype, copy=True)
        self._bind(returned, wide)
        return returned


def _quantises(source: torch.Tensor, dtype: torch.dtype) -> bool:
    if source.dtype == dtype or dtype.is_complex or source.is_complex():
        return False
    return dtype.itemsize == 1 if dtype.is_floating_point else source.is_floating_point()
