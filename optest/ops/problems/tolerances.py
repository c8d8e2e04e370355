"""The rules by which the benchmarks accept an output. They are reported, and never decide a verdict."""

import math
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

import torch

from optest.ops.tracing.pieces import pieces_of


@dataclass(frozen=True)
class BenchmarkRule:
    benchmark: Literal["KernelBench", "FlashInfer-Bench", "SOL-ExecBench"]
    draws: int
    atol: float = 1e-2
    rtol: float = 1e-2
    matched: float = 1.0  # the share of the elements that must be close
    cap: float = math.inf  # on the error of any element
    allows_negative_inf: bool = False

    def accepts(self, got: torch.Tensor, expected: torch.Tensor) -> bool:
        if (got.shape, got.dtype) != (expected.shape, expected.dtype):
            return False
        if self.benchmark == "SOL-ExecBench" and expected.ne(0).any() and not got.ne(0).any():
            return False
        misses = accumulate(self._misses(*map(_wide, each)) for each in pieces_of(got, expected))
        return all(each <= (1 - self.matched) * got.numel() for each in misses)

    def _misses(self, got: torch.Tensor, expected: torch.Tensor) -> float:
        """Infinite if one element alone fails the output."""
        if self.benchmark == "KernelBench":
            return int((~torch.isclose(got, expected, self.rtol, self.atol)).sum())
        excused = got.isneginf() & expected.isneginf() & self.allows_negative_inf
        error, size = (got - expected).abs().masked_fill(excused, 0), expected.abs().masked_fill(excused, 0)
        if not (got.isfinite() | excused).all() or (error > self.cap).any():
            return math.inf
        if self.benchmark == "FlashInfer-Bench":
            return int(((error > self.atol) & (error > self.rtol * size)).sum())
        return int((error > self.atol + self.rtol * size).sum()) if size.isfinite().all() else math.inf


def _wide(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.to(torch.promote_types(tensor.dtype, torch.float32)) if tensor.itemsize > 1 else tensor.float()
