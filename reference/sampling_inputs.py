"""Inputs of the samplers."""

import numpy as np
from numpy.random import Generator

from .activation import softmax
from .arrays import Array
from .sampling import draw

DISTINCT, EQUAL, HALVINGS = range(3)
_NEGLIGIBLE = 1e-30  # a kernel may flush what is near float32's subnormals


def probabilities(logits: Array, rows: int = DISTINCT) -> Array:
    """The softmax of any drawn values. NaN and -inf give a token no mass, and +inf gives it all.

    EQUAL repeats the first row, so that a shared random stream shows. Under HALVINGS, the ratios in a row are powers
    of two, so that tokens tie and lie exactly on thresholds.
    """
    logits = np.clip(np.nan_to_num(logits, nan=-np.inf), -1e9, 1e9)
    if rows == EQUAL:
        logits = np.broadcast_to(logits[:1], logits.shape)
    if rows == HALVINGS:
        logits = np.round(logits) * np.log(2)
    probs = softmax(logits)
    return np.where(probs < _NEGLIGIBLE, 0.0, probs)


def top_ks(rng: Generator, rows: int, vocabulary: int, alike: bool = False) -> Array:
    choices = [1, 2, 3, 5, 50, (vocabulary + 1) // 2, max(vocabulary - 1, 1), vocabulary, 2**30]
    return rng.choice([3] if alike else choices, rows)


def top_ps(rng: Generator, rows: int, alike: bool = False) -> Array:
    return rng.choice([0.6] if alike else [1e-8, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 1 - 2**-24, 1.0], rows)


def min_ps(rng: Generator, rows: int, alike: bool = False) -> Array:
    return rng.choice([0.5] if alike else [0.0, 0.02, 0.1, 0.125, 0.25, 0.3, 0.5, 1.0], rows)


def draft_probabilities(rng: Generator, logits: Array, target_probs: Array) -> Array:
    """At each place, the target's own, close to them, or unrelated. Some of the last two are cut to a few tokens."""
    target, kind = target_probs[:, :-1], rng.integers(4, size=(*logits.shape[:2], 1))
    logits = np.where(kind == 1, np.log(target) + rng.normal(0, 0.5, target.shape), logits)
    is_cut = (rng.random(kind.shape) < 0.3) & (rng.random(target.shape) < 0.5)
    return np.where(kind == 0, target, probabilities(np.where(is_cut, -np.inf, logits)))


def drafts(rng: Generator, draft_probs: Array, target_probs: Array) -> Array:
    """Drawn from the draft model. Where a replacement exists, a few are any token, even one that it gives no mass."""
    ids = draw(rng, draft_probs)
    is_any = (rng.random(ids.shape) < 0.1) & (target_probs[:, :-1] > draft_probs + 1e-3).any(-1)
    return np.where(is_any, rng.integers(draft_probs.shape[-1], size=ids.shape), ids)


def history(rng: Generator, shape: tuple[int, int], vocabulary: int) -> Array:
    """Rows of any length, padded with `vocabulary`. Half of the ids repeat the first two tokens or the last two."""
    ids = np.where(rng.random(shape) < 0.5, rng.integers(-2, 2, shape) % vocabulary, rng.integers(0, vocabulary, shape))
    lengths = rng.integers(0, shape[1] + 1, (shape[0], 1))
    lengths[:1] = shape[1]
    return np.where(np.arange(shape[1]) < lengths, ids, vocabulary)


def mask_words(rng: Generator, shape: tuple[int, int]) -> Array:
    """Mostly random bits. Kernels have shortcuts for full and empty words, and bit 31 is the sign."""
    special = rng.choice([0, -1, -(2**31), 2**31 - 1], shape)
    return np.where(rng.random(shape) < 0.3, special, rng.integers(-(2**31), 2**31, shape))
