"""The device that an example is checked on."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from optest.errors import OptestError, described


@dataclass(frozen=True)
class Placement:
    device: str = "cpu"  # or "cuda", which is the current GPU
    index: int | None = None  # of the GPU to make the current one
    on_host: frozenset[str] = frozenset()  # the tensors that stay on the CPU beside others on a GPU, as lengths may
    moves: bool = False  # the example is elsewhere, so its modules have to follow


def placement(devices: Mapping[str, torch.device], asked: str | None, gpus: int) -> Placement:
    """`devices` are those of the example's tensors, and `gpus` is the number that torch sees."""
    used = list(dict.fromkeys(each for each in devices.values() if each.type == "cuda"))
    if len(used) > 1:
        raise OptestError(f"the example has tensors on {used[0]} and on {used[1]}; a check runs on one GPU")
    own = used[0] if used else torch.device("cpu")
    try:
        wanted = torch.device(asked) if asked else own
    except RuntimeError:
        raise OptestError(f"unknown device {asked!r}; choose from cpu, cuda, cuda:0 and so on") from None
    if wanted.type == "cpu":
        return Placement(moves=bool(used))
    if not gpus:
        raise OptestError(f"torch {torch.__version__} sees no GPU: install a CUDA build, or use device='cpu'")
    if (index := own.index if wanted.index is None else wanted.index) is not None and index >= gpus:
        raise OptestError(f"there is no {wanted}: the last GPU that torch sees is cuda:{gpus - 1}")
    on_host = frozenset(name for name, each in devices.items() if used and each.type == "cpu")
    return Placement("cuda", index, on_host, moves=not used or index != own.index)


@contextmanager
def selected(place: Placement) -> Iterator[None]:
    """Within this, "cuda" is the example's GPU, also in the kernel's process, which takes over the current one."""
    if place.device == "cpu":
        yield
        return
    try:
        with torch.cuda.device(place.index):
            yield
    except (torch.AcceleratorError, torch.OutOfMemoryError) as error:
        # CUDA reports an error at some later call, which is seldom one of the reference's.
        cause = described(error).partition("\n")[0]
        raise OptestError(f"the GPU failed in the process that runs the reference: {cause}") from error
