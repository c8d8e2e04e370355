"""Reading a stretched result back, as its first tile, its last, and each different one in between."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from optest.backends.base import Backend
from optest.backends.calls import InnerTile, Tensor
from optest.cases.model import Stretch
from optest.formats.buffers import Buffer
from optest.formats.elements import Array

_LEAST_KEPT = 64  # different tiles, however large
_KEPT_ELEMENTS = 2**23
_READ_ELEMENTS = 2**20  # few enough to stay in the cache


def read_ends(backend: Backend, value: Any, tiles: int) -> Tensor:
    """The first two tiles and the last."""
    rows = value.shape[0] // tiles
    head, last = backend.rows(value, 0, 2 * rows), backend.rows(value, (tiles - 1) * rows, tiles * rows)
    return replace(head, data=np.concatenate([head.data, last.data]))


def read_input(backend: Backend, value: Any, small: Buffer, stretch: Stretch) -> Array:
    """The small buffer's memory as the call left it: with the ends of the input, and any middle tile that changed."""
    memory = small.memory.copy()
    small.view(memory)[...] = read_ends(backend, value, stretch.tiles).data
    middle, due = np.split(small.view(memory), 3)[1], np.split(small.view(), 3)[1].tobytes()
    tiles = (tile[""] for _, tile in _middle_tiles(backend, {"": value}, stretch.tiles))
    middle[...] = next((tile for tile in tiles if tile.tobytes() != due), middle)
    return memory


def read_inner_tiles(backend: Backend, outputs: Mapping[str, Any], stretch: Stretch) -> list[InnerTile]:
    """From the end, where offsets are largest. A sound kernel's tiles differ only by rounding, and few of them do."""
    found: dict[tuple[bytes, ...], InnerTile] = {}
    for number, tile in _middle_tiles(backend, outputs, stretch.tiles) if outputs else ():
        bits = tuple(each.tobytes() for each in tile.values())
        if seen := found.get(bits):
            found[bits] = InnerTile(seen.data, number, seen.count + 1)
        elif len(found) < max(_LEAST_KEPT, _KEPT_ELEMENTS // sum(each.size for each in tile.values())):
            found[bits] = InnerTile({leaf: each.copy() for leaf, each in tile.items()}, number, 1)
    return list(found.values())


def _middle_tiles(backend: Backend, outputs: Mapping[str, Any], tiles: int) -> Iterator[tuple[int, dict[str, Array]]]:
    step = max(_READ_ELEMENTS * tiles // max(math.prod(each.shape) for each in outputs.values()), 1)
    for stop in range(tiles - 1, 1, -step):
        start, blocks = max(stop - step, 1), {}
        for leaf, value in outputs.items():
            rows = value.shape[0] // tiles
            blocks[leaf] = np.split(backend.rows(value, start * rows, stop * rows).data, stop - start)
        for number in reversed(range(start, stop)):
            yield number, {leaf: block[number - start] for leaf, block in blocks.items()}
