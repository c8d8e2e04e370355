"""Seeing into the functions that are a whole layer, or a whole backward pass, and not one op."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any

import torch
from torch.overrides import _get_current_function_mode_stack, _pop_mode_temporarily
from torch.utils._python_dispatch import TorchDispatchMode

from .signatures import Function

_LAYERS = (torch.nn.functional.multi_head_attention_forward,)
_BACKWARDS = (torch.Tensor.backward, torch.autograd.backward, torch.autograd.grad)
_FUSED_LAYERS = (torch._transformer_encoder_layer_fwd, torch._native_multi_head_attention)
_WITH_FAST_PATHS = ("torch.nn.modules.activation", "torch.nn.modules.transformer")
_NO_OVERRIDES = {f"has_torch_function{kind}": lambda *_: False for kind in ("", "_unary", "_variadic")}

Observer = Callable[[Function, Sequence[Any], Mapping[str, Any]], Any]


def opened(function: Any, types: Sequence[type]) -> Function | None:
    """A copy of `function` that runs its body where it would hand the whole call to a mode."""
    # A default device is a mode too, and it is off during a backward pass.
    wanted = function in _LAYERS or (function in _BACKWARDS and not _get_current_function_mode_stack())
    if not wanted or any(each is not torch.Tensor for each in types):
        return None
    function.__globals__.setdefault("__warningregistry__", {})  # shared, or a warning would come with every call
    copy = FunctionType(
        function.__code__, function.__globals__ | _NO_OVERRIDES, None, function.__defaults__, function.__closure__
    )
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


def runs_program(function: Any) -> bool:
    """Whether the function calls back into the program, as a backward pass does with its hooks."""
    return function in _BACKWARDS


def keep_fast_paths(recorder: Any) -> None:
    """In inference, torch's transformer layers leave their fused path under any mode, and their results change.

    So the recorder hides from their test for one. Everything else, such as a compiler, gets the real test.
    """
    real = torch.overrides.has_torch_function

    def without_recorder(tensors: Sequence[Any]) -> bool:
        if _get_current_function_mode_stack() != [recorder]:
            return real(tensors)
        with _pop_mode_temporarily():
            return real(tensors)

    class Overrides(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            found = super().__getattribute__(name)
            asker = sys._getframe().f_back
            is_layer = found is real and asker and asker.f_globals.get("__name__") in _WITH_FAST_PATHS
            return without_recorder if is_layer else found

    torch.overrides.__class__ = Overrides


def is_fused(function: Any) -> bool:
    return function in _FUSED_LAYERS


def observe_parts(function: Function, args: Sequence[Any], kwargs: Mapping[str, Any], observer: Observer) -> None:
    """Run a fused layer on the side, with `observer` making each call inside it. It has no effects to repeat."""

    class Parts(TorchDispatchMode):
        def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
            if not is_fused(getattr(torch, func.overloadpacket.__name__, None)):
                return observer(func, args, kwargs or {})
            keys = torch._C._dispatch_keys(args[0]) & torch._C._dispatch_keyset_full_after(torch._C.DispatchKey.Python)
            with self:
                return func.redispatch(keys, *args, **(kwargs or {}))

    with suppress(Exception), Parts():
        function(*args, **kwargs)
