"""Holding one tensor, an output or a gradient, to a traced reference."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from optest.formats.elements import Array
from optest.oracle import constants, drift
from optest.oracle.accuracy import relative_error
from optest.oracle.budget import Budget, distance
from optest.oracle.finite_differences import typical_size
from optest.oracle.spread import Spread
from optest.oracle.values import findings_of, largest, shares, unequal, zero_signs
from optest.oracle.verdict import Elements, Finding, Verdict

_FIRST_RUNS = 16  # before the costlier excuses are tried
_DRIFT_SAMPLES = 256  # from each case. Errors in one row lean together, so no case may outweigh the others


@dataclass(frozen=True)
class Excuses:
    """What a kernel may give instead of the truth. Each is worked out only if an element needs it."""

    # Of the kernel's values: the elements that the contract leaves open.
    undefined: Callable[[Array], Array] = lambda got: np.zeros(got.shape, bool)
    as_written: Callable[[], Array | None] = lambda: None  # the reference's own result, where that counts
    other_sides: bool = True  # what the reference gives with its near ties broken in other ways
    negligible: Callable[[], Array | float] = lambda: 0.0  # an error that any element may have, as from underflow
    by_element: bool = False  # a known issue may excuse it, by which elements are wrong and by how much


def _tries(wrong: Callable[[], Array]) -> Iterator[int]:
    """Counts the ways to break near ties, until several in a row have left about as many elements `wrong`."""
    least, last = int(np.count_nonzero(wrong())), 0
    for sides in range(1, constants.MOST_SIDES + 1):
        yield sides
        if (count := int(np.count_nonzero(wrong()))) < least - least // 16:
            least, last = count, sides
        if sides - last >= constants.SIDES:
            return


def on_no_side(wrong: Array, got: Array, subject: str, spread: Spread) -> Array:
    """Those of the `wrong` codes that no way to break the near ties gives."""
    left = np.array(wrong)
    for share in constants.NOISE_SHARES:
        for sides in _tries(lambda: left):
            if (other := spread.other_side(sides - 1, share=share).get(subject)) is not None:
                left[~unequal(got, other)] = False
            if not left.any():
                return left
        if np.count_nonzero(left) > max(got.size * constants.RARE_CODES, constants.FEW_CODES):
            break
    return left


class _Comparison:
    """Each element's error, and its budget so far."""

    def __init__(self, got: Array, subject: str, spread: Spread, budget: Budget, judged: Array) -> None:
        self.got, self.subject, self.spread, self.budget, self.judged = got, subject, spread, budget, judged
        self.format, self.truth = budget.format, spread.trace.truth[subject]
        self.is_gradient = subject.startswith(("grad_", "grad2_"))
        self.error = self.distance(got, self.truth)
        self.slack: Array | float = 0.0  # for jumps and underflow
        self.negligible: Array | float = 0.0
        # A tape's gradient is known only as well as differences confirm it, which is coarser than float64.
        is_confirmed = self.is_gradient and not spread.trace.has_dtypes
        self.coarser = max(constants.CONFIRMED / budget.compute.unit_roundoff, 1.0) if is_confirmed else 1.0
        self.factor = 1.0  # by which the model falls short of the reference's own error
        self.own_rms = 0.0
        # With no dtypes, a reference does not say how its result is rounded. The bias tests then judge the last ulp.
        self.rounds_either_way = self.format.inexact and not spread.trace.has_dtypes and budget.rule.accuracy != "exact"
        self.update()

    def distance(self, first: Array, second: Array) -> Array:
        if not self.format.inexact:
            return np.where(self.judged & (first != second), np.fmax(np.abs(first.astype(float) - second), 1.0), 0.0)
        return np.where(self.judged, distance(first, second, self.format), 0.0)

    @cached_property
    def ulp(self) -> Array:
        return self.format.real.ulp(np.abs(self.truth))

    def _allowed(self) -> Array:
        budget, rule = self.budget, self.budget.rule
        if not self.format.inexact:
            return np.zeros(self.got.shape)
        if rule.manual and not self.is_gradient:
            return budget.manual(self.truth)
        is_nearest = self.format.kind == "float" and not self.rounds_either_way  # complex parts round one by one
        last = self.ulp * (0.5 if is_nearest else 1.0)
        if rule.accuracy == "exact":
            return last
        derived = last + constants.SIGMAS * budget.shared(self.spread.widest[self.subject])
        derived = derived * (self.factor * self.coarser) + self.negligible
        if rule.manual:  # a gradient's terms cancel, so a tolerance is relative to at least a typical element
            return derived + budget.manual(np.fmax(np.abs(self.truth), typical_size(self.truth)))
        return derived if budget.floor is None else derived + budget.arithmetic * budget.floor

    def beyond(self, error: Array) -> Array:
        """What no jump accounts for."""
        if isinstance(self.slack, float) and not self.slack:
            return error
        return np.where(np.isinf(self.slack), 0.0, np.maximum(error - self.slack, 0.0))

    def update(self) -> None:
        self.allowed = self._allowed()
        self.share = shares(self.beyond(self.error), self.allowed)
        self.wrong = self.share > 1
        self._rms: tuple[float, float] | None = None

    @property
    def rms(self) -> tuple[float, float]:
        """As a multiple of the predicted one, with its limit. It is rarely needed while an element is wrong."""
        self._rms = self._rms or self._measured_rms()
        return self._rms

    def _measured_rms(self) -> tuple[float, float]:
        error, rule = self.beyond(self.error), self.budget.rule
        is_derived = not (rule.manual or rule.normwise or rule.accuracy == "exact") and self.budget.floor is None
        if is_derived and self.rounds_either_way:
            error = np.where(error > self.negligible, error, 0.0) / self.coarser
            is_derived = bool((error > self.ulp).any())
        rms = self.spread.rms(self.subject, np.where(self.wrong, 0.0, error)) if is_derived else 0.0
        limit = constants.RMS * max(self.spread.widest_rms[self.subject], self.own_rms)
        if rms > limit and 2 * (values := np.unique(self.truth).size) < self.truth.size:
            # Copies of a few values have only a few errors, and one of those may be as large as any element's.
            limit = max(limit, constants.SIGMAS / math.sqrt(values))
        return rms, limit

    def strays(self, times: float = 1.0) -> bool:
        rms, limit = self.rms
        return rms > times * limit

    @property
    def fails(self) -> bool:
        return bool(self.wrong.any()) or self.strays()

    def is_hopeless(self, by_element: bool) -> bool:
        """k runs put sigma f times too low with a chance of about f**-k.

        Noise is itself rounded, so in a few runs some elements get none of it. A few runs can settle that a tensor is
        wrong, but they also blame sound elements, and overstate the worst one.
        """
        if not (runs := self.spread.runs):
            return False
        beyond = np.count_nonzero(self.share > (self.got.size / constants.MISS) ** (1 / runs))
        if runs < _FIRST_RUNS:
            return not by_element and bool(beyond > _FIRST_RUNS + self.got.size * 0.5**runs)
        return bool(beyond) or self.strays(3)

    def sample(self, most: int, by_element: bool) -> None:
        for runs in (each for each in constants.RUNS if self.spread.runs < each <= most):
            if not self.fails or self.is_hopeless(by_element) or not self.format.inexact:
                return
            self.spread.sample(runs)
            self.update()

    def leave_out(self, mask: Array) -> None:
        self.judged = self.judged & ~mask
        self.error = np.where(mask, 0.0, self.error)
        self.update()

    def widen(self, slack: Array | float) -> None:
        self.slack = np.maximum(self.slack, constants.JUMP * slack)
        self.update()

    def try_other_sides(self) -> None:
        for sides in _tries(lambda: self.wrong):
            self.widen(self.spread.jumps(self.subject, sides))
            if not self.fails:
                return

    def accept(self, own: Array) -> Array:
        """The reference's own result, and anything that is no further from the truth. Returns its error."""
        error = self.distance(own, self.truth)
        self.leave_out(np.isinf(error))
        is_near = (self.error <= constants.AS_WRITTEN * error) | (self.distance(self.got, own) <= self.allowed)
        self.error = np.where((self.wrong & is_near) | (self.got == own), 0.0, self.error)
        self.update()
        return np.where(self.judged, error, 0.0)

    def scale_to(self, own_error: Array) -> None:
        """Where the reference breaks the budget itself, as by summing in 16 bits, a kernel may do as badly."""
        error = self.beyond(own_error)
        if (worst := largest(shares(error, self.allowed))) > 1:
            self.factor = constants.AS_WRITTEN * min(worst, constants.MOST_AS_WRITTEN)
        self.own_rms = self.spread.rms(self.subject, error)
        self.update()

    def settle(self, excuses: Excuses) -> None:
        """Widen the budget, by the cheapest means first, until the tensor fits or nothing is left to try."""
        if not self.fails:
            return
        spread, own_error = self.spread, None
        if spread.precision.native and spread.trace.has_dtypes:  # which is at hand, and often the kernel's very result
            self.error = np.where(self.got == spread.trace.as_traced(self.subject), 0.0, self.error)
            self.update()
        if self.fails and np.any(negligible := excuses.negligible()):
            self.negligible = negligible
            self.update()
        if np.isinf(self.error).any():
            self.leave_out(excuses.undefined(self.got))
        self.sample(_FIRST_RUNS, excuses.by_element)
        if self.fails:
            self.widen(spread.out_of_range.get(self.subject, 0.0))
        if self.fails and (own := excuses.as_written()) is not None:
            own_error = self.accept(own)
        if self.fails and excuses.other_sides and spread.trace.has_steps:
            self.try_other_sides()
        self.sample(constants.RUNS[-1], excuses.by_element)
        is_rare = 0 < np.count_nonzero(self.wrong) <= min(constants.FEW_AT_KINKS, self.got.size // 1000)
        if is_rare and spread.trace.has_dtypes and self.format.inexact:
            spread.look_past_kinks()
            self.update()
        if self.fails and own_error is not None and self.format.inexact:
            self.scale_to(own_error)


@np.errstate(all="ignore")
def judge_traced(
    got: Array, subject: str, spread: Spread, budget: Budget, excuses: Excuses, ignored: Array | None = None
) -> Verdict:
    """`got` is wide and of the right shape."""
    judged = np.ones(got.shape, bool) if ignored is None else ~ignored
    found = _Comparison(got, subject, spread, budget, judged)
    error, fmt, truth = found.error, budget.format, found.truth
    found.settle(excuses)
    judged = found.judged & np.isfinite(found.slack + found.allowed)
    count = int(np.count_nonzero(judged))
    findings, smooth = _findings(found), judged & np.isfinite(error) & (found.slack == 0)
    has_ulps, is_measured = fmt.inexact and not found.is_gradient, fmt.inexact and budget.measured
    findings += zero_signs(got, truth, subject, budget, judged) if has_ulps else ()
    return Verdict(
        findings,
        count if got.size else 1,  # an empty tensor is judged by its shape and dtype
        got.size - count,
        worst_ulp=largest(_ulps(error, found)[smooth]) if has_ulps else None,
        worst_share=largest(found.share),
        drifts={} if findings or budget.may_lean else _drifts(found, smooth),
        error=relative_error(error[smooth], np.abs(truth[smooth]), fmt) if is_measured else None,
    )


def _ulps(error: Array, found: _Comparison) -> Array:
    """A result that cancels to near zero has an arbitrarily small ulp, so a typical result's is the least unit.

    Where all of them cancel, as a singular matrix's determinant does, only their noise has a size.
    """
    fmt, spread = found.format, found.spread
    noise = typical_size(spread.sigma[found.subject]) if spread.runs else 0.0
    least = max(typical_size(found.truth), noise, found.budget.compute.smallest_normal / fmt.epsilon)
    return np.asarray(error / fmt.real.ulp(np.fmax(np.abs(found.truth), least)))


def _findings(found: _Comparison) -> tuple[Finding, ...]:
    got, truth, fmt, subject = found.got, found.truth, found.format, found.subject
    if found.wrong.any():
        excess = found.share if fmt.inexact else found.error
        return findings_of(subject, found.wrong, excess, got, truth, fmt, exact=not fmt.inexact)
    if not found.fails:
        return ()
    unit = np.where(found.judged & (found.slack == 0), found.spread.unit(subject), np.nan)
    rms, limit = found.rms
    facts = {"test": "rms", "rms": rms, "limit": limit, "dtype": fmt.name, "unit": unit}
    elements = Elements(found.error > limit * unit, found.error / unit / limit, got, truth)
    return (Finding("inaccurate", subject, rms / limit, facts, elements),)


def _drifts(found: _Comparison, smooth: Array) -> drift.Drifts:
    got, truth, fmt, subject, spread = found.got, found.truth, found.format, found.subject, found.spread
    # A float32 gradient of a 16-bit backward has that one's budget, in which a lean hides just as well.
    fmt = spread.precision.storage if found.is_gradient and not fmt.computed_in and spread.precision.storage else fmt
    if found.format.kind != "float" or fmt.precision >= found.budget.compute.precision:
        return {}
    if found.is_gradient:  # a lean within noise is no bias
        smooth = smooth & (4 * found.allowed < np.abs(truth))
    # A few results, as of a loss, are all needed.
    clear = smooth & (np.abs(truth) >= typical_size(truth) / 2) if truth.size > _DRIFT_SAMPLES else smooth.copy()
    if spread.precision.native and spread.trace.has_dtypes:  # a constant that the reference rounds gives it a bias
        clear &= spread.trace.as_traced(subject) == fmt.round(truth)
    step = np.count_nonzero(clear) // _DRIFT_SAMPLES | 1
    got, truth = got[clear][::step], truth[clear][::step]
    if found.is_gradient:
        return drift.of_gradients(got, truth, subject, fmt)
    return drift.of_values(got, truth, constants.SIGMAS * fmt.compute.unit_roundoff * np.abs(truth), subject, fmt)
