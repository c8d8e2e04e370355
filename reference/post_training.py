"""The losses that distil and align language models."""

import numpy as np
from numpy.random import Generator

from .activation import log_softmax, softplus
from .arrays import Array

UNRELATED, NEARLY_EQUAL, MASKED = range(3)


def student(logits: Array, kind: int) -> Array:
    """Log-probabilities. MASKED hides every third class after the first."""
    return log_softmax(np.where((kind == MASKED) & (np.arange(logits.shape[1]) % 3 == 1), -np.inf, logits))


def teacher(logits: Array, x: Array, kind: int) -> Array:
    """Log-probabilities to go with the student's `x`. MASKED hides the same classes."""
    return log_softmax(x + np.tanh(logits) / 16) if kind == NEARLY_EQUAL else student(logits, kind)


def _kl(log_p: Array, log_q: Array) -> Array:
    """Of each row. A class that p rules out adds nothing, whatever q gives it."""
    absent = np.isinf(log_p)
    return (np.exp(log_p) * (np.where(absent, 0.0, log_p) - np.where(absent, 0.0, log_q))).sum(-1)


def jsd_loss(x: Array, target: Array, label: Array | None, beta: float, ignore_index: int, reduction: str) -> Array:
    """beta KL(P, M) + (1 - beta) KL(Q, M), where M = beta P + (1 - beta) Q, `target` is log P and `x` is log Q.

    That vanishes at the ends, so beta 0 means KL(P, Q) and beta 1 means KL(Q, P). A mean is over the rows whose label
    is not ignored, and is 0 if there are none.
    """
    if beta in (0, 1):
        losses = _kl(x, target) if beta else _kl(target, x)
    else:
        unused = np.isinf(x) & np.isinf(target)  # where the mixture has no derivative
        mixture = np.logaddexp(target + np.log(beta), np.where(unused, 0.0, x) + np.log1p(-beta))
        losses = beta * _kl(target, mixture) + (1 - beta) * _kl(x, mixture)
    counted = np.ones(len(x), bool) if label is None else np.asarray(label) != ignore_index
    losses = np.where(counted, losses, 0.0)
    return losses if reduction == "none" else losses.sum() / max(counted.sum(), 1)


def token_log_probs(logits: Array, tokens: Array) -> Array:
    return np.take_along_axis(log_softmax(logits), tokens[..., None], -1)[..., 0]


def responses(rng: Generator, tokens: Array, ignore_index: int) -> Array:
    """Each row between an ignored prompt and ignored padding. At least one token is left, so that a mean exists."""
    first, last = np.sort(rng.integers(0, max(tokens.shape[1], 1), (2, len(tokens), 1)), 0)
    places = np.arange(tokens.shape[1])
    kept = ((places >= first) & (places <= last)) | (np.arange(len(tokens))[:, None] == 0)
    return np.where(kept, tokens, ignore_index)


def dpo_loss(
    policy: tuple[Array, Array, Array | None],
    ref: tuple[Array, Array, Array | None],
    target: Array,
    beta: float,
    average_log_prob: bool,
    ignore_index: int,
) -> tuple[Array, Array]:
    """The mean over pairs of -log sigmoid(chosen reward - rejected reward), and each sequence's reward.

    A model is its hidden states, and its head's weight and bias. The first half of the batch is chosen and the second
    rejected. A reward is beta times the log of the ratio of the two models' probabilities.
    """
    counted = np.asarray(target) != ignore_index

    def log_prob(hidden: Array, weight: Array, bias: Array | None) -> Array:
        logits = hidden @ weight.T if bias is None else hidden @ weight.T + bias
        total = (token_log_probs(logits, np.where(counted, target, 0)) * counted).sum(-1)
        return total / counted.sum(-1) if average_log_prob else total

    rewards = beta * (log_prob(*policy) - log_prob(*ref))
    chosen, rejected = np.split(rewards, 2)
    return softplus(rejected - chosen).sum() / np.float64(len(chosen)), rewards


def completion_mask(rng: Generator, sequences: int, length: int) -> Array:
    """The first completion is full and the third is empty. The others have any length."""
    lengths = rng.integers(1, max(length, 1), sequences, endpoint=True)
    lengths[:1], lengths[2:3] = length, 0
    return np.arange(length) < lengths[:, None]


def possible_tokens(logits: Array, tokens: Array) -> Array:
    """The likeliest in place of any whose log-probability is too low for float32 to resolve a ratio."""
    return np.where(token_log_probs(logits, tokens) < -1e4, logits.argmax(-1), tokens)


def nearby_log_probs(logits: Array, tokens: Array, temperature: float, log_ratios: Array) -> Array:
    """Those of another policy, to which this one has these ratios. They are finite, as that policy is sound."""
    return np.nan_to_num(token_log_probs(logits / temperature, tokens)) - log_ratios


def on_the_clip(log_ratios: Array, advantages: Array, eps_low: float, eps_high: float) -> Array:
    """Those that the loss would clip are moved onto the clip. Small ones become 0, as in a first step."""
    clipped = _one_sided(log_ratios, advantages, np.log1p(-eps_low), np.log1p(eps_high))
    return np.where(np.abs(log_ratios) < 0.1, 0.0, clipped)


def _one_sided(ratios: Array, advantages: Array, low: float, high: float) -> Array:
    """min(ratio A, clip(ratio) A) clips at one end only, by the sign of the advantage A."""
    return np.where(np.signbit(advantages[:, None]), np.maximum(ratios, low), np.minimum(ratios, high))


def grpo_loss(
    logits: Array,
    tokens: Array,
    advantages: Array,
    old_logp: Array,
    ref_logp: Array,
    mask: Array,
    temperature: float,
    beta: float,
    eps_low: float,
    eps_high: float,
    reduction: str,
) -> Array:
    """For each token, beta (r - log r - 1) - min(ratio A, clip(ratio) A), with r = ref / policy, ratio = policy / old.

    `logits[b, t]` predicts `tokens[b, t]`. "grpo" averages each completion and then the batch, "dapo" averages all
    unmasked tokens, and "dr_grpo" all places, masked or not. A mean of no tokens is 0.
    """
    logp = token_log_probs(logits / temperature, tokens)
    log_ratio, log_r = (logp - old_logp) * mask, (ref_logp - logp) * mask  # so that padding cannot overflow exp
    losses = -advantages[:, None] * _one_sided(np.exp(log_ratio), advantages, 1 - eps_low, 1 + eps_high)
    if beta:
        losses = losses + beta * (np.exp(log_r) - log_r - 1)
    losses, lengths = losses * mask, np.asarray(mask).sum(-1)
    if reduction == "none":
        return losses
    if reduction == "grpo":
        return (losses.sum(-1) / np.maximum(lengths, 1)).sum() / max(len(mask), 1)
    return losses.sum() / max(lengths.sum() if reduction == "dapo" else mask.size, 1)
