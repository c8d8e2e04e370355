"""Seeing what torch's factories return, while `torch.empty` stays the object that it always was.

TorchScript, dynamo, `with torch.device(...)` and tensor subclasses all know a factory by its identity. So the wrapper
goes only to a lookup that is called on the spot, as in `torch.empty(...)`, and any other lookup gets the factory.
A dispatch or function mode would see more calls, but torch takes other code paths under one.
"""

import dis
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

import torch
from torch._C._dynamo import eval_frame

# Gets the factory's name and keywords, and a function that makes the call.
Observer = Callable[[str, dict[str, Any], Callable[[], Any]], Any]

_FUNCTIONS = ("empty", "empty_like", "empty_strided", "zeros", "zeros_like")
_METHODS = ("new_empty", "new_empty_strided", "new_zeros")


@contextmanager
def observed_factories(observer: Observer) -> Iterator[None]:
    """Within this, a call of a factory gives what `observer` returns."""
    namespace = vars(torch)
    taken = {name: namespace.pop(name) for name in (*_FUNCTIONS, "__getattr__")}
    methods = [name for name in _METHODS if name not in vars(torch.Tensor)]  # the others are the user's patches

    @_untraced
    def lookup(name: str) -> Any:
        if name not in _FUNCTIONS:
            return taken["__getattr__"](name)
        return _wrapped(name, taken[name], observer) if _calls_at_once(sys._getframe(1)) else taken[name]

    namespace.update(__getattr__=lookup, __dir__=lambda: [*namespace, *_FUNCTIONS])
    for name in methods:
        setattr(torch.Tensor, name, _Method(name, observer))
    try:
        yield
    finally:
        del namespace["__dir__"], namespace["__getattr__"]
        for name, value in taken.items():
            namespace.setdefault(name, value)
        for name in methods:
            delattr(torch.Tensor, name)


def _untraced(function: Callable[..., Any]) -> Any:
    """Dynamo would compile it, where it is called from the eager part of a compiled kernel."""
    skip = eval_frame._FrameAction.SKIP
    eval_frame.set_code_exec_strategy(function.__code__, eval_frame._FrameExecStrategy(skip, skip))
    return function


class _Method:
    def __init__(self, name: str, observer: Observer) -> None:
        self._name, self._observer = name, observer

    @_untraced
    def __get__(self, tensor: torch.Tensor | None, owner: type) -> Any:
        method = getattr(torch._C.TensorBase, self._name).__get__(tensor, owner)
        return _wrapped(self._name, method, self._observer) if _calls_at_once(sys._getframe(1)) else method


def _wrapped(name: str, factory: Callable[..., Any], observer: Observer) -> Callable[..., Any]:
    @_untraced
    def call(*args: Any, **kwargs: Any) -> Any:
        if torch.compiler.is_compiling():
            return factory(*args, **kwargs)
        return observer(name, kwargs, lambda: factory(*args, **kwargs))

    return call


def _calls_at_once(frame: FrameType) -> bool:
    return frame.f_lasti in _callee_lookups(frame.f_code)


@lru_cache(maxsize=4096)
def _callee_lookups(code: CodeType) -> frozenset[int]:
    """The offsets of the attribute lookups with which a call begins, in the source."""
    instructions = [each for each in dis.get_instructions(code) if _start(each)]
    calls = {_start(each) for each in instructions if each.opname.startswith("CALL")}
    lookups = (each for each in instructions if each.opname in ("LOAD_ATTR", "LOAD_METHOD"))
    return frozenset(each.offset for each in lookups if _start(each) in calls)


def _start(instruction: dis.Instruction) -> tuple[int | None, int] | None:
    place = instruction.positions
    return (place.lineno, place.col_offset) if place and place.col_offset is not None else None
