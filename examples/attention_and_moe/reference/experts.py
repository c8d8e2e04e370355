import numpy as np
from scipy import special

from .attention import Mark


def mixture(
    x: np.ndarray, router: np.ndarray, up: np.ndarray, down: np.ndarray, top_k: int, *, step: Mark, stored: Mark
) -> np.ndarray:
    """Each token goes to its `top_k` best experts, weighted by a softmax over all of their scores."""
    scores = x @ router
    # Scores that differ by less than the rounding of their terms may rank either way, and so may equal ones.
    ranked = np.argsort(-step(scores, np.abs(x) @ np.abs(router) + 1e-30), axis=1)
    chosen = np.argsort(ranked, axis=1) < top_k
    gates = np.where(chosen, special.softmax(scores, axis=1), 0.0)
    hidden = x @ up
    return np.einsum("te,etd->td", gates, stored(hidden * special.expit(hidden)) @ down)
