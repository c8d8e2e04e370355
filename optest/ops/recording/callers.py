"""Keeping the recorder out of warnings, which Python shows, filters and counts by the line that made the call."""

import sys
from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

from .signatures import Function

_CALL = (lambda function, args, kwargs: function(*args, **kwargs)).__code__


def call_as_caller(function: Function, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
    """Call `function` from a frame with the file, line and module of the one that asked for it."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    # A function in Python has handed itself over by way of this one.
    if frame.f_code.co_name == "handle_torch_function" and frame.f_back and frame.f_back.f_back:
        frame = frame.f_back.f_back
    code = _placed(frame.f_code.co_filename, frame.f_code.co_name, frame.f_lineno or 0)
    return FunctionType(code, frame.f_globals)(function, args, kwargs)


@lru_cache(maxsize=4096)
def _placed(file: str, name: str, line: int) -> CodeType:
    return _CALL.replace(co_filename=file, co_name=name, co_firstlineno=line)
