"""Finding a solution's counterpart of each of the reference's parameters, though the two are in different processes."""

import hashlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from optest.ops.examples.modules import Source, module_of, plain_name, state_of

_SAMPLE = 4096  # elements, which tell one drawn tensor from another
_LARGE = 2**16


@dataclass(frozen=True)
class Entry:
    """A tensor of a module, as that was built."""

    name: str
    shape: tuple[int, ...]
    values: str  # a digest, which leaves the shape out
    transposed: str  # likewise, for a matrix
    is_uniform: bool  # it has one value throughout, as a norm's weight of ones has
    is_parameter: bool
    is_state: bool = True  # otherwise it is a plain attribute or a buffer that no checkpoint has


@dataclass(frozen=True)
class Rearranged:
    """A source that the solution keeps in another shape."""

    name: str
    shape: tuple[int, ...]
    transposes: bool

    def __call__(self, state: Mapping[str, torch.Tensor]) -> torch.Tensor:
        return (state[self.name].T if self.transposes else state[self.name]).reshape(self.shape)


@dataclass(frozen=True)
class Pairing:
    sources: Mapping[str, Source]  # by the solution's names
    kept: frozenset[str]  # the reference's that cannot be given to it, and so keep the values they were built with
    ignored: frozenset[str]  # its uniform parameters that have none. They are redrawn, as no solution may rely on them
    is_alike: bool = True  # each was built with the values of its source

    def keeping(self, names: Iterable[str]) -> "Pairing":
        """With these of the reference's tensors kept too."""
        plain = {*map(plain_name, kept := self.kept.union(names))}
        sources = {at: each for at, each in self.sources.items() if getattr(each, "name", each) not in plain}
        return replace(self, sources=sources, kept=kept)


def entries_of(function: Any) -> list[Entry]:
    """Without running statistics, which no output depends on in training mode."""
    statistics = {f"{at}.{name}".lstrip(".") for at, part in _tracking(function).items() for name in part._buffers}
    found = []
    for name, tensor in (_attributes(function) | (state := state_of(function))).items():
        if name not in statistics:
            digests = _digest(tensor), _digest(tensor.T) if tensor.ndim == 2 else ""
            kinds = is_uniform(tensor), isinstance(tensor, torch.nn.Parameter), name in state
            found.append(Entry(name, (*tensor.shape,), *digests, *kinds))
    return found


def _attributes(function: Any) -> dict[str, torch.Tensor]:
    parts = module.named_modules() if (module := module_of(function)) is not None else ()
    held = ((at, name, each) for at, part in parts for name, each in (vars(part) | dict(part._buffers.items())).items())
    tensors = {f"{at}.{name}".lstrip("."): each for at, name, each in held if type(each) is torch.Tensor}
    return {name: each for name, each in tensors.items() if each.is_floating_point() and each.layout == torch.strided}


def is_uniform(tensor: torch.Tensor) -> bool:
    if tensor.numel() < 2:
        return tensor.numel() == 1 and tensor.item() in (0, 1)
    return bool(((sample := _sample(tensor)) == sample[0]).all())


def _tracking(function: Any) -> dict[str, torch.nn.Module]:
    parts = module.named_modules(remove_duplicate=False) if (module := module_of(function)) is not None else ()
    return {at: part for at, part in parts if part.training and getattr(part, "track_running_stats", False)}


def _sample(tensor: torch.Tensor) -> torch.Tensor:
    step = tensor.numel() // _SAMPLE | 1
    places = np.unravel_index(np.arange(0, tensor.numel(), step), tensor.shape) if step > 1 else ...
    return tensor.detach()[places].reshape(-1).cpu().contiguous().view(torch.uint8).view(-1, tensor.element_size())


def _digest(tensor: torch.Tensor) -> str:
    return hashlib.sha256(f"{tensor.numel()}".encode() + _sample(tensor).numpy().tobytes()).hexdigest()


def _is_namesake(own: Entry, theirs: Entry) -> bool:
    return (plain_name(own.name), own.shape) == (plain_name(theirs.name), theirs.shape)


# The surest first. Equal candidates are paired in their order.
_MATCHES: Sequence[Callable[[Entry, Entry], bool]] = (
    lambda own, theirs: _is_namesake(own, theirs) and own.values == theirs.values,
    lambda own, theirs: replace(own, name=theirs.name) == theirs,
    lambda own, theirs: theirs.values in (own.values, own.transposed),
    _is_namesake,
)


def paired(solution: Sequence[Entry], reference: Sequence[Entry]) -> Pairing:
    """Both were built under one seed, so a tensor that has another name still has the same values."""
    made = [each for each in solution if not each.is_uniform and math.prod(each.shape) > 1]
    known = {each.values for each in reference if not each.is_state}
    solution, reference = ([each for each in side if each.is_state] for side in (solution, reference))
    sources, left = dict[str, Source](), list(reference)
    for matches in _MATCHES:
        for own in (each for each in solution if each.name not in sources):
            if theirs := next((each for each in left if matches(own, each)), None):
                left.remove(theirs)
                sources[own.name] = _source(own, theirs)
    drawn = {each.values: each for each in reference if math.prod(each.shape) > 1 and not each.is_uniform}
    for own in (each for each in solution if each.name not in sources):  # a second copy follows the same source
        if theirs := drawn.get(own.values) or drawn.get(own.transposed):
            sources[own.name] = _source(own, theirs)
    ignored = frozenset(each.name for each in left if each.is_uniform and each.is_parameter)
    values = {each.values for each in reference}
    is_alike = all({each.values, each.transposed} & values for each in solution if each.name in sources)
    pairing = Pairing(sources, frozenset(each.name for each in left) - ignored, ignored, is_alike)
    if all(each.name in sources or each.values in known for each in made):
        return pairing
    # It may have folded any weight into a tensor of its own, and would never learn of a new value.
    same = {digest for each in solution for digest in (each.values, each.transposed)}
    return pairing.keeping(each.name for each in reference if each.values in same and not each.is_uniform)


def large(entries: Sequence[Entry]) -> list[str]:
    return [each.name for each in entries if each.is_state and math.prod(each.shape) >= _LARGE]


def _source(own: Entry, theirs: Entry) -> Source:
    name, transposes = plain_name(theirs.name), own.values != theirs.values == own.transposed
    return name if own.shape == theirs.shape and not transposes else Rearranged(name, own.shape, transposes)


def withhold(function: Any, kept: frozenset[str]) -> None:
    """Make these tensors of a reference constants, which are no inputs, and stop its running statistics."""
    if (module := module_of(function)) is None:
        return
    for part in _tracking(module).values():
        part.track_running_stats = False
        part._buffers.update(dict.fromkeys(part._buffers))
    for at in kept:
        prefix, _, name = at.rpartition(".")
        tensor = getattr(part := module.get_submodule(prefix), name)
        delattr(part, name)
        part.register_buffer(name, tensor.detach(), persistent=False)
