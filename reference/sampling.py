"""Choosing the next token: filters on probabilities, draws from them, and changes to the logits before."""

import numpy as np
from numpy.random import Generator

from .arrays import Array
from .random import multinomial

PADDING = -1


def filtered(probs: Array, top_k: Array | None, top_p: Array | None, joint: bool = False) -> Array:
    """The k likeliest tokens of each row and, of those, the fewest whose mass reaches p. It is rescaled to sum to 1.

    p is a share of what top-k leaves or, if `joint`, of the whole row. A k past the vocabulary keeps all of it. Of the
    tokens that tie at a cut, this keeps the first, and a kernel may keep any or all.
    """
    order = np.argsort(-probs, stable=True)
    ranked = np.take_along_axis(probs, order, -1)
    if top_k is not None:
        ranked = ranked * (np.arange(probs.shape[-1]) < top_k[:, None])
    if top_p is not None:
        whole = (probs if joint else ranked).sum(-1, keepdims=True)
        ranked = ranked * (np.cumsum(ranked, -1) - ranked < top_p[:, None] * whole)
    out = np.zeros(probs.shape)
    np.put_along_axis(out, order, ranked / ranked.sum(-1, keepdims=True), -1)
    return out


def draw(rng: Generator, weights: Array) -> Array:
    """One token from each row. A token of weight 0 is never drawn."""
    return multinomial(rng, weights, 1, replacement=True)[..., 0]


def above_min_p(probs: Array, min_p: Array) -> Array:
    """A token exactly on the threshold is kept, so a fraction of 1 keeps the likeliest."""
    return probs * (probs >= min_p[:, None] * probs.max(-1, keepdims=True))


def _verification(target_probs: Array, draft_ids: Array, draft_probs: Array | None) -> tuple[Array, Array, Array]:
    """p and q of each drafted token, and the weights of its replacement. The bonus token's weights follow those."""
    p, ids = target_probs[:, :-1], draft_ids[..., None]
    q = 1.0 * (np.arange(p.shape[-1]) == ids) if draft_probs is None else draft_probs
    weights = np.concatenate([np.maximum(p - q, 0), target_probs[:, -1:]], 1)
    return np.take_along_axis(p, ids, -1)[..., 0], np.take_along_axis(q, ids, -1)[..., 0], weights


def rejection_sample(rng: Generator, target_probs: Array, draft_ids: Array, draft_probs: Array | None) -> Array:
    """The accepted drafts, then one more token, then -1 (Leviathan et al., 2023).

    A draft is accepted with chance min(1, p / q). The first that is not is replaced from the positive part of p - q.
    If all are accepted, a bonus token is drawn from the last p. Without `draft_probs`, each draft had q = 1.
    """
    p, q, weights = _verification(target_probs, draft_ids, draft_probs)
    accepted = np.cumprod(rng.random(p.shape) * q < p, -1).sum(-1, keepdims=True)
    # Rounded rows do not sum to 1, so a draft can be rejected although p is nowhere above q.
    replacements = draw(rng, np.where(weights.any(-1, keepdims=True), weights, target_probs))
    places, drafts = np.arange(target_probs.shape[1]), np.pad(draft_ids, [(0, 0), (0, 1)])
    return np.select([places < accepted, places == accepted], [drafts, replacements], PADDING)


def rejection_cdf(out: Array, drawn: Array, target_probs: Array, draft_ids: Array, draft_probs: Array | None) -> Array:
    """Of each place given the earlier ones. Acceptance comes first, and then each replacement by its id.

    Kernels differ in two things, which are left open: whether a draft with q = 0 and p > 0 is accepted, and which token
    replaces a draft where p is nowhere above q.
    """
    p, q, weights = _verification(target_probs, draft_ids, draft_probs)
    accepted = (drawn[:, :-1] == draft_ids) & (drawn[:, 1:] != PADDING)
    chance = np.where(q > 0, np.minimum(p / np.where(q > 0, q, 1), 1), accepted & (p > 0))
    is_reached = np.cumprod(np.pad(accepted, [(0, 0), (1, 0)], constant_values=True), -1) > 0
    accepted, chance = (np.pad(each, [(0, 0), (0, 1)]) for each in (accepted, chance))
    places = np.arange(weights.shape[-1])
    is_drawn = places == drawn[..., None]
    weights = np.where(weights.any(-1, keepdims=True), weights, is_drawn)
    scale = (1 - chance) / np.maximum(weights.sum(-1), np.finfo(float).tiny)
    below = np.where(accepted, 0, chance + scale * (weights * (places < drawn[..., None])).sum(-1))
    mass = np.where(accepted, chance, scale * (weights * is_drawn).sum(-1))
    return np.where(is_reached, below + (out > drawn) * mass, (out > drawn) & (drawn == PADDING))


def _occurrences(ids: Array, vocabulary: int) -> Array:
    """How often each row holds each token. An id of `vocabulary` is padding."""
    counts = np.zeros((len(ids), vocabulary + 1))
    np.add.at(counts, (np.arange(len(ids))[:, None], np.asarray(ids)), 1)
    return counts[:, :-1]


def penalties(
    logits: Array,
    prompt_ids: Array | None,
    output_ids: Array,
    repetition: Array,
    frequency: Array,
    presence: Array,
    repetition_first: bool = True,
) -> Array:
    """`repetition` divides a positive logit and multiplies a negative one, for a token of the prompt or the output.

    The others count only the output: `frequency` is subtracted for each occurrence, and `presence` once.
    """
    counts = _occurrences(output_ids, logits.shape[1])
    seen = counts > 0 if prompt_ids is None else counts + _occurrences(prompt_ids, logits.shape[1]) > 0

    def scaled(x: Array) -> Array:
        return np.where(seen, np.where(x > 0, x / repetition[:, None], x * repetition[:, None]), x)

    def lowered(x: Array) -> Array:
        return x - frequency[:, None] * counts - presence[:, None] * (counts > 0)

    return lowered(scaled(logits)) if repetition_first else scaled(lowered(logits))


def token_bitmask(logits: Array, bitmask: Array, indices: Array | None, compact: bool = False) -> Array:
    """Bit t % 32 of word t // 32 allows token t. Any other logit becomes -inf, even NaN or +inf.

    Only the rows in `indices` change. Row indices[i] has the mask of the same number or, if `compact`, mask i.
    """
    rows, tokens = np.arange(len(logits)) if indices is None else np.asarray(indices), np.arange(logits.shape[1])
    words = np.asarray(bitmask)[np.arange(len(rows)) if compact else rows]
    allowed = np.ones(logits.shape, bool)
    allowed[rows] = words[:, tokens // 32] >> tokens % 32 & 1
    return np.where(allowed, logits, -np.inf)
