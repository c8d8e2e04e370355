"""Seeing each call of a torch function, in every thread, without changing what it does."""

import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from . import blind_spots, insides
from .callers import call_as_caller
from .describing import Scribe, described_tensor, tensors_in
from .journal import Journal
from .readouts import is_readout
from .signatures import Function

# These give a tensor, or change one, and compute nothing.
_BOOKKEEPING = frozenset(
    (
        *("__get__", "__set__", "__deepcopy__", "detach", "detach_", "requires_grad_"),
        *("share_memory_", "pin_memory", "as_subclass", "set_"),
    )
)


class Recorder(TorchFunctionMode):
    def __init__(self, scribe: Scribe) -> None:
        super().__init__()
        self.scribe = scribe

    def __torch_function__(
        self, func: Function, types: Sequence[type], args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        readouts = self.scribe.readouts
        # A compiler or a tracer would take the recorder's own steps for the program's.
        if torch.compiler.is_dynamo_compiling():
            return func(*args, **kwargs)
        if torch.compiler.is_compiling() or torch._C._get_tracing_state():
            readouts.note()
            return func(*args, **kwargs)
        reads, arguments = is_readout(func), [*args, *kwargs.values()]
        if reads or (not readouts.happened and blind_spots.hides_reads(func, arguments, list(tensors_in(arguments)))):
            readouts.note()
        if reads or getattr(func, "__name__", "") in _BOOKKEEPING:
            return call_as_caller(func, args, kwargs)
        if opened := insides.opened(func, types):
            with self:
                return opened(*args, **kwargs)
        if insides.runs_program(func):
            readouts.note()
        if blind_spots.has_python_kernel(func):
            try:
                return self.call(func, args, kwargs)
            finally:
                readouts.note()  # afterwards, as its own arguments came before whatever it read
        if not insides.is_fused(func):
            return self.call(func, args, kwargs)
        insides.observe_parts(func, args, kwargs, self.call)
        return call_as_caller(func, args, kwargs)

    def call(self, function: Function, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        """Only what the function itself raises is raised, and then it is not recorded."""
        before = None
        with suppress(Exception), torch._C.DisableTorchFunction():
            before = {id(each): described_tensor(each) for each in tensors_in([args, *kwargs.values()])}
        result = call_as_caller(function, args, kwargs)
        if (before != {} and is_readout(function, result)) or (
            not before and blind_spots.borrows_memory(tensors_in(result))
        ):
            self.scribe.readouts.note()
        with suppress(OSError), torch._C.DisableTorchFunction():
            try:
                results = list(tensors_in(result))
                if before is None:
                    self.scribe.journal.lose()
                elif _computed(function, args, bool(before), result, results):
                    self.scribe.write(function, args, kwargs, before, results)
            except Exception:
                self.scribe.journal.lose()
        return result


def _computed(function: Function, args: Sequence[Any], has_tensors: bool, result: Any, results: list[Any]) -> bool:
    """Whether the call was an op, and not a question about a tensor or a conversion that was not needed."""
    name = function.__name__
    if result is None:
        writes = name == "__setitem__" or (name.endswith("_") and not name.endswith("__"))
        return has_tensors and (writes or hasattr(function, "_op"))
    if isinstance(result, bool):
        return len(list(tensors_in(args))) > 1 and not name.startswith(("_", "is_"))
    if args and result is args[0] and not name.endswith("_") and type(function) is type(torch.Tensor.to):
        return False
    return bool(results) and not any(each.is_meta or type(each).__name__ == "FakeTensor" for each in results)


class _ThreadMode:
    """Holds the recorder on a thread's stack of modes. Left there, it can abort a process that is exiting."""

    def __init__(self, recorder: Recorder) -> None:
        self._thread = threading.get_ident()
        recorder.__enter__()

    def __del__(self) -> None:
        if not sys.is_finalizing() and threading.get_ident() == self._thread:
            while torch._C._len_torch_function_stack():
                torch._C._pop_torch_function_stack()


_HELD = threading.local()


def watch(folder: str) -> None:
    """Record the calls of this thread, and of those that start later, in a journal in `folder`."""
    recorder = Recorder(Scribe(Journal(folder)))
    insides.keep_fast_paths(recorder)
    blind_spots.watch_unannounced(recorder.scribe.readouts)
    blind_spots.avoid_compiled_code(recorder, recorder.scribe.readouts)
    if threading.active_count() > 1:  # a thread that is already running cannot be watched
        recorder.scribe.readouts.note()
    profile = threading.getprofile()

    def on_new_thread(*event: Any) -> None:
        sys.setprofile(profile)
        _HELD.mode = _ThreadMode(recorder)

    threading.setprofile(on_new_thread)  # the one hook that runs first in every thread
    _HELD.mode = _ThreadMode(recorder)
