"""Block-scaled tensors: narrow codes, a scale for each block, and how both lie in memory.

An element's value is (code - zero) * scale * global_scale. Blocks, packing and layouts concern the last two axes.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Literal

import numpy as np

from optest.errors import unknown
from optest.formats.elements import FORMATS, Array, Format, Shape, format_named

Part = Literal["codes", "scales", "zeros", "global_scale"]
# The rows of a tile, and of one of the interleaved groups in it. A tile is 4 scales wide.
_TILES = {"128x4": (128, 32), "8x4": (8, 8)}
SCALE_LAYOUTS = ("linear", *_TILES)


@dataclass(frozen=True, eq=False)
class BlockFormat:
    element: str
    scale: str | None  # None: the case's dtype
    block: tuple[int, int]  # -1: the whole axis
    word: str | None = None  # the integers that codes are packed into
    axis: int = -1  # along which they are
    order: tuple[int, ...] = ()  # the element in each field of a word, from the lowest bits, if not in order
    scale_layout: str = "linear"
    global_scale: bool = False
    zeros: bool = False  # packed along the last axis, in the codes' order
    zero_offset: int = 0  # a zero point is stored as so much less
    symmetric: bool = False  # every zero point is the middle code
    groups: Any = None  # the block of each row, where that is not its position's
    partial: bool = False  # the last block along an axis may be short

    def __call__(self, **options: Any) -> "BlockFormat":
        """With other options. A ValueError says what is wrong with one."""
        for key in options.keys() & {"element", "scale", "word"}:
            if options[key] is not None and not format_named(str(options[key])):
                raise ValueError(unknown("dtype", str(options[key]), FORMATS))
        named = {key: fmt.name for key in ("element", "scale", "word") if (fmt := format_named(str(options.get(key))))}
        changed = replace(self, **{**options, **named})
        changed._validate()
        return changed

    def _validate(self) -> None:
        if not (_are_integers(self.block) and len(self.block) == 2 and all(n == -1 or n >= 1 for n in self.block)):
            raise ValueError("a block is (rows, columns), with -1 for a whole axis")
        if self.scale_layout not in SCALE_LAYOUTS:
            raise ValueError(unknown("scale layout", str(self.scale_layout), SCALE_LAYOUTS))
        if self.axis not in (-1, -2):
            raise ValueError("codes are packed along axis -1 or -2")
        if not self.element or self.elements.itemsize > 1 or self.elements.kind == "bool":
            raise ValueError("an element has 8 bits or fewer")
        if self.scale and FORMATS[self.scale].kind != "float":
            raise ValueError("a scale is a float")
        word = FORMATS[self.word] if self.word else None
        if word and (word.kind != "int" or word.bits or word.itemsize * 8 % self._bits):
            raise ValueError(f"a word of {self.word} does not hold a whole number of {self.element} codes")
        if self.order and not (_are_integers(self.order) and sorted(self.order) == [*range(self.per_word)]):
            raise ValueError(f"`order` names each of 0 to {self.per_word - 1} once")
        if self.zeros and self.elements.inexact:
            raise ValueError("only integer elements have zero points")
        if not (isinstance(self.zero_offset, Integral) and self.zero_offset in range(2**self._bits)):
            raise ValueError(f"`zero_offset` is a whole number from 0 to {2**self._bits - 1}")
        for key in ("global_scale", "zeros", "symmetric", "partial"):
            if getattr(self, key) not in (False, True):
                raise ValueError(f"`{key}` is true or false")

    @property
    def elements(self) -> Format:
        return FORMATS[self.element]

    @property
    def _bits(self) -> int:
        return self.elements.bits or 8

    @property
    def per_word(self) -> int:
        return FORMATS[self.word].itemsize * 8 // self._bits if self.word else 1

    @property
    def parts(self) -> tuple[Part, ...]:
        has: dict[Part, bool] = {"codes": True, "scales": True, "zeros": self.zeros, "global_scale": self.global_scale}
        return tuple(part for part in has if has[part])

    def dtype_of(self, part: Part, packed: bool = True) -> str | None:
        """None for the case's."""
        if part in ("codes", "zeros"):
            return self.word or self.element if packed else self.element
        return self.scale if part == "scales" else "float32"

    def multiples(self) -> tuple[int, int]:
        """What the two lengths must be multiples of."""
        rows, columns = (1 if self.partial else max(each, 1) for each in self.block)
        if self.axis == -2:
            rows = math.lcm(rows, self.per_word)
        if self.axis == -1 or self.zeros:
            columns = math.lcm(columns, self.per_word * (max(self.block[1], 1) if self.zeros else 1))
        return rows, columns

    def fits(self, lengths: Shape) -> bool:
        return not any(length % multiple for length, multiple in zip(lengths, self.multiples(), strict=True))

    def blocks(self, lengths: Shape) -> Shape:
        """How many lie along the two axes."""
        return tuple(1 if size == -1 else -(-length // size) for length, size in zip(lengths, self.block, strict=True))

    def lengths_of(self, part: Part, lengths: Shape) -> Shape:
        """The last two of a part, from those of the whole."""
        rows, columns = lengths if part == "codes" else self.blocks(lengths)
        if part == "scales":
            tile = _TILES.get(self.scale_layout)
            return (-(-rows // tile[0]) * tile[0], -(-columns // 4) * 4) if tile else (rows, columns)
        is_down = part == "codes" and self.axis == -2
        return (rows // self.per_word, columns) if is_down else (rows, columns // self.per_word)

    def _places(self, blocks: Shape) -> tuple[Array, Array]:
        """The row and the column at which each block's scale is stored."""
        row, column = np.indices(blocks)
        if self.scale_layout == "linear":
            return row, column
        (tall, group), tiles = _TILES[self.scale_layout], -(-blocks[1] // 4)
        inside = row % group * (tall // group * 4) + row % tall // group * 4 + column % 4
        return np.divmod((row // tall * tiles + column // 4) * tall * 4 + inside, max(tiles * 4, 1))

    def packed(self, part: Part, values: Array, lengths: Shape, scales: Format) -> Array:
        """A part as a kernel has it, from its exact values. It is wide, like every array outside a kernel."""
        if part == "scales":
            zero = scales.decode(np.zeros(1, scales.carrier))  # which for e8m0 is the least power of two
            laid = np.full((*values.shape[:-2], *self.lengths_of(part, lengths)), zero[0])
            laid[(..., *self._places(self.blocks(lengths)))] = values
            return laid
        if part == "global_scale" or not self.word:
            return values - self.zero_offset if part == "zeros" else values
        axis = self.axis if part == "codes" else -1
        codes = self.elements.encode(values - self.zero_offset if part == "zeros" else values)
        rows = np.moveaxis(codes.astype(np.int64) & 2**self._bits - 1, axis, -1)
        fields = rows.reshape(*rows.shape[:-1], rows.shape[-1] // self.per_word, self.per_word)
        return FORMATS[self.word].round(np.moveaxis((fields << self.shifts).sum(-1), -1, axis))

    def unpacked(self, part: Part, stored: Any, lengths: Shape) -> Any:
        """The reverse of `packed`. Scales are only indexed, so they may be on a tape."""
        if part == "scales":
            return stored[(..., *self._places(self.blocks(lengths)))]
        if part != "global_scale" and self.word:
            axis, spare = self.axis if part == "codes" else -1, 8 - self._bits
            words = np.moveaxis(np.asarray(stored), axis, -1)
            fields = (words[..., None].astype(np.int64) >> self.shifts).astype(np.uint8) << spare
            codes = fields.view(self.elements.carrier) >> spare  # which extends a sign
            rows = codes.reshape(*words.shape[:-1], words.shape[-1] * self.per_word)
            stored = self.elements.decode(np.moveaxis(rows, -1, axis))
        return stored + self.zero_offset if part == "zeros" else stored

    @property
    def shifts(self) -> Array:
        return np.argsort(self.order or range(self.per_word)) * self._bits

    def block_of(self, lengths: Shape) -> tuple[Array, Array]:
        """Indices that give each element its block's scale."""
        rows, columns = (np.arange(n) // (max(n, 1) if size == -1 else size) for n, size in zip(lengths, self.block))  # noqa: B905
        return (rows if self.groups is None else np.asarray(self.groups))[:, None], columns

    def values(self, lengths: Shape, *stored: Any) -> Any:
        """The exact values of the tensor that has these parts."""
        parts = {part: self.unpacked(part, each, lengths) for part, each in zip(self.parts, stored, strict=True)}
        own = (..., *self.block_of(lengths))
        elements = parts["codes"] - parts["zeros"][own] if self.zeros else parts["codes"]
        scales = parts["scales"] * parts["global_scale"] if self.global_scale else parts["scales"]
        return elements * scales[own]


def _are_integers(values: Any) -> bool:
    return isinstance(values, tuple | list) and all(isinstance(each, Integral) for each in values)


_E4M3, _E2M1, _E8M0 = "float8_e4m3fn", "float4_e2m1fn", "float8_e8m0fnu"

BLOCK_FORMATS: Mapping[str, BlockFormat] = {
    "mxfp8": BlockFormat(_E4M3, _E8M0, (1, 32)),
    "mxfp6": BlockFormat("float6_e2m3fn", _E8M0, (1, 32)),
    "mxfp4": BlockFormat(_E2M1, _E8M0, (1, 32), "uint8"),
    "nvfp4": BlockFormat(_E2M1, _E4M3, (1, 16), "uint8", global_scale=True),
    "fp8_group": BlockFormat(_E4M3, "float32", (1, 128), partial=True),
    "fp8_block": BlockFormat(_E4M3, "float32", (128, 128), partial=True),
    "gptq": BlockFormat("uint4", None, (128, 1), "int32", axis=-2, zeros=True, zero_offset=1),
    "awq": BlockFormat("uint4", None, (128, 1), "int32", order=(0, 2, 4, 6, 1, 3, 5, 7), zeros=True),
}
