"""The parameters and buffers of modules: pairing the kernel's with the reference's, and giving them new values."""

import copy
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from optest.errors import OptestError, described, unknown

# Where a kernel's tensor gets its values: the name of one of the reference's, or a function of them all by name.
Source = str | Callable[[Mapping[str, Tensor]], Tensor]
_MOST_NAMES = 4


def module_of(function: Any) -> nn.Module | None:
    """A module itself, or the one behind a method or a `partial`."""
    if isinstance(function, partial):
        return module_of(function.func)
    owner = getattr(function, "__self__", function)
    return owner if isinstance(owner, nn.Module) else None


def state_of(function: Any) -> dict[str, Tensor]:
    """Its parameters and persistent buffers. Other buffers are derived, and not for a caller to set."""
    if (module := module_of(function)) is None:
        return {}
    found: dict[str, Tensor | None] = {}
    for prefix, part in module.named_modules(remove_duplicate=False):
        kept = (each for each in part._buffers.items() if each[0] not in part._non_persistent_buffers_set)
        found |= {f"{prefix}.{name}".lstrip("."): each for name, each in (*part._parameters.items(), *kept)}
    return {name: each for name, each in found.items() if each is not None}


def plain_name(name: str) -> str:
    """Without the step that `torch.compile` adds."""
    return name.replace("_orig_mod.", "")


def paired(kernel: Any, reference: Any, renamed: Mapping[str, Source]) -> dict[str, Source]:
    """For each of the kernel's tensors that has a counterpart. `renamed` may also map the names of submodules."""
    own, theirs = state_of(kernel), {plain_name(name): each for name, each in state_of(reference).items()}
    for name in renamed:
        if not any(f"{plain_name(each)}.".startswith(f"{name}.") for each in own):
            raise OptestError(f"parameters: {unknown('name in the kernel', name, map(plain_name, own))}")
    if module_of(kernel) is None or module_of(reference) is None:
        return {}
    sources = {name: _source(plain_name(name), renamed) for name in own}
    sources = {name: each for name, each in sources.items() if callable(each) or each in theirs}
    for name, source in sources.items():
        if (shape := _shape(name, source, theirs)) != own[name].shape:
            cause = f"the kernel's {plain_name(name)} has shape {list(own[name].shape)}, and its source {list(shape)}"
            raise OptestError(f"{cause}; {_ADVICE}")
    alone = {plain_name(name): each for name, each in own.items() if name not in sources}
    used = {*theirs} if any(map(callable, sources.values())) else {*sources.values()}
    unused = {name: each for name, each in theirs.items() if name not in used}
    # A buffer that only one side has is a table or a cache. If both have some, they may be one under two names.
    kinds = [
        {isinstance(each, nn.Parameter) for each in side.values() if each.is_floating_point()}
        for side in (alone, unused)
    ]
    if True in (*kinds[0], *kinds[1]) or all(kinds):
        causes = [
            f"the {side} has no {_some([*names])}"
            for side, names in (("reference", alone), ("kernel", unused))
            if names
        ]
        raise OptestError(f"{', while '.join(causes)}; {_ADVICE}")
    return sources


_ADVICE = (
    "map the kernel's names to the reference's, as in parameters={'w': 'linear.weight'}, or to a function of all of "
    "them, as in {'qk': lambda p: torch.cat([p['q.weight'], p['k.weight']])}"
)


def _some(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMES]) + f" and {len(names) - _MOST_NAMES} more" * (len(names) > _MOST_NAMES)


def _source(name: str, renamed: Mapping[str, Source]) -> Source:
    for prefix in sorted(renamed, key=len, reverse=True):
        if f"{name}.".startswith(f"{prefix}."):
            target = renamed[prefix]
            return target if callable(target) else f"{target}{name.removeprefix(prefix)}".lstrip(".")
    return name


def value_of(source: Source, state: Mapping[str, Tensor]) -> Tensor:
    return source(state) if callable(source) else state[source]


def _shape(name: str, source: Source, theirs: Mapping[str, Tensor]) -> torch.Size:
    try:
        return value_of(source, theirs).shape
    except Exception as error:
        raise OptestError(f"parameters: the function for {plain_name(name)} raised {described(error)}") from error


@contextmanager
def lent(module: nn.Module, replaced: Callable[[Tensor], Tensor]) -> Iterator[None]:
    """Within this, the module has other parameters and buffers. Afterwards it is as it was, whatever it has cached.

    A copy would not do: a closure or a hook would still lead to the original.
    """
    before = [(part, vars(part).copy()) for part in module.modules()]
    made: dict[int, Tensor] = {}  # tied weights stay tied
    try:
        for part, attributes in before:
            vars(part).update(
                {name: copy.copy(each) for name, each in attributes.items() if isinstance(each, dict | list)}
            )
            for table in (part._parameters, part._buffers):
                for name, each in table.items():
                    if each is not None:
                        table[name] = made[id(each)] if id(each) in made else made.setdefault(id(each), replaced(each))
        yield
    finally:
        for part, attributes in before:
            vars(part).clear()
            vars(part).update(attributes)


def cloned(tensor: Tensor) -> Tensor:
    values = tensor.detach().clone()
    return nn.Parameter(values, tensor.requires_grad) if isinstance(tensor, nn.Parameter) else values


def load(module: nn.Module, values: Mapping[str, Tensor]) -> None:
    """In place, as from a checkpoint, so that the module's hooks and version checks see it.

    Each tensor then stays connected to its source, which is how its gradient gets there.
    """
    own = state_of(module)
    for name in values:
        own[name].detach_().requires_grad_(False)
    module.load_state_dict({name: each.detach() for name, each in values.items()}, strict=False)
    own = state_of(module)
    for name in {id(own[name]): name for name in values}.values():  # a tied weight has several names
        own[name].requires_grad_(False).copy_(values[name])
