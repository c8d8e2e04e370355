from collections.abc import Callable

import numpy as np

Mark = Callable[..., np.ndarray]


def lengths(rng: np.random.Generator, batch: int, longest: int) -> np.ndarray:
    """Ragged, with one sequence at full length."""
    drawn = rng.integers(min(longest, 1), longest, batch, endpoint=True)
    drawn[:1] = longest
    return drawn


def padding(lengths: np.ndarray, longest: int) -> np.ndarray:
    return (np.arange(longest) >= lengths[:, None])[:, None, :, None]


def attend(
    q: np.ndarray, k: np.ndarray, v: np.ndarray, lengths: np.ndarray, causal: bool, *, stored: Mark
) -> tuple[np.ndarray, np.ndarray]:
    """The output and each row's log-sum-exp. Consecutive query heads share a key head."""
    k, v = (np.repeat(each, q.shape[1] // max(k.shape[1], 1), axis=1) for each in (k, v))
    places = np.arange(q.shape[2])
    visible = (places < lengths[:, None, None, None]) & ((places <= places[:, None]) | (not causal))
    # Logits may be rounded to float32, but no further. Probabilities may be rounded to 16 bits for the tensor cores.
    logits = np.where(visible, q @ k.mT / np.sqrt(q.shape[3]), -np.inf)
    top = logits.max(-1, keepdims=True, initial=-np.inf)
    weights = np.exp(logits - top)
    total = weights.sum(-1, keepdims=True)
    return stored(weights) @ v / total, (top + np.log(total))[..., 0]
