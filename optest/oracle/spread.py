"""How far each result of a traced reference moves under rounding. It is sampled only as far as someone asks."""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from optest.errors import OptestError
from optest.formats.elements import Array, Format
from optest.ops.traces import KeepingArguments, Trace
from optest.oracle import constants
from optest.oracle.rounding import Deciding, Noisy, Ordered, Overflowing, Precision, Underflowing

_CALIBRATED_FROM = 8  # runs, before which sigma is too rough to measure a run by


def _hypot(first: Array, second: Array) -> Array:
    """NumPy's takes several times as long, and is needed only where a square leaves float64's range."""
    try:
        with np.errstate(over="raise", under="raise"):
            return np.sqrt(first * first + np.square(second, dtype=float))
    except FloatingPointError:
        return np.hypot(first, second)


class Spread:
    """Everything here depends on the reference and its inputs alone, and only grows with further runs."""

    def __init__(self, trace: Trace, precision: Precision, formats: Mapping[str, Format]) -> None:
        """`formats` are those that the kernel's outputs are due in."""
        self.trace, self.precision, self.runs = trace, precision, 0
        self.formats = {**trace.formats, **formats}
        self._completed = 0
        self._has_arguments = False
        self._norms = {name: np.zeros(each.shape) for name, each in trace.truth.items()}
        self.sigma = dict(self._norms)  # the best estimate
        self.widest = dict(self._norms)  # the largest estimate so far
        # Where a few roundings decide a whole tensor, single runs stray far from the predicted RMS error.
        self.widest_rms = defaultdict[str, float](lambda: 1.0)
        self.fair: Mapping[
            str, Array
        ] = {}  # the elements that stand for a tensor, where others were picked as suspects
        self._jumps: dict[bool, dict[str, Array]] = {False: dict(self._norms), True: dict(self._norms)}
        self._last_roundings: dict[str, Array] = {}
        self._sides = {False: 0, True: 0}

    def _moves(self, found: dict[str, Array]) -> dict[str, Array]:
        return {name: self._move(name, each, self.trace.truth[name]) for name, each in found.items()}

    def _move(self, name: str, found: Array, truth: Array) -> Array:
        if found.dtype.kind in "fc":
            return np.abs(found - truth)
        # Another index may be any distance away, while a rounded value moves by a step.
        is_index = self.trace.selects and self.formats[name].itemsize >= 4
        return np.where(found != truth, math.inf if is_index else np.abs(found.astype(float) - truth), 0.0)

    def start_from(self, sigma: Mapping[str, Array], runs: int) -> None:
        """As if so many runs had been made here."""
        self.runs = self._completed = runs
        self._norms = {name: each * math.sqrt(runs) for name, each in sigma.items()}
        self.sigma, self.widest = dict(sigma), dict(sigma)

    def sample(self, runs: int) -> None:
        """Until there are so many runs. One that raises, or still gives NaN, shows nothing."""
        if runs <= self.runs:
            return
        for seed in range(self.runs, runs):
            found = self._noisy(seed)
            self._completed += bool(found)
            for name, move in self._moves(found).items():
                move = np.fmax(move, 0.0)
                if seed >= _CALIBRATED_FROM:
                    self.widest_rms[name] = max(self.widest_rms[name], self.rms(name, move))
                self._norms[name] = _hypot(self._norms[name], move)
        if not self._completed:
            raise OptestError("the reference raises under rounding noise, so it gives no budget for these values")
        self.runs = runs
        self.sigma = {name: each / math.sqrt(self._completed) for name, each in self._norms.items()}
        earlier = self.sigma if runs <= constants.RUNS[1] else self.widest  # the first estimate is too rough to keep
        self.widest = {name: np.maximum(each, self.sigma[name]) for name, each in earlier.items()}

    def _noisy(self, seed: int) -> dict[str, Array]:
        """Keeping arguments costs memory, so it waits until noise has left a function's domain."""
        found, truth = self.trace.run(Noisy(self.trace, self.precision, seed)), self.trace.truth
        if self._has_arguments or not any((np.isnan(found[name]) & np.isfinite(truth[name])).any() for name in found):
            return found
        self._has_arguments = True
        self.trace.run(KeepingArguments())
        return self._noisy(seed)

    def look_past_kinks(self) -> None:
        """An element that a relu or a clamp holds flat has no noise, though a rare error of a sound kernel frees it."""
        squares = {name: np.zeros(each.shape) for name, each in self.widest.items()}
        for seed in range(constants.SIDES):
            noisy = Noisy(self.trace, self.precision, constants.RUNS[-1] + seed)
            noisy.gain = constants.KINKS
            for name, move in self._moves(self.trace.run(noisy)).items():
                squares[name] += np.nan_to_num(move / constants.KINKS, posinf=0.0) ** 2 / constants.SIDES
        for name, each in squares.items():
            own, sigma = self.widest[name], np.sqrt(each)
            self.widest[name] = np.where(sigma > 2 * own, sigma, own)  # chance alone never doubles an estimate

    def unit(self, name: str) -> Array:
        """The predicted error of each element, which is at least that of its last rounding."""
        if name not in self._last_roundings:
            self._last_roundings[name] = self.formats[name].real.ulp(self.trace.truth[name]) / math.sqrt(12)
        return np.maximum(self.sigma[name], self._last_roundings[name])

    def rms(self, name: str, errors: Array) -> float:
        """As a multiple of the predicted one, over the elements that are rounded at all."""
        if not self.formats[name].inexact:
            return 0.0
        counts = ((errors > 0) | (self.sigma[name] > 0)) & self.fair.get(name, True)
        shares = np.fmin(errors / self.unit(name), constants.SIGMAS)[counts]
        return math.sqrt(np.square(shares).sum() / shares.size) if shares.size else 0.0

    @cached_property
    def out_of_range(self) -> dict[str, Array]:
        """How far underflow moves each element. Infinite where something overflows on the way.

        A reference with no dtypes excuses only a gradient that an overflow leaves finite, as in 1 / (1 + x * x).
        """
        moves = {name: np.zeros(each.shape) for name, each in self.trace.truth.items()}
        for arithmetic in (Underflowing, Overflowing)[: 1 + (self.trace.has_dtypes or self.precision.backward)]:
            is_excused = arithmetic is Overflowing and self.trace.has_dtypes
            for name, move in self._moves(self.trace.run(arithmetic(self.trace, self.precision))).items():
                # A step is held while its operand is flushed, so a NaN after an underflow says nothing.
                lost = math.inf * np.isfinite(self.trace.truth[name]) if is_excused else 0.0
                moves[name] = np.fmax(moves[name], np.where(np.isfinite(move), move, lost))
        return moves

    def jumps(self, name: str, sides: int) -> Array:
        """The largest move of each element, in at least so many ways to break the near ties."""
        at_kinks = name.startswith(("grad_", "grad2_"))
        jumps = self._jumps[at_kinks]
        while (side := self._sides[at_kinks]) < sides:
            self._sides[at_kinks] += 1
            for other, move in self._moves(self.other_side(side, at_kinks)).items():
                jumps[other] = np.fmax(jumps[other], move)
        return jumps[name]

    def other_side(self, side: int, at_kinks: bool = False, share: float = 1.0) -> dict[str, Array]:
        """The results in one way to break the near ties, under a `share` of the noise. None if it changes nothing."""
        if side < 2:
            return self.trace.other_side(Ordered(self.trace, self.precision, (1, -1)[side], at_kinks))
        deciding = Deciding(self.trace, self.precision, -side, at_kinks)
        deciding.gain *= share
        return self.trace.other_side(deciding)
