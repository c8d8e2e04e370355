"""Where a program can read a tensor without the recorder seeing it. Each such place counts as a readout."""

import functools
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import torch
from torch.overrides import TorchFunctionMode, _get_current_function_mode_stack, _pop_mode, _push_mode
from torch.utils._python_dispatch import _get_current_dispatch_mode_stack

from .callers import call_as_caller
from .readouts import Readouts
from .signatures import Function
from .startup import AfterImport

# These ask no mode. They share a tensor's memory, or run code that can return its elements as numbers.
_UNANNOUNCED = (
    *("from_numpy", "frombuffer", "to_dlpack", "utils.dlpack.to_dlpack", "_C._from_dlpack"),
    *("_C.ScriptFunction.__call__", "_C.ScriptMethod.__call__"),
    *("_C.LiteScriptModule.forward", "_C.LiteScriptModule.run_method"),
    *("_C._aoti.AOTIModelPackageLoader.run", "_C._aoti.AOTIModelPackageLoader.boxed_run"),
)
_CONVERSIONS = ("as_tensor", "asarray")
_DYNAMO = "torch._dynamo.eval_frame"


def borrows_memory(tensors: Iterable[torch.Tensor]) -> bool:
    """torch cannot resize memory that something else owns, such as the array in `torch.Tensor(array)`."""
    with torch._C.DisableTorchFunction():
        for each in tensors:
            with suppress(Exception):  # a sparse or batched tensor has no storage
                if not each.untyped_storage().resizable():
                    return True
    return False


def hides_reads(function: Function, arguments: Sequence[Any], tensors: Sequence[torch.Tensor]) -> bool:
    """Whether a call takes an array, or may run the program's own Python. The recorder is off inside a call."""
    name = getattr(function, "__name__", "")
    others = [each for each in arguments if not isinstance(each, torch.Tensor | type)]
    if name in _CONVERSIONS and any(hasattr(type(each), "__array__") for each in others):
        return True
    if not name.startswith("register_") and any(map(callable, others)):  # a hook runs later, where it is seen
        return True
    saved_hooks = getattr(torch._C._autograd, "_top_saved_tensors_default_hooks", lambda _: None)(True) or ()
    handlers = [*map(type, tensors), *map(type, _get_current_dispatch_mode_stack()), *saved_hooks]
    return not all(map(is_torchs, handlers)) or borrows_memory(tensors)


def is_torchs(code: Any) -> bool:
    return str(getattr(code, "__module__", "")).partition(".")[0] == "torch"


def has_python_kernel(function: Function) -> bool:
    """Whether this is a custom op whose body can keep what it reads. One in C++ can only return it."""
    packet = getattr(function, "overloadpacket", function)
    return isinstance(packet, torch._ops.OpOverloadPacket) and _has_python_kernel(packet._qualified_op_name)


@functools.cache
def _has_python_kernel(op: str) -> bool:
    namespace, name = op.split("::")
    registered = (each.split("/") for each in list(torch.library._impls))
    return namespace not in ("aten", "prims") and any(
        (owner, overload.partition(".")[0]) == (namespace, name) and key != "Meta"
        for owner, overload, key in registered
    )


def watch_unannounced(readouts: Readouts) -> None:
    for path in _UNANNOUNCED:
        *owners, name = path.split(".")
        with suppress(AttributeError):  # not in this version of torch
            owner = functools.reduce(getattr, owners, torch)
            setattr(owner, name, _noting(getattr(owner, name), readouts, path))


def _noting(function: Function, readouts: Readouts, path: str) -> Function:
    @functools.wraps(function)
    def noting(*args: Any, **kwargs: Any) -> Any:
        if torch.compiler.is_dynamo_compiling():
            return function(*args, **kwargs)
        readouts.note()
        return call_as_caller(function, args, kwargs)

    noting.__module__, noting.__qualname__ = "torch", path  # where pickle finds it
    return noting


def avoid_compiled_code(recorder: TorchFunctionMode, readouts: Readouts) -> None:
    """Take the recorder off while a function of `torch.compile` runs.

    Dynamo would compile the recorder's frames with the program's, and reuse one op's frame for another op.
    """

    def leave() -> Callable[[], None]:
        dynamo = sys.modules[_DYNAMO]
        stance = getattr(dynamo, "_stance", None)  # older versions have none
        if dynamo.config.disable or (stance and stance.stance == "force_eager"):
            return lambda: None
        readouts.note()
        modes = _get_current_function_mode_stack()
        if recorder not in modes:
            return lambda: None
        _set_modes([each for each in modes if each is not recorder])
        return lambda: come_back(above=len(modes) - 1 - modes.index(recorder))

    def come_back(above: int) -> None:
        modes = _get_current_function_mode_stack()
        at = max(len(modes) - above, 0)  # from the top, as `set_default_device` adds its mode at the bottom
        _set_modes([*modes[:at], recorder, *modes[at:]])

    def install() -> None:
        dynamo = sys.modules[_DYNAMO]
        with suppress(AttributeError):  # after a graph break, Dynamo would try to compile the stand-ins too
            skip = dynamo.FrameAction.SKIP
            dynamo.set_code_exec_strategy(_noting(len, readouts, "").__code__, dynamo.FrameExecStrategy(skip, skip))
        context = dynamo.OptimizeContext
        initialise = context.__init__

        @functools.wraps(initialise)
        def with_hook(self: Any, *args: Any, **kwargs: Any) -> None:
            initialise(self, *args, **kwargs)
            self.enter_exit_hooks.append(leave)

        context.__init__ = with_hook

    AfterImport.run(_DYNAMO, install)  # importing Dynamo takes seconds, and many programs never do


def _set_modes(modes: Sequence[TorchFunctionMode]) -> None:
    while torch._C._len_torch_function_stack():
        _pop_mode()
    for each in modes:
        _push_mode(each)
