"""A model-sized call of a NumPy reference, as the rows of a small tile that are repeated in a random order.

The reference runs on the tile alone, and every element of the kernel's result still has a known value. In a random
order, a block that is read from or written to the wrong place shows.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from optest.cases.arrays import generator
from optest.cases.footprints import footprint
from optest.cases.model import Case
from optest.cases.splitting import Rows, Split, lengths_of, resized, splits_of
from optest.ops.model import Op

# The fewest rows that a tile keeps along an axis, until its footprint in bytes is down to the figure beside that.
# With one, all heads would be alike, and a kernel could read any of them.
_STEPS = ((16, 2**25), (3, 2**27), (2, 2**28))
_UNEVEN_ROWS = 13


@dataclass(frozen=True)
class Tile:
    case: Case
    rows: Rows  # of the tile, that make up the whole
    copies: Mapping[Split, int]  # of each row: a power of two, by which a sum scales exactly
    doubled: Rows  # of the whole: they count twice in a gradient, to make up that number
    footprint: float

    def copies_in(self, leaf: str) -> int:
        """How often a sum over the rows has each of the tile's terms, for a tensor that lacks some of the axes."""
        return math.prod(count for split, count in self.copies.items() if leaf not in split.positions)


def tile_of(op: Op, case: Case, dtype: str, seed: int) -> Tile:
    splits = splits_of(op, case, dtype, whole := lengths_of(op, case))
    # Rows that are only added up, as a product's terms are, would all err alike.
    splits = [each for each in splits if not each.summed] or splits
    lengths, tile, size = dict(whole), case, footprint(op, case, dtype)
    for fewest, room in _STEPS:
        while size > room:
            options = []
            for split in splits:
                now = lengths[split.axis]
                is_joined = split.summed or split.averaged
                length = now // 2 if now % 2 == 0 else now if is_joined else max(now // 2, _UNEVEN_ROWS) | 1
                changed = {each.axis: lengths[each.axis] for each in splits} | {split.axis: length}
                if fewest <= length < now and (smaller := resized(op, case, changed)):
                    options.append((footprint(op, smaller, dtype), smaller, {split.axis: length}))
            if not options or (best := min(options, key=lambda each: each[0]))[0] > 0.9 * size:
                break
            size, tile = best[:2]
            lengths |= best[2]
    rows, copies, doubled = {}, {}, {}
    for split in (each for each in splits if lengths[each.axis] < whole[each.axis]):
        long, short = whole[split.axis], lengths[split.axis]
        copy, rows[split] = np.divmod(generator(seed, case.name, split.axis).permutation(long), short)
        copies[split] = 1 << (math.ceil(long / short) - 1).bit_length()
        if copies[split] * short > long:
            doubled[split] = np.flatnonzero(copy < copies[split] - long // short - (rows[split] < long % short))
    return Tile(replace(tile, name=case.name), rows, copies, doubled, size)
