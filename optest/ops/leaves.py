"""Tensors are keyed by *leaf*: a name such as `x`, or `xs[1]` for a member of a list."""

from collections.abc import Mapping, Sequence
from typing import Any


def owner(leaf: str) -> str:
    """The input or output that a leaf belongs to."""
    return leaf.partition("[")[0]


def nested(leaves: Mapping[str, Any]) -> dict[str, Any]:
    """Values by name, with the members of each list put together."""
    named: dict[str, Any] = {}
    for leaf, value in leaves.items():
        if leaf.endswith("]"):
            named.setdefault(owner(leaf), []).append(value)
        else:
            named[leaf] = value
    return named


def flattened(names: Sequence[str], returned: Any) -> dict[str, Any]:
    """Values by leaf, from what a function returned for `names`."""
    if len(names) > 1 and not (isinstance(returned, list | tuple) and len(returned) == len(names)):
        count = f"{len(returned)} values" if isinstance(returned, list | tuple) else "one value"
        raise ValueError(f"returned {count} where {len(names)} were expected: {', '.join(names)}")
    leaves: dict[str, Any] = {}
    for name, value in zip(names, returned if len(names) > 1 else [returned], strict=True):
        if isinstance(value, list | tuple):
            leaves |= {f"{name}[{index}]": member for index, member in enumerate(value)}
        else:
            leaves[name] = value
    return leaves
