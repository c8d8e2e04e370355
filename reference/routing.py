"""The routers of a mixture of experts, and what is unique about their results when experts tie."""

import numpy as np
from scipy import special

from .activation import softmax
from .arrays import Array

_EPSILON = 1e-20  # added to the sum that renormalises, as in DeepSeek-V3
_LEAST_SUM = 1e-12  # below it, that term shows in float32, and kernels differ in whether they have it
_TIE = 2.0**-20  # 16 roundings of float32
_UNDERFLOW = 2.0**-120


def _scores(logits: Array, scoring: str) -> Array:
    return softmax(logits) if scoring == "softmax" else special.expit(logits)


def _best(keys: Array, count: int) -> Array:
    return np.argsort(-keys, stable=True)[..., :count]


def _marked(ids: Array, length: int) -> Array:
    marks = np.zeros((len(ids), length), bool)
    np.put_along_axis(marks, ids, True, -1)
    return marks


def _by_group(keys: Array, groups: int) -> Array:
    return keys.reshape(len(keys), groups, keys.shape[1] // groups)


def _group_scores(keys: Array, groups: int, group_top: int) -> Array:
    return np.sort(_by_group(keys, groups))[..., -group_top:].sum(-1)


def weights_of(logits: Array, ids: Array, scoring: str, renormalize: bool, scale: float = 1.0) -> Array:
    """The scores of these experts. The bias has no part in them."""
    weights = np.take_along_axis(_scores(logits, scoring), ids, -1)
    return scale * (weights / (weights.sum(-1, keepdims=True) + _EPSILON) if renormalize else weights)


def topk(logits: Array, bias: Array | None, k: int, scoring: str, renormalize: bool) -> tuple[Array, Array]:
    """The k experts with the highest score plus bias, in any order. Any that tie are right.

    A row with a NaN score may have any weights, but its ids must still be distinct experts.
    """
    ids = _best(_scores(logits, scoring) + (0 if bias is None else bias), k)
    return weights_of(logits, ids, scoring, renormalize), ids


def grouped_topk(
    logits: Array,
    bias: Array | None,
    k: int,
    scoring: str,
    renormalize: bool,
    scale: float,
    groups: int,
    k_groups: int,
    group_top: int,
) -> tuple[Array, Array]:
    """As `topk`, among the `k_groups` best of `groups` runs of experts.

    A group counts for the sum of its `group_top` highest biased scores. No other group's expert is ever chosen, even if
    all biased scores are negative.
    """
    keys = _scores(logits, scoring) + (0 if bias is None else bias)
    is_open = _marked(_best(_group_scores(keys, groups, group_top), k_groups), groups)
    ids = _best(np.where(is_open.repeat(keys.shape[1] // groups, 1), keys, -np.inf), k)
    return weights_of(logits, ids, scoring, renormalize, scale), ids


def are_best(
    ids: Array, logits: Array, bias: Array | None, scoring: str, groups: int = 1, k_groups: int = 1, group_top: int = 1
) -> Array:
    """For each row, whether some way of breaking ties and float32's near ties chooses these experts."""
    if ((ids < 0) | (ids >= logits.shape[1])).any():
        raise IndexError("an id names no expert")
    chosen = _marked(ids, logits.shape[1])
    if (chosen.sum(-1) < ids.shape[1]).any():
        raise IndexError("an expert is repeated")
    scores, shift = _scores(logits, scoring), 0.0 if bias is None else bias
    # exp turns the rounding of its argument into a relative error of its result.
    error = _TIE * (scores - special.xlogy(scores, scores) + np.abs(shift)) + _UNDERFLOW
    low, high = scores + shift - error, scores + shift + error
    worst = np.where(chosen, high, np.inf).min(-1, keepdims=True)
    is_used, has_better = (_by_group(each, groups).any(-1) for each in (chosen, ~chosen & (low > worst)))
    # The groups that the kernel opened: those that it used, and then the best that hold no better expert.
    group_low, group_high = (_group_scores(each, groups, group_top) for each in (low, high))
    is_open = _marked(_best(np.select([is_used, has_better], [np.inf, -np.inf], group_high), k_groups), groups)
    is_beaten = group_low > np.where(is_open, group_high, np.inf).min(-1, keepdims=True)
    is_wrong = np.where(is_open, has_better, is_used | is_beaten).any(-1)
    return np.where(np.isnan(scores).any(-1), True, ~is_wrong)


def sum_vanishes(logits: Array, ids: Array, scoring: str, renormalize: bool) -> Array:
    """For each row. Its weights then depend on what a kernel adds to the sum, and on scores that underflow."""
    total = np.take_along_axis(_scores(logits, scoring), ids, -1).sum(-1, keepdims=True)
    return (total < _LEAST_SUM) & renormalize


def as_scores(weights: Array, ids: Array, logits: Array, scoring: str, renormalize: bool, scale: float = 1.0) -> Array:
    """Every expert's score, with those of `ids` worked back from `weights`. It is the same for any choice of them."""
    scores = _scores(logits, scoring)
    due = np.take_along_axis(scores, ids, -1)
    total = due.sum(-1, keepdims=True) + _EPSILON if renormalize else 1.0
    is_open = np.isnan(scores).any(-1, keepdims=True) | (total < _LEAST_SUM)
    np.put_along_axis(scores, ids, np.where(is_open, due, weights * total / scale), -1)
    return scores


def choices_of_k(count: int) -> list[int]:
    return list(dict.fromkeys(min(k, count) for k in (2, 1, 8, 3, count)))
