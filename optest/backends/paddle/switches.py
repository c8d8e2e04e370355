"""Paddle's settings, to carry from one process to another."""

from collections.abc import Mapping
from typing import Any

import paddle

_DTYPE, _AMP = "default dtype", "automatic mixed precision"


def read() -> dict[str, Any]:
    flags = paddle.base.core.globals()
    found = {name: flags[name] for name in flags.keys() if flags.is_public(name)}  # noqa: SIM118 - it is no dict
    return found | {_DTYPE: paddle.get_default_dtype(), _AMP: str(paddle.base.core._get_amp_attrs()._amp_level)}


def write(wanted: Mapping[str, Any]) -> None:
    """Mixed precision can only be compared."""
    present = read()
    paddle.set_default_dtype(wanted[_DTYPE])
    paddle.set_flags({name: value for name, value in wanted.items() if name[:6] == "FLAGS_" and value != present[name]})
