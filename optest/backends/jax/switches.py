"""JAX's settings, to carry from one process to another."""

import enum
from collections.abc import Mapping
from typing import Any

import jax


def read() -> dict[str, Any]:
    """As they stand in this thread, so that a context manager's count too."""
    plain = int | float | str | enum.Enum | None
    return {name: value for name, value in jax.config.values.items() if isinstance(value, plain)}


def write(wanted: Mapping[str, Any]) -> None:
    present = read()
    for name in wanted.keys() & present.keys():
        if present[name] != wanted[name]:
            jax.config.update(name, wanted[name])
