"""The tokens that top-k, top-p and min-p may keep, for the `cdf` or `invariant` of a spec.

A kernel keeps the n likeliest tokens of a row. Ties and float32 rounding leave n open between two bounds, and any of
the tokens that tie at the cut may be among the n.
"""

from dataclasses import dataclass

import numpy as np

from optest.formats.elements import Array

PerRow = Array | float | None  # None turns the filter off
_UNIT_ROUNDOFF = 2.0**-24  # of float32
_TIE = 16 * _UNIT_ROUNDOFF  # a kernel's own softmax may merge probabilities that are this close, or swap them
_LEAST_SHARE = 1e-12  # of a token that may be drawn: less would be lost beside the share of the likelier ones
_MOST_EXCESS = 0.1  # of a row's sum over 1, or under. No rounding explains more


@dataclass(frozen=True)
class _Cut:
    """All have the row's axis last, with a length of 1."""

    fewest: Array  # tokens that a kernel may keep
    least_mass: Array  # of so many
    sure: Array  # a token above this probability is in every valid set
    possible: Array  # one below this is in none


def _cut(probs: Array, k: PerRow, p: PerRow, min_p: PerRow, joint: bool) -> _Cut:
    def per_row(values: Array | float) -> Array:
        return np.reshape(values, (*probs.shape[:-1], 1) if np.size(values) != 1 else ())

    def count(mask: Array) -> Array:
        return np.count_nonzero(mask, axis=-1, keepdims=True)

    def at(array: Array, rank: Array) -> Array:
        return np.take_along_axis(array, rank, -1)

    def with_ties(n: Array) -> Array:
        return count(ranked >= at(ranked, n - 1) * (1 - _TIE))

    zero = np.zeros((*probs.shape[:-1], 1))
    ranked = np.concatenate([np.sort(probs)[..., ::-1], zero], -1)
    before = np.concatenate([zero, np.cumsum(ranked[..., :-1], -1)], -1)
    fewest = most = count(ranked > 0)
    if k is not None:
        fewest = np.where(per_row(k) > 0, np.minimum(fewest, per_row(k)), fewest)
        most = with_ties(fewest)
    if p is not None:
        excess = np.abs(before[..., -1:] - 1)
        if (excess > _MOST_EXCESS).any():
            raise ValueError("top-p needs rows that sum to 1")
        # A serial sum's worst error. A kernel may also take a rounded row's sum for 1, or divide by it.
        slack = _UNIT_ROUNDOFF * (8 + probs.shape[-1] / 2) + excess
        low, high = (1.0, 1.0) if joint else (at(before, fewest), at(before, most))
        fewest = np.clip(count(before < (per_row(p) - slack) * low), 1, fewest)
        most = np.clip(count(before <= (per_row(p) + slack) * high), 1, most)
    if min_p is not None:
        threshold = per_row(min_p) * ranked[..., :1]
        fewest = np.minimum(fewest, count((ranked > threshold * (1 + _TIE)) | (ranked == threshold)))
        most = np.minimum(most, count(ranked >= threshold * (1 - _TIE)))
    return _Cut(fewest, at(before, fewest), at(ranked, fewest) * (1 + _TIE), at(ranked, most - 1) * (1 - _TIE))


def any_tied_cdf(
    at: Array, drawn: Array, probs: Array, k: PerRow = None, p: PerRow = None, min_p: PerRow = None, joint: bool = False
) -> tuple[Array, Array]:
    """Bounds on the distribution function of one token from each row, over all valid sets.

    Tokens are ordered by falling probability, so a cut in the wrong place shows in the upper tail. Those that only some
    valid sets hold come last, as one outcome. Top-p applies to what top-k leaves, renormalised, unless `joint`.
    """
    cut, places = _cut(probs, k, p, min_p, joint), np.arange(probs.shape[-1])
    token = drawn.reshape(cut.sure.shape)
    own = np.take_along_axis(probs, np.clip(token, 0, len(places) - 1), -1)
    is_possible, is_sure = (token >= 0) & (token < len(places)) & (own >= cut.possible), own > cut.sure
    earlier = (probs > np.maximum(own, cut.sure)) | ((probs == own) & is_sure & (places < token))
    below, most_mass = ((probs * mask).sum(-1, keepdims=True) for mask in (earlier, probs >= cut.possible))
    is_past = at.reshape(token.shape) > token

    def share(mass: Array) -> Array:
        through = np.where(is_sure, below / mass + np.maximum(own / mass, _LEAST_SHARE), 1 + _LEAST_SHARE)
        return np.where(is_possible, np.where(is_past, through, below / mass), 0.0).reshape(drawn.shape)

    return share(most_mass), share(cut.least_mass)


def any_tied_probs(
    out: Array, probs: Array, k: PerRow = None, p: PerRow = None, min_p: PerRow = None, joint: bool = False
) -> Array:
    """`probs` again, from rows that were filtered to any valid set and rescaled to sum to 1."""
    cut, kept = _cut(probs, k, p, min_p, joint), out != 0
    least_kept = np.where(kept, probs, np.inf).min(-1, keepdims=True)
    faults = {
        "keeps a token below the cut": least_kept < cut.possible,
        "keeps too few tokens": kept.sum(-1, keepdims=True) < cut.fewest,
        "drops a token that is likelier than one it keeps": ~kept & (probs > least_kept * (1 + 2 * _TIE)),
    }
    for fault, where in faults.items():
        if where.any():
            raise ValueError(f"row {np.argwhere(where)[0][:-1].tolist()} {fault}")
    return np.where(kept, out * (probs * kept).sum(-1, keepdims=True), probs)
